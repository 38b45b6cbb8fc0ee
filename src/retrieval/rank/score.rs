//! Scores one block, and each of its passages.

use std::ops::Range;

use super::{
    bm25::{bm25, saturation},
    features::{Features, Frequencies, add},
    roles, weights,
};
use crate::{
    document::Role,
    retrieval::{
        analyzer::{TermRole, TokenHash},
        block::Block,
        query::Query,
    },
};

/// A block and how well it matches.
pub struct Scored {
    pub block: Block,
    /// The block's score, which is 0 if the block has no term of the query.
    pub score: f32,
    /// Each passage's score, comparable only within the document.
    pub passages: Vec<f32>,
    /// For each passage of a prose file, its BM25 if all terms were equally rare. It is comparable across documents.
    pub breadths: Vec<f32>,
    /// In a search by meaning, each passage's similarity to the query, if it has a vector yet.
    pub similarities: Vec<Option<f32>>,
    /// The index of each passage that defines a name in the query, with the confidence of that match.
    pub defining: Vec<(usize, f32)>,
    /// The frequency of each query feature in the block.
    pub features: Vec<f32>,
}

impl Scored {
    /// Returns the index of the best passage. The first wins a tie.
    pub fn best_passage(&self) -> usize {
        (0..self.passages.len()).rev().max_by(|&a, &b| self.passages[a].total_cmp(&self.passages[b])).unwrap_or(0)
    }

    /// Whether the passage at `index` defines a name in the query.
    pub fn defines(&self, index: usize) -> bool {
        self.defining.iter().any(|&(passage, _)| passage == index)
    }

    /// The indexes of the passages that continue the one at `index`, if that starts a definition or a list.
    pub fn sequels_of(&self, index: usize) -> impl Iterator<Item = usize> {
        let spans = &self.block.passages;
        let leads_on = spans[index].leads_on || self.defines(index);
        (index + 1..spans.len()).take_while(move |&next| leads_on && spans[next].is_sequel)
    }

    /// The score of the best passage that defines something that the query names; 0 if none does.
    pub fn best_definition(&self) -> f32 {
        self.defining.iter().map(|&(passage, _)| self.passages[passage]).fold(0.0, f32::max)
    }
}

pub struct Scorer<'a> {
    query: &'a Query,
    features: Features<'a>,
}

