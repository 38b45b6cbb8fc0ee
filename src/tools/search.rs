use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    schema::default,
    tool::{Call, Tool},
};
use crate::{
    config::Settings,
    contracts::{ContextDocument, Kind, RetrievalRequest, Retrieved},
    memory::Annotator,
    retrieval::matching_spans,
    support::date,
};

/// The order of hits depends a little on how many are ranked, so every page is cut from a ranking of this many.
pub const PAGED_HITS: usize = 2000;

pub fn tools(settings: &Settings) -> Vec<Tool> {
    let by = if settings.adapters.embeddings.is_some() { "words and meaning" } else { "keywords" };
    let description = format!(
        "Rank documents, memories and graph nodes by {by}, each with its best passage. \
         Use it to filter or to list candidates; identifiers and hashes match whole."
    );
    vec![Tool::new("search", &description, search)]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    /// Plain words; no operators.
    query: String,
    #[serde(default = "default::<5>")]
    #[schemars(range(min = 1, max = 100))]
    top_k: usize,
    /// To page, give it from 0.
    offset: Option<usize>,
    category: Option<String>,
    #[schemars(description = "")]
    kind: Option<Kind>,
    /// A folder, file or glob, such as docs/ops or *.py.
    path: Option<String>,
    /// Metadata that must match, such as {"outcome":"solved"}.
    #[serde(rename = "where")]
    metadata: Option<Map<String, Value>>,
    /// ISO date or time, inclusive.
    since: Option<String>,
    until: Option<String>,
    /// Your agent id: leaves out other teams' memories.
    agent: Option<String>,
    /// Adds the byte ranges that match.
    matches: Option<bool>,
}

#[derive(Serialize)]
struct MatchedDocument {
    #[serde(flatten)]
    document: ContextDocument,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    matches: Vec<[usize; 2]>,
}

fn search(call: &Call, arguments: Arguments) -> Result<Retrieved<MatchedDocument>> {
    let Arguments { query, top_k, offset, category, kind, path, metadata, since, until, agent, matches } = arguments;
    let scope = call.view.scope_of(agent.as_deref())?;
    let request = RetrievalRequest {
        query,
        limit: if offset.is_some() { PAGED_HITS } else { top_k },
        category,
        kind,
        path,
        scope,
        period: date::period(since.as_deref(), until.as_deref())?,
        metadata: metadata.unwrap_or_default(),
        ..Default::default()
    };
    let Retrieved { results, unmatched, did_you_mean, undated, stale, gaps, .. } =
        call.view.searcher_for(&request)?.search(&request)?;
    let mut annotator = Annotator::new(call.view);
    let hit = |mut document: ContextDocument| {
        annotator.annotate(&mut document);
        let spans = (matches == Some(true))
            .then(|| matching_spans(&call.view.workspace.analyzer, &request.query, &document.text));
        MatchedDocument { matches: spans.into_iter().flatten().map(|span| [span.start, span.end]).collect(), document }
    };
    Ok(Retrieved {
        results: results.into_iter().skip(offset.unwrap_or(0)).take(top_k).map(hit).collect(),
        unmatched,
        did_you_mean,
        undated,
        stale,
        gaps,
        least_matching: 0,
        users: Vec::new(),
    })
}
