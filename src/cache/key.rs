use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Names a cache's folder after the values that shape what is in it.
pub struct CacheKey {
    kind: &'static str,
    hash: u64,
}

impl CacheKey {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, hash: 0 }
    }

    pub fn with(self, name: &str, value: impl AsRef<[u8]>) -> Self {
        let hash = xxh3_64_with_seed(value.as_ref(), xxh3_64_with_seed(name.as_bytes(), self.hash));
        Self { hash, ..self }
    }

    pub fn with_path(self, name: &str, path: &Path) -> Self {
        self.with(name, path.as_os_str().as_encoded_bytes())
    }

    pub fn name(&self) -> String {
        format!("{}-{:016x}", self.kind, self.hash)
    }

    pub fn folder_in(&self, root: &Path) -> PathBuf {
        root.join(self.name())
    }
}
