//! Searches a segment's dictionary for the terms that are spelled nearly like one.

use std::sync::LazyLock;

use anyhow::Result;
use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use tantivy::termdict::TermDictionary;

use crate::retrieval::near_words::allowed_slips;

/// How many terms that start with the given one are considered, in alphabetical order.
const MAX_COMPLETIONS: usize = 200;

pub struct NearTerms<'a> {
    term: &'a str,
    slips: Slips,
}

struct Slips(DFA);

impl<'a> NearTerms<'a> {
    pub fn of(term: &'a str) -> Self {
        static ONE: LazyLock<LevenshteinAutomatonBuilder> = LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));
        static TWO: LazyLock<LevenshteinAutomatonBuilder> = LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true));
        let builder = if allowed_slips(term.chars().count()) == 1 { &ONE } else { &TWO };
        Self { term, slips: Slips(builder.build_dfa(term)) }
    }

    pub fn within(&self, dictionary: &TermDictionary) -> Result<Vec<String>> {
        let mut found = Vec::new();
        let mut longer = dictionary.range().gt(self.term).into_stream()?;
        while found.len() < MAX_COMPLETIONS && longer.advance() && longer.key().starts_with(self.term.as_bytes()) {
            found.push(str::from_utf8(longer.key())?.to_owned());
        }
        let mut near = dictionary.search(&self.slips).into_stream()?;
        while near.advance() {
            found.push(str::from_utf8(near.key())?.to_owned());
        }
        Ok(found)
    }
}

impl tantivy_fst::Automaton for Slips {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.transition(*state, byte)
    }
}
