//! The stemmer and stopwords of each language.

use anyhow::{Context, Result};
use tantivy::tokenizer::{self, RawTokenizer, Stemmer, StopWordFilter, TextAnalyzer};

use super::stopwords;
use crate::support::text::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NaturalLanguage(tokenizer::Language);

impl Default for NaturalLanguage {
    fn default() -> Self {
        Self(tokenizer::Language::English)
    }
}

impl NaturalLanguage {
    pub fn name(self) -> String {
        format!("{:?}", self.0).to_lowercase()
    }

    pub fn named(name: &str) -> Result<Self> {
        use tokenizer::Language::*;
        let all = [
            Arabic, Danish, Dutch, English, Finnish, French, German, Greek, Hungarian, Italian, Norwegian, Portuguese,
            Romanian, Russian, Spanish, Swedish, Tamil, Turkish,
        ];
        let names = all.map(|language| Self(language).name());
        let index = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
        index
            .map(|index| Self(all[index]))
            .with_context(|| format!("{} is not one of {}", quoted(name), names.join(", ")))
    }
}

/// A language's stemmer and stopwords. tantivy offers both only as filters, so each word is run as a token stream.
#[derive(Clone)]
pub struct Grammar {
    pub language: NaturalLanguage,
    stemmer: TextAnalyzer,
    /// `None` for English, which uses boop's own longer list, and for languages that have no list.
    stopwords: Option<TextAnalyzer>,
}

impl Grammar {
    pub fn of(language: NaturalLanguage) -> Self {
        let word = || TextAnalyzer::builder(RawTokenizer::default());
        let list = if language == NaturalLanguage::default() { None } else { StopWordFilter::new(language.0) };
        Self {
            language,
            stemmer: word().filter(Stemmer::new(language.0)).build(),
            stopwords: list.map(|list| word().filter(list).build()),
        }
    }

    pub fn is_stopword(&mut self, written: &str, folded: &str) -> bool {
        match &mut self.stopwords {
            Some(filter) => [folded, &written.to_lowercase()].iter().any(|word| !filter.token_stream(word).advance()),
            None => self.language == NaturalLanguage::default() && stopwords::is_english(folded),
        }
    }

    pub fn stem(&mut self, word: String) -> String {
        let stem = self.stemmer.token_stream(&word).next().map(|token| token.text.clone());
        stem.filter(|stem| !stem.is_empty()).unwrap_or(word)
    }
}
