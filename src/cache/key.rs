use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CacheKind {
    Corpus,
    Graph,
    Journal,
    Converted,
    Vectors,
}

impl CacheKind {
    const ALL: [Self; 5] = [Self::Corpus, Self::Graph, Self::Journal, Self::Converted, Self::Vectors];

    fn name(self) -> &'static str {
        match self {
            Self::Corpus => "corpus",
            Self::Graph => "graph",
            Self::Journal => "journal",
            Self::Converted => "converted",
            Self::Vectors => "vectors",
        }
    }
}

/// Names a cache's folder after the values that shape what is in it.
pub struct CacheKey {
    kind: CacheKind,
    hash: u64,
}

impl CacheKey {
    pub fn new(kind: CacheKind) -> Self {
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
        format!("{}-{:016x}", self.kind.name(), self.hash)
    }

    /// `None` unless `name` is that of some key.
    pub(super) fn kind_of(name: &str) -> Option<CacheKind> {
        let hash = u64::from_str_radix(name.split_once('-')?.1, 16).ok()?;
        CacheKind::ALL.into_iter().find(|&kind| Self { kind, hash }.name() == name)
    }

    pub fn folder_in(&self, root: &Path) -> PathBuf {
        root.join(self.name())
    }
}
