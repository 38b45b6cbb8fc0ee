//! A part of a thread or file is also about what the parts around it say.

use anyhow::Result;
use foldhash::HashMap;

use super::Pool;
use crate::retrieval::key::Key;

/// How far a part moves toward the score of its better neighbour, and then of its whole thread.
const NEIGHBOR: f32 = 0.4;
const WHOLE: f32 = 0.15;

impl Pool<'_> {
    pub(super) fn add_thread_context(&mut self, limit: usize) -> Result<()> {
        if self.hits.iter().all(|hit| hit.blocks[0].block.thread.is_none()) {
            return Ok(());
        }
        self.add_neighbors(limit.max(10))?;

        let mut wholes = HashMap::<&str, Vec<f32>>::default();
        for scored in self.hits.iter().map(|hit| &hit.blocks[0]) {
            if let Some(thread) = &scored.block.thread {
                let sums = wholes.entry(&thread.parent).or_insert_with(|| vec![0.0; scored.features.len()]);
                sums.iter_mut().zip(&scored.features).for_each(|(sum, term_frequency)| *sum += term_frequency);
            }
        }
        let context = |place: usize| {
            let thread = self.hits[place].blocks[0].block.thread.as_ref()?;
            let neighbors =
                thread.neighbors().filter_map(|id| self.places.get(id)).map(|&near| (near, self.hits[near].score));
            let (near, its_score) = neighbors.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((place, 0.0));
            Some((place, near, its_score, self.scorer.bm25(&wholes[&*thread.parent], 1.0)))
        };
        for (place, near, its_score, whole) in (0..self.hits.len()).filter_map(context).collect::<Vec<_>>() {
            self.lift(place, NEIGHBOR, its_score, near);
            self.lift(place, WHOLE, whole, near);
        }
        Ok(())
    }

    /// Brings in the parts on either side of the best `count` hits: an answer often has none of its question's words.
    fn add_neighbors(&mut self, count: usize) -> Result<()> {
        let leaders = self.leaders(count);
        for (number, reader) in self.searcher.readers.iter().enumerate() {
            let own = leaders.iter().map(|&place| &self.hits[place]).filter(|hit| hit.reader == number);
            let ids = own.filter_map(|hit| hit.blocks[0].block.thread.as_ref()).flat_map(|thread| thread.neighbors());
            let keys: Vec<_> = ids.filter(|id| !self.places.contains_key(*id)).map(Key::id).collect();
            for block in reader.lookup(&keys, self.filter, 1)?.into_iter().flatten() {
                self.add(block, number);
            }
        }
        Ok(())
    }
}
