//! Neighbourhoods and shortest paths. Links are followed in both directions.

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde_json::value::RawValue;

use super::Graph;
use crate::{contracts::BYTES_PER_TOKEN, text::json_len};

#[derive(Default, Serialize)]
pub struct Neighborhood {
    center: Option<Box<RawValue>>,
    nodes: Vec<Box<RawValue>>,
    links: Vec<Box<RawValue>>,
    truncated: bool,
}

/// One end of a search from both ends.
struct Side {
    came_from: HashMap<u32, u32>,
    frontier: Vec<u32>,
}

impl Side {
    fn at(node: u32) -> Self {
        Self { came_from: HashMap::from_iter([(node, node)]), frontier: vec![node] }
    }

    /// From `node` back to where this side started.
    fn trail(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |step| Some(self.came_from[step]).filter(|before| before != step))
    }
}

impl Graph<'_> {
    /// Breadth first, until it has `limit` nodes or the answer would pass `budget` bytes, of which some are `reserved`.
    pub fn neighbors(
        self,
        id: &str,
        depth: usize,
        limit: usize,
        budget: usize,
        reserved: usize,
    ) -> Result<Neighborhood> {
        let Some(center) = self.find(id) else { return Ok(Neighborhood::default()) };
        let mut found = Neighborhood { center: Some(self.node(center)), ..Neighborhood::default() };
        let mut size = json_len(&found) + reserved;
        ensure!(size <= budget, "this node alone needs `max_tokens` of {}", size.div_ceil(BYTES_PER_TOKEN));
        let mut seen = HashSet::from_iter([center]);
        let mut links_seen = HashSet::default();
        let mut frontier = vec![center];
        for _ in 0..depth {
            for [other, link] in std::mem::take(&mut frontier).into_iter().flat_map(|node| self.edges(node)) {
                if !links_seen.insert(link) {
                    continue;
                }
                let is_new = seen.insert(other);
                size += self.link_json(link).len() + 1 + if is_new { self.node_json(other).len() + 1 } else { 0 };
                if size <= budget {
                    found.links.push(self.link(link));
                    found.nodes.extend(is_new.then(|| self.node(other)));
                    frontier.extend(is_new.then_some(other));
                }
                if size > budget || found.nodes.len() == limit {
                    return Ok(Neighborhood { truncated: true, ..found });
                }
            }
        }
        Ok(found)
    }

    /// Searches from both ends, always widening the cheaper side, which keeps it out of hubs for as long as can be.
    pub fn path(self, from: &str, to: &str, max_hops: usize) -> Option<Vec<u32>> {
        let from = self.find(from)?;
        let to = self.find(to)?;
        if from == to {
            return Some(vec![from]);
        }
        let mut forward = Side::at(from);
        let mut backward = Side::at(to);
        let cost = |side: &Side| side.frontier.iter().map(|&node| self.degree(node)).sum::<usize>();
        for _ in 0..max_hops {
            let (near, far) =
                if cost(&forward) <= cost(&backward) { (&mut forward, &backward) } else { (&mut backward, &forward) };
            if let Some(meeting) = self.widen(near, far) {
                let mut path: Vec<_> = forward.trail(meeting).collect();
                path.reverse();
                path.extend(backward.trail(meeting).skip(1));
                return Some(path);
            }
            if near.frontier.is_empty() {
                break;
            }
        }
        None
    }

    /// Takes `near` one hop further, and stops at the first node that `far` has reached.
    fn widen(self, near: &mut Side, far: &Side) -> Option<u32> {
        for node in std::mem::take(&mut near.frontier) {
            for [other, _] in self.edges(node) {
                if let std::collections::hash_map::Entry::Vacant(unseen) = near.came_from.entry(other) {
                    unseen.insert(node);
                    if far.came_from.contains_key(&other) {
                        return Some(other);
                    }
                    near.frontier.push(other);
                }
            }
        }
        None
    }
}
