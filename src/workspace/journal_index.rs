//! Makes the journal searchable. Each process indexes new entries in its own memory, so that a write
//! shows in the very next call, whoever holds the index on disk.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use parking_lot::{Mutex, RwLock};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    cache::{self, CacheKey},
    document::Document,
    embedding::{Privacy, erase_vectors},
    files::Editions,
    graph::Node,
    memory::{Entries, Journal},
    retrieval::{
        Analyzer, Block, BlockBuilder, Filter, IndexReader, IndexSegment, Key, Marked, Place, Postings, Query, Sieve,
        TermStatistics, saturation, term_hash, texts_of,
    },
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

/// It only grows, so it serves readers of older entries too.
struct Index {
    postings: Postings,
    /// For each entry; worked out when a filter first asks.
    keys: Vec<OnceLock<Vec<Key>>>,
}

/// The journal's index as of some entries.
pub struct JournalReader {
    entries: Arc<Entries>,
    index: Arc<RwLock<Index>>,
    builder: Arc<Mutex<BlockBuilder>>,
    /// How many entries are live, and how many terms they have.
    live_entries: u64,
    live_terms: u64,
    /// For each entry, whether it may be a result. This takes the place of any filter.
    admitted: Option<Vec<bool>>,
}

impl JournalIndex {
    pub fn new(journal: &Journal, analyzer: Analyzer, cache_root: &Path) -> Self {
        Self {
            cache_folder: CacheKey::new("journal").with_path("path", journal.path()).folder_in(cache_root),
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
        let kept = std::cell::LazyCell::new(|| self.vector_keys(entries, 0..entries.overlay.node_numbers()));
        erase_vectors(&self.cache_folder, |key| !kept.contains(&key))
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
        let mut live_entries = 0;
        let mut live_terms = 0;
        for (_, &length) in (0..).zip(&index.read().postings.lengths).filter(|(number, _)| entries.is_live(*number)) {
            live_entries += 1;
            live_terms += u64::from(length);
        }
        JournalReader { entries, index, builder: self.builder.clone(), live_entries, live_terms, admitted: None }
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

fn document(entries: &Entries, number: u32) -> Option<Document> {
    let node = entries.overlay.node(number)?;
    let authored = entries.overlay.links_of(&node.id).filter(|(_, link)| link.is_authored && link.source == node.id);
    Some(Node::parse(&node.json).ok()?.to_document(authored.map(|(_, link)| &*link.target)))
}

impl JournalReader {
    /// For a caller that has already worked out which entries pass its filters, which is far quicker than by their keys.
    pub fn admitting(self, admitted: Vec<bool>) -> Self {
        Self { admitted: Some(admitted), ..self }
    }

    /// How many live entries pass `filter` and have any term of `query`.
    pub fn count(&self, query: &Query, filter: &Filter) -> usize {
        let index = self.index.read();
        let mut is_counted = vec![false; self.entries.overlay.node_numbers() as usize];
        let holders = query.terms.iter().flat_map(|term| index.postings.having(term.hash)).map(|(number, _)| number);
        let distinct = holders.filter(|&number| {
            self.entries.is_live(number) && !std::mem::replace(&mut is_counted[number as usize], true)
        });
        distinct.filter(|&number| self.passes(&index, number, filter)).count()
    }

    fn blocks_of(&self, numbers: impl Iterator<Item = u32>) -> Vec<Block> {
        let documents = numbers.filter_map(|number| document(&self.entries, number));
        documents.flat_map(|document| self.builder.lock().blocks(&document)).map(|entry| entry.block).collect()
    }

    fn passes(&self, index: &Index, number: u32, filter: &Filter) -> bool {
        if let Some(admitted) = &self.admitted {
            return admitted.get(number as usize) == Some(&true);
        }
        let work_out = || document(&self.entries, number).map(|document| Key::all_of(&document)).unwrap_or_default();
        filter.admits(
            |key| index.keys[number as usize].get_or_init(work_out).contains(key),
            || index.postings.places[number as usize].moment(),
        )
    }
}

impl IndexReader for JournalReader {
    fn statistics(&self, terms: &[&str]) -> Result<TermStatistics> {
        let postings = &self.index.read().postings;
        let frequency = |term: &&str| {
            postings.having(term_hash(term)).filter(|(number, _)| self.entries.is_live(*number)).count() as u64
        };
        Ok(TermStatistics {
            blocks: self.live_entries,
            terms: self.live_terms,
            frequencies: terms.iter().map(frequency).collect(),
        })
    }

    fn best(&self, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Block>> {
        let index = self.index.read();
        let postings = &index.postings;
        let mean_length = (self.live_terms as f32 / self.live_entries.max(1) as f32).max(1.0);
        let mut scores = HashMap::<u32, f32>::default();
        for term in &query.terms {
            for (number, term_frequency) in
                postings.having(term.hash).filter(|(number, _)| self.entries.is_live(*number))
            {
                let relative_length = postings.lengths[number as usize] as f32 / mean_length;
                *scores.entry(number).or_default() += term.weight * saturation(term_frequency as f32, relative_length);
            }
        }
        // Scores are positive, so their bits sort as they do.
        let mut heap: BinaryHeap<_> = scores
            .into_iter()
            .map(|(number, score)| (score.to_bits(), Reverse(postings.places[number as usize]), number))
            .collect();
        let best_first = std::iter::from_fn(|| heap.pop()).map(|(.., number)| number);
        let admitted = best_first.filter(|&number| self.passes(&index, number, filter));
        Ok(self.blocks_of(admitted.take(limit)))
    }

    fn lookup(&self, keys: &[Key], filter: &Filter, limit: usize) -> Result<Vec<Vec<Block>>> {
        let index = self.index.read();
        let overlay = &self.entries.overlay;
        let blocks = |key: &Key| {
            let linking = |id| overlay.links_of(id).filter(move |(_, link)| link.is_authored && &*link.target == id);
            let sources = key.linked_id().into_iter().flat_map(linking).map(|(_, link)| &*link.source);
            let numbers = Key::id_in(key.as_str()).into_iter().chain(sources).filter_map(|id| overlay.find(id));
            // A superseded entry can be read by its id, but no link brings it back.
            let is_read_by_id = !filter.first_blocks_only && key.linked_id().is_none();
            let visible = numbers.filter(|&number| is_read_by_id || self.entries.is_live(number));
            self.blocks_of(visible.filter(|&number| self.passes(&index, number, filter)).take(limit))
        };
        Ok(keys.iter().map(blocks).collect())
    }

    fn ids_from(&self, prefix: &str, limit: usize) -> Result<Vec<String>> {
        let ids = self.entries.overlay.nodes().map(|(_, node)| &*node.id);
        Ok(ids.filter(|id| id.starts_with(prefix)).take(limit).map(str::to_owned).collect())
    }

    fn memories(&self, which: Marked, filter: &Filter, limit: usize) -> Vec<Block> {
        let index = self.index.read();
        let live = |id| self.entries.find_live(id);
        let mut numbers: Vec<_> = match which {
            Marked::Pinned => self.entries.marks.pinned().filter_map(live).collect(),
            Marked::About(id) => self.entries.marks.about(id).filter_map(live).collect(),
        };
        numbers.sort_unstable_by_key(|&number| index.postings.places[number as usize]);
        self.blocks_of(numbers.into_iter().filter(|&number| self.passes(&index, number, filter)).take(limit))
    }

    fn segments(&self) -> Vec<&dyn IndexSegment> {
        vec![self]
    }
}

impl IndexSegment for JournalReader {
    fn id(&self) -> u128 {
        self.entries.epoch.into()
    }

    fn privacy(&self) -> Privacy {
        Privacy::Journal
    }

    fn numbers(&self) -> u32 {
        self.entries.overlay.node_numbers()
    }

    fn is_live(&self, number: u32) -> bool {
        number < self.numbers() && self.entries.is_live(number)
    }

    fn blocks(&self, number: u32) -> Result<Vec<Block>> {
        Ok(self.blocks_of([number].into_iter()))
    }

    fn sieve<'a>(&'a self, filter: &'a Filter) -> Result<Option<Sieve<'a>>> {
        Ok(Some(Box::new(|number| self.passes(&self.index.read(), number, filter))))
    }
}
