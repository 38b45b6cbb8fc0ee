//! What a journal's lines add up to. Their order does not matter, and neither does a repeat, so journals can be merged.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::{json, value::RawValue};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{
    line::Line,
    marks::{Mark, Marks},
};
use crate::{
    contracts::Kind,
    date::moment_of,
    graph::{Facts, Link, Node, Overlay, OverlayLink, OverlayNode},
};

const SUPERSEDES: &str = "supersedes";

#[derive(Clone, Default)]
pub struct Entries {
    /// Changes whenever the journal is read again from its start, and so numbered anew.
    pub epoch: u64,
    pub overlay: Overlay,
    pub marks: Marks,
    /// How many lines may have been entries, but cannot be read.
    pub damaged_lines: usize,
    /// For each entry, whether it is neither forgotten nor superseded.
    live: Vec<bool>,
    facts: Vec<Facts>,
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

/// What makes two memories the same. Spacing and a closing full stop do not count.
fn content_hash(agent: Option<&str>, bucket: Option<&str>, text: &str) -> u64 {
    let text = text.trim_end();
    let words = text.strip_suffix(['.', '。']).unwrap_or(text).split_whitespace();
    [agent.unwrap_or_default(), bucket.unwrap_or_default()]
        .into_iter()
        .chain(words)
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
    mark: Option<(String, Mark)>,
}

struct NewEntry {
    node: OverlayNode,
    links: Vec<OverlayLink>,
    facts: Facts,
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
                let node = Node::parse(json).ok_or("its node is not an object")?;
                let content = || {
                    content_hash(node.field("data.agent").as_deref(), node.field("cluster").as_deref(), &node.text())
                };
                change.entry = Some(NewEntry {
                    node: OverlayNode::new(&node, json).ok_or("its node has no `id`")?,
                    links,
                    facts: Facts::of(&node),
                    json_hash: xxh3_64(json.as_bytes()),
                    content_hash: (node.kind() == Kind::Memory).then(content),
                });
                successor = node.id();
            }
            None => change.loose_links = links,
        }
        if line.pin.is_some() || line.about.is_some() {
            let written = line.at.as_deref().and_then(|at| moment_of(at, false));
            let moment = written.or_else(|| change.entry.as_ref()?.facts.moment).unwrap_or(i64::MIN);
            let mark = Mark { pin: line.pin.map(|pin| (moment, pin)), about: line.about.map(|about| (moment, about)) };
            let own_id = change.entry.as_ref().map(|entry| entry.node.id.to_string());
            change.mark = own_id.or(line.amend).map(|id| (id, mark));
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
        if let Some((id, mark)) = change.mark {
            self.marks.merge(id, mark);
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
        self.facts.push(entry.facts);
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

    /// That lasts, even if its successor is forgotten.
    pub fn is_superseded(&self, id: &str) -> bool {
        self.superseded.contains(id)
    }

    /// Neither forgotten nor superseded.
    pub fn is_live(&self, number: u32) -> bool {
        self.live.get(number as usize) == Some(&true)
    }

    /// The number of the entry with this id, if it is live.
    pub fn find_live(&self, id: &str) -> Option<u32> {
        self.overlay.find(id).filter(|&number| self.is_live(number))
    }

    /// For each entry, by its number.
    pub fn facts(&self) -> &[Facts] {
        &self.facts
    }

    /// The id of each live memory that says the same, and the offset of its line. There are several only after a merge.
    pub fn same_as(&self, agent: Option<&str>, bucket: Option<&str>, text: &str) -> Vec<(&str, u64)> {
        let alike = self.by_content.get(&content_hash(agent, bucket, text)).into_iter().flatten();
        let live = alike.filter(|(number, _)| self.is_live(*number));
        live.filter_map(|&(number, offset)| Some((&*self.overlay.node(number)?.id, offset))).collect()
    }

    pub fn memories(&self) -> usize {
        self.overlay.nodes().filter(|(number, node)| node.kind == Kind::Memory && self.is_live(*number)).count()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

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

        #[test]
        fn the_latest_pin_and_confirmation_win_in_any_order(
            history in prop::collection::vec(("[ab]", prop::option::of(any::<bool>()), prop::option::of("[xy]?")), 0..10),
            order in Just((0..10).chain(0..5).collect::<Vec<usize>>()).prop_shuffle(),
        ) {
            let mut pins = BTreeMap::new();
            let mut subjects = BTreeMap::new();
            let mut written = BTreeSet::new();
            let mut lines = Vec::new();
            for (second, (id, pin, subject)) in history.iter().enumerate() {
                pins.extend(pin.map(|pin| (id.as_str(), pin)));
                subjects.extend(subject.as_deref().map(|subject| (id.as_str(), (subject, second))));
                let at = format!("2026-01-01T00:00:0{second}Z");
                let about = subject.as_ref().map(|ids| ids.chars().map(|id| json!({"id": id, "words": second, "hash": "0"})).collect::<Vec<_>>());
                lines.push(if written.insert(id) {
                    json!({"node": {"id": id, "data": {"at": at}}, "pin": pin, "about": about})
                } else {
                    json!({"amend": id, "pin": pin, "about": about, "at": at})
                });
            }
            let mut entries = Entries::default();
            for line in order.into_iter().filter_map(|place| lines.get(place)) {
                entries.apply(Change::of(serde_json::from_str(&line.to_string()).unwrap()).unwrap(), 0);
            }
            pins.retain(|_, is_pinned| *is_pinned);
            subjects.retain(|_, (subject, _)| !subject.is_empty());
            let marks = &entries.marks;
            prop_assert_eq!(marks.pinned().collect::<BTreeSet<_>>(), pins.into_keys().collect());
            for id in ["a", "b"] {
                prop_assert_eq!(marks.anchors(id).first().map(|anchor| (&*anchor.id, anchor.words)), subjects.get(id).copied());
                prop_assert_eq!(marks.about("x").any(|other| other == id), subjects.get(id).is_some_and(|(subject, _)| *subject == "x"));
            }
        }
    }
}
