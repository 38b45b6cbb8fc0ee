//! Finds and ranks text. An engine only proposes candidates; everything that decides their order
//! lives outside it, so that all engines rank alike.

mod analyzer;
mod block;
mod block_builder;
mod closeness;
mod commits;
pub mod eval;
mod filter;
mod fit;
mod highlight;
mod indexes;
mod key;
mod links;
pub mod meaning;
mod mentions;
mod near_words;
pub mod opensearch;
mod packed;
mod passages;
mod paths;
mod postings;
mod query;
mod rank;
mod read;
mod reader;
mod searcher;
pub mod tantivy;

pub use analyzer::{Analyzer, NaturalLanguage, is_unspaced, term_hash};
pub use block::{Block, SortKey};
pub use block_builder::BlockBuilder;
pub use commits::History;
pub use filter::Filter;
pub use fit::{best_stretches, is_prose};
pub use highlight::{focus, matching_spans};
pub use indexes::{Arrivals, Indexes};
pub use key::Key;
pub use links::Thoroughness;
pub use postings::Postings;
pub use query::{Query, TermStatistics, check_query, check_query_size};
pub use rank::saturation;
pub use read::WholeDocument;
pub use reader::{BlockPredicate, Damaged, IndexReader, IndexSegment, Marked};
pub use searcher::{Searcher, Writeup};
