//! The embedded engine.

mod directory;
mod reader;
mod schema;
mod segment;
mod store;
mod top;
mod writer;

pub use reader::TantivyReader;
pub use store::{Commit, Store};
