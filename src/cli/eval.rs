use std::{fmt::Write, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::output::{self, line};
use crate::{
    Boop,
    config::Flags,
    contracts::RetrievalRequest,
    retrieval::eval::{self, DEPTH, Measures},
    support::text::{counted, quoted, shorten},
    workspace::{RunMode, Searched, retry_on_damage},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// JSON Lines of {"_id", "text"}; a query's "category" filters its search
    #[arg(long, value_name = "FILE")]
    queries: PathBuf,
    /// Tab-separated query id, document id and score
    #[arg(long, value_name = "FILE")]
    qrels: PathBuf,
    /// The k of recall@k
    #[arg(long, short = 'k', visible_alias = "k", value_name = "K", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..=100))]
    top_k: u8,
    /// How many of the worst queries to list
    #[arg(long, value_name = "N", default_value_t = 5)]
    worst: usize,
    /// Also write the rankings, as a TREC run
    #[arg(long, value_name = "FILE")]
    run: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let queries = eval::load(&arguments.queries, &arguments.qrels)?;
    let boop = Boop::new(&arguments.flags, RunMode::Command)?;
    let k = usize::from(arguments.top_k);
    for problem in output::with_progress(&boop, || boop.status()).problems {
        output::tell(format_args!("Problem: {problem}"));
    }

    let mut measures = Vec::new();
    let mut trec = String::new();
    let bar = output::progress_bar("Searching", queries.len() as u64);
    for query in bar.wrap_iter(queries.iter()) {
        let request = RetrievalRequest {
            query: query.text.clone(),
            limit: k.max(DEPTH),
            category: query.category.clone(),
            ..Default::default()
        };
        let found = retry_on_damage(&boop.view(), |view| view.searcher_for(&request)?.search(&request))
            .with_context(|| format!("query {}", quoted(&query.id)))?;
        let ranked: Vec<_> = found.results.iter().map(|hit| hit.id.as_str()).collect();
        measures.push(query.judge(&ranked, k));
        for (rank, id) in (1..).zip(&ranked) {
            // trec_eval sorts by score, and boop's rounded scores can tie.
            let [query_id, id] = [&query.id, *id].map(|name| name.replace(char::is_whitespace, "%20"));
            writeln!(trec, "{query_id} Q0 {id} {rank} {} boop", ranked.len() + 1 - rank)?;
        }
    }
    bar.finish_and_clear();
    if let Some(path) = &arguments.run {
        std::fs::write(path, trec).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let labelled: std::collections::BTreeSet<_> = queries.iter().flat_map(|query| query.grades.keys()).collect();
    let view = boop.view();
    let searcher = view.searcher(Searched::Everything)?;
    let absent: Vec<_> = labelled.iter().filter(|id| !searcher.has(id).unwrap_or(true)).collect();
    if let Some(first) = absent.first() {
        output::tell(format_args!(
            "warning: {} of {} labelled documents are not in the corpus, such as {}",
            absent.len(),
            labelled.len(),
            quoted(first)
        ));
    }

    let mean = Measures::mean(&measures);
    let mut worst: Vec<_> = queries.iter().zip(&measures).filter(|(_, one)| one.ndcg < 1.0).collect();
    worst.sort_by(|a, b| a.1.ndcg.total_cmp(&b.1.ndcg));
    worst.truncate(arguments.worst);
    if arguments.json {
        let worst: Vec<_> =
            worst.iter().map(|(query, one)| json!({"id": query.id, "text": query.text, "ndcg@10": one.ndcg})).collect();
        let report = json!({"queries": queries.len(), "ndcg@10": mean.ndcg, format!("recall@{k}"): mean.recall, "mrr": mean.mrr, "worst": worst});
        return output::json(&report.to_string());
    }
    line(format_args!(
        "{}: nDCG@10 {:.3}, recall@{k} {:.3}, MRR {:.3}",
        counted(queries.len(), "query"),
        mean.ndcg,
        mean.recall,
        mean.mrr
    ))?;
    if !worst.is_empty() {
        line("\nThe worst, by nDCG@10:")?;
    }
    worst.iter().try_for_each(|(query, one)| {
        line(format_args!("  {:.3}  {}  {}", one.ndcg, query.id, shorten(&query.text, 100)))
    })
}
