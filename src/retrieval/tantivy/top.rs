//! The best blocks of a segment by BM25, straight from tantivy's postings.
//!
//! This is MaxScore, a window of blocks at a time. Once the results so far are good enough that the
//! commonest terms could not make one alone, those terms are only looked up for the blocks that rarer
//! ones bring. It is as quick for a hundred terms as for two, and a filter costs it no pruning.

use std::{cmp::Reverse, collections::BinaryHeap};

use tantivy::{DocAddress, DocId, TERMINATED, fieldnorm::FieldNormReader, postings::BlockSegmentPostings};

use crate::retrieval::{
    block::SortKey,
    rank::{SATURATED, saturation},
};

/// How many blocks are scored at a time. Their scores fit in the processor's first cache.
const WINDOW: usize = 2048;

pub struct Cursor {
    postings: BlockSegmentPostings,
    /// The cursor's position within the block of postings that is loaded.
    at: usize,
    weight: f32,
}

impl Cursor {
    pub fn new(postings: BlockSegmentPostings, weight: f32) -> Self {
        Self { postings, at: 0, weight }
    }

    fn doc(&self) -> DocId {
        self.postings.docs().get(self.at).copied().unwrap_or(TERMINATED)
    }

    /// Visits each block before `end`, with how often it has the term.
    fn drain(&mut self, end: DocId, mut visit: impl FnMut(DocId, u32)) {
        while self.doc() < end {
            let docs = &self.postings.docs()[self.at..];
            let is_all_before = docs.last().is_some_and(|&last| last < end);
            let count = if is_all_before { docs.len() } else { docs.partition_point(|&doc| doc < end) };
            for (&doc, &term_frequency) in docs[..count].iter().zip(&self.postings.freqs()[self.at..]) {
                visit(doc, term_frequency);
            }
            self.at += count;
            if count == docs.len() {
                self.postings.advance();
                self.at = 0;
            }
        }
    }

    fn term_frequency_in(&mut self, doc: DocId) -> Option<u32> {
        if self.doc() < doc {
            self.at = self.postings.seek(doc);
        }
        (self.doc() == doc).then(|| self.postings.freq(self.at))
    }
}

/// Collects the best-scoring blocks over any number of segments.
pub struct TopBlocks {
    limit: usize,
    /// Scores are positive, so their bits sort as they do. The worst block kept is on top.
    kept: BinaryHeap<(Reverse<u32>, SortKey, DocAddress)>,
    /// A block that scores less than this cannot be kept. It is 0 until `limit` blocks have been found.
    threshold: f32,
    /// A block's length over the mean length, for each of tantivy's one-byte fieldnorms.
    relative_lengths: [f32; 256],
}

impl TopBlocks {
    pub fn new(limit: usize, mean_length: f32) -> Self {
        let relative_lengths =
            std::array::from_fn(|code| FieldNormReader::id_to_fieldnorm(code as u8) as f32 / mean_length);
        Self { limit, kept: BinaryHeap::with_capacity(limit + 1), threshold: 0.0, relative_lengths }
    }

    fn score(&self, weight: f32, term_frequency: u32, length_code: u8) -> f32 {
        weight * saturation(term_frequency as f32, self.relative_lengths[usize::from(length_code)])
    }

    /// `cursors` come heaviest first. `passes` is asked about blocks in rising order.
    pub fn search(
        &mut self,
        segment: u32,
        mut cursors: Vec<Cursor>,
        lengths: &FieldNormReader,
        passes: impl Fn(DocId) -> bool,
        sort_key_of: impl Fn(DocId) -> SortKey,
    ) {
        // The most that each term and all lighter ones could add.
        let mut bounds = vec![0.0; cursors.len() + 1];
        for term in (0..cursors.len()).rev() {
            bounds[term] = bounds[term + 1] + cursors[term].weight * SATURATED;
        }
        let mut scores = [0f32; WINDOW];
        // The blocks of the window that the other terms could bring up to the threshold.
        let mut promising = [0u64; WINDOW / 64];
        loop {
            let essential = bounds.partition_point(|&bound| bound > self.threshold);
            let (leading, following) = cursors.split_at_mut(essential);
            let Some(start) = leading.iter().map(Cursor::doc).min().filter(|&doc| doc != TERMINATED) else { return };
            let needed = self.threshold - bounds[essential];
            for cursor in leading {
                let weight = cursor.weight;
                cursor.drain(start.saturating_add(WINDOW as u32).min(TERMINATED), |doc, term_frequency| {
                    let slot = (doc - start) as usize % WINDOW;
                    scores[slot] += self.score(weight, term_frequency, lengths.fieldnorm_id(doc));
                    promising[slot / 64] |= u64::from(scores[slot] >= needed) << (slot % 64);
                });
            }
            for (word, bits) in promising.iter_mut().enumerate() {
                while *bits != 0 {
                    let slot = word * 64 + bits.trailing_zeros() as usize;
                    *bits &= *bits - 1;
                    let doc = start + slot as u32;
                    let mut score = scores[slot];
                    if score + bounds[essential] < self.threshold || !passes(doc) {
                        continue;
                    }
                    for (cursor, bound) in following.iter_mut().zip(&bounds[essential..]) {
                        if score + bound < self.threshold {
                            break;
                        }
                        if let Some(term_frequency) = cursor.term_frequency_in(doc) {
                            score += self.score(cursor.weight, term_frequency, lengths.fieldnorm_id(doc));
                        }
                    }
                    if score >= self.threshold {
                        self.offer(score, sort_key_of(doc), DocAddress::new(segment, doc));
                    }
                }
            }
            scores.fill(0.0);
        }
    }

