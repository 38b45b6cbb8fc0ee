//! The embedded engine.

mod corpus_index;
mod directory;
mod reader;
mod schema;
mod store;
mod top;

pub use self::{
    corpus_index::{CorpusIndex, CorpusView},
    store::Store,
};
