//! Every weight of the ranking. `docs/ranking.md` says what each group of them is worth.

// BM25.

pub const K1: f32 = 1.3;
pub const B: f32 = 0.75;

// Pairs of terms that are neighbours in the query. Each counts for a share of its commoner term.

pub const ADJACENT_PAIR: f32 = 0.25;
pub const NEAR_PAIR: f32 = 0.1;
/// Two terms are near each other within this many words.
pub const NEAR_WORDS: u32 = 8;

// Passages and titles.

/// The part of a score that is the best passage's, rather than the whole block's.
pub const BEST_PASSAGE: f32 = 0.4;
/// About as many terms as a passage of middling length has.
pub const PASSAGE_TERMS: f32 = 200.0;
/// What a title's terms count for again when the query has them all.
pub const NAMED_TITLE: f32 = 0.6;
/// What a term in a list of links counts for, however often it is there.
pub const LINK_LIST_TERM: f32 = 0.2;
/// What a list of links is worth in a payload, against prose that matches as well.
pub const LINK_LIST_PASSAGE: f32 = 0.5;

// Threads. A part moves this far toward the score of its better neighbour, and then of its whole thread.

pub const THREAD_NEIGHBOR: f32 = 0.4;
pub const WHOLE_THREAD: f32 = 0.15;

// Links.

/// How many of the best hits pass on a part of their score.
pub const LINK_SOURCES: usize = 3;
/// How much of its source's score a link gives a document that has none of its own.
pub const LINK_SHARE: f32 = 0.75;
/// A page that links to everything says little about any one link, so past this many they count for less.
pub const FULL_LINKS: f32 = 4.0;
/// A passage's links count only if it is worth this share of its document's best passage.
pub const LINKING_PASSAGE: f32 = 0.5;
