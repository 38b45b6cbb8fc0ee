//! What a journal's lines add up to. Their order does not matter, and neither does a repeat, so journals can be merged.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::{json, value::RawValue};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::line::Line;
use crate::{
    contracts::Kind,
    graph::{Link, Node, Overlay, OverlayLink, OverlayNode},
};

const SUPERSEDES: &str = "supersedes";

#[derive(Clone, Default)]
pub struct Entries {
    /// Changes whenever the journal is read again from its start, and so numbered anew.
    pub epoch: u64,
    pub overlay: Overlay,
    /// How many lines may have been entries, but cannot be read.
    pub damaged_lines: usize,
    /// For each entry, whether it is neither forgotten nor superseded.
    live: Vec<bool>,
    json_hashes: Vec<u64>,
    /// For each entry, a hash of it and all before it.
    digests: Vec<u64>,
    forgotten: HashSet<String>,
    superseded: HashSet<String>,
    /// Those of `superseded` that are no entries, and so may be a snapshot's nodes.
    pub superseded_elsewhere: HashSet<String>,
    /// The memories that say the same thing, each with the offset of its line in the file.
    by_content: HashMap<u64, Vec<(u32, u64)>>,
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
    entry: Option<NewEntry>,
    /// Those that do not come with an entry, and so may be there already.
    loose_links: Vec<OverlayLink>,
    supersedes: Option<String>,
    forget: Option<String>,
}

struct NewEntry {
    node: OverlayNode,
    links: Vec<OverlayLink>,
    json_hash: u64,
    content_hash: Option<u64>,
}

impl Change {
    /// The error says what is wrong with the line.
    pub fn of(line: Line) -> Result<Self, &'static str> {
        let links = line.link.iter().chain(&line.links).filter_map(|link| OverlayLink::new(link.get())).collect();
        let mut change = Self::default();
        let mut successor = line.by;
        match line.node.map(RawValue::get) {
            Some(json) => {
                let node = Node::parse(json).map_err(|_| "its node is not an object")?;
                let content = || {
                    content_hash(node.field("data.agent").as_deref(), node.field("cluster").as_deref(), &node.text())
                };
                change.entry = Some(NewEntry {
                    node: OverlayNode::new(&node, json).ok_or("its node has no `id`")?,
                    links,
                    json_hash: xxh3_64(json.as_bytes()),
                    content_hash: (node.kind() == Kind::Memory).then(content),
                });
                successor = node.id();
            }
            None => change.loose_links = links,
        }
        if let Some((new, old)) = successor.zip(line.supersedes.as_ref()) {
            let link = json!({"source": new, "target": old, "type": SUPERSEDES});
            change.loose_links.extend(OverlayLink::new(&link.to_string()));
        }
        Ok(Self { supersedes: line.supersedes.map(String::from), forget: line.forget.map(String::from), ..change })
    }
}

impl Entries {
    /// No entries, to take the place of `previous`.
    pub fn after(previous: &Self) -> Self {
        Self { epoch: previous.epoch + 1, ..Self::default() }
    }

    /// Whether `change` has a different entry under an id that is taken, as a merge with an edited copy leaves.
    pub fn contradicts(&self, change: &Change) -> bool {
        let Some(entry) = &change.entry else { return false };
        self.overlay.find(&entry.node.id).is_some_and(|number| self.json_hashes[number as usize] != entry.json_hash)
    }

    /// `offset` is where its line starts in the file.
    pub fn apply(&mut self, change: Change, offset: u64) {
        if let Some(entry) = change.entry.filter(|entry| !self.forgotten.contains(&*entry.node.id)) {
            self.add(entry, offset);
        }
        for link in change.loose_links {
            if self.overlay.links_of(&link.source).all(|(_, known)| known.json != link.json) {
                self.overlay.add_link(link);
            }
        }
        if let Some(id) = change.supersedes {
            if !self.retire(&id) && !self.forgotten.contains(&id) {
                self.superseded_elsewhere.insert(id.clone());
            }
            self.superseded.insert(id);
        }
        if let Some(id) = change.forget {
            self.retire(&id);
            self.overlay.remove_node(&id);
            self.superseded_elsewhere.remove(&id);
            self.forgotten.insert(id);
        }
    }

