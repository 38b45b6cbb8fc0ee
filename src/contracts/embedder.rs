use std::time::Instant;

use anyhow::Result;

/// Turns texts into vectors that lie close together if the texts mean much the same.
pub(crate) trait Embedder: Send + Sync {
    /// Tells its vectors from those of other models. It holds no secret.
    fn identity(&self) -> String;

    /// One vector for each of `texts`, in their order. Blocks, and takes at most one core.
    /// An embedder that waits for another program gives up at `until`.
    fn embed(&self, texts: &[String], until: Option<Instant>) -> Result<Vec<Vec<f32>>>;
}