    fn offer(&mut self, score: f32, sort_key: SortKey, address: DocAddress) {
        let entry = (Reverse(score.to_bits()), sort_key, address);
        if self.kept.len() < self.limit {
            self.kept.push(entry);
        } else if let Some(mut worst) = self.kept.peek_mut().filter(|worst| entry < **worst) {
            *worst = entry;
        }
        if let Some((Reverse(worst), ..)) = self.kept.peek().filter(|_| self.kept.len() == self.limit) {
            self.threshold = self.threshold.max(f32::from_bits(*worst));
        }
    }

    /// Best first.
    pub fn into_addresses(self) -> Vec<DocAddress> {
        self.kept.into_sorted_vec().into_iter().map(|(.., address)| address).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tantivy::{Index, Term, doc, schema::IndexRecordOption};

    use super::*;
    use crate::retrieval::tantivy::{
        schema::{TERMS, schema},
        tokenizer::tokenizers,
    };

    #[test]
    fn pruning_finds_the_scores_that_scoring_everything_does() {
        // Term `n` is in about one block in 2^n.
        let term_frequency = |block: u32, term: usize| {
            let hash = xxhash_rust::xxh3::xxh3_64_with_seed(&block.to_le_bytes(), term as u64);
            if hash.trailing_zeros() as usize >= term { 1 + (hash >> 62) as usize } else { 0 }
        };
        let index = Index::builder().schema(schema()).tokenizers(tokenizers()).create_in_ram().unwrap();
        let blocks = 3 * WINDOW as u32;
        let mut writer = index.writer_with_num_threads(1, 15_000_000).unwrap();
        for block in 0..blocks {
            writer.add_document(doc!(TERMS => (0..12).map(|term| format!("t{term} ").repeat(term_frequency(block, term))).collect::<String>())).unwrap();
        }
        writer.commit().unwrap();
        let segment = index.reader().unwrap().searcher().segment_reader(0).clone();
        let postings = segment.inverted_index(TERMS).unwrap();
        let lengths = segment.get_fieldnorms_reader(TERMS).unwrap();

        proptest!(crate::seeded(64), |(terms in prop::collection::btree_set(0..12usize, 1..8), limit in 1..40usize, step in 1..9u32)| {
            let weight = |term: usize| 0.1 + term as f32;
            let score = |block: u32| terms.iter().map(|&term| weight(term) * saturation(term_frequency(block, term) as f32, lengths.fieldnorm(block) as f32 / 5.0)).sum::<f32>();
            let cursor = |&term: &usize| {
                let found = postings.read_block_postings(&Term::from_field_text(TERMS, &format!("t{term}")), IndexRecordOption::WithFreqs);
                Some(Cursor::new(found.unwrap()?, weight(term)))
            };
            let mut top = TopBlocks::new(limit, 5.0);
            let cursors = terms.iter().rev().filter_map(cursor).collect();
            top.search(0, cursors, &lengths, |block| block % step == 0, |block| SortKey { age: 0, hash: block.into() });
            let addresses = top.into_addresses();

            let best = |blocks: Vec<u32>| {
                let mut scores: Vec<_> = blocks.into_iter().map(score).filter(|score| *score > 0.0).collect();
                scores.sort_by(|a, b| b.total_cmp(a));
                scores.truncate(limit);
                scores
            };
            let found = best(addresses.iter().map(|address| address.doc_id).collect());
            let expected = best((0..blocks).step_by(step as usize).collect());
            prop_assert!(found.len() == expected.len() && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4));
        });
    }
}
