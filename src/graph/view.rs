//! A snapshot and its overlay as one graph.

use std::borrow::Cow;

use anyhow::Result;
use serde_json::{Map, Value, value::RawValue};

use super::{
    Compiled, Overlay,
    node_list::NodeList,
    overlay::{OverlayLink, OverlayNode},
};
use crate::support::json;

/// Nodes and links are numbered in order: the snapshot's, then the overlay's.
#[derive(Clone, Copy)]
pub struct Graph<'a> {
    pub base: &'a Compiled,
    pub overlay: &'a Overlay,
}

impl<'a> Graph<'a> {
    fn base_nodes(self) -> u32 {
        self.base.summary().nodes
    }

    fn in_overlay(self, node: u32) -> Option<&'a OverlayNode> {
        self.overlay.node(node.checked_sub(self.base_nodes())?)
    }

    pub fn find(self, id: &str) -> Option<u32> {
        self.base.find(id).or_else(|| Some(self.base_nodes() + self.overlay.find(id)?))
    }

    /// As [`Self::find`], but not an entry that is superseded.
    pub(super) fn find_live(self, id: &str) -> Option<u32> {
        self.find(id).filter(|_| !self.overlay.superseded.contains(id))
    }

    pub fn is_superseded(self, node: u32) -> bool {
        !self.overlay.superseded.is_empty() && self.overlay.superseded.contains(self.id(node))
    }

    /// The snapshot's nodes that are superseded.
    pub(super) fn superseded_in_base(self) -> impl Iterator<Item = u32> {
        self.overlay.superseded.iter().filter_map(|id| self.base.find(id))
    }

    pub fn id(self, node: u32) -> &'a str {
        self.in_overlay(node).map_or_else(|| self.base.id(node), |added| &added.id)
    }

    pub fn node_json(self, node: u32) -> Cow<'a, str> {
        match self.in_overlay(node) {
            None => self.base.node(node).into(),
            Some(added) if added.parent.as_ref().is_some_and(|parent| self.find(parent).is_none()) => {
                self.with_root_as("parent", &added.json)
            }
            Some(added) => Cow::Borrowed(&added.json),
        }
    }

    pub fn link_json(self, link: u32) -> Cow<'a, str> {
        match link.checked_sub(self.base.summary().links).map(|added| &self.overlay.links()[added as usize]) {
            None => self.base.link(link).into(),
            Some(added) if added.is_from_parent && self.find(&added.source).is_none() => {
                self.with_root_as("source", &added.json)
            }
            Some(added) => Cow::Borrowed(&added.json),
        }
    }

    /// An entry whose parent is not in this graph hangs from the root.
    fn with_root_as(self, key: &str, json: &'a str) -> Cow<'a, str> {
        let Ok(mut fields) = serde_json::from_str::<Map<String, Value>>(json) else { return json.into() };
        fields.insert(key.into(), self.base.summary().root.as_str().into());
        Value::Object(fields).to_string().into()
    }

    fn source_of(self, link: &OverlayLink) -> Option<u32> {
        self.find(&link.source).or_else(|| self.base.find(&self.base.summary().root).filter(|_| link.is_from_parent))
    }

    /// The node with every key that it had, and a mark if it is superseded.
    pub fn node(self, node: u32) -> Box<RawValue> {
        let json = self.node_json(node);
        match self.is_superseded(node).then(|| json::parse::<Map<String, Value>>(&json).ok()).flatten() {
            Some(mut fields) => {
                fields.insert("superseded".into(), true.into());
                raw(Value::Object(fields).to_string().into())
            }
            None => raw(json),
        }
    }

    /// Returns as many of `nodes` as fit in `budget` bytes once their data is cut.
    pub fn nodes(self, nodes: &[u32], budget: usize) -> Result<Vec<Box<RawValue>>> {
        let mut list = NodeList::within(budget, "[]".len());
        for &node in nodes {
            if !list.offer(self.node_json(node), 0) {
                break;
            }
        }
        list.finish()
    }

    pub fn link(self, link: u32) -> Box<RawValue> {
        raw(self.link_json(link))
    }

    /// The overlay's nodes, less any whose id the snapshot has.
    pub(super) fn added_nodes(self) -> impl Iterator<Item = (u32, &'a OverlayNode)> {
        let unshadowed = self.overlay.nodes().filter(move |(_, node)| self.base.find(&node.id).is_none());
        unshadowed.map(move |(number, node)| (self.base_nodes() + number, node))
    }

    pub fn node_count(self) -> usize {
        self.base_nodes() as usize + self.added_nodes().count()
    }

    pub fn link_count(self) -> usize {
        let whole = self
            .overlay
            .links()
            .iter()
            .filter(|link| self.source_of(link).is_some() && self.find(&link.target).is_some());
        self.base.summary().links as usize + whole.count()
    }

    /// The node at the other end and the link, for each link that touches `node`, in order. None leads to a superseded entry.
    pub fn edges(self, node: u32) -> impl Iterator<Item = [u32; 2]> + 'a {
        let compiled = if node < self.base_nodes() { self.base.edges(node) } else { &[] };
        let id = if self.overlay.links().is_empty() { "" } else { self.id(node) };
        let mut numbers: Vec<_> = self.overlay.links_of(id).map(|(number, _)| number).collect();
        if id == self.base.summary().root {
            numbers.extend(self.overlay.orphans(|parent| self.find(parent).is_none()));
            numbers.sort_unstable();
        }
        let added = numbers.into_iter().filter_map(move |number| {
            let link = &self.overlay.links()[number as usize];
            let other = if &*link.target == id { self.source_of(link) } else { self.find(&link.target) };
            Some([other?, self.base.summary().links + number])
        });
        compiled.iter().copied().chain(added).filter(move |&[other, _]| !self.is_superseded(other))
    }

    pub(super) fn importance(self, node: u32) -> f64 {
        self.in_overlay(node).map_or_else(|| self.base.importance(node), |added| added.importance)
    }

    /// Roughly how much work it is to visit the edges of `node`.
    pub(super) fn degree(self, node: u32) -> usize {
        if node < self.base_nodes() { self.base.edges(node).len() + 1 } else { 1 }
    }
}

fn raw(json: Cow<str>) -> Box<RawValue> {
    RawValue::from_string(json.into_owned()).expect("it was valid when it was read")
}
