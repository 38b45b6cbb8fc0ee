use std::{fmt, time::Instant};

use anyhow::Result;

/// An embedding error that may be caused by an input text rather than by the model.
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
    /// Identifies the model, so that vectors of different models are never mixed. It contains no secret.
    fn identity(&self) -> String;

    /// Whether another program runs the model. A remote model can change at any time, and has few cores to spare.
    fn is_remote(&self) -> bool {
        false
    }

    /// Returns one vector for each of `texts`, in order. Blocks, and uses at most one core.
    /// An embedder that waits for another program gives up at `until`.
    fn embed(&self, texts: &[String], until: Option<Instant>) -> Result<Vec<Vec<f32>>>;
}
