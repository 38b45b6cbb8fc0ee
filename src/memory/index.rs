//! Makes the journal searchable. Each process indexes new entries in its own memory, so that a write
//! shows in the very next call, whoever holds the index on disk.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};

use super::{Journal, entries::Entries, postings::Postings};
use crate::{
    cache,
    document::Document,
    graph::Node,
    retrieval::{
        Analyzer, Block, BlockBuilder, Filter, IndexReader, Key, Query, TermStatistics, saturation, term_hash,
    },
};

/// A process that has had to analyse this many entries at once saves the next one the trouble.
const WORTH_SAVING: usize = 1000;

pub struct JournalIndex {
    journal: Arc<Journal>,
    cache_file: PathBuf,
    builder: Mutex<BlockBuilder>,
    index: RwLock<Index>,
}

#[derive(Default)]
struct Index {
    epoch: Option<u64>,
    postings: Postings,
    /// For each entry; worked out when a filter first asks.
    keys: Vec<OnceLock<Vec<Key>>>,
}

impl JournalIndex {
    pub fn new(journal: Arc<Journal>, analyzer: Analyzer, cache_root: &Path) -> Self {
        let cache_file = Self::cache_folder(&journal, cache_root).join("postings");
        Self {
            journal,
            cache_file,
            builder: Mutex::new(BlockBuilder { analyzer, index_chars: None }),
            index: RwLock::default(),
        }
    }

    pub fn cache_folder(journal: &Journal, cache_root: &Path) -> PathBuf {
        cache::folder_for(cache_root, "journal", &journal.path())
    }

    /// Runs `read` on the entries that the journal last saw, and an index that covers them.
    fn with_index<T>(&self, read: impl FnOnce(&Entries, &Index) -> T) -> T {
        let (epoch, entries) = self.journal.last_read();
        let is_current =
            |index: &Index| index.epoch == Some(epoch) && index.keys.len() == entries.overlay.node_numbers() as usize;
        if !is_current(&self.index.read()) {
            self.catch_up(&mut self.index.write(), epoch, &entries);
        }
        read(&entries, &self.index.read())
    }

    fn catch_up(&self, index: &mut Index, epoch: u64, entries: &Entries) {
        let analyzer = &mut self.builder.lock().analyzer;
        let settings = format!("{} {:?}", cache::FORMAT, analyzer.language());
        let seal_of = |count| Some(xxhash_rust::xxh3::xxh3_64_with_seed(settings.as_bytes(), entries.digest(count)?));
        if index.epoch != Some(epoch) {
            *index = Index {
                epoch: Some(epoch),
                postings: Postings::load(&self.cache_file, seal_of).unwrap_or_default(),
                keys: Vec::new(),
            };
        }
        let (known, count, mut hashes) =
            (index.postings.lengths.len(), entries.overlay.node_numbers() as usize, Vec::new());
        for number in known..count {
            let node = entries.overlay.node(number as u32).and_then(|node| Node::parse(&node.json).ok());
            node.iter()
                .flat_map(|node| [node.label(), node.text()])
                .for_each(|text| analyzer.each_token(&text, |token| hashes.push(token.hash())));
            index.postings.push(&hashes);
            hashes.clear();
        }
        index.keys.resize_with(count, OnceLock::new);
        let is_saved = count - known >= WORTH_SAVING
            && seal_of(count).is_some_and(|seal| index.postings.save(&self.cache_file, seal).is_ok());
        if let Some(mapped) = is_saved
            .then(|| Postings::load(&self.cache_file, seal_of))
            .flatten()
            .filter(|mapped| mapped.lengths.len() == count)
        {
            index.postings = mapped;
        }
    }

    fn blocks(&self, entries: &Entries, numbers: impl Iterator<Item = u32>) -> Vec<Block> {
        let indexed = numbers
            .filter_map(|number| document(entries, number))
            .flat_map(|document| self.builder.lock().entries(&document));
        indexed.map(|entry| entry.block).collect()
    }
}

impl Index {
    fn passes(&self, entries: &Entries, number: u32, filter: &Filter) -> bool {
        let keys = || {
            self.keys[number as usize]
                .get_or_init(|| document(entries, number).map(|document| Key::all_of(&document)).unwrap_or_default())
        };
        filter.admits(|key| keys().contains(key))
    }
}

fn document(entries: &Entries, number: u32) -> Option<Document> {
    let node = entries.overlay.node(number)?;
    let authored = entries.overlay.links_of(&node.id).filter(|(_, link)| link.is_authored && link.source == node.id);
    Some(Node::parse(&node.json).ok()?.to_document(authored.map(|(_, link)| &*link.target)))
}

impl IndexReader for JournalIndex {
    fn statistics(&self, terms: &[&str]) -> Result<TermStatistics> {
        Ok(self.with_index(|entries, index| {
            let frequency = |term: &&str| {
                let having = || index.postings.having(term_hash(term));
                if having().any(|(number, _)| entries.is_live(number)) { having().count() as u64 } else { 0 }
            };
            TermStatistics {
                blocks: index.postings.lengths.len() as u64,
                terms: index.postings.terms,
                frequencies: terms.iter().map(frequency).collect(),
            }
        }))
    }

    fn best(&self, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Block>> {
        Ok(self.with_index(|entries, index| {
            let mean_length = index.postings.terms as f32 / index.postings.lengths.len() as f32;
            let mut scores = HashMap::<u32, f32>::default();
            for term in &query.terms {
                for (number, term_frequency) in index.postings.having(term.hash) {
                    *scores.entry(number).or_default() += term.weight
                        * saturation(
                            term_frequency as f32,
                            index.postings.lengths[number as usize] as f32 / mean_length,
                        );
                }
            }
            // Scores are positive, so their bits sort as they do. Of two equals, the newer comes first.
            let mut heap: std::collections::BinaryHeap<_> =
                scores.into_iter().map(|(number, score)| (score.to_bits(), number)).collect();
            let best_first = std::iter::from_fn(|| heap.pop()).map(|(_, number)| number);
            self.blocks(
                entries,
                best_first
                    .filter(|&number| entries.is_live(number) && index.passes(entries, number, filter))
                    .take(limit),
            )
        }))
    }

    fn lookup(&self, keys: &[Key], filter: &Filter, limit: usize) -> Result<Vec<Vec<Block>>> {
        Ok(self.with_index(|entries, index| {
            let blocks = |key: &Key| {
                let overlay = &entries.overlay;
                let linking =
                    |id| overlay.links_of(id).filter(move |(_, link)| link.is_authored && &*link.target == id);
                let sources = key.linked_id().into_iter().flat_map(linking).map(|(_, link)| &*link.source);
                let numbers = Key::id_in(key.as_str()).into_iter().chain(sources).filter_map(|id| overlay.find(id));
                // A superseded entry can be read by its id, but no link brings it back.
                let is_visible =
                    |number| !filter.wants_first_blocks() && key.linked_id().is_none() || entries.is_live(number);
                self.blocks(
                    entries,
                    numbers.filter(|&number| is_visible(number) && index.passes(entries, number, filter)).take(limit),
                )
            };
            keys.iter().map(blocks).collect()
        }))
    }

    fn ids_from(&self, prefix: &str, limit: usize) -> Result<Vec<String>> {
        let (_, entries) = self.journal.last_read();
        Ok(entries
            .overlay
            .nodes()
            .filter(|(_, node)| node.id.starts_with(prefix))
            .take(limit)
            .map(|(_, node)| node.id.to_string())
            .collect())
    }
}
