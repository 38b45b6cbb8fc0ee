//! A query as weighted terms. Queries are plain text: no character is syntax.

use std::ops::Range;

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};

use super::{
    analyzer::{Analyzer, TermRole, TokenHash, term_hash, words},
    intent::Intent,
};
use crate::support::text::shorten;

const QUERY_LIMIT: usize = 16 << 10;
const MAX_UNMATCHED: usize = 20;
const MAX_SMALL_WORDS: usize = 16;
const MAX_RARE_IDENTIFIERS: usize = 8;

pub fn check_query(query: &str) -> Result<()> {
    ensure!(!query.trim().is_empty(), "`query` is blank. Give a few words to look for");
    check_query_size(query)
}

pub fn check_query_size(query: &str) -> Result<()> {
    ensure!(query.len() <= QUERY_LIMIT, "`query` is over the limit of 16 KiB. Give its key words");
    Ok(())
}

/// One index's share of the statistics that BM25 needs.
#[derive(Clone, Debug, Default)]
pub struct TermStatistics {
    pub blocks: u64,
    pub terms: u64,
    /// The document frequency of each requested term: how many blocks contain it.
    pub frequencies: Vec<u64>,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub text: String,
    pub hash: u32,
    /// The term is a whole identifier, rather than a plain word or a part of an identifier.
    pub is_whole: bool,
    /// How often the term occurs in the query.
    pub query_frequency: f32,
    /// `query_frequency` times the term's idf over all indexes.
    pub weight: f32,
    /// How many blocks contain the term.
    pub document_frequency: u64,
}

#[derive(Debug, Default)]
pub struct Query {
    /// The query's terms that occur in some index, highest weight first.
    pub terms: Vec<Term>,
    /// Pairs of positions in `terms`, for terms that are adjacent in the query once stopwords are removed.
    pub pairs: Vec<[usize; 2]>,
    pub small_words: Vec<SmallWord>,
    pub rare_identifiers: Vec<RareIdentifier>,
    pub intent: Intent,
    pub unmatched: Vec<String>,
    /// The mean number of terms in a block, for each index.
    pub mean_lengths: Vec<f32>,
}

/// A stopword of a query, which only decides between hits that are otherwise equal.
#[derive(Debug)]
pub struct SmallWord {
    pub hash: u32,
    /// The hashes of the words before and after it.
    pub neighbors: [Option<u32>; 2],
}

/// An identifier that occurs whole in so few blocks that they may all belong to one document.
#[derive(Debug)]
pub struct RareIdentifier {
    /// The position of the whole identifier in `Query::terms`.
    pub whole: usize,
    pub parts_weight: f32,
}

/// A word of a query, and the terms that the analyzer makes of it.
struct Word<'a> {
    written: &'a str,
    terms: Vec<(String, TokenHash)>,
}

fn parse<'a>(analyzer: &mut Analyzer, query: &'a str) -> Vec<Word<'a>> {
    without_stopwords(split(analyzer, query))
}

fn split<'a>(analyzer: &mut Analyzer, query: &'a str) -> Vec<Word<'a>> {
    let word = |span: Range<usize>| {
        let terms = analyzer.terms_of(&query[span.clone()]);
        Word { written: &query[span], terms }
    };
    words(query).map(word).collect()
}

fn small_words(words: &[Word]) -> Vec<SmallWord> {
    let tokens: Vec<_> = words
        .iter()
        .flat_map(|word| &word.terms)
        .map(|(_, token)| *token)
        .filter(|token| token.role() != TermRole::Whole)
        .collect();
    let neighbor = |position: Option<usize>| {
        tokens.get(position?).filter(|token| token.role() == TermRole::Word).map(|token| token.hash())
    };
    let stopwords = tokens.iter().enumerate().filter(|(_, token)| token.role() == TermRole::Stopword);
    let small = |(position, token): (usize, &TokenHash)| SmallWord {
        hash: token.hash(),
        neighbors: [position.checked_sub(1), Some(position + 1)].map(neighbor),
    };
    stopwords.map(small).take(MAX_SMALL_WORDS).collect()
}

/// Finds the query's rare identifiers. Hyphenated prose, such as `high-speed`, counts only in a look-up of that name.
fn rare_identifiers(words: &[Word], terms: &[Term], intent: &Intent) -> Vec<RareIdentifier> {
    let term_of = |token: &TokenHash| terms.iter().position(|term| term.hash == token.hash());
    let identifier = |word: &Word| {
        let (_, first) =
            word.terms.first().filter(|(_, token)| token.role() == TermRole::Whole && word.written.is_ascii())?;
        let is_prose = word.written.chars().skip(1).all(|c| c.is_lowercase() || c == '-');
        let whole = term_of(first)
            .filter(|&whole| terms[whole].document_frequency <= Query::RARE && (intent.is_lookup || !is_prose))?;
        let parts = word.terms[1..].iter().filter_map(|(_, token)| term_of(token));
        Some(RareIdentifier { whole, parts_weight: parts.map(|part| terms[part].weight).sum() })
    };
    let mut found: Vec<_> = words.iter().filter_map(identifier).take(MAX_RARE_IDENTIFIERS).collect();
    found.sort_by_key(|identifier| identifier.whole);
    found.dedup_by_key(|identifier| identifier.whole);
    found
}

/// Removes the stopwords, unless the query has nothing else.
fn without_stopwords(mut found: Vec<Word>) -> Vec<Word> {
    let counts = |(_, token): &(String, TokenHash)| token.role() != TermRole::Stopword;
    if found.iter().any(|word| word.terms.iter().any(counts)) {
        for word in &mut found {
            word.terms.retain(counts);
        }
    }
    found.retain(|word| !word.terms.is_empty());
    found
}

