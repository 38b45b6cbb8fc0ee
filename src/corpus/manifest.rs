//! Remembers what has been read, so that only what has changed is indexed again.

use std::{collections::BTreeMap, path::PathBuf};

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    listing::{ConversionPlan, ListedFile, Listing},
    records::Failure,
    sink::Origin,
    skip::Skip,
};
use crate::support::cache::Stamp;

/// What has become of each file.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Manifest {
    /// For each source, by document id. A record file goes by its source's name.
    pub(super) sources: Vec<BTreeMap<String, FileState>>,
}

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub(super) struct FileState {
    pub stamp: Stamp,
    pub documents: usize,
    pub passages: usize,
    pub unreadable_records: usize,
    /// Why it gives no document, once opened.
    pub skip: Option<Skip>,
    /// The file at `stamp` is yet to be converted. Its document, if it has one, is from an older copy.
    pub is_deferred: bool,
    /// The name of the stored conversion that it was read from.
    pub conversion_entry: Option<String>,
    pub warnings: Vec<String>,
    pub is_masked: bool,
    /// Set if its parser ran out of time.
    pub reparse: Option<Retry>,
    /// Why the file at `stamp` is unusable. The other fields of a record file are then those of its last good copy.
    pub failure: Option<Failure>,
}

/// The first try comes with the next update. Later ones come ever more seldom, in case the file is to blame.
#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
pub(super) struct Retry {
    failures: u32,
    /// In seconds since 1970.
    due: i64,
}

impl Retry {
    pub fn after(earlier: Option<Self>) -> Self {
        let failures = earlier.map_or(0, |earlier| earlier.failures);
        let pause = if failures == 0 { 0 } else { 60 << failures.min(10) };
        Self { failures: failures + 1, due: Timestamp::now().as_second() + pause }
    }

    fn is_due(&self) -> bool {
        self.due <= Timestamp::now().as_second()
    }
}

/// What has become of each record, by its source's name. It is large, and only an update needs it.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct RecordLedger(pub(super) BTreeMap<String, IndexedRecords>);

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct IndexedRecords {
    pub records: Vec<IndexedRecord>,
    /// The hashes of ids that its records could not have, because a file or an earlier source had them.
    pub yielded_ids: Vec<u64>,
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(super) struct IndexedRecord {
    pub origin: Origin,
    pub id_hash: u64,
    pub passages: u32,
}

/// This is also the origin of a file's document.
pub(super) fn id_hash(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}

impl FileState {
    /// A file that could not be read counts as changed as soon as it can be opened.
    pub fn is_current(&self, file: &ListedFile) -> bool {
        let has_recovered =
            matches!(self.failure, Some(Failure::Unreadable(_))) && file.location.open_exactly().is_ok();
        self.stamp == file.stamp
            && !has_recovered
            && !self.reparse.is_some_and(|retry| retry.is_due())
            && (file.conversion == ConversionPlan::Defer || !self.is_deferred)
    }
}

impl Manifest {
    /// Whether an update would change nothing.
    pub fn matches(&self, listings: &[Listing]) -> bool {
        let matches = |(files, listing): (&BTreeMap<String, FileState>, &Listing)| {
            if listing.missing.is_some() {
                return files.is_empty() || !listing.is_overdue;
            }
            let mut pairs = files.iter().zip(&listing.files);
            files.len() == listing.files.len()
                && pairs.all(|((id, state), (listed_id, file))| id == listed_id && state.is_current(file))
        };
        self.sources.len() == listings.len() && self.sources.iter().zip(listings).all(matches)
    }

    /// The files of `listings` that an update would have to convert.
    pub fn to_convert<'a>(&self, listings: &'a mut [Listing]) -> Vec<&'a mut ListedFile> {
        let mut changed = Vec::new();
        for (place, listing) in listings.iter_mut().enumerate() {
            for (id, file) in listing.files.iter_mut().filter(|(_, file)| file.format.is_some()) {
                let state = self.sources.get(place).and_then(|files| files.get(id));
                if state.is_none_or(|state| !state.is_current(file)) {
                    changed.push(file);
                }
            }
        }
        changed
    }

    pub fn conversion_entries(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().flat_map(BTreeMap::values).filter_map(|state| state.conversion_entry.as_deref())
    }

    /// The stamp that a file of the source at `place` had when it was read.
    pub fn stamp_of(&self, place: usize, id: &str) -> Option<Stamp> {
        Some(self.sources.get(place)?.get(id)?.stamp)
    }

    /// The files of `listings` that are left out for what they are.
    pub fn skipped_files<'a>(&'a self, listings: &'a [Listing]) -> impl Iterator<Item = PathBuf> + 'a {
        self.sources.iter().zip(listings).flat_map(|(files, listing)| {
            let skipped = files.iter().filter(|(_, state)| matches!(state.skip, Some(Skip::Binary | Skip::Secret)));
            let by_content = skipped.filter_map(|(id, _)| Some(listing.files.get(id)?.location.path.clone()));
            let unopened =
                listing.skipped.iter().filter(|(_, skip)| matches!(skip, Skip::Secret | Skip::TooLarge { .. }));
            by_content.chain(unopened.map(|(path, _)| path.clone()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Source;

    #[test]
    fn a_parse_that_timed_out_is_tried_again_at_once_and_then_after_a_pause() {
        let file = ListedFile::new(&Source::at("/d".into()), "d/a.rs", "/d/a.rs".into(), Stamp::default(), None);
        let is_current = |reparse| FileState { reparse, ..FileState::default() }.is_current(&file);
        let first = Retry::after(None);
        assert_eq!([None, Some(first), Some(Retry::after(Some(first)))].map(is_current), [true, false, true]);
    }
}
