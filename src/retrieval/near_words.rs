//! Finds the word of the documents that an unmatched word is a slip of, or the start of.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{
    analyzer::{Analyzer, fold, words},
    filter::Filter,
    indexes::Indexes,
    query::Query,
};

/// Shorter words are one slip away from too many others.
const MIN_CHARS: usize = 4;
const MAX_CHARS: usize = 64;
/// A query with more unmatched words than this was not meant to match word for word.
const MAX_UNMATCHED: usize = 4;
/// How many terms are looked up in the documents, to see how they are spelled there.
const MAX_SPELLED: usize = 6;
/// The longest ending that a stemmer takes off, as in `configur(ations)`.
const MAX_ENDING: usize = 6;

/// How many slips a word of this many letters may have.
pub fn allowed_slips(letters: usize) -> u8 {
    if letters < 8 { 1 } else { 2 }
}

pub fn for_unmatched(indexes: &Indexes, unmatched: &[String]) -> Result<BTreeMap<String, String>> {
    let mut near = BTreeMap::new();
    for word in unmatched.iter().filter(|_| unmatched.len() <= MAX_UNMATCHED) {
        near.extend(near_word(indexes, word)?.map(|found| (word.clone(), found)));
    }
    Ok(near)
}

pub fn near_word(indexes: &Indexes, word: &str) -> Result<Option<String>> {
    let mut analyzer = indexes.analyzer.clone();
    let letters = comparable(word);
    let is_wordlike = letters.chars().filter(char::is_ascii_digit).count() * 2 < letters.len();
    let term = analyzer.terms(word).text.split(' ').next().unwrap_or_default().to_owned();
    if !(MIN_CHARS..=MAX_CHARS).contains(&letters.chars().count()) || !is_wordlike || term.is_empty() {
        return Ok(None);
    }
    // A slip in a word's ending keeps it from being stemmed, so the right word's term is a start of it.
    let starts = (term.len().saturating_sub(MAX_ENDING).max(MIN_CHARS)..=term.len()).filter_map(|end| term.get(..end));
    let mut terms: Vec<_> = starts.map(str::to_owned).collect();
    for reader in &indexes.readers {
        terms.extend(reader.terms_near(&term)?);
    }
    terms.sort_unstable();
    terms.dedup();
    let frequencies = indexes.frequencies(&Vec::from_iter(terms.iter().map(String::as_str)))?;
    let mut candidates: Vec<_> = terms.into_iter().zip(frequencies).filter(|(_, frequency)| *frequency > 0).collect();
    let rough_distance =
        |other: &str| if term.starts_with(other) { 1 } else { distance(&term, other).unwrap_or(usize::MAX) };
    candidates.sort_by_cached_key(|(other, frequency)| (rough_distance(other), std::cmp::Reverse(*frequency)));

    let mut best = None;
    for (rank, (term, _)) in candidates.iter().take(MAX_SPELLED).enumerate() {
        for spelling in spellings(indexes, &mut analyzer, term)?.into_iter().filter(|spelling| spelling != word) {
            let closeness = distance(&letters, &comparable(&spelling)).map(|distance| (distance, rank));
            let found = closeness.map(|closeness| (closeness, strsim::levenshtein(word, &spelling), spelling));
            best = best.into_iter().chain(found).min();
        }
    }
    Ok(best.map(|(.., spelling)| spelling))
}

/// How far `written` is from `other`, if it is a slip of it or its start. A start counts as a slip and a half.
fn distance(written: &str, other: &str) -> Option<usize> {
    let slips = strsim::osa_distance(written, other);
    let as_slip = (slips <= allowed_slips(written.chars().count()).into()).then_some(slips * 2);
    as_slip.into_iter().chain(other.starts_with(written).then_some(3)).min()
}

fn comparable(word: &str) -> String {
    fold(word).replace(|c: char| !c.is_alphanumeric(), "")
}

/// The words that give `term` in the block that has it most, with the underscores around them.
fn spellings(indexes: &Indexes, analyzer: &mut Analyzer, term: &str) -> Result<Vec<String>> {
    let mut spellings = Vec::new();
    for reader in &indexes.readers {
        for block in reader.best(&Query::of_term(term), &Filter::default(), 1)? {
            for text in [&block.header.title, &*block.text] {
                for span in words(text) {
                    let start = text[..span.start].trim_end_matches('_').len();
                    let word = &text[start..text.len() - text[span.end..].trim_start_matches('_').len()];
                    // The term may be of the whole word, or of any part of it.
                    let parts = [word].into_iter().chain(word.split('.')).chain(super::analyzer::parts(word));
                    if analyzer.word(&text[span]).0.split(' ').any(|found| found == term) {
                        let gives_term = |part: &&str| analyzer.terms(part).text.split(' ').next() == Some(term);
                        spellings.extend(parts.filter(gives_term).map(str::to_owned));
                    }
                }
            }
        }
    }
    spellings.sort_unstable();
    spellings.dedup();
    Ok(spellings)
}
