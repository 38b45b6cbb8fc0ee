//! Counts a query's features in a block. Each term is a feature, and each pair of adjacent query terms is two:
//! one for being adjacent in the text, and one for being near each other.

use super::weights;
use crate::retrieval::{
    analyzer::{TermRole, TokenHash},
    block::Block,
    query::Query,
};

pub struct Features<'a> {
    query: &'a Query,
    /// One weight for each term, and then two for each pair.
    pub weights: Vec<f32>,
    /// Marks the low bits of each query term's hash, so that one look-up rejects most other tokens.
    maybe_wanted: [bool; 1024],
}

/// How often each part of a block has each feature.
pub struct Frequencies {
    /// The frequencies in the block's head: its title, path, tags and date.
    pub head: Vec<f32>,
    /// A row of frequencies for each passage.
    passages: Vec<f32>,
}

impl Frequencies {
    pub fn of_passages(&self) -> impl Iterator<Item = &[f32]> {
        self.passages.chunks_exact(self.head.len())
    }

    pub fn of_whole(&self) -> Vec<f32> {
        let mut whole = self.head.clone();
        for passage in self.of_passages() {
            add(&mut whole, passage);
        }
        whole
    }
}

pub fn add(sums: &mut [f32], frequencies: &[f32]) {
    for (sum, frequency) in sums.iter_mut().zip(frequencies) {
        *sum += frequency;
    }
}

impl<'a> Features<'a> {
    pub fn of(query: &'a Query) -> Self {
        let mut maybe_wanted = [false; 1024];
        for term in &query.terms {
            maybe_wanted[term.hash as usize % 1024] = true;
        }
        let mut all: Vec<_> = query.terms.iter().map(|term| term.weight).collect();
        for &[first, second] in &query.pairs {
            let weight = all[first].min(all[second]);
            all.extend([weight * weights::ADJACENT_PAIR, weight * weights::NEAR_PAIR]);
        }
        // A query with no terms still brings pinned memories, whose frequencies need a row each.
        all.resize(all.len().max(1), 0.0);
        Self { query, weights: all, maybe_wanted }
    }

    pub fn count_in(&self, block: &Block) -> Frequencies {
        let width = self.weights.len();
        let mut head = vec![0.0; width];
        self.count(&block.tokens[..block.head_len as usize], &mut head);
        let mut passages = vec![0.0; width * block.passages.len()];
        for (number, row) in passages.chunks_exact_mut(width).enumerate() {
            self.count(block.tokens_of(number), row);
            if block.passages[number].is_link_list() {
                for frequency in row {
                    *frequency = frequency.min(1.0) * weights::LINK_LIST_TERM;
                }
            }
        }
        Frequencies { head, passages }
    }

    /// Returns the position of `token` among the query's terms.
    pub fn term_of(&self, token: TokenHash) -> Option<usize> {
        self.maybe_wanted[token.hash() as usize % 1024]
            .then(|| self.query.terms.iter().position(|term| term.hash == token.hash()))?
    }

    fn count(&self, tokens: &[TokenHash], features: &mut [f32]) {
        let (terms, pairs) = features.split_at_mut(self.query.terms.len());
        // The last position of each term, counted from 1 in words other than stopwords. 0 means not seen yet.
        let mut seen_at = [0; Query::MAX_TERMS];
        let mut position = 0;
        for &token in tokens {
            position += u32::from(token.role() == TermRole::Word);
            let Some(term) = self.term_of(token) else { continue };
            terms[term] += 1.0;
            if token.role() != TermRole::Word {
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
                    pair[1] += f32::from(distance <= weights::NEAR_WORDS);
                }
            }
            seen_at[term] = position;
        }
    }
}
