//! The embedded engine.

mod directory;
mod reader;
mod schema;
mod store;
mod top;

pub use store::{Commit, Store};