    fn add(&mut self, entry: NewEntry, offset: u64) {
        let id = Arc::clone(&entry.node.id);
        let Some(number) = self.overlay.add_node(entry.node, entry.links) else { return };
        self.live.push(!self.superseded_elsewhere.remove(&*id));
        self.json_hashes.push(entry.json_hash);
        self.digests.push(xxh3_64_with_seed(&entry.json_hash.to_le_bytes(), self.digests.last().copied().unwrap_or(0)));
        if let Some(hash) = entry.content_hash {
            self.by_content.entry(hash).or_default().push((number, offset));
        }
    }

    /// Tells whether there is such an entry.
    fn retire(&mut self, id: &str) -> bool {
        let Some(number) = self.overlay.find(id) else { return false };
        self.live[number as usize] = false;
        true
    }

    /// Stands for the first `count` entries, exactly as they were written.
    pub fn digest(&self, count: usize) -> Option<u64> {
        self.digests.get(count.checked_sub(1)?).copied()
    }

    /// The successor and the superseded, for each pair that `id` is one of and neither of which is forgotten.
    pub fn supersessions(&self, id: &str) -> impl Iterator<Item = (&str, &str)> {
        let links =
            self.overlay.links_of(id).map(|(_, link)| link).filter(|link| self.superseded.contains(&*link.target));
        let exists = |id: &str| self.overlay.find(id).is_some() || self.superseded_elsewhere.contains(id);
        let whole = links.filter(move |link| {
            Link::parse(&link.json).is_some_and(|parsed| parsed.sort == SUPERSEDES)
                && exists(&link.source)
                && exists(&link.target)
        });
        whole.map(|link| (&*link.source, &*link.target))
    }

    /// Neither forgotten nor superseded.
    pub fn is_live(&self, number: u32) -> bool {
        self.live.get(number as usize) == Some(&true)
    }

    /// The id of the live memory with this content, and the offset of its line.
    pub fn same_as(&self, content_hash: u64) -> Option<(&str, u64)> {
        let &(number, offset) = self.by_content.get(&content_hash)?.iter().find(|(number, _)| self.is_live(*number))?;
        Some((&self.overlay.node(number)?.id, offset))
    }

    pub fn memories(&self) -> usize {
        self.overlay.nodes().filter(|(number, node)| node.kind == Kind::Memory && self.is_live(*number)).count()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn line() -> impl Strategy<Value = (u8, String, String)> {
        (0..4u8, "[a-d]", "[a-e]")
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn lines_add_up_alike_in_any_order(lines in prop::collection::vec(line(), 0..12)) {
            let mut entries = Entries::default();
            for (kind, id, other) in &lines {
                let json = match kind {
                    0 => json!({"node": {"id": id}}),
                    1 => json!({"node": {"id": id}, "supersedes": other}),
                    2 => json!({"supersedes": other, "by": id}),
                    _ => json!({"forget": id}),
                };
                entries.apply(Change::of(serde_json::from_str(&json.to_string()).unwrap()).unwrap(), 0);
            }
            let ids = |kinds: &[u8]| lines.iter().filter(|line| kinds.contains(&line.0)).map(|line| &*line.1).collect::<BTreeSet<_>>();
            let pairs: BTreeSet<_> = lines.iter().filter(|line| [1, 2].contains(&line.0)).map(|line| (&line.1, &*line.2)).collect();
            let superseded: BTreeSet<_> = pairs.iter().map(|pair| pair.1).collect();
            let kept = &ids(&[0, 1]) - &ids(&[3]);

            let nodes = || entries.overlay.nodes();
            prop_assert_eq!(&nodes().map(|(_, node)| &*node.id).collect::<BTreeSet<_>>(), &kept);
            let live = nodes().filter(|(number, _)| entries.is_live(*number)).map(|(_, node)| &*node.id);
            prop_assert_eq!(live.collect::<BTreeSet<_>>(), &kept - &superseded);
            let elsewhere = entries.superseded_elsewhere.iter().map(String::as_str);
            prop_assert_eq!(elsewhere.collect::<BTreeSet<_>>(), &superseded - &ids(&[0, 1, 3]));
            prop_assert_eq!(entries.overlay.links().len(), pairs.len());
        }
    }
}
