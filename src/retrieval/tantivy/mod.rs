//! The embedded engine.

mod blocks;
mod directory;
mod document;
mod near_terms;
mod reader;
mod schema;
mod segment;
mod store;
mod tokenizer;
mod top;
mod writer;

pub use reader::TantivyReader;
pub use store::{Commit, Comparison, IndexLock, IndexStore};
