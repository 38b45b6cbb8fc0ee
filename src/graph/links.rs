//! The links of a search result, as a payload shows them.

use super::{Graph, Link, Node};
use crate::{
    contracts::GraphLink,
    retrieval::{Filter, Key},
};

/// Bounds the work at a hub whose links are nearly all out of scope.
const MAX_EXAMINED: usize = 200;

impl Graph<'_> {
    /// Up to `limit` links that touch the node `id`. With a `scope`, those to other clusters' memories are left out.
    pub fn links_of(self, id: &str, scope: Option<&[String]>, limit: usize) -> Vec<GraphLink> {
        let Some(node) = self.find(id) else { return Vec::new() };
        let filter = Filter::scoped(scope);
        let is_in_scope = |other| {
            let json = self.node_json(other);
            let own = Key::scope(Node::parse(&json).and_then(|node| node.scope()).as_deref());
            filter.admits(|key| *key == own, || None)
        };
        let describe = |link| {
            let json = self.link_json(link);
            let link = Link::parse(&json)?;
            Some(GraphLink { source: link.source.into(), target: link.target.into(), link_type: link.sort.into() })
        };
        // A memory that has no agent hangs from the root, so that link says nothing.
        let summary = self.base.summary();
        let is_telling = |other| node < summary.nodes || self.id(other) != summary.root;
        let edges = self.edges(node).take(MAX_EXAMINED).filter(|&[other, _]| is_telling(other));
        let in_scope = edges.filter(|&[other, _]| scope.is_none() || is_in_scope(other));
        in_scope.filter_map(|[_, link]| describe(link)).take(limit).collect()
    }
}
