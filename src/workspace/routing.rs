//! A view as the router sees it.

use anyhow::Result;
use serde_json::Value;

use super::view::View;
use crate::{
    contracts::{AgentSlice, GraphLink, GraphView, Passage, QueryRetriever, RetrievalRequest, Retrieved},
    graph::{Graph, Link, Node},
    memory::Annotator,
    retrieval::{self, Filter, Key},
    support::json::scalar_text,
};

/// Bounds the work at a hub whose links are nearly all out of scope.
const MAX_EXAMINED: usize = 200;

impl QueryRetriever for View<'_> {
    fn retrieve(&self, request: &RetrievalRequest) -> Result<Retrieved<Passage>> {
        let mut found = self.with_searcher_for(&request.query, |searcher| searcher.passages(request))?;
        let mut annotator = Annotator::new(self);
        for passage in &mut found.results {
            annotator.annotate(&mut passage.document);
            for other in &mut passage.rest {
                annotator.annotate(&mut other.document);
            }
        }
        Ok(found)
    }

    fn focus(&self, query: &str, text: &str) -> usize {
        retrieval::focus(&self.workspace.analyzer, query, text)
    }
}

impl View<'_> {
    /// The clusters whose memories concern `agent`, if there are both an agent and an org.
    pub fn scope_of(&self, agent: Option<&str>) -> Result<Option<Vec<String>>> {
        Ok(agent.map(|id| self.agent(id)).transpose()?.flatten().map(|agent| agent.scope()))
    }
}

impl GraphView for View<'_> {
    fn agent(&self, id: &str) -> Result<Option<AgentSlice>> {
        if !self.has_org() {
            return Ok(None);
        }
        let id = id.trim();
        let boot = self.org()?.boot(id)?;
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
        let filter = scope.is_some().then(|| Filter::scoped(scope));
        let links = |graph: Graph| Ok(ids.iter().map(|id| touching(graph, id, filter.as_ref(), limit)).collect());
        // The documents are worth having even while the snapshot is broken.
        Ok(self.with_graph(links).unwrap_or_default())
    }
}

fn touching(graph: Graph, id: &str, filter: Option<&Filter>, limit: usize) -> Vec<GraphLink> {
    let is_admitted = |filter: &Filter, node| {
        let json = graph.node_json(node);
        let scope = Key::scope(Node::parse(&json).and_then(|node| node.scope()).as_deref());
        filter.admits(|key| *key == scope, || None)
    };
    let describe = |link| {
        let json = graph.link_json(link);
        let link = Link::parse(&json)?;
        Some(GraphLink { source: link.source.into(), target: link.target.into(), link_type: link.sort.into() })
    };
    let node = graph.find(id);
    let edges = node.into_iter().flat_map(|node| graph.edges(node)).take(MAX_EXAMINED);
    // An entry hangs from the root for want of an agent, so that link says nothing.
    let is_entry = node.is_some_and(|node| node >= graph.base.summary().nodes);
    let edges = edges.filter(|&[other, _]| !is_entry || graph.id(other) != graph.base.summary().root);
    let in_scope = edges.filter(|&[other, _]| filter.is_none_or(|filter| is_admitted(filter, other)));
    in_scope.filter_map(|[_, link]| describe(link)).take(limit).collect()
}
