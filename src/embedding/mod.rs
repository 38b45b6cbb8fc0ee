//! Texts as vectors: the models that make them, and the files that keep them.

mod hub;
mod local;
mod model;
mod openai;
mod store;
mod vector;

pub use self::{
    hub::{default_model, is_default_model_missing},
    model::{Model, Privacy, Text},
    store::{Rows, erase_vectors},
    vector::Vector,
};
