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

/// The indexing state of every file in the corpus.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Manifest {
    /// One map per source, keyed by document id. A record file's key is its source's name.
    pub(super) sources: Vec<BTreeMap<String, FileState>>,
}

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub(super) struct FileState {
    pub stamp: Stamp,
    pub documents: usize,
    pub passages: usize,
    pub unreadable_records: usize,
    /// Why the file gave no document after it was opened.
    pub skip: Option<Skip>,
    /// Whether the file still awaits conversion. Its indexed document, if any, is from an older version.
    pub is_deferred: bool,
    /// The name of the conversion cache entry that the document was read from.
    pub conversion_entry: Option<String>,
    pub warnings: Vec<String>,
    pub is_masked: bool,
    /// When to parse the file again. Set only if parsing timed out.
    pub reparse: Option<Retry>,
    /// Why the file is unusable. For a record file, the other fields then describe its last good version.
    pub failure: Option<Failure>,
}

/// A retry schedule: at the next update first, then with exponential backoff in case the file itself is the cause.
#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
pub(super) struct Retry {
    failures: u32,
    /// When the next attempt is due, in seconds since the Unix epoch.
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

/// The indexed records, keyed by source name. Separate from [`Manifest`], as it is large and only updates need it.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct RecordLedger(pub(super) BTreeMap<String, IndexedRecords>);

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct IndexedRecords {
    pub records: Vec<IndexedRecord>,
    /// The hashes of the ids that records of this source lost to a file or to an earlier source.
    pub yielded_ids: Vec<u64>,
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(super) struct IndexedRecord {
    pub origin: Origin,
    pub id_hash: u64,
    pub passages: u32,
}

/// Hashes a document id. The hash also serves as the [`Origin`] of a file's document.
pub(super) fn id_hash(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}

impl FileState {
    /// Whether `file` needs no re-indexing. A file that was unreadable counts as changed once it can be opened.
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

    /// Returns the stamp that file `id` had when it was read. `place` is the index of its source.
    pub fn stamp_of(&self, place: usize, id: &str) -> Option<Stamp> {
        Some(self.sources.get(place)?.get(id)?.stamp)
    }

    /// Returns the files of `listings` that are skipped for being binary, secret or too large.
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
