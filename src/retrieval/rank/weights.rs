//! Every weight of the ranking. `docs/ranking.md` says what each group of them does.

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
/// The same for a file of prose, which is usually about many things.
pub const BEST_PROSE_PASSAGE: f32 = 0.7;
/// Within a document, the share of its weight that a term loses if every passage has it.
pub const COMMON_WITHIN: f32 = 0.5;
/// A shorter passage counts as being this long, relative to one of middling length.
pub const SHORTEST_PASSAGE: f32 = 0.5;
/// About as many terms as a passage of middling length has.
pub const PASSAGE_TERMS: f32 = 200.0;
/// What a title's terms count for again when the query has them all.
pub const NAMED_TITLE: f32 = 0.6;
/// The same for a section's heading, in a file of prose.
pub const NAMED_HEADING: f32 = 0.3;
/// Within a file of code, the factor for an identifier that a passage has whole.
pub const WHOLE_IDENTIFIER: f32 = 2.5;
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

// Small words, which only decide between hits that are otherwise equal. Each adds this share to a score.

pub const SMALL_WORD: f32 = 0.002;
/// One that stands by the same word as in the query.
pub const SMALL_WORD_IN_PLACE: f32 = 0.01;

// Names.

/// The share that a score gains when the query has every word of the file's name.
pub const FILE_NAME: f32 = 0.5;
/// The same for docs and notes, whose titles already say as much.
pub const PROSE_FILE_NAME: f32 = 0.15;
/// What the words of its name count for again when a converted file, such as a PDF, has no other title.
pub const UNTITLED_FILE_NAME: f32 = 1.0;
/// A query that is only a name adds this many times the best score to the file or definition of that name.
pub const LOOKED_UP_FILE: f32 = 4.0;
pub const LOOKED_UP_DEFINITION: f32 = 2.0;
/// When an identifier is all that was asked, its only holder must also outweigh what others gain by name and role.
pub const LOOKED_UP_IDENTIFIER: f32 = 2.0;
/// The factor for a file that a sentence names with its extension or its folder.
pub const NAMED_FILE: f32 = 2.0;
/// The share that a score gains when its file defines something that a sentence names.
pub const DEFINITION: f32 = 0.25;

// How surely a definition is what a name means. A type of exactly that name is 1.

pub const FUNCTION_OR_CONSTANT: f32 = 0.9;
pub const DECLARATION: f32 = 0.6;
pub const OTHER_SPELLING: f32 = 0.7;
pub const OWNER_IN_PATH: f32 = 0.85;
pub const OTHER_OWNER: f32 = 0.6;
/// One in a test, an example or a vendored file.
pub const MINOR_DEFINITION: f32 = 0.55;

// Roles. Each is a factor, against docs and notes.

pub const CODE: f32 = 1.2;
pub const CODE_WHEN_DOCS_ARE_ASKED_FOR: f32 = 0.8;
/// For a question such as "how do I…".
pub const CODE_FOR_HOW_TO: f32 = 0.9;
pub const TEST_OR_EXAMPLE: f32 = 0.55;
pub const CHANGELOG: f32 = 0.5;
pub const LOCK_OR_LICENCE: f32 = 0.3;
pub const TEST_ASKED_FOR: f32 = 1.5;
pub const OTHER_ROLE_ASKED_FOR: f32 = 1.2;

// Meaning. A similarity is 0 for unrelated texts, and 1 for the same.

/// The part of a score that is meaning's, when the best hit has all of the query's words, and when it has none.
pub const MEANING: f32 = 0.35;
pub const MEANING_WITHOUT_WORDS: f32 = 0.5;
/// The same among one document's passages.
pub const PASSAGE_MEANING: f32 = 0.5;
/// A passage gets nothing for its meaning once it is this much of the whole spread behind its document's nearest.
pub const PASSAGE_SPREAD: f32 = 1.0;
/// A passage this similar is a result, though it has no word of the query.
pub const RELATED: f32 = 0.25;
/// Below this, meaning adds nothing.
pub const UNRELATED: f32 = 0.1;
/// Similarities are scaled over at least this range, so that noise among near equals is not magnified.
pub const LEAST_SPREAD: f32 = 0.1;

// Memories.

/// Up to this many hits, each with this share of the best score, bring the memories about them.
pub const MEMORY_SOURCES: usize = 5;
pub const MEMORY_SOURCE_SHARE: f32 = 0.5;
/// How much of a query a memory must have to get first call on a payload.
pub const GOOD_MEMORY_MATCH: f32 = 0.5;
/// How much of a prompt a passage must have to be offered unasked.
pub const CLOSE_MATCH: f32 = 0.65;
pub const CLOSE_MEMORY_MATCH: f32 = 0.3;

// Payloads.

/// A passage that does not match is worth this many over its document's count of passages, up to a limit.
pub const SHORT_DOCUMENT_PASSAGES: f32 = 2.0;
pub const MAX_UNMATCHED_SHARE: f32 = 0.9;
/// Below this, it is worth nothing.
pub const MIN_UNMATCHED_SHARE: f32 = 0.3;
/// A passage is worth at least this share of its neighbour in the same section.
pub const NEIGHBOR: f32 = 0.9;
/// What each passage of a source file counts for, against the one before it.
pub const FURTHER_CODE_PASSAGE: f32 = 0.7;
/// Up to this many hits, each with this share of the best score, give their best passages before any gives a second.
pub const STRONG_HITS: usize = 3;
pub const STRONG_SHARE: f32 = 0.8;
