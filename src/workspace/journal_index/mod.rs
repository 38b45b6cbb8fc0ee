//! Makes the journal searchable. Each process indexes new entries in its own memory, so that a write
//! shows in the very next call, whoever holds the index on disk.

mod reader;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use foldhash::HashSet;
use parking_lot::{Mutex, RwLock};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::reader::{Index, JournalReader, document};
use crate::{
    cache::{self, CacheKey, CacheKind},
    embedding::{Privacy, erase_vectors},
    files::Editions,
    memory::{Entries, Journal},
    retrieval::{Analyzer, BlockBuilder, Place, Postings, texts_of},
};

/// A process that has had to analyse this many entries at once saves the next one the trouble.
const WORTH_SAVING: usize = 1000;

pub struct JournalIndex {
    /// It also holds the entries' vectors.
    pub cache_folder: PathBuf,
    builder: Arc<Mutex<BlockBuilder>>,
    /// With the epoch of the entries that it numbers.
    latest: Mutex<Option<(u64, Arc<RwLock<Index>>)>>,
}

impl JournalIndex {
    pub fn new(journal: &Journal, analyzer: Analyzer, cache_root: &Path) -> Self {
        Self {
            cache_folder: CacheKey::new(CacheKind::Journal).with_path("path", journal.path()).folder_in(cache_root),
            builder: Arc::new(Mutex::new(BlockBuilder { analyzer, index_chars: None })),
            latest: Mutex::default(),
        }
    }

    fn postings_files(&self) -> Editions {
        Editions::new(&self.cache_folder, "postings")
    }

    /// The keys of the vectors of the entries with these `numbers`.
    pub fn vector_keys(&self, entries: &Entries, numbers: impl Iterator<Item = u32>) -> HashSet<u64> {
        let documents = numbers.filter_map(|number| document(entries, number));
        let blocks = documents.flat_map(|document| self.builder.lock().blocks(&document));
        blocks
            .flat_map(|indexed| Vec::from_iter(texts_of(&indexed.block, Privacy::Journal)))
            .map(|(_, text)| text.key)
            .collect()
    }

    /// Leaves nothing that was derived from other entries than these: no vector, and not even the hash of a word.
    pub fn erase_all_but(&self, entries: &Entries) -> Result<()> {
        self.postings_files().remove_all_but(None);
        let undeleted = self.postings_files().latest();
        let kept = std::cell::LazyCell::new(|| self.vector_keys(entries, 0..entries.overlay.node_numbers()));
        erase_vectors(&self.cache_folder, |key| !kept.contains(&key))?;
        let Some(in_use) = undeleted else { return Ok(()) };
        anyhow::bail!(
            "cannot delete {}, the index of the journal's words. Stop any boop that is running, and compact again",
            in_use.display()
        )
    }

    pub fn reader(&self, entries: Arc<Entries>) -> JournalReader {
        let mut latest = self.latest.lock();
        let index = match &*latest {
            Some((epoch, index)) if *epoch == entries.epoch => index.clone(),
            _ => Arc::new(RwLock::new(Index { postings: self.load(&entries).unwrap_or_default(), keys: Vec::new() })),
        };
        if index.read().keys.len() < entries.overlay.node_numbers() as usize {
            self.catch_up(&mut index.write(), &entries);
        }
        *latest = Some((entries.epoch, index.clone()));
        drop(latest);
        JournalReader::new(entries, index, self.builder.clone())
    }

    /// Stands for everything that the postings of the first `count` entries depend on.
    fn digest(&self, entries: &Entries, count: usize) -> Option<u64> {
        let settings = [cache::FORMAT, &self.builder.lock().analyzer.language().name()].join(" ");
        Some(xxh3_64_with_seed(settings.as_bytes(), entries.digest(count)?))
    }

    fn load(&self, entries: &Entries) -> Option<Postings> {
        let postings = Postings::load(&self.postings_files(), |count| self.digest(entries, count))?;
        // A retraction may have been deleted by hand since.
        let has_returned = |(number, place): (u32, &Place)| *place == Postings::SKIPPED && entries.is_live(number);
        (!(0..).zip(&postings.places).any(has_returned)).then_some(postings)
    }

    fn catch_up(&self, index: &mut Index, entries: &Entries) {
        let known = index.postings.lengths.len();
        let count = entries.overlay.node_numbers() as usize;
        for number in known..count {
            let Some(document) = document(entries, number as u32) else {
                index.postings.push(Postings::SKIPPED, &[]);
                continue;
            };
            let blocks = self.builder.lock().blocks(&document);
            let hashes: Vec<_> =
                blocks.iter().flat_map(|indexed| &indexed.block.tokens).map(|token| token.hash()).collect();
            index.postings.push(Place::new(&blocks[0].block.header, 0), &hashes);
        }
        index.keys.resize_with(count, OnceLock::new);
        if count - known >= WORTH_SAVING
            && let Some(digest) = self.digest(entries, count)
            && index.postings.save(&self.postings_files(), digest).is_ok()
            && let Some(mapped) = self.load(entries).filter(|mapped| mapped.lengths.len() == count)
        {
            index.postings = mapped;
        }
    }
}
