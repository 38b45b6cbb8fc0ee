//! Search by meaning: keeps the model in service, and the vectors in step with the indexes.

mod background;
mod service;
mod upload;
mod views;

pub use self::{
    background::embed_in_background,
    service::{Semantic, Standing},
    upload::EmbeddingSink,
};