impl<'a> Scorer<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self { query, features: Features::of(query) }
    }

    /// Scores `block`, which is from the reader at position `index` in `Indexes::readers`.
    pub fn score(&self, block: Block, index: usize) -> Scored {
        let frequencies = self.features.count_in(&block);
        let features = frequencies.of_whole();
        let mut score = self.whole_and_best_passage(&block, &frequencies, &features, index);
        score += weights::NAMED_TITLE * self.weight_if_named(&block, 0..block.name_len);
        if block.header.is_converted && block.header.id.ends_with(&block.header.title) {
            let in_name = self.terms_among(&block, block.file_name.clone()).flatten();
            score += weights::UNTITLED_FILE_NAME * in_name.map(|term| self.query.terms[term].weight).sum::<f32>();
        }
        score *= self.file_name_factor(&block);
        score *= roles::factor(block.header.role, &self.query.intent);
        score *= self.small_words_factor(&block.tokens);
        let breadths = if block.header.is_prose_file() { self.breadths(&block, &frequencies) } else { Vec::new() };
        let passages = self.passage_scores(&block, &frequencies);
        Scored { score, passages, breadths, similarities: Vec::new(), defining: Vec::new(), features, block }
    }

    /// The block's score by its words alone, whatever its file is called or is for.
    pub fn keyword_score(&self, block: &Block, index: usize) -> f32 {
        let frequencies = self.features.count_in(block);
        self.whole_and_best_passage(block, &frequencies, &frequencies.of_whole(), index)
    }

    pub fn passage_scores_of(&self, block: &Block) -> Vec<f32> {
        self.passage_scores(block, &self.features.count_in(block))
    }

    fn whole_and_best_passage(&self, block: &Block, frequencies: &Frequencies, of_whole: &[f32], index: usize) -> f32 {
        let whole = self.bm25(of_whole, block.tokens.len() as f32 / self.query.mean_lengths[index]);
        if block.passage_count == 1 {
            return whole;
        }
        let share = if block.header.is_prose_file() { weights::BEST_PROSE_PASSAGE } else { weights::BEST_PASSAGE };
        (1.0 - share) * whole + share * self.best_passage_with_head(block, frequencies)
    }

    pub fn bm25(&self, features: &[f32], relative_length: f32) -> f32 {
        bm25(&self.features.weights, features, relative_length)
    }

    fn best_passage_with_head(&self, block: &Block, frequencies: &Frequencies) -> f32 {
        let mut with_head = frequencies.head.clone();
        let mut best = 0f32;
        for (number, passage) in frequencies.of_passages().enumerate() {
            with_head.copy_from_slice(&frequencies.head);
            add(&mut with_head, passage);
            best = best.max(self.bm25(&with_head, passage_length(block, number)) + self.named_heading(block, number));
        }
        best
    }

    /// Scores each passage. A feature counts for less if many of the block's passages have it, or if the head has it.
    fn passage_scores(&self, block: &Block, frequencies: &Frequencies) -> Vec<f32> {
        let mut local_weights = self.features.weights.clone();
        for (feature, weight) in local_weights.iter_mut().enumerate() {
            let holders = frequencies.of_passages().filter(|passage| passage[feature] > 0.0).count();
            *weight *= 1.0 - weights::COMMON_WITHIN * holders.saturating_sub(1) as f32 / block.passages.len() as f32;
        }
        for (weight, _) in local_weights
            .iter_mut()
            .zip(&self.query.terms)
            .filter(|(_, term)| term.is_whole && block.header.role != Role::Text)
        {
            *weight *= weights::WHOLE_IDENTIFIER;
        }
        let score = |(number, passage): (usize, &[f32])| {
            let length = passage_length(block, number);
            let gain = |((weight, own), &head): ((&f32, &f32), &f32)| {
                weight * (saturation(own + head, length) - saturation(head, length))
            };
            let score: f32 = local_weights.iter().zip(passage).zip(&frequencies.head).map(gain).sum();
            let score = score + self.named_heading(block, number);
            if block.passages.len() > 1 { score * self.small_words_factor(block.tokens_of(number)) } else { score }
        };
        frequencies.of_passages().enumerate().map(score).collect()
    }

    fn breadths(&self, block: &Block, frequencies: &Frequencies) -> Vec<f32> {
        let breadth = |(number, passage): (usize, &[f32])| {
            let length = passage_length(block, number);
            let terms = self.query.terms.iter().zip(passage).zip(&frequencies.head);
            terms.map(|((term, own), head)| term.query_frequency.min(1.0) * saturation(own + head, length)).sum()
        };
        frequencies.of_passages().enumerate().map(breadth).collect()
    }

    fn named_heading(&self, block: &Block, number: usize) -> f32 {
        let span = &block.passages[number];
        let counts = block.header.is_prose_file() && !span.is_link_list() && !block.tokens_of(number).is_empty();
        if counts { weights::NAMED_HEADING * self.weight_if_named(block, span.heading_tokens.clone()) } else { 0.0 }
    }

    /// Returns the total weight of the words in the range `tokens` if the query has all of them, and otherwise 0.
    fn weight_if_named(&self, block: &Block, tokens: Range<u32>) -> f32 {
        let weights = self.terms_among(block, tokens).map(|term| Some(self.query.terms[term?].weight));
        weights.sum::<Option<f32>>().unwrap_or(0.0)
    }

    /// Returns a boost that grows with the square of the fraction of the file name's words that the query has.
    fn file_name_factor(&self, block: &Block) -> f32 {
        let words = || self.terms_among(block, block.file_name.clone());
        let share = words().flatten().count() as f32 / words().count().max(1) as f32;
        let is_prose = block.header.role == Role::Text;
        1.0 + share.powi(2) * if is_prose { weights::PROSE_FILE_NAME } else { weights::FILE_NAME }
    }

    /// For each word in the range `tokens`, returns its position among the query's terms, if it is one.
    fn terms_among(&self, block: &Block, tokens: Range<u32>) -> impl Iterator<Item = Option<usize>> {
        let tokens = &block.tokens[tokens.start as usize..tokens.end as usize];
        tokens.iter().filter(|token| token.role() == TermRole::Word).map(|&token| self.features.term_of(token))
    }

    /// Returns a tie-breaking boost for each query stopword in `tokens`, larger if it has the same neighbouring word.
    fn small_words_factor(&self, tokens: &[TokenHash]) -> f32 {
        let mut factor = 1.0;
        for small in &self.query.small_words {
            let positions = || (0..tokens.len()).filter(|&position| tokens[position].hash() == small.hash);
            let stands_alike = |position: usize| {
                let around = [position.checked_sub(1), Some(position + 1)].map(|at| Some(tokens.get(at?)?.hash()));
                around.iter().zip(&small.neighbors).any(|(found, wanted)| found.is_some() && found == wanted)
            };
            if positions().any(stands_alike) {
                factor += weights::SMALL_WORD_IN_PLACE;
            } else if positions().next().is_some() {
                factor += weights::SMALL_WORD;
            }
        }
        factor
    }
}

/// Returns a passage's length relative to a typical one, with a floor so that a fragment does not win by being short.
fn passage_length(block: &Block, number: usize) -> f32 {
    (block.tokens_of(number).len() as f32 / weights::PASSAGE_TERMS).max(weights::SHORTEST_PASSAGE)
}
