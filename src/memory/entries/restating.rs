//! Turns entries back into journal lines, to copy them to a file that lacks them.

use std::collections::BTreeSet;

use serde_json::value::RawValue;

use super::{
    marks::{Latest, Mark},
    origins::Origins,
    sum::Entries,
    supersessions::Supersession,
};
use crate::memory::line::{Line, written_at};

impl Entries {
    /// Returns the lines that the clone's journal must copy from the working tree, so that no git command revives a
    /// memory: retractions, and corrections with their texts. A committed journal is copied whole, because it may hold
    /// this clone's own memories.
    pub fn lines_to_keep(&self) -> Vec<Line<'_>> {
        let is_only_committed =
            |origins: Origins| origins.contains(Origins::COMMITTED_JOURNAL) && origins.is_only_in_working_tree();
        let new_supersessions = self.supersessions.iter().filter(|(_, new)| new.origins.is_only_in_working_tree());
        let corrections = new_supersessions.filter_map(|(_, new)| self.overlay.find(new.by.as_ref()?));
        let mut numbers: BTreeSet<_> = self.numbers_where(is_only_committed).collect();
        numbers.extend(corrections.filter(|&number| self.records[number as usize].origins.is_only_in_working_tree()));
        self.restate(&numbers, Origins::is_only_in_working_tree, is_only_committed)
    }

    /// Returns the lines that were meant for sharing, are still in effect, and are in no shared file.
    pub fn lines_to_share(&self) -> Vec<Line<'_>> {
        let numbers = self.numbers_where(Origins::awaits_sharing).filter(|&number| self.is_live(number)).collect();
        self.restate(&numbers, Origins::awaits_sharing, Origins::awaits_sharing)
    }

    /// An entry's own line, and those that amend it.
    pub fn lines_of(&self, number: u32) -> Vec<Line<'_>> {
        let (Some(node), Some(mut own)) = (self.overlay.node(number), self.bare_line(number)) else {
            return Vec::new();
        };
        let written = self.facts()[number as usize].moment.and_then(written_at);
        let mut amendments = self.amendments(&node.id, |_| true);
        for original in amendments.extract_if(.., |amendment| amendment.at == written) {
            (own.pin, own.about) = (original.pin, original.about);
        }
        [own].into_iter().chain(amendments).collect()
    }

    /// The lines of the live entry `id`, with those that tell which others it conflicts with.
    pub fn lines_with_family<'a>(&'a self, id: &'a str) -> Vec<Line<'a>> {
        let mut lines = Vec::new();
        for member in self.family(id) {
            lines.extend(self.find_live(member).into_iter().flat_map(|number| self.lines_of(number)));
            lines.extend(self.supersessions.of(member).iter().map(|new| supersession(member, new)));
        }
        lines
    }

    /// An entry's own line, without its pin and what it is about.
    pub fn bare_line(&self, number: u32) -> Option<Line<'_>> {
        let raw = |json| serde_json::from_str::<&RawValue>(json).ok();
        let record = &self.records[number as usize];
        let mut links = self.overlay.links()[record.links.clone()].iter().peekable();
        Some(Line {
            node: Some(raw(&self.overlay.node(number)?.json)?),
            link: links.next_if(|link| !link.is_authored).and_then(|link| raw(&link.json)),
            links: links.filter_map(|link| raw(&link.json)).collect(),
            supersedes: record.supersedes.as_deref().map(Into::into),
            shared: record.origins.is_shared(),
            ..Line::default()
        })
    }

    fn numbers_where(&self, is_wanted: impl Fn(Origins) -> bool) -> impl Iterator<Item = u32> {
        let numbers = self.overlay.nodes().map(|(number, _)| number);
        numbers.filter(move |&number| is_wanted(self.records[number as usize].origins))
    }

    /// Returns lines for the entries with these `numbers`, for the other supersessions and the retractions that
    /// `is_wanted` accepts, and for the other amendments that `is_wanted_amendment` accepts.
    fn restate(
        &self,
        numbers: &BTreeSet<u32>,
        is_wanted: impl Fn(Origins) -> bool,
        is_wanted_amendment: impl Fn(Origins) -> bool,
    ) -> Vec<Line<'_>> {
        let mut lines: Vec<_> = numbers.iter().flat_map(|&number| self.lines_of(number)).collect();
        for id in self.marks.by_id.keys() {
            if self.find_live(id).is_some_and(|number| !numbers.contains(&number)) {
                lines.extend(self.amendments(id, &is_wanted_amendment));
            }
        }
        for (old, new) in self.supersessions.iter().filter(|(_, new)| is_wanted(new.origins)) {
            let restated =
                new.by.as_ref().and_then(|id| self.overlay.find(id)).filter(|number| numbers.contains(number));
            if restated.is_none_or(|number| self.records[number as usize].supersedes.as_deref() != Some(old)) {
                lines.push(supersession(old, new));
            }
        }
        for (id, origins) in self.forgotten.iter().filter(|(_, origins)| is_wanted(**origins)) {
            lines.push(Line { forget: Some(id.into()), shared: origins.is_shared(), ..Line::default() });
        }
        lines
    }

    /// Returns the lines that amend `id`: one if its pin and anchors were set together, else one for each.
    fn amendments(&self, id: &str, is_wanted: impl Fn(Origins) -> bool) -> Vec<Line<'_>> {
        fn line<'a, T>(id: &str, latest: &Latest<T>) -> Line<'a> {
            let (at, shared) = (written_at(latest.moment), latest.origins.is_shared());
            Line { amend: Some(id.to_owned()), at, shared, ..Line::default() }
        }
        let Some(Mark { pin, about }) = self.marks.by_id.get(id) else { return Vec::new() };
        let pin = pin.iter().filter(|pin| is_wanted(pin.origins));
        let mut lines: Vec<_> = pin.map(|pin| Line { pin: Some(pin.value), ..line(id, pin) }).collect();
        if let Some(about) = about.as_ref().filter(|about| is_wanted(about.origins)) {
            let new = line(id, about);
            let together = lines.pop_if(|pin| pin.at == new.at);
            lines.push(Line { about: Some(about.value.clone()), ..together.unwrap_or(new) });
        }
        lines
    }
}

fn supersession<'a>(old: &'a str, new: &'a Supersession) -> Line<'a> {
    Line {
        supersedes: Some(old.into()),
        by: new.by.as_deref().map(Into::into),
        at: written_at(new.moment),
        shared: new.origins.is_shared(),
        ..Line::default()
    }
}
