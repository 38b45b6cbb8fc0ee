//! What a journal's lines add up to.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use serde_json::{json, value::RawValue};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::line::Line;
use crate::{
    contracts::Kind,
    files,
    graph::{Link, Node, Overlay, OverlayLink, OverlayNode},
};

#[derive(Clone, Default)]
pub struct Entries {
    /// Changes whenever the journal is read again from its start, and so numbered anew.
    pub epoch: u64,
    pub overlay: Overlay,
    digests: Vec<u64>,
    superseded: HashSet<String>,
    /// Those of `superseded` that are a snapshot's nodes, not entries.
    pub superseded_elsewhere: Vec<String>,
    /// The memories that say the same thing, and where their lines are in the file.
    by_content: HashMap<u64, Vec<(u32, Range<u64>)>>,
}

/// What makes two memories the same.
pub fn content_hash(agent: Option<&str>, bucket: Option<&str>, text: &str) -> u64 {
    [agent.unwrap_or_default(), bucket.unwrap_or_default(), text]
        .iter()
        .fold(0, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
}

/// What one line does. Working this out is most of the cost of reading a journal, and needs no other line.
#[derive(Default)]
pub struct Change {
    /// With the hash of its JSON.
    node: Option<(OverlayNode, u64)>,
    content_hash: Option<u64>,
    links: Vec<OverlayLink>,
    supersedes: Option<String>,
    forget: Option<String>,
}

impl Change {
    /// The error says what is wrong with the line.
    pub fn read(bytes: &[u8]) -> Result<Self, &'static str> {
        let text = files::decode(bytes).0;
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let (line, _) = Line::parse(&text).map_err(|_| "it is not a whole JSON entry. Mend it or delete it")?;
        let (mut change, mut successor) = (Self::default(), line.by);
        if let Some(json) = line.node.map(RawValue::get) {
            let node = Node::parse(json).map_err(|_| "its node is not an object")?;
            change.node =
                Some((OverlayNode::new(&node, json).ok_or("its node has no `id`")?, xxh3_64(json.as_bytes())));
            let content =
                || content_hash(node.field("data.agent").as_deref(), node.field("cluster").as_deref(), &node.text());
            change.content_hash = (node.kind() == Kind::Memory).then(content);
            successor = node.id();
        }
        change.links.extend(line.link.iter().chain(&line.links).filter_map(|link| OverlayLink::new(link.get())));
        if let Some((new, old)) = successor.zip(line.supersedes.as_ref()) {
            change
                .links
                .extend(OverlayLink::new(&json!({"source": new, "target": old, "type": "supersedes"}).to_string()));
        }
        Ok(Self { supersedes: line.supersedes.map(String::from), forget: line.forget.map(String::from), ..change })
    }
}

impl Entries {
    /// No entries, to take the place of `previous`.
    pub fn after(previous: &Self) -> Self {
        Self { epoch: previous.epoch + 1, ..Self::default() }
    }

    /// `span` is where the line lies in the file.
    pub fn apply(&mut self, change: Change, span: Range<u64>) {
        if let Some((node, hash)) = change.node {
            // A repeated line, as a merge of two copies leaves, adds nothing.
            let Some(number) = self.overlay.add_node(node) else { return };
            self.digests.push(xxh3_64_with_seed(&hash.to_le_bytes(), self.digests.last().copied().unwrap_or(0)));
            change
                .content_hash
                .into_iter()
                .for_each(|hash| self.by_content.entry(hash).or_default().push((number, span.clone())));
        }
        change.links.into_iter().for_each(|link| self.overlay.add_link(link));
        if let Some(old) =
            change.supersedes.filter(|old| self.superseded.insert(old.clone()) && self.overlay.find(old).is_none())
        {
            self.superseded_elsewhere.push(old);
        }
        change.forget.iter().for_each(|id| self.overlay.remove_node(id));
    }

    /// Stands for the first `count` entries, exactly as they were written.
    pub fn digest(&self, count: usize) -> Option<u64> {
        self.digests.get(count.checked_sub(1)?).copied()
    }

    pub fn is_superseded(&self, id: &str) -> bool {
        self.superseded.contains(id)
    }

    /// The successor and the superseded, for each pair that `id` is one of and neither of which is forgotten.
    pub fn supersessions(&self, id: &str) -> impl Iterator<Item = (&str, &str)> {
        let links = self.overlay.links_of(id).map(|(_, link)| link).filter(|link| self.is_superseded(&link.target));
        let exists =
            |id: &str| self.overlay.find(id).is_some() || self.superseded_elsewhere.iter().any(|other| other == id);
        let whole = links.filter(move |link| {
            Link::parse(&link.json).is_some_and(|parsed| parsed.sort == "supersedes")
                && exists(&link.source)
                && exists(&link.target)
        });
        whole.map(|link| (&*link.source, &*link.target))
    }

    /// Neither forgotten nor superseded.
    pub fn is_live(&self, number: u32) -> bool {
        self.overlay.node(number).is_some_and(|node| !self.is_superseded(&node.id))
    }

    /// The id of the live memory with this content, and where its line is.
    pub fn same_as(&self, content_hash: u64) -> Option<(&str, Range<u64>)> {
        let (number, span) = self.by_content.get(&content_hash)?.iter().find(|(number, _)| self.is_live(*number))?;
        Some((&self.overlay.node(*number)?.id, span.clone()))
    }

    pub fn memories(&self) -> usize {
        self.overlay.nodes().filter(|(number, node)| node.kind == Kind::Memory && self.is_live(*number)).count()
    }
}
