use std::{fmt, time::Instant};

use anyhow::Result;

/// Marks an error that may be the fault of a text, rather than of the model.
#[derive(Debug)]
pub(crate) struct TextRefused(pub String);

impl fmt::Display for TextRefused {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for TextRefused {}

/// Turns texts into vectors that lie close together if the texts mean much the same.
pub(crate) trait Embedder: Send + Sync {
    /// Tells its vectors from those of other models. It holds no secret.
    fn identity(&self) -> String;

    /// Whether another program runs the model. That one can change at any time, and has few cores to spare.
    fn is_remote(&self) -> bool {
        false
    }

    /// One vector for each of `texts`, in their order. Blocks, and takes at most one core.
    /// An embedder that waits for another program gives up at `until`.
    fn embed(&self, texts: &[String], until: Option<Instant>) -> Result<Vec<Vec<f32>>>;
}
