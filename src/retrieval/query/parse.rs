//! Turns a query's text into weighted terms.

use std::ops::Range;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::{
    intent::Intent,
    mention::Mention,
    place::{self, Place},
    report::{Part, Report},
    terms::{Query, RareIdentifier, SmallWord, Task, Term, TermStatistics},
};
use crate::{
    retrieval::{
        analyzer::{Analyzer, TermRole, TokenHash, words},
        rank::weights,
    },
    support::text::shorten,
};

/// How many different terms are looked up in the indexes. A report with more keeps those that it stresses most.
const MAX_LOOKED_UP: usize = 1500;
/// A framework's frames may lie hundreds deep within the project's.
const MAX_PLACES: usize = 400;
const MAX_DOTTED_NAMES: usize = 40;
const MAX_UNMATCHED: usize = 20;
const MAX_SMALL_WORDS: usize = 16;
const MAX_RARE_IDENTIFIERS: usize = 8;
/// The highest document frequency of a rare identifier. Even the largest document has fewer blocks.
const RARE: u64 = 2000;

/// A word of a query, and the terms that the analyzer makes of it.
struct Word<'a> {
    written: &'a str,
    terms: Vec<(String, TokenHash)>,
    /// The part of a report that it is in. All of a short query is prose.
    part: Part,
}

/// Returns each index's statistics for some terms.
type Statistics<'a> = &'a dyn Fn(&[&str]) -> Result<Vec<TermStatistics>>;

impl Query {
    /// Parses and weights `text`.
    pub fn new(analyzer: &Analyzer, text: &str, statistics_of: Statistics) -> Result<Self> {
        // A trace that is pasted from a terminal may have its colours.
        let text = &*console::strip_ansi_codes(text);
        let mut analyzer = analyzer.clone();
        match Report::of(text) {
            Some(report) => Self::of_report(&mut analyzer, &report, statistics_of),
            None => Self::of_line(&mut analyzer, text, statistics_of),
        }
    }

    fn of_line(analyzer: &mut Analyzer, text: &str, statistics_of: Statistics) -> Result<Self> {
        let all_words = split(analyzer, text, Part::Prose);
        let small_words = small_words(&all_words);
        let words = without_stopwords(all_words);
        let mut query = Self::of_terms(counted_terms(&words), &words, statistics_of)?;
        let intent = Intent::of(text);
        // Most queries are spared the compiling of the patterns.
        let may_point = text.contains(['/', ':', '\\', '(', '#']) && text.contains('.');
        let places = if may_point { Place::all_in(text, "") } else { Vec::new() };
        // A line's number is not expected in the text.
        query.unmatched.retain(|word| places.is_empty() || word.contains(char::is_alphabetic));
        let is_frame = |place: &Place| !place.function.is_empty();
        Ok(Self {
            small_words,
            rare_identifiers: rare_identifiers(&words, &query.terms, &intent),
            is_only_places: intent.is_lookup
                || places.iter().any(is_frame)
                || text.split_whitespace().count() <= places.len() + 2,
            dotted_names: Vec::from_iter(intent.names.iter().flat_map(|name| place::dotted_names(&name.written))),
            places,
            intent,
            ..query
        })
    }

    fn of_report(analyzer: &mut Analyzer, report: &Report, statistics_of: Statistics) -> Result<Self> {
        let words =
            without_stopwords(report.pieces.iter().flat_map(|&(part, text)| split(analyzer, text, part)).collect());
        let mut terms = counted_terms(&words);
        for Term { query_frequency, .. } in &mut terms {
            *query_frequency *= (weights::REPORT_K + 1.0) / (*query_frequency + weights::REPORT_K);
        }
        let query = Self::of_terms(terms, &words, statistics_of)?;
        let title = Self::of_line(analyzer, report.title(), statistics_of)?;
        let is_task = report.wants_change();
        let intent = Intent::of_title(report.title(), is_task);
        let mut places = report.places.clone();
        let mut seen = HashSet::default();
        places.retain(|place| seen.insert((place.path.clone(), place.line)) && seen.len() <= MAX_PLACES);
        let written = report.pieces.iter().filter(|(part, _)| !matches!(part, Part::Frame | Part::Noise));
        let dotted_names: IndexSet<_> = written.flat_map(|(_, text)| place::dotted_names(text)).collect();
        Ok(Self {
            rare_identifiers: if is_task { Vec::new() } else { rare_identifiers(&words, &query.terms, &intent) },
            intent,
            places,
            dotted_names: dotted_names.into_iter().take(MAX_DOTTED_NAMES).collect(),
            is_only_places: report.is_bare_trace(),
            unmatched: title.unmatched.clone(),
            task: is_task.then(|| task(title, report).into()),
            ..query
        })
    }

