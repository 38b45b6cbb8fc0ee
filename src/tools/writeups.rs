//! ctf-rag-mcp's one tool.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    schema::default,
    tool::{Call, Tool},
};
use crate::{
    config::Settings,
    contracts::{Kind, RetrievalRequest},
    corpus::SourceKind,
    retrieval::Writeup,
    workspace::Searched,
};

pub fn tools(settings: &Settings) -> Vec<Tool> {
    // A cluster may hold records that this machine has never seen.
    let has_records = settings.adapters.opensearch.is_some()
        || settings.corpus.iter().any(|source| SourceKind::of(&source.location.path) == SourceKind::Records);
    let description = "Find past write-ups by keywords, with their outcome, difficulty and an excerpt.";
    has_records.then(|| Tool::new("search_writeups", description, search_writeups)).into_iter().collect()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    query: String,
    #[serde(default = "default::<5>")]
    #[schemars(range(min = 1, max = 100))]
    top_k: usize,
    category: Option<String>,
    /// Leave out attempts that failed.
    #[serde(default)]
    only_solved: bool,
}

fn search_writeups(call: &Call, arguments: Arguments) -> Result<Vec<Writeup>> {
    let Arguments { query, top_k, category, only_solved } = arguments;
    let request = RetrievalRequest {
        query,
        limit: top_k,
        category,
        only_solved,
        kind: Some(Kind::Document),
        ..Default::default()
    };
    call.view.searcher(Searched::Everything)?.writeups(&request, call.view.workspace.settings.excerpt_chars)
}
