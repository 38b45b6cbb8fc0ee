//! Adds to a memory or report in a result its author, status and pin, what it is about, and how that has changed.

use foldhash::HashSet;

use super::{
    anchors::{Anchor, Checker, Standing, cues_in},
    entries::Entries,
    surroundings::Surroundings,
};
use crate::{
    contracts::{ContextDocument, Kind},
    document::folders_of,
    graph::{Facts, Node},
    support::text::composed,
};

pub struct Annotator<'a> {
    around: &'a dyn Surroundings,
    checker: Checker<'a>,
}

impl<'a> Annotator<'a> {
    pub fn new(around: &'a dyn Surroundings) -> Self {
        Self { around, checker: Checker::new(around) }
    }

    /// An annotator that opens no index, for the memories about the file `id`.
    pub fn for_file(around: &'a dyn Surroundings, id: &str) -> Self {
        Self { around, checker: Checker::for_file(around, id) }
    }

    /// Annotates a memory or report. Leaves any other kind of result unchanged.
    pub fn annotate(&mut self, note: &mut ContextDocument) {
        if !matches!(note.kind, Kind::Memory | Kind::Report) {
            return;
        }
        let Ok(entries) = self.around.entries() else { return };
        let in_snapshot = || {
            let (snapshot, _) = self.around.indexed_snapshot()?;
            Node::parse(snapshot.node(snapshot.find(&note.id)?))
        };
        if let Some(node) = entries.node(&note.id).or_else(in_snapshot) {
            let facts = Facts::<String>::of(&node);
            note.author = facts.author.unwrap_or_default();
            note.status = facts.status.unwrap_or_default();
            note.observation = node.field("type").is_some_and(|sort| sort == "observation");
        }
        note.personal = entries.is_personal(&note.id);
        note.conflicts = entries.conflicts(&note.id).into_iter().map(str::to_owned).collect();
        note.pinned = entries.marks.is_pinned(&note.id);
        Standing { about: note.about, changed: note.changed, changes: note.changes } = self.standing(entries, &note.id);
    }

    pub(super) fn standing(&mut self, entries: &Entries, id: &str) -> Standing {
        let anchors = entries.marks.anchors(id);
        let text = entries.node(id).filter(|_| !anchors.is_empty()).map(|node| node.text());
        self.checker.standing(anchors, &text.unwrap_or_default())
    }

    /// The numbers of the live memories that are about the document `id` now, or about a folder that it is in, newest
    /// first. `text` is the document's, or a part of it. Only the memories that are `wanted` are looked at.
    pub fn memories_about(&mut self, id: &str, text: &str, wanted: impl Fn(&str) -> bool) -> Vec<u32> {
        let Ok(entries) = self.around.entries() else { return Vec::new() };
        let marks = &entries.marks;
        let is_candidate = |memory: &&str| entries.find_live(memory).is_some() && wanted(memory);
        let mut found: Vec<_> = marks.about(id).filter(is_candidate).collect();
        found.retain(|memory| {
            let about = self.standing(entries, memory).about;
            about.iter().any(|own| composed(own) == composed(id))
        });
        found.extend(folders_of(id).flat_map(|folder| marks.about(folder)).filter(is_candidate));
        found.extend(self.moved_to(entries, id, text, &is_candidate));
        let mut numbers: Vec<_> = found.into_iter().filter_map(|memory| entries.find_live(memory)).collect();
        numbers.sort_unstable_by_key(|&number| std::cmp::Reverse((entries.facts()[number as usize].moment, number)));
        numbers.dedup();
        numbers
    }

    /// The ids of the memories that are `wanted`, and have followed what they rest on to the document `id`.
    pub fn moved_to<'e>(
        &mut self,
        entries: &'e Entries,
        id: &str,
        text: &str,
        wanted: &dyn Fn(&&str) -> bool,
    ) -> Vec<&'e str> {
        if !entries.marks.has_cues() {
            return Vec::new();
        }
        let cues: HashSet<_> = cues_in(text).collect();
        let mut cued: Vec<_> = cues.iter().flat_map(|cue| entries.marks.cued_by(cue)).filter(wanted).collect();
        cued.sort_unstable();
        cued.dedup();
        cued.retain(|memory| {
            let mut has_moved = |anchor: &Anchor| cues.contains(&*anchor.cue) && self.checker.has_moved_to(anchor, id);
            entries.marks.anchors(memory).iter().any(&mut has_moved)
                && self.standing(entries, memory).about.iter().any(|own| own == id)
        });
        cued
    }
}
