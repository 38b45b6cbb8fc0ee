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
    memory::entries::Entries,
    retrieval::{
        Analyzer, BlockBuilder, Postings, SortKey,
        meaning::{Privacy, erase_vectors, texts_of},
    },
    support::{
        cache::{CacheKey, CacheKind, upkeep},
        files::VersionedFile,
    },
};

/// A process that has analysed this many entries at once caches their postings for the next process.
const WORTH_SAVING: usize = 1000;
const POSTINGS: &str = "postings";
const ANCHORED: &str = "anchored";

pub struct MemoryIndex {
    /// The folder of the cached postings, and of the entries' vectors.
    pub cache_folder: PathBuf,
    builder: Arc<Mutex<BlockBuilder>>,
    /// The index that was used last, and the epoch of the entries whose numbers it holds.
    latest: Mutex<Option<(u64, Arc<RwLock<Index>>)>>,
}

impl MemoryIndex {
    pub fn new(journal: &Path, analyzer: Analyzer, cache_root: &Path) -> Self {
        Self {
            cache_folder: CacheKey::new(CacheKind::Journal).with_path("path", journal).folder_in(cache_root),
            builder: Arc::new(Mutex::new(BlockBuilder { analyzer, index_chars: None })),
            latest: Mutex::default(),
        }
    }

    fn postings_files(&self) -> VersionedFile {
        VersionedFile::new(&self.cache_folder, POSTINGS)
    }

    /// The cache of the anchored memories. It holds their texts.
    pub fn anchored_files(&self) -> VersionedFile {
        VersionedFile::new(&self.cache_folder, ANCHORED)
    }

    /// The journal cache folders of all projects, this one's included.
    fn every_cache_folder(&self) -> impl Iterator<Item = PathBuf> {
        let folders = self.cache_folder.parent().into_iter().flat_map(upkeep::folders_in);
        folders.filter(|(kind, _)| *kind == CacheKind::Journal).map(|(_, folder)| folder)
    }

    /// Erases vectors wherever they are cached, since a personal memory has one in each of the user's projects.
    pub fn erase_vectors(&self, is_unwanted: impl Fn(u64) -> bool) -> Result<()> {
        self.every_cache_folder().try_for_each(|folder| erase_vectors(&folder, &is_unwanted))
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
        // Personal memories are in the index of each of the user's projects.
        let caches_in = |folder: PathBuf| [POSTINGS, ANCHORED].map(|kind| VersionedFile::new(&folder, kind));
        let caches: Vec<_> = self.every_cache_folder().flat_map(caches_in).collect();
        for cache in &caches {
            cache.remove_all_but(None);
        }
        let undeleted = caches.iter().find_map(VersionedFile::latest);
        let kept = std::cell::LazyCell::new(|| self.vector_keys(entries, 0..entries.overlay.node_numbers()));
        erase_vectors(&self.cache_folder, |key| !kept.contains(&key))?;
        let Some(in_use) = undeleted else { return Ok(()) };
        anyhow::bail!(
            "cannot delete {}, a cache of the journal. Stop any boop that is running, and compact again",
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

    /// A hash of everything that the postings of the first `count` entries depend on.
    fn digest(&self, entries: &Entries, count: usize) -> Option<u64> {
        let language = self.builder.lock().analyzer.language().name();
        Some(xxh3_64_with_seed(language.as_bytes(), entries.digest(count)?))
    }

    fn load(&self, entries: &Entries) -> Option<Postings> {
        let postings = Postings::load(&self.postings_files(), |count| self.digest(entries, count))?;
        // A retraction may have been deleted by hand since.
        let has_returned = |(number, key): (u32, &SortKey)| *key == Postings::SKIPPED && entries.is_live(number);
        (!(0..).zip(&postings.sort_keys).any(has_returned)).then_some(postings)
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
            index.postings.push(SortKey::new(&blocks[0].block.header, 0), &hashes);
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
