//! Searches the journal.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};

use crate::{
    document::Document,
    graph::Node,
    memory::entries::Entries,
    retrieval::{
        Block, BlockBuilder, BlockPredicate, Filter, IndexReader, IndexSegment, Key, Marked, Postings, Query,
        TermStatistics, meaning::Privacy, saturation, term_hash,
    },
};

/// The journal's search index. It only grows, so a reader with an older set of entries can use it too.
pub struct Index {
    pub postings: Postings,
    /// Each entry's filter keys, computed when a filter first needs them.
    pub keys: Vec<OnceLock<Vec<Key>>>,
}

/// A view of the journal's index that is limited to one version of the entries.
pub struct JournalReader {
    entries: Arc<Entries>,
    index: Arc<RwLock<Index>>,
    builder: Arc<Mutex<BlockBuilder>>,
    /// How many entries are live, and how many terms they have.
    live_entries: u64,
    live_terms: u64,
    /// For each entry, whether it may be a result. If this is set, filters are ignored.
    admitted: Option<Vec<bool>>,
}

pub fn document(entries: &Entries, number: u32) -> Option<Document> {
    let node = entries.overlay.node(number)?;
    let authored = entries.overlay.links_of(&node.id).filter(|(_, link)| link.is_authored && link.source == node.id);
    Some(Node::parse(&node.json)?.to_document(authored.map(|(_, link)| &*link.target)))
}

impl JournalReader {
    pub fn new(entries: Arc<Entries>, index: Arc<RwLock<Index>>, builder: Arc<Mutex<BlockBuilder>>) -> Self {
        let mut live_entries = 0;
        let mut live_terms = 0;
        for (_, &length) in (0..).zip(&index.read().postings.lengths).filter(|(number, _)| entries.is_live(*number)) {
            live_entries += 1;
            live_terms += u64::from(length);
        }
        Self { entries, index, builder, live_entries, live_terms, admitted: None }
    }

    /// Limits results to the `admitted` entries. For a caller that has filtered already, this is far faster than keys.
    pub fn admitting(self, admitted: Vec<bool>) -> Self {
        Self { admitted: Some(admitted), ..self }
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
            || Some(index.postings.sort_keys[number as usize]),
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
        // Scores are positive floats, so their bit patterns sort in the same order.
        let mut heap: BinaryHeap<_> = scores
            .into_iter()
            .map(|(number, score)| (score.to_bits(), Reverse(postings.sort_keys[number as usize]), number))
            .collect();
        let best_first = std::iter::from_fn(|| heap.pop()).map(|(.., number)| number);
        let admitted = best_first.filter(|&number| self.passes(&index, number, filter));
        Ok(self.blocks_of(admitted.take(limit)))
    }

    fn count(&self, query: &Query, filter: &Filter) -> Result<usize> {
        let index = self.index.read();
        let mut is_counted = vec![false; self.entries.overlay.node_numbers() as usize];
        let holders = query.terms.iter().flat_map(|term| index.postings.having(term.hash)).map(|(number, _)| number);
        let distinct = holders.filter(|&number| {
            self.entries.is_live(number) && !std::mem::replace(&mut is_counted[number as usize], true)
        });
        Ok(distinct.filter(|&number| self.passes(&index, number, filter)).count())
    }

    fn lookup(&self, keys: &[Key], filter: &Filter, limit: usize) -> Result<Vec<Vec<Block>>> {
        let index = self.index.read();
        let overlay = &self.entries.overlay;
        let blocks = |key: &Key| {
            let linking = |id| overlay.links_of(id).filter(move |(_, link)| link.is_authored && &*link.target == id);
            let sources = key.linked_id().into_iter().flat_map(linking).map(|(_, link)| &*link.source);
            let numbers = Key::id_in(key.as_str()).into_iter().chain(sources).filter_map(|id| overlay.find(id));
            // A superseded entry can be read by its id, but is never returned by following a link.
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
            Marked::Named(id) => Vec::from_iter(live(id)),
            Marked::ConflictsWith(id) => self.entries.conflicts(id).into_iter().filter_map(live).collect(),
        };
        numbers.sort_unstable_by_key(|&number| index.postings.sort_keys[number as usize]);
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

    fn predicate<'a>(&'a self, filter: &'a Filter) -> Result<Option<BlockPredicate<'a>>> {
        Ok(Some(Box::new(|number| self.passes(&self.index.read(), number, filter))))
    }
}