    /// Weights `terms`, which are those of `words`, and keeps the weightiest.
    fn of_terms(mut terms: Vec<Term>, words: &[Word], statistics_of: Statistics) -> Result<Self> {
        if terms.len() > MAX_LOOKED_UP {
            terms.sort_by(|a, b| b.query_frequency.total_cmp(&a.query_frequency));
            terms.truncate(MAX_LOOKED_UP);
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
        terms.retain(|term| term.weight > 0.0);
        let found: HashSet<_> = terms.iter().map(|term| term.hash).collect();
        let is_found = |(_, token): &(String, TokenHash)| found.contains(&token.hash());
        let is_unmatched = |word: &&Word| {
            !is_found(&word.terms[0]) && (word.terms.len() == 1 || !word.terms[1..].iter().all(is_found))
        };
        let mut seen = HashSet::default();
        let unmatched = words.iter().filter(is_unmatched).filter(|word| seen.insert(word.terms[0].1.hash()));
        let unmatched = unmatched.take(MAX_UNMATCHED).map(|word| shorten(word.written, 130)).collect();

        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        terms.truncate(Self::MAX_TERMS);
        let pairs = adjacent_pairs(words, &terms);
        let mean_lengths =
            statistics.iter().map(|index| (index.terms as f32 / index.blocks.max(1) as f32).max(1.0)).collect();
        Ok(Self { terms, pairs, unmatched, mean_lengths, blocks, ..Self::default() })
    }
}

fn task(title: Query, report: &Report) -> Task {
    let mentions = Mention::all_in(report);
    Task { title, names: mentions.iter().map(|mention| mention.name.symbol().to_owned()).collect(), mentions }
}

fn telling_words<'a>(analyzer: &mut Analyzer, query: &'a str) -> Vec<Word<'a>> {
    without_stopwords(split(analyzer, query, Part::Prose))
}

fn split<'a>(analyzer: &mut Analyzer, query: &'a str, part: Part) -> Vec<Word<'a>> {
    let word = |span: Range<usize>| {
        let terms = analyzer.terms_of(&query[span.clone()]);
        Word { written: &query[span], terms, part }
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
            .filter(|&whole| terms[whole].document_frequency <= RARE && (intent.is_lookup || !is_prose))?;
        let parts = word.terms[1..].iter().filter_map(|(_, token)| term_of(token));
        Some(RareIdentifier { whole, parts_weight: parts.map(|part| terms[part].weight).sum() })
    };
    let mut found: Vec<_> = words.iter().filter_map(identifier).take(MAX_RARE_IDENTIFIERS).collect();
    found.sort_by_key(|identifier| identifier.whole);
    found.dedup_by_key(|identifier| identifier.whole);
    found
}

/// The terms of `words` in the order of their first occurrence, not yet weighted.
fn counted_terms(words: &[Word]) -> Vec<Term> {
    let mut terms = Vec::<Term>::new();
    let mut positions = HashMap::default();
    for (word, (text, token)) in words.iter().flat_map(|word| word.terms.iter().map(move |term| (word, term))) {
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
        } else if matches!(word.part, Part::Frame | Part::Noise) {
            // A thousand lines of a log say no more than one.
            continue;
        }
        terms[position].query_frequency += word.part.weight();
    }
    terms
}

/// The positions in `terms` of the words that follow each other, those of the weightiest terms first.
fn adjacent_pairs(words: &[Word], terms: &[Term]) -> Vec<[usize; 2]> {
    let positions: HashMap<_, _> = terms.iter().enumerate().map(|(position, term)| (term.hash, position)).collect();
    let in_order = words.iter().filter(|word| word.part != Part::Noise).flat_map(|word| &word.terms);
    let in_order = in_order.filter(|(_, token)| token.role() == TermRole::Word);
    let in_order: Vec<_> = in_order.map(|(_, token)| positions.get(&token.hash()).copied()).collect();
    let pairs = in_order.windows(2).filter_map(|pair| Some([pair[0]?, pair[1]?]));
    let mut pairs: Vec<_> = pairs.filter(|[first, second]| first != second).collect();
    pairs.sort_unstable_by_key(|&[first, second]| (first.max(second), first, second));
    pairs.dedup();
    pairs.truncate(Query::MAX_TERMS);
    pairs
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

/// Returns the first term of each word of `phrase`, skipping stopwords unless there is nothing else.
pub fn leading_terms(analyzer: &mut Analyzer, phrase: &str) -> Vec<String> {
    telling_words(analyzer, phrase).into_iter().map(|mut word| word.terms.remove(0).0).collect()
}

/// Returns the hashes of the terms of `query`, skipping stopwords unless there is nothing else.
pub fn term_hashes(analyzer: &mut Analyzer, query: &str) -> HashSet<u32> {
    telling_words(analyzer, query).iter().flat_map(|word| &word.terms).map(|(_, token)| token.hash()).collect()
}

/// BM25's inverse document frequency.
fn idf(frequency: u64, blocks: u64) -> f32 {
    (1.0 + (blocks.saturating_sub(frequency) as f32 + 0.5) / (frequency as f32 + 0.5)).ln()
}
