//! The parsed effect of one journal line. Parsing is most of the cost of reading, and needs no other line.

use serde_json::json;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{
    contracts::Kind,
    graph::{Facts, Node, OverlayLink, OverlayNode},
    memory::{anchors::Anchor, line::Line},
    support::date::moment_of,
};

#[derive(Default)]
pub struct Change {
    pub(super) entry: Option<NewEntry>,
    /// Links that do not come with a new entry, and so may be in the graph already.
    pub(super) loose_links: Vec<OverlayLink>,
    /// The id that is superseded, and that of its successor if the line has one.
    pub(super) supersedes: Option<(String, Option<String>)>,
    pub(super) forget: Option<String>,
    pub(super) amendment: Option<Amendment>,
    /// When the line was written, in Unix milliseconds. An undated line counts as older than every dated one.
    pub(super) moment: i64,
    pub(super) is_meant_for_sharing: bool,
}

pub(super) struct NewEntry {
    pub node: OverlayNode,
    pub links: Vec<OverlayLink>,
    pub facts: Facts,
    pub json_hash: u64,
    pub content_hash: Option<u64>,
}

pub(super) struct Amendment {
    pub id: String,
    pub pin: Option<bool>,
    pub about: Option<Vec<Anchor>>,
}

/// Returns the hash by which duplicate memories are detected. Whitespace and a final full stop are ignored.
pub(super) fn content_hash(agent: Option<&str>, bucket: Option<&str>, text: &str) -> u64 {
    let text = text.trim_end();
    let words = text.strip_suffix(['.', '。']).unwrap_or(text).split_whitespace();
    [agent.unwrap_or_default(), bucket.unwrap_or_default()]
        .into_iter()
        .chain(words)
        .fold(0, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
}

impl Change {
    /// The error says what is wrong with the line.
    pub fn of(line: Line) -> Result<Self, &'static str> {
        let links = line.link.iter().chain(&line.links).filter_map(|link| OverlayLink::new(link.get())).collect();
        let mut change = Self { is_meant_for_sharing: line.shared, ..Self::default() };
        match line.node {
            Some(json) => change.entry = Some(NewEntry::of(json.get(), links)?),
            None => change.loose_links = links,
        }
        let own_id = || change.entry.as_ref().map(|entry| entry.node.id.to_string());
        if line.pin.is_some() || line.about.is_some() {
            change.amendment = own_id().or(line.amend).map(|id| Amendment { id, pin: line.pin, about: line.about });
        }
        change.supersedes = line.supersedes.map(|old| (old.into(), own_id().or(line.by.map(String::from))));
        if let Some((old, Some(new))) = &change.supersedes {
            let link = json!({"source": new, "target": old, "type": "supersedes"});
            change.loose_links.extend(OverlayLink::new(&link.to_string()));
        }
        let written = line.at.as_deref().and_then(|at| moment_of(at, false));
        change.moment = written.or_else(|| change.entry.as_ref()?.facts.moment).unwrap_or(i64::MIN);
        change.forget = line.forget.map(String::from);
        Ok(change)
    }

    pub fn does_nothing(&self) -> bool {
        self.entry.is_none()
            && self.loose_links.is_empty()
            && self.supersedes.is_none()
            && self.forget.is_none()
            && self.amendment.is_none()
    }
}

impl NewEntry {
    fn of(json: &str, links: Vec<OverlayLink>) -> Result<Self, &'static str> {
        let parsed = Node::parse(json).ok_or("its node is not an object")?;
        let node = OverlayNode::new(&parsed, json).ok_or("its node has no `id`")?;
        let content =
            || content_hash(parsed.field("data.agent").as_deref(), parsed.field("cluster").as_deref(), &parsed.text());
        Ok(Self {
            json_hash: xxh3_64(node.json.as_bytes()),
            content_hash: (node.kind == Kind::Memory).then(content),
            facts: Facts::of(&parsed),
            node,
            links,
        })
    }
}
