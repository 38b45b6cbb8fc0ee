//! Texts as vectors: the models that make them, and the files that keep them.

mod catalog;
mod hub;
mod local;
mod model;
mod nearest;
mod openai;
mod store;
mod texts;
mod vector;

pub use self::{
    catalog::{Catalogs, VectorCount},
    hub::{default_model, is_default_model_missing},
    model::{Model, Privacy, Text},
    nearest::Meaning,
    store::{Rows, erase_vectors},
    texts::texts_of,
    vector::Vector,
};
