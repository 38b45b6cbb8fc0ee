//! Scores one block, and each of its passages, from its tokens.
//!
//! The score is BM25 over features: each term of the query, and each pair of neighbouring terms, once
//! for being adjacent in the text and once for being near.

use super::weights::{
    ADJACENT_PAIR, B, BEST_PASSAGE, K1, LINK_LIST_TERM, NAMED_TITLE, NEAR_PAIR, NEAR_WORDS, PASSAGE_TERMS,
};
use crate::retrieval::{
    analyzer::{Role, TokenHash},
    block::Block,
    query::Query,
};

/// More than any [`saturation`].
pub const SATURATED: f32 = K1 + 1.0;

/// A block and how well it matches.
pub struct Scored {
    pub block: Block,
    /// 0 if it has no term of the query.
    pub score: f32,
    /// What each passage adds to the score of the title alone.
    pub passages: Vec<f32>,
    /// How often it has each feature.
    pub features: Vec<f32>,
}

impl Scored {
    /// The first of the best passages.
    pub fn best_passage(&self) -> usize {
        (0..self.passages.len()).rev().max_by(|&a, &b| self.passages[a].total_cmp(&self.passages[b])).unwrap_or(0)
    }
}

pub struct Scorer<'a> {
    query: &'a Query,
    /// The terms', then two for each pair.
    weights: Vec<f32>,
    /// Rules out most tokens with one look, by the low bits of their hash.
    maybe_wanted: [bool; 1024],
}

impl<'a> Scorer<'a> {
    pub fn new(query: &'a Query) -> Self {
        let mut maybe_wanted = [false; 1024];
        for term in &query.terms {
            maybe_wanted[term.hash as usize % 1024] = true;
        }
        let mut weights: Vec<_> = query.terms.iter().map(|term| term.weight).collect();
        for &[first, second] in &query.pairs {
            let weight = weights[first].min(weights[second]);
            weights.extend([weight * ADJACENT_PAIR, weight * NEAR_PAIR]);
        }
        Self { query, weights, maybe_wanted }
    }

    pub fn score(&self, block: Block, index: usize) -> Scored {
        let mean_length = self.query.mean_lengths[index];
        let mut in_head = vec![0.0; self.weights.len()];
        self.count(&block.tokens[..block.head_len as usize], &mut in_head);
        let mut features = in_head.clone();
        let mut in_passage = in_head.clone();
        let mut start = block.head_len as usize;
        let mut best = 0f32;
        let mut passages = Vec::with_capacity(block.passages.len());
        for span in &block.passages {
            let tokens = &block.tokens[start..span.tokens_end as usize];
            start = span.tokens_end as usize;
            in_passage.copy_from_slice(&in_head);
            self.count(tokens, &mut in_passage);
            for ((sum, with_head), head) in features.iter_mut().zip(&mut in_passage).zip(&in_head) {
                if span.is_link_list() {
                    *with_head = head + (*with_head - head).min(1.0) * LINK_LIST_TERM;
                }
                *sum += *with_head - head;
            }
            // A scrap is not a better answer for being short.
            let length = (tokens.len() as f32 / PASSAGE_TERMS).max(0.5);
            let score = self.bm25(&in_passage, length);
            best = best.max(score);
            passages.push(score - self.bm25(&in_head, length));
        }
        let whole = self.bm25(&features, block.tokens.len() as f32 / mean_length);
        let score = if block.passage_count > 1 { (1.0 - BEST_PASSAGE) * whole + BEST_PASSAGE * best } else { whole };
        Scored { score: score + NAMED_TITLE * self.named(&block), passages, features, block }
    }

    /// The weight of the title's terms, if the query has every one of them.
    fn named(&self, block: &Block) -> f32 {
        let words = block.tokens[..block.name_len as usize].iter().filter(|token| token.role() == Role::Word);
        words.map(|token| Some(self.query.terms[self.term_of(*token)?].weight)).sum::<Option<f32>>().unwrap_or(0.0)
    }

    fn term_of(&self, token: TokenHash) -> Option<usize> {
        self.maybe_wanted[token.hash() as usize % 1024]
            .then(|| self.query.terms.iter().position(|term| term.hash == token.hash()))?
    }

    fn count(&self, tokens: &[TokenHash], features: &mut [f32]) {
        let (terms, pairs) = features.split_at_mut(self.query.terms.len());
        // Where each term was last seen, in words other than stopwords, from 1.
        let mut seen_at = [0; Query::MAX_TERMS];
        let mut position = 0;
        for &token in tokens {
            position += u32::from(token.role() == Role::Word);
            let Some(term) = self.term_of(token) else { continue };
            terms[term] += 1.0;
            if token.role() != Role::Word {
                continue;
            }
            for (&[first, second], pair) in self.query.pairs.iter().zip(pairs.chunks_exact_mut(2)) {
                let other = if term == second {
                    first
                } else if term == first {
                    second
                } else {
                    continue;
                };
                if seen_at[other] > seen_at[term] {
                    let distance = position - seen_at[other];
                    pair[0] += f32::from(distance == 1 && term == second);
                    pair[1] += f32::from(distance <= NEAR_WORDS);
                }
            }
            seen_at[term] = position;
        }
    }

    pub fn bm25(&self, features: &[f32], relative_length: f32) -> f32 {
        self.weights
            .iter()
            .zip(features)
            .map(|(weight, &term_frequency)| weight * saturation(term_frequency, relative_length))
            .sum()
    }
}

/// BM25's credit for having a term so often, in a text this much longer than the mean.
pub fn saturation(term_frequency: f32, relative_length: f32) -> f32 {
    term_frequency * (K1 + 1.0) / (term_frequency + K1 * (1.0 - B + B * relative_length))
}
