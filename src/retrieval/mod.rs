//! Finds and ranks text. An engine only proposes candidates; everything that decides their order
//! lives outside it, so that all engines rank alike.

mod analyzer;
mod block;
mod block_builder;
mod filter;
mod highlight;
mod indexes;
mod intent;
mod key;
mod links;
mod mentions;
pub mod opensearch;
mod passages;
mod postings;
mod query;
mod rank;
mod read;
mod reader;
mod searcher;
pub mod tantivy;

pub use analyzer::{Analyzer, Language, term_hash};
pub use block::{Block, Place};
pub use block_builder::BlockBuilder;
pub use filter::Filter;
pub use highlight::{focus, matching_words};
pub use indexes::Indexes;
pub use key::Key;
pub use postings::Postings;
pub use query::{Query, TermStatistics, check_query_size};
pub use rank::saturation;
pub use read::Reading;
pub use reader::{Damaged, IndexReader};
pub use searcher::{Searcher, Writeup};
