//! What a workspace asks of every source alike.

use std::{path::PathBuf, sync::Arc};

use crate::{memory, retrieval::IndexReader};

/// The corpus, its history, the snapshot, the org or the memories. Each is loaded, indexed and fails on its own.
pub trait Part {
    /// Starts a reload if one is due, without waiting for it.
    fn wake(&self) {}

    /// Makes the next use build the part's caches anew.
    fn distrust_cache(&self) {}

    /// How far indexing has come, in percent, while it runs.
    fn progress(&self) -> Option<u64> {
        None
    }

    /// Whether the part is searched by meaning too.
    fn is_embedded(&self) -> bool {
        true
    }

    /// The index that the part has now. Waits for no reload.
    fn latest_reader(&self) -> Option<Arc<dyn IndexReader>>;

    fn cache_folder(&self) -> Option<PathBuf>;
}

/// Memories are never reloaded or rebuilt as a whole: each call reads the lines that are new.
impl Part for memory::Store {
    fn latest_reader(&self) -> Option<Arc<dyn IndexReader>> {
        Some(Arc::new(self.index.reader(self.entries().ok()?)))
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        Some(self.index.cache_folder.clone())
    }
}
