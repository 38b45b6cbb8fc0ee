//! The entries, and how each line changes them.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use foldhash::{HashMap, HashSet};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    change::{Change, NewEntry, content_hash},
    marks::Marks,
    origins::Origins,
    supersessions::{Supersession, Supersessions},
};
use crate::{
    contracts::Kind,
    graph::{Facts, Node, Overlay},
    support::json,
};

/// Memories and reports, numbered in the order in which they were read.
#[derive(Clone, Default)]
pub struct Entries {
    /// Increases whenever the files are read again from the start, which renumbers the entries.
    pub epoch: u64,
    pub overlay: Overlay,
    pub marks: Marks,
    pub supersessions: Supersessions,
    /// Superseded ids that belong to no entry, and so may belong to a snapshot's nodes.
    pub superseded_elsewhere: HashSet<String>,
    /// Indexed by entry number, as are `live` and `facts`.
    pub(super) records: Vec<EntryRecord>,
    /// Whether each entry is live: neither forgotten nor superseded.
    live: Vec<bool>,
    facts: Vec<Facts>,
    pub(super) forgotten: BTreeMap<String, Origins>,
    /// The numbers of the memories, grouped by [`content_hash`].
    by_content: HashMap<u64, Vec<u32>>,
}

/// What is known of an entry besides its node.
#[derive(Clone)]
pub(super) struct EntryRecord {
    pub origins: Origins,
    /// The range of the overlay's links that came on the entry's line.
    pub links: Range<usize>,
    /// The id that the entry's own line supersedes.
    pub supersedes: Option<Box<str>>,
    json_hash: u64,
    /// A running hash of this entry and all entries before it.
    digest: u64,
}

impl Entries {
    /// Returns an empty set of entries with the next epoch, to replace `previous`.
    pub fn after(previous: &Self) -> Self {
        Self { epoch: previous.epoch + 1, ..Self::default() }
    }

    /// Whether `change` reuses a known id for different content, as an edited copy of a line does.
    pub fn contradicts(&self, change: &Change) -> bool {
        change.entry.as_ref().is_some_and(|entry| self.differs_from_known(entry))
    }

    fn differs_from_known(&self, entry: &NewEntry) -> bool {
        let Some(number) = self.overlay.find(&entry.node.id) else { return false };
        // A formatter may have sorted a shared file's keys, or escaped its accents.
        let value = |json: &str| json::parse::<Value>(json).ok();
        self.records[number as usize].json_hash != entry.json_hash
            && self.overlay.node(number).is_some_and(|known| value(&known.json) != value(&entry.node.json))
    }

    /// Applies one line from the kind of file that `origins` names. Call [`Self::settle`] after a batch of lines.
    pub fn apply(&mut self, change: Change, mut origins: Origins) {
        origins.set(Origins::MEANT_FOR_SHARING, change.is_meant_for_sharing && origins.contains(Origins::JOURNAL));
        let moment = change.moment;
        if let Some(entry) = change.entry.filter(|entry| !self.forgotten.contains_key(&*entry.node.id)) {
            self.add(entry, change.supersedes.as_ref().map(|(old, _)| old.as_str()), origins);
        }
        for link in change.loose_links {
            if self.overlay.links_of(&link.source).all(|(_, known)| known.json != link.json) {
                self.overlay.add_link(link);
            }
        }
        if let Some(amendment) = change.amendment {
            self.marks.amend(amendment, moment, origins);
        }
        if let Some((old, by)) = change.supersedes {
            self.supersessions.add(old.clone(), Supersession { by, moment, origins });
            self.update_liveness(&old);
        }
        if let Some(id) = change.forget {
            *self.forgotten.entry(id.clone()).or_default() |= origins;
            self.update_liveness(&id);
            self.overlay.remove_node(&id);
        }
    }

    /// Decides which entry is live in each cycle of supersessions, which no single line can tell.
    pub fn settle(&mut self) {
        for id in self.supersessions.settle() {
            self.update_liveness(&id);
        }
    }

    fn add(&mut self, entry: NewEntry, supersedes: Option<&str>, origins: Origins) {
        let id = Arc::clone(&entry.node.id);
        if let Some(known) = self.overlay.find(&id) {
            if !self.differs_from_known(&entry) {
                self.records[known as usize].origins |= origins;
            }
            return;
        }
        let first_link = self.overlay.links().len();
        let Some(number) = self.overlay.add_node(entry.node, entry.links) else { return };
        let earlier_digest = self.records.last().map_or(0, |record| record.digest);
        self.records.push(EntryRecord {
            origins,
            links: first_link..self.overlay.links().len(),
            supersedes: supersedes.map(Box::from),
            json_hash: entry.json_hash,
            digest: xxh3_64_with_seed(&entry.json_hash.to_le_bytes(), earlier_digest),
        });
        self.live.push(!self.superseded_elsewhere.remove(&*id));
        self.facts.push(entry.facts);
        if let Some(hash) = entry.content_hash {
            self.by_content.entry(hash).or_default().push(number);
        }
    }

    fn update_liveness(&mut self, id: &str) {
        let is_superseded = self.supersessions.is_superseded(id);
        let is_forgotten = self.forgotten.contains_key(id);
        if is_superseded {
            self.overlay.superseded.insert(id.to_owned());
        } else {
            self.overlay.superseded.remove(id);
        }
        match self.overlay.find(id) {
            Some(number) => self.live[number as usize] = !is_superseded && !is_forgotten,
            None if is_superseded && !is_forgotten => drop(self.superseded_elsewhere.insert(id.to_owned())),
            None => drop(self.superseded_elsewhere.remove(id)),
        }
    }

    /// Returns a hash of the first `count` entries, exactly as they were written.
    pub fn digest(&self, count: usize) -> Option<u64> {
        self.records.get(count.checked_sub(1)?).map(|record| record.digest)
    }

