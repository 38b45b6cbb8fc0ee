//! A query as a vector, and the passages that lie near it.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use anyhow::Result;
use parking_lot::Mutex;

use super::{
    catalog::{Catalogs, PassageRow},
    model::{Model, Privacy, Text},
    store::Rows,
    texts::texts_of,
    vector::Vector,
};
use crate::{
    retrieval::{
        block::Block,
        filter::Filter,
        reader::{IndexReader, IndexSegment},
    },
    support::parallel,
};

/// A scan of fewer passages than this is not worth handing to another thread.
const MIN_PASSAGES_PER_THREAD: usize = 4096;

pub struct Meaning {
    model: Arc<Model>,
    catalogs: Arc<Catalogs>,
    vector: Vector,
    /// The passages of good hits that have no vector. They are queued for embedding when the search ends.
    wanted: Mutex<Vec<Text>>,
}

impl Drop for Meaning {
    fn drop(&mut self) {
        self.catalogs.want(std::mem::take(self.wanted.get_mut()));
    }
}

/// A passage that lies near a query.
pub struct Neighbor<'a> {
    pub similarity: f32,
    /// The position of the reader that has the passage.
    pub index: usize,
    pub segment: &'a dyn IndexSegment,
    /// The number of the passage's block in its segment.
    pub number: u32,
}

impl Meaning {
    pub fn new(model: Arc<Model>, catalogs: Arc<Catalogs>, vector: Vector) -> Self {
        Self { model, catalogs, vector, wanted: Mutex::default() }
    }

    /// Up to `limit` passages that pass `filter` and are more similar than `least`, the nearest first.
    pub fn nearest<'a>(
        &self,
        readers: &'a [Arc<dyn IndexReader>],
        filter: &Filter,
        least: f32,
        limit: usize,
    ) -> Result<Vec<Neighbor<'a>>> {
        let of_reader = |(index, reader): (usize, &'a Arc<dyn IndexReader>)| {
            reader.segments().into_iter().map(move |segment| (index, segment))
        };
        let segments: Vec<_> = readers.iter().enumerate().flat_map(of_reader).collect();
        // Similarities here are positive, so their bits sort as they do. The worst that is kept is on top.
        let mut kept = BinaryHeap::with_capacity(limit + 1);
        let mut threshold = least;
        for (place, &(_, segment)) in segments.iter().enumerate() {
            let Some(passes) = segment.predicate(filter)? else { continue };
            let catalog = self.catalogs.of(segment, &self.model)?;
            let catalog = catalog.read();
            let rows = self.model.store(segment.privacy()).rows();
            if !catalog.is_for(&rows) {
                continue;
            }
            for (entry, similarity) in catalog.passages.iter().zip(self.scan(&catalog.passages, &rows)) {
                if similarity > threshold && segment.is_live(entry.number) && passes(entry.number) {
                    kept.push((Reverse(similarity.to_bits()), place, entry.number));
                    if kept.len() > limit
                        && let Some((Reverse(worst), ..)) = kept.pop()
                    {
                        threshold = f32::from_bits(worst);
                    }
                }
            }
        }
        let neighbor = |(Reverse(bits), place, number): (Reverse<u32>, usize, u32)| {
            let (index, segment) = segments[place];
            Neighbor { similarity: f32::from_bits(bits), index, segment, number }
        };
        Ok(kept.into_sorted_vec().into_iter().map(neighbor).collect())
    }

    /// The similarity of each passage to the query, or 0 if the passage has no vector.
    fn scan(&self, passages: &[PassageRow], rows: &Rows) -> Vec<f32> {
        let similarity = |passage: &PassageRow| {
            rows.vector(passage.row).map_or(0.0, |vector| self.model.similarity(self.vector.cosine(&vector)))
        };
        parallel::map(passages, MIN_PASSAGES_PER_THREAD, similarity)
    }

    /// The similarity of each passage that has a vector. If the block `is_wanted`, the others are queued for embedding.
    pub fn similarities(&self, block: &Block, privacy: Privacy, is_wanted: bool) -> Vec<Option<f32>> {
        let rows = self.model.store(privacy).rows();
        let mut similarities = vec![None; block.passages.len()];
        for (number, text) in texts_of(block, privacy) {
            let vector = rows.find(text.key).and_then(|row| rows.vector(row));
            similarities[number] = vector.map(|vector| self.model.similarity(self.vector.cosine(&vector)));
            if is_wanted && similarities[number].is_none() {
                self.wanted.lock().push(text);
            }
        }
        similarities
    }
}