impl Query {
    /// A longer query keeps its rarest terms, which carry nearly all of the score.
    pub const MAX_TERMS: usize = 128;
    /// The highest document frequency of a rare identifier. Even the largest document has fewer blocks.
    const RARE: u64 = 2000;

    /// Parses and weights `text`. `statistics_of` returns each index's statistics for the given terms.
    pub fn new(
        analyzer: &Analyzer,
        text: &str,
        statistics_of: impl FnOnce(&[&str]) -> Result<Vec<TermStatistics>>,
    ) -> Result<Self> {
        let all_words = split(&mut analyzer.clone(), text);
        let small_words = small_words(&all_words);
        let words = without_stopwords(all_words);
        let mut terms = Vec::<Term>::new();
        let mut positions = HashMap::default();
        for (text, token) in words.iter().flat_map(|word| &word.terms) {
            let position = *positions.entry(token.hash()).or_insert(terms.len());
            if position == terms.len() {
                terms.push(Term {
                    text: text.clone(),
                    hash: token.hash(),
                    is_whole: token.role() == TermRole::Whole,
                    query_frequency: 0.0,
                    weight: 0.0,
                    document_frequency: 0,
                });
            }
            terms[position].query_frequency += 1.0;
        }

        let texts: Vec<_> = terms.iter().map(|term| term.text.as_str()).collect();
        let statistics = statistics_of(&texts)?;
        let blocks: u64 = statistics.iter().map(|index| index.blocks).sum();
        for (position, term) in terms.iter_mut().enumerate() {
            let frequency: u64 = statistics.iter().map(|index| index.frequencies[position]).sum();
            term.document_frequency = frequency;
            term.weight = if frequency == 0 { 0.0 } else { term.query_frequency * idf(frequency, blocks) };
        }

        // `high-speed` is found if `high` and `speed` are, and so is `parsehttp` if `parseHttp` is.
        let is_found = |(_, token): &(String, TokenHash)| terms[positions[&token.hash()]].weight > 0.0;
        let is_unmatched = |word: &&Word| {
            !is_found(&word.terms[0]) && (word.terms.len() == 1 || !word.terms[1..].iter().all(is_found))
        };
        let mut seen = HashSet::default();
        let unmatched = words.iter().filter(is_unmatched).filter(|word| seen.insert(word.terms[0].1.hash()));
        let unmatched = unmatched.take(MAX_UNMATCHED).map(|word| shorten(word.written, 130)).collect();

        terms.retain(|term| term.weight > 0.0);
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        terms.truncate(Self::MAX_TERMS);
        let in_order = words.iter().flat_map(|word| &word.terms).filter(|(_, token)| token.role() == TermRole::Word);
        let in_order: Vec<_> =
            in_order.map(|(_, token)| terms.iter().position(|term| term.hash == token.hash())).collect();
        let mut pairs: Vec<_> = in_order
            .windows(2)
            .filter_map(|pair| Some([pair[0]?, pair[1]?]))
            .filter(|pair| pair[0] != pair[1])
            .collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs.truncate(Self::MAX_TERMS);
        let mean_lengths =
            statistics.iter().map(|index| (index.terms as f32 / index.blocks.max(1) as f32).max(1.0)).collect();
        let intent = Intent::of(text);
        let rare_identifiers = rare_identifiers(&words, &terms, &intent);
        Ok(Self { terms, pairs, small_words, rare_identifiers, intent, unmatched, mean_lengths })
    }

    /// Returns the fraction of the query's weight that a text matches, up to 1. The weight of six terms is enough.
    pub fn coverage(&self, has_term: impl Fn(usize) -> bool) -> f32 {
        const ENOUGH_TERMS: usize = 6;
        let weights = || self.terms.iter().map(|term| term.weight);
        let mean = weights().sum::<f32>() / self.terms.len().max(1) as f32;
        let wanted: f32 = weights().chain(self.unmatched.iter().map(|_| mean)).take(ENOUGH_TERMS).sum();
        let found: f32 = weights().enumerate().filter(|(term, _)| has_term(*term)).map(|(_, weight)| weight).sum();
        if found > 0.0 { (found / wanted).min(1.0) } else { 0.0 }
    }

    pub fn of_term(term: &str) -> Self {
        let (text, hash) = (term.to_owned(), term_hash(term));
        let term = Term { text, hash, is_whole: false, query_frequency: 1.0, weight: 1.0, document_frequency: 1 };
        Self { terms: vec![term], ..Self::default() }
    }

    /// Returns a query that has only the term at position `term`.
    pub fn narrowed_to(&self, term: usize) -> Self {
        Self { terms: vec![self.terms[term].clone()], ..Self::default() }
    }
}

/// Returns the first term of each word of `phrase`, skipping stopwords unless there is nothing else.
pub fn leading_terms(analyzer: &mut Analyzer, phrase: &str) -> Vec<String> {
    parse(analyzer, phrase).into_iter().map(|mut word| word.terms.remove(0).0).collect()
}

/// Returns the hashes of the terms of `query`, skipping stopwords unless there is nothing else.
pub fn term_hashes(analyzer: &mut Analyzer, query: &str) -> HashSet<u32> {
    parse(analyzer, query).iter().flat_map(|word| &word.terms).map(|(_, token)| token.hash()).collect()
}

/// BM25's inverse document frequency.
fn idf(frequency: u64, blocks: u64) -> f32 {
    (1.0 + (blocks.saturating_sub(frequency) as f32 + 0.5) / (frequency as f32 + 0.5)).ln()
}
