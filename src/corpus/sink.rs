//! The interface through which a corpus update adds and removes documents.

use anyhow::Result;

use crate::document::Document;

/// The key under which a document was added, and by which it is later removed.
pub type Origin = u64;

/// Receives documents. Several threads may call `add` at once.
pub trait Sink: Sync {
    fn add(&self, origin: Origin, document: Document) -> Result<()>;

    /// Removes what has been added under `origin` so far.
    fn remove(&self, _origin: Origin) -> Result<()> {
        Ok(())
    }
}

/// A sink that drops every document, for checking the sources without building an index.
pub struct Discard;

impl Sink for Discard {
    fn add(&self, _: Origin, _: Document) -> Result<()> {
        Ok(())
    }
}
