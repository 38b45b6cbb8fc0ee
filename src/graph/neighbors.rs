//! The nodes around a node. Links are followed in both directions.

use std::{cmp::Ordering, collections::BinaryHeap};

use anyhow::Result;
use foldhash::HashSet;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Graph, node_list::NodeList};
use crate::support::text::json_len;

const MAX_LAYERS: usize = 20;

/// How far a walk goes.
pub struct Reach {
    pub depth: usize,
    pub limit: usize,
    /// Each node's most important neighbours come first, rather than those of its first links.
    pub is_ranked: bool,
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
    /// How many nodes are one link away, if they are ranked.
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<usize>,
    /// Those that the snapshot declares, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    layers: Option<Vec<String>>,
}

/// The greatest leads to the weightiest node, then to the best connected, then to the first.
#[derive(PartialEq)]
struct RankedEdge {
    importance: f64,
    degree: usize,
    edge: [u32; 2],
}

impl Eq for RankedEdge {}

impl Ord for RankedEdge {
    fn cmp(&self, other: &Self) -> Ordering {
        self.importance.total_cmp(&other.importance).then((self.degree, other.edge).cmp(&(other.degree, self.edge)))
    }
}

impl PartialOrd for RankedEdge {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<'a> Graph<'a> {
    /// With no `id`, of the root.
    pub fn neighbors(self, id: Option<&str>, reach: &Reach) -> Result<Neighborhood> {
        let summary = self.base.summary();
        let Some(center) = self.find(id.unwrap_or(&summary.root)) else { return Ok(Neighborhood::default()) };
        let total = reach.is_ranked.then(|| self.neighbor_count(center));
        let layers = reach.is_ranked.then(|| summary.layers.iter().take(MAX_LAYERS).cloned().collect());
        let mut found = Neighborhood { total, layers, ..Neighborhood::default() };
        let mut list = NodeList::within(reach.budget, json_len(&found) + reach.reserved);
        list.push(self.node_json(center));
        found.truncated = !self.walk(center, reach, &mut list, &mut found.links);
        found.nodes = list.finish()?;
        found.center = Some(found.nodes.remove(0));
        Ok(found)
    }

    /// Breadth first. Tells whether it came to the end, rather than to a limit.
    fn walk(self, center: u32, reach: &Reach, list: &mut NodeList<'a>, links: &mut Vec<Box<RawValue>>) -> bool {
        let mut seen = HashSet::from_iter([center]);
        let mut links_seen = HashSet::default();
        let mut frontier = vec![center];
        for _ in 0..reach.depth {
            let edges = std::mem::take(&mut frontier).into_iter().flat_map(|node| self.edges_in_order(node, reach));
            for [other, link] in edges.filter(|&[_, link]| links_seen.insert(link)) {
                let link = self.link(link);
                let link_bytes = link.get().len() + 1;
                let is_new = seen.insert(other);
                if !(if is_new { list.offer(self.node_json(other), link_bytes) } else { list.reserve(link_bytes) }) {
                    return false;
                }
                links.push(link);
                frontier.extend(is_new.then_some(other));
                if seen.len() > reach.limit {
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
        let ranked = |edge @ [other, _]: [u32; 2]| RankedEdge {
            importance: self.importance(other),
            degree: self.degree(other),
            edge,
        };
        // Only the first few of a hub's are wanted, so a heap beats sorting them.
        let mut heap: BinaryHeap<_> = self.edges(node).map(ranked).collect();
        Box::new(std::iter::from_fn(move || Some(heap.pop()?.edge)))
    }

    fn neighbor_count(self, node: u32) -> usize {
        let others: HashSet<_> = self.edges(node).map(|[other, _]| other).filter(|&other| other != node).collect();
        others.len()
    }
}
