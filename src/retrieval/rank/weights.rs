//! Every weight of the ranking. `docs/ranking.md` says what each group of them does.

// BM25.

pub const K1: f32 = 1.3;
pub const B: f32 = 0.75;

// Proximity. A pair of terms that are adjacent in the query gets this fraction of its commoner term's weight.

pub const ADJACENT_PAIR: f32 = 0.25;
pub const NEAR_PAIR: f32 = 0.1;
/// Two terms are near each other within this many words.
pub const NEAR_WORDS: u32 = 8;

// Passages and titles.

/// The fraction of a block's score that comes from its best passage, rather than from the whole block.
pub const BEST_PASSAGE: f32 = 0.4;
/// Replaces `BEST_PASSAGE` for a prose file, which usually covers many topics.
pub const BEST_PROSE_PASSAGE: f32 = 0.7;
/// Within a document, the share of its weight that a term loses if every passage has it.
pub const COMMON_WITHIN: f32 = 0.5;
/// The lower bound on a passage's length in BM25, as a fraction of `PASSAGE_TERMS`.
pub const SHORTEST_PASSAGE: f32 = 0.5;
/// The number of terms in a typical passage, which BM25 uses as the mean passage length.
pub const PASSAGE_TERMS: f32 = 200.0;
/// If the query has every word of a title, the score gains this fraction of those words' weights.
pub const NAMED_TITLE: f32 = 0.6;
/// If the query has every word of a heading in a prose file, the score gains this fraction of those words' weights.
pub const NAMED_HEADING: f32 = 0.3;
/// The boost for a whole identifier, as opposed to its parts, when ranking the passages of a code file.
pub const WHOLE_IDENTIFIER: f32 = 2.5;
/// The term frequency of a term in a list of links, however often it occurs there.
pub const LINK_LIST_TERM: f32 = 0.2;
/// The score factor for a passage that is a list of links, when passages are chosen for a payload.
pub const LINK_LIST_PASSAGE: f32 = 0.5;

// Threads. A part's score closes this fraction of the gap to its better neighbour's score, and then to its thread's.

pub const THREAD_NEIGHBOR: f32 = 0.4;
pub const WHOLE_THREAD: f32 = 0.15;

// Links.

/// How many of the best hits boost the documents that they link to.
pub const LINK_SOURCES: usize = 3;
/// The fraction of the linking hit's score that a linked document gets if it has no score of its own.
pub const LINK_SHARE: f32 = 0.75;
/// If a hit links to more documents than this, each link counts for less.
pub const FULL_LINKS: f32 = 4.0;
/// A passage's links count only if it scores at least this fraction of its document's best passage.
pub const LINKING_PASSAGE: f32 = 0.5;

// Stopwords, which only break ties. Each stopword of the query that a text has adds this fraction to its score.

pub const SMALL_WORD: f32 = 0.002;
/// Replaces `SMALL_WORD` if the stopword is next to the same word as in the query.
pub const SMALL_WORD_IN_PLACE: f32 = 0.01;

// Names.

/// The share that a score gains when the query has every word of the file's name.
pub const FILE_NAME: f32 = 0.5;
/// Replaces `FILE_NAME` for docs and notes, whose titles usually repeat the file's name.
pub const PROSE_FILE_NAME: f32 = 0.15;
/// The extra weight of query terms in the file name of a converted file, such as a PDF, that has no other title.
pub const UNTITLED_FILE_NAME: f32 = 1.0;
/// A query that is only a name adds this many times the best score to the file or definition of that name.
pub const LOOKED_UP_FILE: f32 = 4.0;
pub const LOOKED_UP_DEFINITION: f32 = 2.0;
/// In a look-up, multiplies the bonus of the only document with the identifier, to outweigh name and role boosts.
pub const LOOKED_UP_IDENTIFIER: f32 = 2.0;
/// The factor for a file that a sentence names with its extension or its folder.
pub const NAMED_FILE: f32 = 2.0;
/// The share that a score gains when its file defines something that a sentence names.
pub const DEFINITION: f32 = 0.25;

/// A look-up brings each definition whose confidence is at least this share of the best one's.
pub const NAMESAKE: f32 = 0.7;
/// The discount for each further definition of that name in one file. It compounds.
pub const FURTHER_NAMESAKE: f32 = 0.85;
/// In a file that is looked up, the shares of a member of the definition, and of any other passage that matches.
pub const MEMBER: f32 = 0.45;
pub const FILLER: f32 = 0.2;
/// Each frame of a stack trace counts for this fraction of the one within it.
pub const OUTER_FRAME: f32 = 0.9;

// Reports. Each is what a word counts for, relative to 1 in prose.

pub const TITLE_WORD: f32 = 2.0;
pub const CODE_WORD: f32 = 0.6;
pub const FAILURE_WORD: f32 = 1.0;
pub const FRAME_WORD: f32 = 0.3;
pub const NOISE_WORD: f32 = 0.1;
/// How slowly a term's count in a report saturates, as `K1` does in a document.
pub const REPORT_K: f32 = 3.0;

// Tasks. Each is a signal's weight in a file's log odds, fitted on real reports.

pub const TASK_REPORT: f32 = 3.0;
pub const TASK_TITLE: f32 = 2.2;
pub const TASK_PATH: f32 = 1.1;
pub const TASK_HISTORY: f32 = 1.5;
pub const TASK_TITLE_HISTORY: f32 = 1.3;
pub const TASK_FRAME: f32 = 1.4;
pub const TASK_NAMED_FILE: f32 = 1.2;
pub const TASK_DEFINITION: f32 = 1.0;
pub const TASK_USED: f32 = 0.7;
pub const TASK_NOT_SOURCE: f32 = 6.0;
/// Each frame speaks for its file this fraction as much as the one within it.
pub const TASK_OUTER_FRAME: f32 = 0.7;
/// The innermost frame in the source has at least this fraction of the best score, so that it is sent.
pub const INNERMOST_FRAME: f32 = 0.85;
/// A task is about code only if some source file has this fraction of the best score of docs and notes.
pub const ABOUT_CODE: f32 = 0.5;

