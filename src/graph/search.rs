//! Finds nodes by label or id.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{Compiled, Graph, Node};
use crate::document::{Address, LinkTargets};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Exact,
    Prefix,
    Substring,
}

impl Graph<'_> {
    /// Exact matches, then prefixes, then substrings; within each, by importance and then in order.
    pub fn search(self, query: &str, limit: usize) -> Vec<u32> {
        let query = query.trim().to_lowercase();
        if query.is_empty() {
            return Vec::new();
        }
        let compiled = search_compiled(self.base, &query, limit + self.superseded_in_base().count());
        let compiled = compiled.filter(|&(_, node)| !self.is_superseded(node));
        let mut found: Vec<_> =
            compiled.map(|(closeness, node)| (closeness, self.base.importance(node), node)).collect();
        for (node, added) in self.added_nodes().filter(|&(node, _)| !self.is_superseded(node)) {
            let closest =
                [&*added.label, &added.id].into_iter().filter_map(|name| closeness(&name.to_lowercase(), &query)).min();
            found.extend(closest.map(|closeness| (closeness, added.importance, node)));
        }
        found.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2)));
        found.into_iter().take(limit).map(|(.., node)| node).collect()
    }

    /// The node that `[[name]]` means.
    pub fn named(self, name: &str) -> Option<u32> {
        LinkTargets::node_named(name).resolve(|address| match address {
            Address::Id(id) => self.find(id),
            Address::Label(label) => self.labelled(label),
            Address::File(_) | Address::FileName(_) | Address::Name(_) => None,
        })
    }

    /// The first node with exactly this label.
    fn labelled(self, label: &str) -> Option<u32> {
        let (exact, _) = names_starting(self.base, &label.to_lowercase());
        let nodes = exact.iter().map(|&name| self.base.ranked()[name as usize / 2]);
        let compiled =
            nodes.filter(|&node| Node::parse(self.base.node(node)).is_some_and(|node| node.label() == label));
        compiled.min().or_else(|| self.find(&self.overlay.nodes().find(|(_, node)| &*node.label == label)?.1.id))
    }
}

fn closeness(name: &str, query: &str) -> Option<Closeness> {
    name.find(query).map(|at| match at {
        0 if name.len() == query.len() => Closeness::Exact,
        0 => Closeness::Prefix,
        _ => Closeness::Substring,
    })
}

/// The names that equal `query`, and the longer ones that start with it.
fn names_starting<'a>(base: &'a Compiled, query: &str) -> (&'a [u32], &'a [u32]) {
    let names = base.names();
    let sorted = base.sorted_names();
    let query = query.as_bytes();
    let from = &sorted[sorted.partition_point(|&name| names.bytes(name) < query)..];
    let starting = &from[..from.partition_point(|&name| names.bytes(name).starts_with(query))];
    starting.split_at(starting.partition_point(|&name| names.bytes(name) == query))
}

/// Names are stored best node first, so a scan for substrings stops as soon as it has enough.
fn search_compiled<'a>(
    base: &'a Compiled,
    query: &str,
    limit: usize,
) -> impl Iterator<Item = (Closeness, u32)> + use<'a> {
    let mut found = IndexMap::<u32, Closeness>::new();
    let (exact, longer) = names_starting(base, query);
    for (closeness, names) in [(Closeness::Exact, exact), (Closeness::Prefix, longer)] {
        let mut best = BTreeSet::new();
        let room = limit - found.len();
        for rank in names.iter().map(|name| name / 2) {
            let could_enter = best.len() < room || best.last().is_some_and(|&worst| rank < worst);
            if could_enter && !found.contains_key(&rank) && best.insert(rank) && best.len() > room {
                best.pop_last();
            }
        }
        found.extend(best.into_iter().map(|rank| (rank, closeness)));
    }

    let names = base.names();
    let finder = memchr::memmem::Finder::new(query);
    let mut from = 0;
    while found.len() < limit
        && let Some(at) = finder.find(&names.text[from..]).map(|at| from + at)
    {
        let name = names.ends.partition_point(|&end| end <= at as u64);
        from = names.ends[name] as usize;
        let rank = name as u32 / 2;
        let runs_into_next_name = at + query.len() > from;
        if !runs_into_next_name {
            found.entry(rank).or_insert(Closeness::Substring);
        }
    }
    found.into_iter().map(|(rank, closeness)| (closeness, base.ranked()[rank as usize]))
}
