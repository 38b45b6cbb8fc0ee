//! A query as the ranking sees it.

use foldhash::HashSet;

use super::{intent::Intent, mention::Mention, place::Place};
use crate::retrieval::analyzer::term_hash;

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
    /// How often the term occurs in the query. In a report, it counts by where, and for less each further time.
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
    /// The innermost frame comes first.
    pub places: Vec<Place>,
    /// The parts of each name that may be a module's.
    pub dotted_names: Vec<Vec<String>>,
    /// The query is a place or a stack trace, and next to nothing else.
    pub is_only_places: bool,
    /// Set if the query is a report that wants code to change.
    pub task: Option<Box<Task>>,
    /// What git's history says of the query, once it has been asked.
    pub changed_files: Vec<ChangedFile>,
    pub unmatched: Vec<String>,
    /// The mean number of terms in a block, for each index.
    pub mean_lengths: Vec<f32>,
    /// How many blocks all indexes have.
    pub blocks: u64,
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

/// A report of a fault or a wish, which asks for the code that would change.
#[derive(Debug)]
pub struct Task {
    /// The first line as a query of its own.
    pub title: Query,
    /// What may be the name of a definition, those of the title first.
    pub mentions: Vec<Mention>,
    /// Their last names.
    pub names: HashSet<String>,
}

/// A file that commits which match a query have changed.
#[derive(Debug)]
pub struct ChangedFile {
    pub id: String,
    /// From 0 to 1, which is that of the file with the most and the best commits.
    pub share: f32,
    /// The id of its best commit, and how much of the query that has.
    pub commit: String,
    pub coverage: f32,
}

impl Query {
    /// A longer query keeps its weightiest terms, which carry nearly all of the score.
    pub const MAX_TERMS: usize = 128;

    /// Returns the fraction of the query's weight that a text matches, up to 1. The weight of six terms is enough.
    pub fn coverage(&self, has_term: impl Fn(usize) -> bool) -> f32 {
        const ENOUGH_TERMS: usize = 6;
        let weights = || self.terms.iter().map(|term| term.weight);
        let mean = weights().sum::<f32>() / self.terms.len().max(1) as f32;
        let wanted: f32 = weights().chain(self.unmatched.iter().map(|_| mean)).take(ENOUGH_TERMS).sum();
        let found: f32 = weights().enumerate().filter(|(term, _)| has_term(*term)).map(|(_, weight)| weight).sum();
        if found > 0.0 { (found / wanted).min(1.0) } else { 0.0 }
    }

    /// How many blocks would have all the terms that a text has, if terms fell by chance.
    pub fn expected_holders(&self, has_term: impl Fn(usize) -> bool) -> f32 {
        let shared = self.terms.iter().enumerate().filter(|(position, _)| has_term(*position));
        shared.fold(self.blocks as f32, |holders, (_, term)| {
            holders * term.document_frequency as f32 / self.blocks as f32
        })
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
