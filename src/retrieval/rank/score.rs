//! Scores one block, and each of its passages, from its tokens.
//!
//! The score is BM25 over features: each term of the query, and each pair of neighbouring terms, once
//! for being adjacent in the text and once for being near.

use crate::retrieval::{
    analyzer::{Role, TokenHash},
    block::Block,
    query::Query,
};

const K1: f32 = 1.3;
const B: f32 = 0.75;
/// More than any [`saturation`].
pub const SATURATED: f32 = K1 + 1.0;
/// What a pair counts for, against its commoner term.
const ADJACENT: f32 = 0.25;
const NEAR: f32 = 0.1;
const NEAR_WORDS: u32 = 8;
/// The part of a score that is the best passage's, rather than the whole block's.
const BEST_PASSAGE: f32 = 0.4;
/// What a title's terms count for again when the query has them all.
const NAMED: f32 = 0.6;
/// What a term in a list of links counts for, however often it is there.
const LINK_LIST: f32 = 0.2;
/// About as many terms as a passage of middling length has.
const PASSAGE_TERMS: f32 = 200.0;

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
        query.terms.iter().for_each(|term| maybe_wanted[term.hash as usize % 1024] = true);
        let mut weights: Vec<_> = query.terms.iter().map(|term| term.weight).collect();
        for &[first, second] in &query.pairs {
            let weight = weights[first].min(weights[second]);
            weights.extend([weight * ADJACENT, weight * NEAR]);
        }
        Self { query, weights, maybe_wanted }
    }

    pub fn score(&self, block: Block, reader: usize) -> Scored {
        let mean_length = self.query.mean_lengths[reader];
        let mut in_head = vec![0.0; self.weights.len()];
        self.count(&block.tokens[..block.head_len as usize], &mut in_head);
        let (mut features, mut in_passage) = (in_head.clone(), in_head.clone());
        let (mut start, mut best, mut passages) =
            (block.head_len as usize, 0f32, Vec::with_capacity(block.passages.len()));
        for span in &block.passages {
            let tokens =
                &block.tokens[std::mem::replace(&mut start, span.tokens_end as usize)..span.tokens_end as usize];
            in_passage.copy_from_slice(&in_head);
            self.count(tokens, &mut in_passage);
            if span.is_link_list() {
                in_passage
                    .iter_mut()
                    .zip(&in_head)
                    .for_each(|(both, head)| *both = head + (*both - head).min(1.0) * LINK_LIST);
            }
            features
                .iter_mut()
                .zip(in_passage.iter().zip(&in_head))
                .for_each(|(sum, (both, head))| *sum += both - head);
            // A scrap is not a better answer for being short.
            let length = (tokens.len() as f32 / PASSAGE_TERMS).max(0.5);
            let score = self.bm25(&in_passage, length);
            best = best.max(score);
            passages.push(score - self.bm25(&in_head, length));
        }
        let whole = self.bm25(&features, block.tokens.len() as f32 / mean_length);
        let score = if block.passage_count > 1 { (1.0 - BEST_PASSAGE) * whole + BEST_PASSAGE * best } else { whole };
        Scored { score: score + NAMED * self.named(&block), passages, features, block }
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
        let (mut seen_at, mut position) = ([0; Query::MAX_TERMS], 0);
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

/// BM25's credit for having a term so many `times`, in a text this much longer than the mean.
pub fn saturation(term_frequency: f32, relative_length: f32) -> f32 {
    term_frequency * (K1 + 1.0) / (term_frequency + K1 * (1.0 - B + B * relative_length))
}