// The same for a passage within its file.

pub const PASSAGE_REPORT: f32 = 3.0;
pub const PASSAGE_TITLE: f32 = 1.0;
pub const PASSAGE_BLOCK: f32 = 2.7;
pub const PASSAGE_FRAME: f32 = 2.0;
pub const PASSAGE_NAMED: f32 = 1.4;
/// A score falls by a factor of e for this much of log odds.
pub const FILE_TEMPERATURE: f32 = 3.5;
pub const PASSAGE_TEMPERATURE: f32 = 3.0;

// History.

/// The share of the best score that a file gains if the best commits have all of the query, and all changed it.
pub const HISTORY: f32 = 0.3;
/// A commit gives its files its score to this power.
pub const COMMIT_POWER: f32 = 2.0;

// Confidence factors that a name refers to a definition. A type of exactly that name has confidence 1.

pub const FUNCTION_OR_CONSTANT: f32 = 0.9;
pub const DECLARATION: f32 = 0.6;
pub const OTHER_SPELLING: f32 = 0.7;
pub const OWNER_IN_PATH: f32 = 0.85;
pub const OTHER_OWNER: f32 = 0.6;
/// The factor for a definition in a test, a fixture, an example or a bulk file.
pub const MINOR_DEFINITION: f32 = 0.55;

// Roles. Each is a score factor, relative to 1 for docs and notes.

pub const CODE: f32 = 1.2;
pub const CODE_WHEN_DOCS_ARE_ASKED_FOR: f32 = 0.8;
/// The factor for code when the query is a question such as "how do I…".
pub const CODE_FOR_HOW_TO: f32 = 0.9;
pub const TEST_OR_EXAMPLE: f32 = 0.55;
pub const CHANGELOG: f32 = 0.5;
pub const LOCK_OR_LICENCE: f32 = 0.3;
pub const TEST_ASKED_FOR: f32 = 1.5;
pub const OTHER_ROLE_ASKED_FOR: f32 = 1.2;

// Semantic search. A similarity is 0 for unrelated texts, and 1 for identical ones.

/// The semantic fraction of a score: `MEANING` if the best hit has all query terms, rising as it has fewer.
pub const MEANING: f32 = 0.35;
pub const MEANING_WITHOUT_WORDS: f32 = 0.5;
/// The semantic fraction of a passage's score, when ranking the passages of one document.
pub const PASSAGE_MEANING: f32 = 0.5;
/// A passage's semantic score is 0 once it trails its document's best by this fraction of the range of similarities.
pub const PASSAGE_SPREAD: f32 = 1.0;
/// A passage at least this similar to the query is a result, even if it has no word of the query.
pub const RELATED: f32 = 0.25;
/// A similarity below this adds nothing to a score.
pub const UNRELATED: f32 = 0.1;
/// Similarities are scaled over at least this range, so that noise among near equals is not magnified.
pub const LEAST_SPREAD: f32 = 0.1;

// Memories.

/// Up to this many top hits add the memories about them, if they score `MEMORY_SOURCE_SHARE` of the best score.
pub const MEMORY_SOURCES: usize = 5;
pub const MEMORY_SOURCE_SHARE: f32 = 0.5;
/// The query coverage that a memory needs to be packed before documents.
pub const GOOD_MEMORY_MATCH: f32 = 0.5;
/// The coverage of a user's prompt that a passage, or a memory, needs to be offered without being asked for.
pub const CLOSE_MATCH: f32 = 0.65;
pub const CLOSE_MEMORY_MATCH: f32 = 0.3;
/// Such a passage's words must also be telling: if words fell by chance, no more blocks than this would have them all.
pub const CLOSE_BY_CHANCE: f32 = 3.0;

// Payloads.

/// A non-matching passage's relative score is this divided by the document's passage count, up to a cap.
pub const SHORT_DOCUMENT_PASSAGES: f32 = 2.0;
/// The cap on a non-matching passage's relative score.
pub const MAX_UNMATCHED_SHARE: f32 = 0.9;
/// A non-matching passage is dropped unless its relative score is above this.
pub const MIN_UNMATCHED_SHARE: f32 = 0.3;
/// A passage scores at least this fraction of an adjacent passage in the same section.
pub const NEIGHBOR: f32 = 0.9;
/// The discount for each further passage from a code file that stands out. It compounds.
pub const FURTHER_CODE_PASSAGE: f32 = 0.7;
/// The same for a code file that does not, and for a prose file that has code for a rival.
pub const FURTHER_UNSURE_CODE: f32 = 0.45;
pub const FURTHER_UNSURE_PROSE: f32 = 0.6;
/// The same for a source file in a task, whose passages have odds of their own.
pub const FURTHER_TASK_PASSAGE: f32 = 0.93;
/// Among prose, a passage's log odds are the logarithm of its worth, plus this many times that of its document's score,
/// plus these weights times its share of the greatest breadth, and of the greatest similarity.
pub const PROSE_DOCUMENT: f32 = 2.0;
pub const PROSE_BREADTH: f32 = 3.0;
pub const PROSE_SIMILARITY: f32 = 4.0;
/// The best hit stands out if the next has less than this fraction of its score. Its passages are then completed at once.
pub const STANDS_OUT: f32 = 0.85;
/// Up to this many top hits have their best passage packed first, if they score `STRONG_SHARE` of the best score.
pub const STRONG_HITS: usize = 3;
pub const STRONG_SHARE: f32 = 0.85;
