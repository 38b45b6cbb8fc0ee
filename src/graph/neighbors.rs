//! The nodes around a node. Links are followed in both directions.

use anyhow::Result;
use foldhash::HashSet;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Graph, node_list::NodeList};
use crate::support::tokens::cost;

const MAX_LAYERS: usize = 20;

/// How far a walk goes.
pub struct Reach {
    pub depth: usize,
    /// How many nodes to pass over, and how many to give then.
    pub offset: usize,
    pub limit: usize,
    /// Each node's most important neighbours come first, rather than those of its first links.
    pub is_ranked: bool,
    /// The nodes whose `parent` the centre is are given, the most important first, in place of a walk.
    pub is_of_children: bool,
    /// The most bytes that the answer may take, and how many of those its caller adds.
    pub budget: usize,
    pub reserved: usize,
}

#[derive(Default, Serialize)]
pub struct Neighborhood {
    center: Option<Box<RawValue>>,
    nodes: Vec<Box<RawValue>>,
    links: Vec<Box<RawValue>>,
    truncated: bool,
    /// How many children there are, or how many nodes are one link away if they are ranked.
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<usize>,
    /// The layers that the snapshot declares, if the neighbours are ranked.
    #[serde(skip_serializing_if = "Option::is_none")]
    layers: Option<Vec<String>>,
}

impl<'a> Graph<'a> {
    /// Returns the neighbourhood of the node `id`, or of the root if there is no `id`.
    pub fn neighbors(self, id: Option<&str>, reach: &Reach) -> Result<Neighborhood> {
        let summary = self.base.summary();
        let Some(center) = self.find_live(id.unwrap_or(&summary.root)) else { return Ok(Neighborhood::default()) };
        let children = reach.is_of_children.then(|| self.children(center));
        let total = children.as_ref().map(Vec::len).or_else(|| reach.is_ranked.then(|| self.neighbor_count(center)));
        let layers = reach.is_ranked.then(|| summary.layers.iter().take(MAX_LAYERS).cloned().collect());
        let mut found = Neighborhood { total, layers, ..Neighborhood::default() };
        let mut list = NodeList::within(reach.budget, cost(&found) + reach.reserved);
        list.push(self.node_json(center));
        found.truncated = match children {
            Some(children) => {
                let rest = children.get(reach.offset..).unwrap_or_default();
                let listed = rest.iter().take(reach.limit).take_while(|&&child| list.offer(self.node_json(child), 0));
                listed.count() < rest.len()
            }
            None => !self.walk(center, reach, &mut list, &mut found.links),
        };
        found.nodes = list.finish()?;
        found.center = Some(found.nodes.remove(0));
        Ok(found)
    }

    /// Walks breadth first. Returns whether the walk was complete, rather than stopped by a limit.
    fn walk(self, center: u32, reach: &Reach, list: &mut NodeList<'a>, links: &mut Vec<Box<RawValue>>) -> bool {
        let mut seen = HashSet::from_iter([center]);
        let mut passed_over = HashSet::default();
        let mut links_seen = HashSet::default();
        let mut frontier = vec![center];
        for _ in 0..reach.depth {
            let edges = std::mem::take(&mut frontier).into_iter().flat_map(|node| self.edges_in_order(node, reach));
            for [other, link] in edges.filter(|&[_, link]| links_seen.insert(link)) {
                let is_new = seen.insert(other);
                frontier.extend(is_new.then_some(other));
                if is_new && passed_over.len() < reach.offset {
                    passed_over.insert(other);
                }
                if passed_over.contains(&other) {
                    continue;
                }
                let link = self.link(link);
                let link_bytes = cost(&link) + 1;
                if !(if is_new { list.offer(self.node_json(other), link_bytes) } else { list.reserve(link_bytes) }) {
                    return false;
                }
                links.push(link);
                if seen.len() > reach.offset + reach.limit {
                    return false;
                }
            }
        }
        true
    }

    fn edges_in_order(self, node: u32, reach: &Reach) -> Box<dyn Iterator<Item = [u32; 2]> + 'a> {
        if !reach.is_ranked {
            return Box::new(self.edges(node));
        }
        let mut ranked: Vec<_> =
            self.edges(node).map(|edge @ [other, _]| (self.importance(other), self.degree(other), edge)).collect();
        // The most important neighbour comes first, then the best connected, then the first in the file.
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)).then(a.2.cmp(&b.2)));
        Box::new(ranked.into_iter().map(|(.., edge)| edge))
    }

    /// The live nodes whose `parent` is `parent`, the most important first.
    fn children(self, parent: u32) -> Vec<u32> {
        let (id, root) = (self.id(parent), &self.base.summary().root);
        let compiled = (0..).zip(self.base.parents()).filter(|&(_, &own)| own == parent).map(|(node, _)| node);
        let is_meant = |written: &str| written == id || id == root && self.find(written).is_none();
        let added = self.added_nodes().filter(|(_, added)| added.parent.as_deref().is_some_and(is_meant));
        let mut children: Vec<_> = compiled.chain(added.map(|(node, _)| node)).collect();
        children.retain(|&child| child != parent && !self.is_superseded(child));
        children.sort_by(|&a, &b| self.importance(b).total_cmp(&self.importance(a)));
        children
    }

    fn neighbor_count(self, node: u32) -> usize {
        let others: HashSet<_> = self.edges(node).map(|[other, _]| other).filter(|&other| other != node).collect();
        others.len()
    }
}
