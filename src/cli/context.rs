use anyhow::Result;
use serde_json::json;

use super::{call::call, output, results, search::Question};
use crate::{Boop, config::Flags, contracts::ContextPayload, support::text::counted, workspace::RunMode};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    question: Question,
    /// The budget, from 200 to 25000 [default: 2000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { question, max_tokens, flags } = arguments;
    let boop = Boop::new(flags, RunMode::Command)?;
    let query = question.query();
    let answer = call(
        &boop,
        "get_context",
        json!({
            "query": query, "max_tokens": max_tokens, "category": question.category, "agent": question.agent,
            "kind": question.kind, "path": question.path,
        }),
    )?;
    if question.json {
        return output::json(&answer);
    }
    let payload: ContextPayload = serde_json::from_str(&answer)?;
    results::documents(&boop, &query, &payload.documents, None)?;
    for (id, first, last, heading) in &payload.more {
        output::line(format!("more  {id}:{first}-{last}  {heading}").trim_end())?;
    }
    for link in &payload.links {
        output::line(format_args!("link  {} -{}-> {}", link.source, link.link_type, link.target))?;
    }
    for rule in payload.agent.iter().flat_map(|agent| &agent.rules) {
        output::line(format_args!("rule  {rule}"))?;
    }
    if !payload.documents.is_empty() {
        let rest = match payload.session.omitted {
            0 => "nothing".to_owned(),
            omitted => format!("at least {}", counted(omitted, "more passage")),
        };
        output::line(format_args!("{} tokens; left out {rest}.", payload.session.tokens))?;
    }
    results::remarks(&boop, payload.documents.is_empty(), &payload.unmatched, &payload.gaps);
    results::suggest(&payload.did_you_mean);
    Ok(())
}
