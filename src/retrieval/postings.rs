//! The inverted index of the memory journal. All but the newest entries are in a memory-mapped cache file, so that a
//! process starts without analysing a long journal. The file holds hashes of words, and no text.

use std::{
    fs::File,
    io::{self, Write},
};

use foldhash::HashMap;
use memmap2::Mmap;
use xxhash_rust::xxh3::xxh3_64_with_seed;
use zerocopy::{FromBytes, IntoBytes};

use super::block::SortKey;
use crate::support::files::VersionedFile;

/// Postings lists, in which an entry is identified by its number in the graph overlay.
#[derive(Default)]
pub struct Postings {
    /// How many terms each entry has.
    pub lengths: Vec<u32>,
    /// Each entry's sort key, or [`Postings::SKIPPED`] if the entry was forgotten before it could be indexed.
    pub sort_keys: Vec<SortKey>,
    /// The cache file: checksum, entry count, sort keys, lengths, then a sorted `[hash, entry]` per term occurrence.
    saved: Option<Mmap>,
    saved_entries: usize,
    /// The `[hash, entry]` pairs of the entries that are not in the cache file, by term hash.
    recent: HashMap<u32, Vec<[u32; 2]>>,
}

const HEADER: usize = size_of::<[u64; 2]>();

impl Postings {
    pub const SKIPPED: SortKey = SortKey { age: u64::MAX, hash: u64::MAX };

    /// Loads the cache file if it is valid. `digest_of(n)` hashes all that the first `n` entries' postings depend on.
    pub fn load(files: &VersionedFile, digest_of: impl Fn(usize) -> Option<u64>) -> Option<Self> {
        // SAFETY: boop never changes this file after renaming it into place.
        let saved = unsafe { Mmap::map(&File::open(files.latest()?).ok()?) }.ok()?;
        let ([checksum, count], body) = <[u64; 2]>::read_from_prefix(&saved).ok()?;
        let count = usize::try_from(count).ok()?;
        if xxh3_64_with_seed(body, digest_of(count)?) != checksum {
            return None;
        }
        let (sort_keys, rest) = <[[u64; 2]]>::ref_from_prefix_with_elems(body, count).ok()?;
        let (lengths, _) = <[u32]>::ref_from_prefix_with_elems(rest, count).ok()?;
        Some(Self {
            lengths: lengths.to_vec(),
            sort_keys: sort_keys.iter().map(|&[age, hash]| SortKey { age, hash }).collect(),
            saved_entries: count,
            saved: Some(saved),
            recent: HashMap::default(),
        })
    }

    pub fn save(&self, files: &VersionedFile, digest: u64) -> io::Result<()> {
        let sort_keys: Vec<_> = self.sort_keys.iter().map(|sort_key| [sort_key.age, sort_key.hash]).collect();
        let mut uses: Vec<_> = self.saved_uses().iter().chain(self.recent.values().flatten()).copied().collect();
        uses.sort();
        let body = [sort_keys.as_bytes(), self.lengths.as_bytes(), uses.as_bytes()].concat();
        let write = |mut file: &File| {
            file.write_all([xxh3_64_with_seed(&body, digest), self.lengths.len() as u64].as_bytes())?;
            file.write_all(&body)
        };
        files.publish(write).map(drop)
    }

    fn saved_uses(&self) -> &[[u32; 2]] {
        let start = HEADER + self.saved_entries * (size_of::<[u64; 2]>() + size_of::<u32>());
        self.saved.as_ref().and_then(|saved| <[[u32; 2]]>::ref_from_bytes(&saved[start..]).ok()).unwrap_or_default()
    }

    /// Adds the next entry.
    pub fn push(&mut self, sort_key: SortKey, hashes: &[u32]) {
        let entry = self.lengths.len() as u32;
        for &hash in hashes {
            self.recent.entry(hash).or_default().push([hash, entry]);
        }
        self.lengths.push(hashes.len() as u32);
        self.sort_keys.push(sort_key);
    }

    /// Returns each entry that contains the term, with its term frequency.
    pub fn having(&self, hash: u32) -> impl Iterator<Item = (u32, usize)> {
        let saved = self.saved_uses();
        let saved = &saved[saved.partition_point(|one| one[0] < hash)..];
        let saved = &saved[..saved.partition_point(|one| one[0] == hash)];
        let runs = [saved, self.recent.get(&hash).map_or(&[], Vec::as_slice)]
            .into_iter()
            .flat_map(|uses| uses.chunk_by(|a, b| a == b));
        runs.map(|run| (run[0][1], run.len())).filter(|&(entry, _)| (entry as usize) < self.lengths.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn saving_at_any_point_changes_no_answer(entries in prop::collection::vec((prop::collection::vec(0..6u32, 0..6), any::<bool>()), 1..12)) {
            let folder = tempfile::tempdir().unwrap();
            let files = VersionedFile::new(folder.path(), "postings");
            let mut postings = Postings::default();
            for (hashes, save) in &entries {
                postings.push(SortKey { age: 1, hash: 2 }, hashes);
                if *save {
                    postings.save(&files, 7).unwrap();
                    prop_assert!(Postings::load(&files, |_| Some(8)).is_none());
                    postings = Postings::load(&files, |_| Some(7)).unwrap();
                }
            }
            for hash in 0..6 {
                let term_frequency = entries.iter().map(|(hashes, _)| hashes.iter().filter(|&&other| other == hash).count());
                prop_assert_eq!(postings.having(hash).collect::<Vec<_>>(), (0..).zip(term_frequency).filter(|(_, term_frequency)| *term_frequency > 0).collect::<Vec<_>>());
            }
        }
    }
}
