//! Shortest paths. Links are followed in both directions.

use std::borrow::Cow;

use anyhow::Result;
use foldhash::HashMap;
use serde_json::value::RawValue;

use super::{Graph, node_list::NodeList};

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

impl<'a> Graph<'a> {
    /// Every node of `path`, within `budget` bytes. `with_links` gives each but the first the key `via`.
    pub fn steps(self, path: &[u32], with_links: bool, budget: usize) -> Result<Vec<Box<RawValue>>> {
        let mut list = NodeList::within(budget, "[]".len());
        for (place, &node) in path.iter().enumerate() {
            let before = place.checked_sub(1).filter(|_| with_links).map(|before| path[before]);
            list.push(
                before.and_then(|before| self.reached_from(before, node)).unwrap_or_else(|| self.node_json(node)),
            );
        }
        list.finish()
    }

    /// The node's JSON, with the first link between the two.
    fn reached_from(self, before: u32, node: u32) -> Option<Cow<'a, str>> {
        let [near, far] = if self.degree(node) <= self.degree(before) { [node, before] } else { [before, node] };
        let [_, link] = self.edges(near).find(|&[other, _]| other == far)?;
        Some(format!(r#"{},"via":{}}}"#, self.node_json(node).strip_suffix('}')?, self.link_json(link)).into())
    }

    /// Searches from both ends, always widening the cheaper side, which keeps it out of hubs for as long as can be.
    pub fn path(self, from: &str, to: &str, max_hops: usize) -> Option<Vec<u32>> {
        let from = self.find_live(from)?;
        let to = self.find_live(to)?;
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
