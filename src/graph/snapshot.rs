//! A snapshot file, split into its nodes and links but no further.

use anyhow::{Result, anyhow};
use foldhash::HashMap;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::{Link, Node};
use crate::document::Document;

#[derive(Deserialize)]
#[serde(expecting = "a snapshot: an object with `meta`, `nodes` and `links`")]
pub struct Snapshot<'a> {
    #[serde(borrow, default)]
    meta: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(super) nodes: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    links: Option<Vec<&'a RawValue>>,
    /// What other graph tools call links.
    edges: Option<IgnoredAny>,
}

impl<'a> Snapshot<'a> {
    pub fn parse(json: &'a str) -> Result<Self> {
        serde_json::from_str(json).map_err(|error| anyhow!("not a valid snapshot: {error}"))
    }

    pub(super) fn meta(&self) -> Result<Value> {
        crate::json::parse(self.meta.map_or("null", RawValue::get)).map_err(|error| anyhow!("`meta`: {error}"))
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn links(&self) -> &[&'a RawValue] {
        self.links.as_deref().unwrap_or_default()
    }

    pub(super) fn has_only_edges(&self) -> bool {
        self.edges.is_some() && self.links().is_empty()
    }

    /// The nodes as things to search. Whether they make a valid graph is for compiling to say.
    pub fn documents(&self) -> impl Iterator<Item = Document> {
        let mut authored = HashMap::<_, Vec<_>>::default();
        let word = memchr::memmem::Finder::new(Link::AUTHORED);
        let suspects = self.links().iter().filter(|json| word.find(json.get().as_bytes()).is_some());
        for link in suspects.filter_map(|json| Link::parse(json.get())).filter(|link| link.sort == Link::AUTHORED) {
            authored.entry(link.source).or_default().push(link.target);
        }
        self.nodes.iter().filter_map(move |json| {
            let node = Node::parse(json.get()).ok()?;
            Some(node.to_document(authored.get(&node.id()?).into_iter().flatten().map(|target| &**target)))
        })
    }
}
