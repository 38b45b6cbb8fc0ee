//! Search by meaning: the models, the files of vectors, the thread that keeps those up to date, and the scan for a
//! query's nearest passages. The indexes know nothing of vectors: a vector is found by a hash of its passage's text.

mod background;
mod catalog;
mod hub;
mod local;
mod model;
mod nearest;
mod openai;
mod service;
mod sink;
mod state;
mod store;
mod texts;
mod vector;

pub use self::{
    background::embed_in_background,
    hub::default_model,
    model::{Privacy, Text},
    nearest::Meaning,
    service::{EmbeddingService, MemoryVectors},
    sink::EmbeddingSink,
    state::EmbeddingState,
    store::erase_vectors,
    texts::texts_of,
};
