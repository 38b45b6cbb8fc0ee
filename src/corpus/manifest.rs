//! Remembers what has been read, so that only what has changed is indexed again.

use std::{collections::BTreeMap, path::PathBuf};

use borsh::{BorshDeserialize, BorshSerialize};

use super::{
    listing::{ListedFile, Listing},
    records::Failure,
    sink::Origin,
};
use crate::cache::Stamp;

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
    pub is_binary: bool,
    pub is_secret: bool,
    pub warnings: Vec<String>,
    /// Why the file at `stamp` is unusable. The other fields of a record file are then those of its last good copy.
    pub failure: Option<Failure>,
}

/// What has become of each record, by its source's name. It is large, and only an update needs it.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Ledger(pub(super) BTreeMap<String, IndexedRecords>);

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

impl FileState {
    /// A file that could not be read counts as changed as soon as it can be opened.
    pub fn is_current(&self, file: &ListedFile) -> bool {
        let has_recovered =
            matches!(self.failure, Some(Failure::Unreadable(_))) && file.location.open_exactly().is_ok();
        self.stamp == file.stamp && !has_recovered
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

    /// The stamp that a file of the source at `place` had when it was read.
    pub fn stamp_of(&self, place: usize, id: &str) -> Option<Stamp> {
        Some(self.sources.get(place)?.get(id)?.stamp)
    }

    /// The files of `listings` that are left out for what they are.
    pub fn skipped_files<'a>(&'a self, listings: &'a [Listing]) -> impl Iterator<Item = PathBuf> + 'a {
        self.sources.iter().zip(listings).flat_map(|(files, listing)| {
            let skipped = files.iter().filter(|(_, state)| state.is_binary || state.is_secret);
            let by_content = skipped.filter_map(|(id, _)| Some(listing.files.get(id)?.location.path.clone()));
            by_content.chain(listing.skipped_files.iter().cloned())
        })
    }
}
