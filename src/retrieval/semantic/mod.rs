//! Finds passages by their vectors. The indexes know nothing of vectors: a passage's text is the key to its own.

mod catalog;
mod meaning;
mod texts;

pub use self::{
    catalog::{Catalogs, Tally},
    meaning::Meaning,
    texts::texts_of,
};
