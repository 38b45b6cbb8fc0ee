//! A query as weighted terms. Queries are plain text: no character is syntax.

use std::ops::Range;

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};

use super::analyzer::{Analyzer, Role, TokenHash, words};
use crate::text::shorten;

const QUERY_LIMIT: usize = 16 << 10;
const MAX_UNMATCHED: usize = 20;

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
    /// For each term asked about, how many blocks have it.
    pub frequencies: Vec<u64>,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub text: String,
    pub hash: u32,
    /// How often the query has it.
    pub query_frequency: f32,
    /// Its frequency in the query, times its idf over all indexes.
    pub weight: f32,
}

#[derive(Debug, Default)]
pub struct Query {
    /// Those that some index has, heaviest first.
    pub terms: Vec<Term>,
    /// The terms that are next to each other in the query, stopwords aside.
    pub pairs: Vec<[usize; 2]>,
    pub unmatched: Vec<String>,
    /// The mean number of terms in a block, for each index.
    pub mean_lengths: Vec<f32>,
}

/// A word of a query, and those of its terms that count.
struct Word<'a> {
    written: &'a str,
    terms: Vec<(String, TokenHash)>,
}

/// Stopwords are left out, unless there is nothing else.
fn parse<'a>(analyzer: &mut Analyzer, query: &'a str) -> Vec<Word<'a>> {
    let word = |span: Range<usize>| {
        let terms = analyzer.terms_of(&query[span.clone()]);
        Word { written: &query[span], terms }
    };
    let mut found: Vec<_> = words(query).map(word).collect();
    let counts = |(_, token): &(String, TokenHash)| token.role() != Role::Stopword;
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

    /// `statistics_of` gives those of each index, for some terms.
    pub fn new(
        analyzer: &Analyzer,
        text: &str,
        statistics_of: impl FnOnce(&[&str]) -> Result<Vec<TermStatistics>>,
    ) -> Result<Self> {
        let words = parse(&mut analyzer.clone(), text);
        let mut terms = Vec::<Term>::new();
        let mut places = HashMap::default();
        for (text, token) in words.iter().flat_map(|word| &word.terms) {
            let place = *places.entry(token.hash()).or_insert(terms.len());
            if place == terms.len() {
                terms.push(Term { text: text.clone(), hash: token.hash(), query_frequency: 0.0, weight: 0.0 });
            }
            terms[place].query_frequency += 1.0;
        }

        let texts: Vec<_> = terms.iter().map(|term| term.text.as_str()).collect();
        let statistics = statistics_of(&texts)?;
        let blocks: u64 = statistics.iter().map(|index| index.blocks).sum();
        for (place, term) in terms.iter_mut().enumerate() {
            let frequency: u64 = statistics.iter().map(|index| index.frequencies[place]).sum();
            term.weight = if frequency == 0 { 0.0 } else { term.query_frequency * idf(frequency, blocks) };
        }

        // `high-speed` is found if `high` and `speed` are, and so is `parsehttp` if `parseHttp` is.
        let is_found = |(_, token): &(String, TokenHash)| terms[places[&token.hash()]].weight > 0.0;
        let is_unmatched = |word: &&Word| {
            !is_found(&word.terms[0]) && (word.terms.len() == 1 || !word.terms[1..].iter().all(is_found))
        };
        let mut seen = HashSet::default();
        let unmatched = words.iter().filter(is_unmatched).filter(|word| seen.insert(word.terms[0].1.hash()));
        let unmatched = unmatched.take(MAX_UNMATCHED).map(|word| shorten(word.written, 130)).collect();

        terms.retain(|term| term.weight > 0.0);
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        terms.truncate(Self::MAX_TERMS);
        let in_order = words.iter().flat_map(|word| &word.terms).filter(|(_, token)| token.role() == Role::Word);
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
        Ok(Self { terms, pairs, unmatched, mean_lengths })
    }
}

/// The first term of each word of `phrase` that counts.
pub fn leading_terms(analyzer: &mut Analyzer, phrase: &str) -> Vec<String> {
    parse(analyzer, phrase).into_iter().map(|mut word| word.terms.remove(0).0).collect()
}

/// BM25's inverse document frequency.
fn idf(frequency: u64, blocks: u64) -> f32 {
    (1.0 + (blocks.saturating_sub(frequency) as f32 + 0.5) / (frequency as f32 + 0.5)).ln()
}

/// The words of `text` that match `query`, once for each term that they share with it.
pub fn matching_words(analyzer: &Analyzer, query: &str, text: &str) -> Vec<(Range<usize>, u32)> {
    let mut analyzer = analyzer.clone();
    let wanted: HashSet<_> =
        parse(&mut analyzer, query).iter().flat_map(|word| &word.terms).map(|(_, token)| token.hash()).collect();
    let mut found = Vec::new();
    for span in words(text) {
        let hashes = analyzer.word(&text[span.clone()]).1.iter().map(|token| token.hash());
        found.extend(hashes.filter(|hash| wanted.contains(hash)).map(|hash| (span.clone(), hash)));
    }
    found
}

/// The offset in `text` around which `query` matches best: many terms, and those that `text` has least often.
pub fn focus(analyzer: &Analyzer, query: &str, text: &str) -> usize {
    const REACH: usize = 80;
    let found = matching_words(analyzer, query, text);
    let mut term_frequencies = HashMap::<u32, f32>::default();
    for (_, hash) in &found {
        *term_frequencies.entry(*hash).or_default() += 1.0;
    }
    let worth = |centre: &Range<usize>| {
        let near = found[found.partition_point(|(span, _)| span.end + REACH < centre.start)..].iter();
        let mut hashes: Vec<_> =
            near.take_while(|(span, _)| span.start <= centre.end + REACH).map(|(_, hash)| hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        hashes.into_iter().map(|hash| 1.0 + 1.0 / term_frequencies[hash]).sum::<f32>()
    };
    let best = found
        .iter()
        .rev()
        .map(|(span, hash)| (worth(span) + 0.1 / term_frequencies[hash], span))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(0, |(_, span)| span.start.midpoint(span.end))
}