    /// The ids that `id` supersedes, other than forgotten ones.
    pub fn predecessors<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a str> {
        let targets = self.overlay.links_of(id).filter(|(_, link)| !link.is_authored).map(|(_, link)| &*link.target);
        targets.filter(move |old| self.is_known(old) && self.successors(old).any(|new| new == id))
    }

    /// The ids that supersede `id`, other than forgotten ones.
    pub fn successors(&self, id: &str) -> impl Iterator<Item = &str> + use<'_> {
        let all = if self.supersessions.is_superseded(id) { self.supersessions.of(id) } else { &[] };
        all.iter().filter_map(|supersession| supersession.by.as_deref()).filter(|new| self.is_known(new))
    }

    /// The other live entries that descend from one that `id` descends from, as when two clones correct one memory.
    pub fn conflicts<'a>(&'a self, id: &'a str) -> Vec<&'a str> {
        self.family(id).into_iter().filter(|&other| other != id && self.find_live(other).is_some()).collect()
    }

    /// The live entry `id`, all that it descends from, and all that descend from those.
    pub(super) fn family<'a>(&'a self, id: &'a str) -> BTreeSet<&'a str> {
        let mut family = BTreeSet::from([id]);
        let mut pending = Vec::from_iter(self.find_live(id).map(|_| id));
        while let Some(member) = pending.pop() {
            pending.extend(self.predecessors(member).filter(|older| family.insert(older)));
        }
        pending.extend(&family);
        while let Some(member) = pending.pop() {
            pending.extend(self.successors(member).filter(|newer| family.insert(newer)));
        }
        family
    }

    pub fn node(&self, id: &str) -> Option<Node<'_>> {
        Node::parse(&self.overlay.node(self.overlay.find(id)?)?.json)
    }

    fn is_known(&self, id: &str) -> bool {
        self.overlay.find(id).is_some() || self.superseded_elsewhere.contains(id)
    }

    /// Whether the entry is neither forgotten nor superseded.
    pub fn is_live(&self, number: u32) -> bool {
        self.live.get(number as usize) == Some(&true)
    }

    /// The number of the entry with this id, if it is live.
    pub fn find_live(&self, id: &str) -> Option<u32> {
        self.overlay.find(id).filter(|&number| self.is_live(number))
    }

    pub fn forgotten(&self) -> impl Iterator<Item = &str> {
        self.forgotten.keys().map(String::as_str)
    }

    pub fn is_forgotten(&self, id: &str) -> bool {
        self.forgotten.contains_key(id)
    }

    /// Returns the kinds of file in which the entry was seen, or an empty set if there is no such entry.
    pub fn origins_of(&self, id: &str) -> Origins {
        self.overlay.find(id).map(|number| self.records[number as usize].origins).unwrap_or_default()
    }

    pub fn origins_of_retraction(&self, id: &str) -> Origins {
        self.forgotten.get(id).copied().unwrap_or_default()
    }

    pub fn is_personal(&self, id: &str) -> bool {
        self.origins_of(id).contains(Origins::PERSONAL)
    }

    /// Returns each entry's facts, indexed by entry number.
    pub fn facts(&self) -> &[Facts] {
        &self.facts
    }

    /// The ids of the live memories with this agent, bucket and text. There are several only after a merge.
    pub fn same_as(&self, agent: Option<&str>, bucket: Option<&str>, text: &str, is_personal: bool) -> Vec<&str> {
        let alike = self.by_content.get(&content_hash(agent, bucket, text)).into_iter().flatten();
        let live = alike.filter(|&&number| self.is_live(number)).filter_map(|&number| self.overlay.node(number));
        live.map(|node| &*node.id).filter(|id| self.is_personal(id) == is_personal).collect()
    }

    pub fn memories(&self) -> usize {
        self.overlay.nodes().filter(|(number, node)| node.kind == Kind::Memory && self.is_live(*number)).count()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn apply(entries: &mut Entries, line: &Value) {
        entries.apply(Change::of(serde_json::from_str(&line.to_string()).unwrap()).unwrap(), Origins::JOURNAL);
        entries.settle();
    }

    /// `id`, and all that supersede it by any number of steps. Each pair is a successor and what it supersedes.
    fn lineage<'a>(id: &'a str, pairs: &BTreeSet<(&'a str, &'a str)>) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::from([id]);
        while let Some((new, _)) = pairs.iter().find(|(new, old)| found.contains(old) && !found.contains(new)) {
            found.insert(new);
        }
        found
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn lines_add_up_alike_in_any_order(lines in prop::collection::vec((0..4u8, "[a-d]", "[a-e]"), 0..12)) {
            let mut entries = Entries::default();
            for (kind, id, other) in &lines {
                apply(&mut entries, &match kind {
                    0 => json!({"node": {"id": id}}),
                    1 => json!({"node": {"id": id}, "supersedes": other}),
                    2 => json!({"supersedes": other, "by": id}),
                    _ => json!({"forget": id}),
                });
            }
            let ids = |kinds: &[u8]| lines.iter().filter(|line| kinds.contains(&line.0)).map(|line| &*line.1).collect::<BTreeSet<_>>();
            let pairs: BTreeSet<_> = lines.iter().filter(|line| [1, 2].contains(&line.0)).map(|line| (&*line.1, &*line.2)).collect();
            // These lines have no dates, so the greatest id survives in a cycle that nothing outside it supersedes.
            let survives = |id: &&str| lineage(id, &pairs).iter().all(|new| new <= id && lineage(new, &pairs).contains(id));
            let superseded: BTreeSet<_> = pairs.iter().map(|pair| pair.1).filter(|id| !survives(id)).collect();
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
                apply(&mut entries, line);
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
