//! Where documents go.

use anyhow::Result;

use crate::document::Document;

/// Names a document as it was when it was added, so that it can be removed.
pub type Origin = u64;

/// Several threads may add to it at once.
pub trait Sink: Sync {
    fn add(&self, origin: Origin, document: Document) -> Result<()>;

    /// Removes what has been added under `origin` so far.
    fn remove(&self, _origin: Origin) -> Result<()> {
        Ok(())
    }
}

/// For learning what is wrong with the sources without building anything.
pub struct Discard;

impl Sink for Discard {
    fn add(&self, _: Origin, _: Document) -> Result<()> {
        Ok(())
    }
}
