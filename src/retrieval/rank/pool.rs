//! The documents in the running for one query, which each stage adds to or moves.

use foldhash::HashMap;

use super::{
    hit::Hit,
    score::{Scored, Scorer},
};
use crate::retrieval::{block::Block, filter::Filter, indexes::Indexes, query::Query};

pub struct Pool<'a> {
    pub indexes: &'a Indexes<'a>,
    pub filter: &'a Filter,
    pub scorer: Scorer<'a>,
    /// In order of arrival. A hit's place here is how the stages name it.
    pub hits: Vec<Hit>,
    places: HashMap<String, usize>,
}

impl<'a> Pool<'a> {
    pub fn new(indexes: &'a Indexes<'a>, query: &'a Query, filter: &'a Filter) -> Self {
        Self { indexes, filter, scorer: Scorer::new(query), hits: Vec::new(), places: HashMap::default() }
    }

    pub fn place_of(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied()
    }

    /// Gives the place of the block's document, unless it may not be a result.
    pub fn add(&mut self, block: Block, index: usize) -> Option<usize> {
        if self.indexes.hidden.is_some_and(|hidden| hidden.contains(&block.header.id)) {
            return None;
        }
        let Some(place) = self.place_of(&block.header.id) else {
            self.places.insert(block.header.id.clone(), self.hits.len());
            let scored = self.scorer.score(block, index);
            self.hits.push(Hit {
                score: scored.score,
                blocks: vec![scored],
                via: None,
                index,
                is_named: false,
                is_read_in_order: false,
                is_padding: false,
                claim: None,
            });
            return Some(self.hits.len() - 1);
        };
        let hit = &mut self.hits[place];
        if hit.index != index || hit.blocks.iter().all(|known| known.block.offset != block.offset) {
            let scored = self.scorer.score(block, index);
            hit.score = hit.score.max(scored.score);
            // Of a document and a node with one id, the document is shown.
            if index < hit.index {
                hit.index = index;
                hit.blocks = vec![scored];
            } else if index == hit.index {
                let is_better =
                    |known: &Scored| (known.score, scored.block.offset) > (scored.score, known.block.offset);
                hit.blocks.insert(hit.blocks.partition_point(is_better), scored);
            }
        }
        Some(place)
    }

    /// Closes `share` of the gap between a hit's score and a higher one, on account of the hit `from`.
    /// Context can thus bring a document near the one that vouches for it, but never past the best.
    pub fn lift(&mut self, place: usize, share: f32, toward: f32, from: usize) {
        if self.hits[place].score == 0.0 {
            self.hits[place].via = Some(self.hits[from].header().id.clone());
        }
        let score = &mut self.hits[place].score;
        *score += share * (toward - *score).max(0.0);
    }

    /// The places of the best `count` hits, best first; ties go to the newest, and then by id.
    pub fn leaders(&self, count: usize) -> Vec<usize> {
        let compare = |a: &Hit, b: &Hit| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| (b.header().moment, &a.header().id).cmp(&(a.header().moment, &b.header().id)))
        };
        let mut order: Vec<_> = (0..self.hits.len()).filter(|&place| self.hits[place].score > 0.0).collect();
        order.sort_unstable_by(|&a, &b| compare(&self.hits[a], &self.hits[b]));
        order.truncate(count);
        order
    }

    /// Best first.
    pub fn into_order(self) -> impl Iterator<Item = Hit> + use<> {
        let leaders = self.leaders(usize::MAX);
        let mut hits: Vec<_> = self.hits.into_iter().map(Some).collect();
        leaders.into_iter().filter_map(move |place| hits[place].take())
    }
}
