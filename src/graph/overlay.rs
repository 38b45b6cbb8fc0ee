//! Nodes and links that follow a snapshot's own. They name their ends by id, so they outlive any one snapshot.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::node::{Link, Node};
use crate::{contracts::Kind, support::json::compact};

#[derive(Clone, Default)]
pub struct Overlay {
    /// `None` where one was removed, so that the others keep their numbers.
    nodes: Vec<Option<OverlayNode>>,
    links: Vec<OverlayLink>,
    places: HashMap<Arc<str>, NodeSlot>,
    /// The numbers of the links that hang entries from each parent.
    parent_links: HashMap<Arc<str>, Vec<u32>>,
    /// These nodes, which may be the snapshot's, are found only by their ids.
    pub superseded: HashSet<String>,
}

#[derive(Clone)]
pub struct OverlayNode {
    pub json: Arc<str>,
    pub id: Arc<str>,
    pub label: Arc<str>,
    pub parent: Option<Arc<str>>,
    pub importance: f64,
    pub kind: Kind,
}

#[derive(Clone)]
pub struct OverlayLink {
    pub json: Arc<str>,
    pub source: Arc<str>,
    pub target: Arc<str>,
    pub is_authored: bool,
    /// It hangs its target from its source.
    pub is_from_parent: bool,
}

/// What the overlay has at one id.
#[derive(Clone, Default)]
struct NodeSlot {
    node: Option<u32>,
    links: Vec<u32>,
}

impl OverlayNode {
    /// `None` if it has no id.
    pub fn new(node: &Node, json: &str) -> Option<Self> {
        Some(Self {
            id: node.id()?.into(),
            json: compact(json).into(),
            label: node.label().into(),
            parent: node.field("parent").filter(|id| !id.is_empty()).map(Arc::from),
            importance: node.importance(),
            kind: node.kind(),
        })
    }
}

impl OverlayLink {
    /// `None` if it lacks an end.
    pub fn new(json: &str) -> Option<Self> {
        let link = Link::parse(json)?;
        Some(Self {
            json: compact(json).into(),
            source: link.source.into(),
            target: link.target.into(),
            is_authored: link.sort == Link::AUTHORED,
            is_from_parent: false,
        })
    }
}

impl Overlay {
    /// Gives the node's number. If its id has been used before, neither it nor its `links` are added.
    pub fn add_node(&mut self, node: OverlayNode, links: Vec<OverlayLink>) -> Option<u32> {
        let number = self.nodes.len() as u32;
        let place = self.places.entry(node.id.clone()).or_default();
        if place.node.is_some() {
            return None;
        }
        place.node = Some(number);
        for link in links {
            let is_from_parent = link.target == node.id
                && !link.is_authored
                && node.parent.as_ref().is_none_or(|parent| *parent == link.source);
            if is_from_parent {
                self.parent_links.entry(link.source.clone()).or_default().push(self.links.len() as u32);
            }
            self.add_link(OverlayLink { is_from_parent, ..link });
        }
        self.nodes.push(Some(node));
        Some(number)
    }

    /// The numbers of the links that hang entries from a parent that `is_missing`.
    pub fn orphans(&self, is_missing: impl Fn(&str) -> bool) -> impl Iterator<Item = u32> {
        self.parent_links.iter().filter(move |(parent, _)| is_missing(parent)).flat_map(|(_, links)| links).copied()
    }

    pub fn add_link(&mut self, link: OverlayLink) {
        for end in [&link.source, &link.target] {
            self.places.entry(end.clone()).or_default().links.push(self.links.len() as u32);
        }
        self.links.push(link);
    }

    /// Its links stay, but lead nowhere, and so are never followed.
    pub fn remove_node(&mut self, id: &str) {
        if let Some(number) = self.find(id) {
            self.nodes[number as usize] = None;
        }
    }

    /// How many nodes were ever added.
    pub fn node_numbers(&self) -> u32 {
        self.nodes.len() as u32
    }

    pub fn node(&self, number: u32) -> Option<&OverlayNode> {
        self.nodes.get(number as usize)?.as_ref()
    }

    pub fn nodes(&self) -> impl Iterator<Item = (u32, &OverlayNode)> {
        (0..).zip(&self.nodes).filter_map(|(number, node)| Some((number, node.as_ref()?)))
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        self.places.get(id)?.node.filter(|&number| self.node(number).is_some())
    }

    pub fn links(&self) -> &[OverlayLink] {
        &self.links
    }

    /// The links that touch `id`, with their numbers, in order.
    pub fn links_of(&self, id: &str) -> impl Iterator<Item = (u32, &OverlayLink)> + use<'_> {
        let numbers = self.places.get(id).map_or(&[][..], |place| &place.links);
        numbers.iter().map(|&number| (number, &self.links[number as usize]))
    }
}
