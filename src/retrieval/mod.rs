//! Finds and ranks text. An engine only proposes candidates; everything that decides their order
//! lives outside it, so that all engines rank alike.

mod analyzer;
mod block;
mod block_builder;
mod filter;
mod fit;
mod highlight;
mod indexes;
mod intent;
mod key;
mod links;
mod mentions;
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
mod semantic;
pub mod tantivy;

pub use analyzer::{Analyzer, Language, term_hash, words};
pub use block::{Block, Place};
pub use block_builder::BlockBuilder;
pub use filter::Filter;
pub use fit::{best_stretches, is_prose};
pub use highlight::{focus, matching_spans};
pub use indexes::Indexes;
pub use key::Key;
pub use postings::Postings;
pub use query::{Query, TermStatistics, check_query, check_query_size};
pub use rank::saturation;
pub use read::Reading;
pub use reader::{Damaged, IndexReader, IndexSegment, Marked, Sieve};
pub use searcher::{Searcher, Writeup};
pub use semantic::{Catalogs, Meaning, Tally, texts_of};
