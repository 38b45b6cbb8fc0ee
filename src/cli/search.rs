use anyhow::Result;
use serde_json::json;

use super::{call::call, output, results};
use crate::{
    Boop,
    config::Flags,
    contracts::{ContextDocument, Retrieved},
    workspace::RunMode,
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    question: Question,
    /// How many documents to show [default: 5]
    #[arg(long, short = 'k', value_name = "N")]
    top_k: Option<usize>,
    /// Only documents whose metadata matches, such as '{"outcome": "solved"}'
    #[arg(long = "where", value_name = "JSON")]
    metadata: Option<String>,
    /// Only documents of this date or later
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only documents of this date or earlier
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

/// What `search` and `context` have in common.
#[derive(clap::Args)]
pub struct Question {
    /// Plain words. Put -- before a query that starts with a dash
    #[arg(required = true, value_name = "QUERY")]
    words: Vec<String>,
    /// Only documents of this category
    #[arg(long)]
    pub category: Option<String>,
    /// Only this kind of result
    #[arg(long, value_parser = ["document", "memory", "report", "node", "commit"])]
    pub kind: Option<String>,
    /// Only this folder, file or glob
    #[arg(long)]
    pub path: Option<String>,
    /// Ask as this agent of the org
    #[arg(long, value_name = "ID")]
    pub agent: Option<String>,
    /// Print the tool's answer as it is
    #[arg(long)]
    pub json: bool,
}

impl Question {
    pub fn query(&self) -> String {
        self.words.join(" ")
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { question, top_k, metadata, since, until, flags } = arguments;
    let boop = Boop::new(flags, RunMode::Command)?;
    let query = question.query();
    let given = json!({
        "query": query, "top_k": top_k, "category": question.category, "agent": question.agent, "kind": question.kind,
        "path": question.path, "where": metadata, "since": since, "until": until,
    });
    let answer = call(&boop, "search", given)?;
    if question.json {
        return output::json(&answer);
    }
    let found: Retrieved<ContextDocument> = serde_json::from_str(&answer)?;
    results::documents(&boop, &query, &found.results, Some(320))?;
    results::remarks(&boop, found.results.is_empty(), &found.unmatched, &found.gaps);
    if let Some(undated) = found.undated.filter(|&count| count > 0) {
        output::tell(format_args!("Left out for having no date that can be read: {undated}"));
    }
    results::suggest(&found.did_you_mean);
    Ok(())
}
