//! Finds and ranks text. An engine only proposes candidates; everything that decides their order
//! lives outside it, so that all engines rank alike.

mod analyzer;
mod block;
mod block_builder;
mod key;
mod links;
mod mentions;
pub mod opensearch;
mod query;
mod rank;
mod read;
mod reader;
mod searcher;
pub mod tantivy;

pub use analyzer::{Analyzer, Language, term_hash};
pub use block::Block;
pub use block_builder::BlockBuilder;
pub use key::{Filter, Key};
pub use query::{Query, check_query_size, focus, matching_words};
pub use rank::saturation;
pub use read::Reading;
pub use reader::{Damaged, IndexReader, TermStatistics};
pub use searcher::{Searcher, Writeup};
