//! The graph and the org, as the router sees them.

use anyhow::Result;
use serde_json::Value;

use super::Knowledge;
use crate::{
    contracts::{AgentSlice, GraphLink, GraphView},
    graph::{Graph, Link, Node},
    json::scalar_text,
    retrieval::{Filter, Key},
};

/// Bounds the work at a hub whose links are nearly all out of scope.
const MAX_EXAMINED: usize = 200;

impl GraphView for Knowledge {
    fn agent(&self, id: &str) -> Result<Option<AgentSlice>> {
        let Some(file) = &self.org else { return Ok(None) };
        let (org, id) = (file.current()?, id.trim());
        let boot = org.boot(id)?;
        let text = |value: &Value| scalar_text(value).map(String::from);
        Ok(Some(AgentSlice {
            id: id.to_owned(),
            chain: boot.chain.iter().filter_map(|agent| text(&agent["id"])).collect(),
            rules: boot.rules.into_iter().cloned().collect(),
            buckets: boot.buckets.into_iter().filter_map(text).collect(),
            skills: boot.skills.into_iter().cloned().collect(),
        }))
    }

    fn links(&self, ids: &[&str], scope: Option<&[String]>, limit: usize) -> Result<Vec<Vec<GraphLink>>> {
        let filter = Filter::scoped(scope);
        let touching = |graph: Graph, id: &str| {
            let is_in_scope = |node| {
                let cluster = || Node::parse(graph.node_json(node)).ok()?.scope();
                scope.is_none() || {
                    let own = Key::scope(cluster().as_deref());
                    filter.admits(|key| *key == own)
                }
            };
            let edges = graph.find(id).into_iter().flat_map(|node| graph.edges(node)).take(MAX_EXAMINED);
            let links = edges
                .filter(|&[other, _]| is_in_scope(other))
                .filter_map(|[_, link]| Link::parse(graph.link_json(link)));
            links
                .take(limit)
                .map(|link| GraphLink {
                    source: link.source.into(),
                    target: link.target.into(),
                    link_type: link.sort.into(),
                })
                .collect()
        };
        // The documents are worth having even while the snapshot is broken.
        Ok(self.with_graph(|graph| ids.iter().map(|id| touching(graph, id)).collect()).unwrap_or_default())
    }
}
