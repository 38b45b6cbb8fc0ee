//! Which vector each passage of a segment has, so that a scan need read no text.

use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use parking_lot::{Mutex, RwLock};

use super::{
    model::{Model, Text},
    store::Rows,
    texts::texts_of,
};
use crate::retrieval::reader::{IndexReader, IndexSegment};

const MAX_WANTED: usize = 1024;

#[derive(Default)]
pub struct Catalogs {
    /// A segment's catalog outlasts a commit, so a small change to a large index costs little.
    by_segment: Mutex<HashMap<u128, Arc<RwLock<Catalog>>>>,
    /// The passages that queries have hit and that have no vector, the latest first. They are embedded before any other.
    wanted: Mutex<Vec<Text>>,
}

#[derive(Default)]
pub(super) struct Catalog {
    /// The segment's passages, in the order of their blocks.
    pub passages: Vec<PassageRow>,
    /// Each passage without a vector, as its position in `passages` and the key of its text.
    missing: Vec<(u32, u64)>,
    /// How many of the segment's blocks have been listed in `passages`.
    listed: u32,
    /// The vector file's generation and number of rows, when the missing vectors were last looked up.
    generation: u64,
    stored: u32,
}

#[derive(Clone, Copy)]
pub(super) struct PassageRow {
    /// The number of the passage's block in its segment.
    pub number: u32,
    /// The row of the passage's vector. Without a vector, it is beyond the file's last row.
    pub row: u32,
}

/// Counts of passages.
#[derive(Clone, Copy, Default)]
pub struct VectorCount {
    pub total: usize,
    pub missing: usize,
}

impl Catalog {
    pub fn is_for(&self, rows: &Rows) -> bool {
        self.generation == rows.generation && self.stored <= rows.count
    }

    fn catch_up(&mut self, segment: &dyn IndexSegment, model: &Model) -> Result<()> {
        let store = model.store(segment.privacy());
        let has_vectors = self.missing.len() < self.passages.len();
        if has_vectors && !self.is_for(&store.rows()) {
            *self = Self::default();
        }
        while self.listed < segment.numbers() {
            let number = self.listed;
            for block in segment.blocks(number)? {
                for (_, text) in texts_of(&block, segment.privacy()) {
                    self.missing.push((self.passages.len() as u32, text.key));
                    self.passages.push(PassageRow { number, row: u32::MAX - 1 });
                }
            }
            self.listed += 1;
        }
        let rows = store.rows();
        self.missing
            .retain(|&(place, key)| rows.find(key).map(|row| self.passages[place as usize].row = row).is_none());
        self.missing.shrink_to(self.missing.len() * 2);
        self.generation = rows.generation;
        self.stored = rows.count;
        Ok(())
    }

    /// The number of each passage's block, for those that are live and have no vector.
    fn unembedded(&self, segment: &dyn IndexSegment) -> impl Iterator<Item = (u32, u64)> {
        let numbered = self.missing.iter().map(|&(place, key)| (self.passages[place as usize].number, key));
        numbered.filter(|&(number, _)| segment.is_live(number))
    }
}

impl Catalogs {
    /// Returns the segment's catalog, brought up to date with the segment and with the model's vector file.
    pub(super) fn of(&self, segment: &dyn IndexSegment, model: &Model) -> Result<Arc<RwLock<Catalog>>> {
        let catalog = self.by_segment.lock().entry(segment.id()).or_default().clone();
        let is_current = {
            let known = catalog.read();
            let rows = model.store(segment.privacy()).rows();
            known.listed >= segment.numbers() && known.is_for(&rows) && known.stored == rows.count
        };
        if !is_current {
            catalog.write().catch_up(segment, model)?;
        }
        Ok(catalog)
    }

    /// Counts what any process has embedded so far. The total may include passages that have been deleted.
    pub fn count(&self, readers: &[Arc<dyn IndexReader>], model: &Model) -> Result<VectorCount> {
        model.refresh_vectors()?;
        let mut count = VectorCount::default();
        for segment in readers.iter().flat_map(|reader| reader.segments()) {
            let catalog = self.of(segment, model)?;
            let catalog = catalog.read();
            count.total += catalog.passages.len() - catalog.missing.len();
            count.missing += catalog.unembedded(segment).count();
        }
        Ok(VectorCount { total: count.total + count.missing, ..count })
    }

    /// Returns about `limit` texts that have no vector, taking `readers` in order.
    pub fn unembedded(&self, readers: &[Arc<dyn IndexReader>], model: &Model, limit: usize) -> Result<Vec<Text>> {
        let mut texts = Vec::new();
        for segment in readers.iter().flat_map(|reader| reader.segments()) {
            let wanted: Vec<_> =
                self.of(segment, model)?.read().unembedded(segment).take(limit.saturating_sub(texts.len())).collect();
            for of_one_block in wanted.chunk_by(|a, b| a.0 == b.0) {
                for block in segment.blocks(of_one_block[0].0)? {
                    let all = texts_of(&block, segment.privacy()).map(|(_, text)| text);
                    texts.extend(all.filter(|text| of_one_block.iter().any(|&(_, key)| key == text.key)));
                }
            }
        }
        Ok(texts)
    }

    pub fn want(&self, texts: Vec<Text>) {
        let mut wanted = self.wanted.lock();
        wanted.splice(..0, texts);
        wanted.truncate(MAX_WANTED);
    }

    pub fn take_wanted(&self, limit: usize) -> Vec<Text> {
        let mut wanted = self.wanted.lock();
        let count = wanted.len().min(limit);
        wanted.drain(..count).collect()
    }

    /// Forgets the segments that have been merged away.
    pub fn keep_only(&self, readers: &[Arc<dyn IndexReader>]) {
        let ids: HashSet<_> = readers.iter().flat_map(|reader| reader.segments()).map(IndexSegment::id).collect();
        self.by_segment.lock().retain(|id, _| ids.contains(id));
    }
}
