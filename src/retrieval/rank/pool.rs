//! The candidate documents for one query. Each ranking stage adds candidates or changes their scores.

use anyhow::Result;
use foldhash::HashMap;

use super::{
    hit::Hit,
    score::{Scored, Scorer},
};
use crate::retrieval::{block::Block, filter::Filter, indexes::Indexes, key::Key, query::Query};

/// How many blocks of one document are loaded. A source file that is parsed has fewer.
const MAX_BLOCKS: usize = 200;

pub struct Pool<'a> {
    pub indexes: &'a Indexes<'a>,
    pub filter: &'a Filter,
    pub scorer: Scorer<'a>,
    /// The hits in insertion order. The stages refer to a hit by its position here.
    pub hits: Vec<Hit>,
    positions: HashMap<String, usize>,
}

impl<'a> Pool<'a> {
    pub fn new(indexes: &'a Indexes<'a>, query: &'a Query, filter: &'a Filter) -> Self {
        Self { indexes, filter, scorer: Scorer::new(query), hits: Vec::new(), positions: HashMap::default() }
    }

    pub fn position_of(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    /// Scores and adds `block`. Returns its document's position in `hits`, or `None` if the document is hidden.
    pub fn add(&mut self, block: Block, index: usize) -> Option<usize> {
        if self.indexes.hidden.is_some_and(|hidden| hidden.contains(&block.header.id)) {
            return None;
        }
        let Some(position) = self.position_of(&block.header.id) else {
            self.positions.insert(block.header.id.clone(), self.hits.len());
            let scored = self.scorer.score(block, index);
            self.hits.push(Hit {
                score: scored.score,
                blocks: vec![scored],
                via: None,
                index,
                is_named: false,
                is_looked_up: false,
                is_weighed: false,
                is_padding: false,
                claim: None,
            });
            return Some(self.hits.len() - 1);
        };
        let hit = &mut self.hits[position];
        if hit.index != index || hit.blocks.iter().all(|known| known.block.offset != block.offset) {
            let scored = self.scorer.score(block, index);
            hit.score = hit.score.max(scored.score);
            // If a document and a graph node have the same id, the document is shown.
            if index < hit.index {
                hit.index = index;
                hit.blocks = vec![scored];
            } else if index == hit.index {
                let is_better =
                    |known: &Scored| (known.score, scored.block.offset) > (scored.score, known.block.offset);
                hit.blocks.insert(hit.blocks.partition_point(is_better), scored);
            }
        }
        Some(position)
    }

    /// Adds each index's `limit` best blocks for `query` that pass `filter`.
    pub fn add_best(&mut self, query: &Query, filter: &Filter, limit: usize) -> Result<()> {
        for (index, reader) in self.indexes.readers.iter().enumerate().filter(|_| !query.terms.is_empty()) {
            for block in reader.best(query, filter, limit)? {
                self.add(block, index);
            }
        }
        Ok(())
    }

    /// For each of `keys`, adds up to `limit` blocks of each index that have it and pass `filter`.
    pub fn add_holders(&mut self, keys: &[Key], filter: &Filter, limit: usize) -> Result<()> {
        for (index, reader) in self.indexes.readers.iter().enumerate().filter(|_| !keys.is_empty()) {
            for block in reader.lookup(keys, filter, limit)?.into_iter().flatten() {
                self.add(block, index);
            }
        }
        Ok(())
    }

    /// Adds all blocks of the document `id`, and returns its position.
    pub fn add_whole(&mut self, id: &str) -> Result<Option<usize>> {
        if self.position_of(id).is_none_or(|position| !self.hits[position].is_whole()) {
            self.add_holders(&[Key::id(id)], self.filter, MAX_BLOCKS)?;
        }
        Ok(self.position_of(id))
    }

    /// Raises a hit's score by `share` of its gap to `toward`, so the boost never takes the score past `toward`.
    /// `from` is the position of the hit that causes the boost.
    pub fn lift(&mut self, position: usize, share: f32, toward: f32, from: usize) {
        if self.hits[position].score == 0.0 {
            self.hits[position].via = Some(self.hits[from].header().id.clone());
        }
        let score = &mut self.hits[position].score;
        *score += share * (toward - *score).max(0.0);
    }

    /// Returns the positions of the best `count` hits, best first. Ties go to the newest, and then to the lowest id.
    pub fn leaders(&self, count: usize) -> Vec<usize> {
        let compare = |a: &Hit, b: &Hit| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| (b.header().moment, &a.header().id).cmp(&(a.header().moment, &b.header().id)))
        };
        let mut order: Vec<_> = (0..self.hits.len()).filter(|&position| self.hits[position].score > 0.0).collect();
        order.sort_unstable_by(|&a, &b| compare(&self.hits[a], &self.hits[b]));
        order.truncate(count);
        order
    }

    /// Returns the hits that score above 0, best first.
    pub fn into_order(self) -> impl Iterator<Item = Hit> + use<> {
        let leaders = self.leaders(usize::MAX);
        let mut hits: Vec<_> = self.hits.into_iter().map(Some).collect();
        leaders.into_iter().filter_map(move |position| hits[position].take())
    }
}
