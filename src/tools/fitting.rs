//! Which tools could help with a query.

use std::{collections::BTreeSet, sync::Arc};

use foldhash::HashMap;

use super::tool::Tool;
use crate::{contracts::ToolDefinition, retrieval::Analyzer};

/// Returns the tools whose name and summary share words with `query`. Rarer words rank a tool higher.
/// A client already knows boop's own tools, so those need two shared words. `read` is the usual next step.
pub fn best_for(query: &str, tools: &[Arc<Tool>], analyzer: &Analyzer) -> Vec<Arc<ToolDefinition>> {
    let wanted = analyzer.key_terms(query);
    let shared: Vec<BTreeSet<_>> =
        tools.iter().map(|tool| tool.summary_terms(analyzer).intersection(&wanted).copied().collect()).collect();
    let mut holders = HashMap::<u32, f32>::default();
    for &term in shared.iter().flatten() {
        *holders.entry(term).or_default() += 1.0;
    }
    let mut scored = Vec::new();
    for (tool, shared) in tools.iter().zip(&shared) {
        if shared.len() > usize::from(!tool.definition.mounted) || tool.name() == "read" {
            let score: f32 = shared.iter().map(|term| (1.0 + tools.len() as f32 / holders[term]).ln()).sum();
            scored.push((score, tool));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, tool)| tool.definition.clone()).collect()
}
