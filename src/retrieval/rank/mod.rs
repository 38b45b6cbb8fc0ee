//! Orders the candidates of all readers as one list of documents. `docs/ranking.md` explains each step.

mod hop;
mod score;
mod threads;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use self::score::Scorer;
pub use self::score::{SATURATED, Scored, saturation};
use super::{
    Searcher,
    block::{Block, DocumentHeader},
    key::Filter,
    query::Query,
    reader::IndexReader,
};

/// One document in a ranking.
pub struct Hit {
    pub score: f32,
    /// Those of its blocks that were candidates, best first.
    pub blocks: Vec<Scored>,
    /// The hit that brought it in, if the query itself does not match it.
    pub via: Option<String>,
    reader: usize,
}

impl Hit {
    pub fn header(&self) -> &DocumentHeader {
        &self.blocks[0].block.header
    }

    /// What each passage of one of its blocks is worth, from 0 to 1 for the document's best.
    /// A short document is about one thing, so even a passage that does not match is worth nearly as much.
    pub fn passage_shares(&self, scored: &Scored) -> impl Iterator<Item = f32> {
        let best = self.blocks.iter().flat_map(|scored| &scored.passages).copied().fold(0.0, f32::max);
        let floor = (2.0 / scored.block.passage_count as f32).min(0.9);
        (scored.block.first_passage..).zip(&scored.passages).zip(&scored.block.passages).map(
            move |((number, score), span)| {
                let share = if best > 0.0 { score / best } else { (number == 0).into() };
                let share = if share > 0.0 || floor > 0.3 { floor + (1.0 - floor) * share } else { 0.0 };
                if span.is_link_list() { share / 2.0 } else { share }
            },
        )
    }
}

/// The documents in the running for one query.
struct Pool<'a> {
    searcher: &'a Searcher<'a>,
    filter: &'a Filter,
    scorer: Scorer<'a>,
    hits: Vec<Hit>,
    places: HashMap<String, usize>,
}

impl Pool<'_> {
    /// Gives the place of the block's document, unless it may not be a result.
    fn add(&mut self, block: Block, reader: usize) -> Option<usize> {
        if self.searcher.hidden.contains(&block.header.id) {
            return None;
        }
        let Some(&place) = self.places.get(&block.header.id) else {
            self.places.insert(block.header.id.clone(), self.hits.len());
            let scored = self.scorer.score(block, reader);
            self.hits.push(Hit { score: scored.score, blocks: vec![scored], via: None, reader });
            return Some(self.hits.len() - 1);
        };
        let hit = &mut self.hits[place];
        if hit.reader != reader || hit.blocks.iter().all(|known| known.block.offset != block.offset) {
            let scored = self.scorer.score(block, reader);
            hit.score = hit.score.max(scored.score);
            // Of a document and a node with one id, the document is shown.
            if reader < hit.reader {
                (hit.reader, hit.blocks) = (reader, vec![scored]);
            } else if reader == hit.reader {
                let is_better =
                    |known: &Scored| (known.score, scored.block.offset) > (scored.score, known.block.offset);
                hit.blocks.insert(hit.blocks.partition_point(is_better), scored);
            }
        }
        Some(place)
    }

    /// The places of the best `count` hits, best first; ties go by id.
    fn leaders(&self, count: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.hits.len()).filter(|&place| self.hits[place].score > 0.0).collect();
        order.sort_unstable_by(|&a, &b| {
            let (a, b) = (&self.hits[a], &self.hits[b]);
            b.score.total_cmp(&a.score).then_with(|| a.header().id.cmp(&b.header().id))
        });
        order.truncate(count);
        order
    }

    /// Closes `share` of the gap between a hit's score and a higher one, on account of the hit `from`.
    /// Context can thus bring a document near the one that vouches for it, but never past the best.
    fn lift(&mut self, place: usize, share: f32, toward: f32, from: usize) {
        if self.hits[place].score == 0.0 {
            self.hits[place].via = Some(self.hits[from].header().id.clone());
        }
        let score = &mut self.hits[place].score;
        *score += share * (toward - *score).max(0.0);
    }
}

/// The best `limit` documents, best first.
pub fn rank(searcher: &Searcher, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    if query.terms.is_empty() {
        return Ok(Vec::new());
    }
    let mut pool = Pool { searcher, filter, scorer: Scorer::new(query), hits: Vec::new(), places: HashMap::default() };
    for (number, reader) in searcher.readers.iter().enumerate() {
        for block in candidates(&**reader, query, filter, limit.max(10) + searcher.hidden.len().min(200))? {
            pool.add(block, number);
        }
    }
    pool.add_thread_context(limit)?;
    pool.follow_links()?;
    let leaders = pool.leaders(limit);
    let mut hits: Vec<_> = pool.hits.into_iter().map(Some).collect();
    Ok(leaders.into_iter().filter_map(|place| hits[place].take()).collect())
}

/// A few more than `documents`, since the engine's order is not the final one. Many more if they
/// turn out to be parts of larger wholes, which are judged by all of their parts that match.
fn candidates(reader: &dyn IndexReader, query: &Query, filter: &Filter, documents: usize) -> Result<Vec<Block>> {
    const MAX: usize = 2500;
    const FOR_THREADS: usize = 100;
    let mut limit = documents + 10;
    loop {
        let blocks = reader.best(query, filter, limit)?;
        let distinct: HashSet<_> = blocks.iter().map(|block| &block.header.id).collect();
        let has_parts = blocks.iter().any(|block| block.thread.is_some());
        if blocks.len() < limit || limit >= MAX || distinct.len() >= documents && (!has_parts || limit >= FOR_THREADS) {
            return Ok(blocks);
        }
        limit = if has_parts && limit < FOR_THREADS { FOR_THREADS } else { limit * 2 };
    }
}
