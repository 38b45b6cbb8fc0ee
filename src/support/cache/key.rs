use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The format version of all derived data. Raise it when a stored form or the analyzer changes.
pub const FORMAT: &str = "13";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CacheKind {
    Corpus,
    Graph,
    History,
    Journal,
    Converted,
    Vectors,
    HookSessions,
}

impl CacheKind {
    const ALL: [Self; 7] =
        [Self::Corpus, Self::Graph, Self::History, Self::Journal, Self::Converted, Self::Vectors, Self::HookSessions];

    fn name(self) -> &'static str {
        match self {
            Self::Corpus => "corpus",
            Self::Graph => "graph",
            Self::History => "history",
            Self::Journal => "journal",
            Self::Converted => "converted",
            Self::Vectors => "vectors",
            Self::HookSessions => "sessions",
        }
    }
}

/// Names a cache's folder after the values that shape what is in it.
pub struct CacheKey {
    kind: CacheKind,
    hash: u64,
}

impl CacheKey {
    /// Each format of an index has folders of its own, so that two versions of boop never rebuild each other's.
    /// Conversions and vectors take long to make and depend on no index, so all versions share them.
    pub fn new(kind: CacheKind) -> Self {
        let key = Self { kind, hash: 0 };
        if matches!(kind, CacheKind::Converted | CacheKind::Vectors) { key } else { key.with("format", FORMAT) }
    }

    pub fn with(self, name: &str, value: impl AsRef<[u8]>) -> Self {
        let hash = xxh3_64_with_seed(value.as_ref(), xxh3_64_with_seed(name.as_bytes(), self.hash));
        Self { hash, ..self }
    }

    pub fn with_path(self, name: &str, path: &Path) -> Self {
        self.with(name, path.as_os_str().as_encoded_bytes())
    }

    /// Returns the folder's name. It ends with a checksum, so that boop can tell its own folders from look-alikes.
    pub fn name(&self) -> String {
        let kind = self.kind.name();
        format!("{kind}-{:016x}-{:08x}", self.hash, xxh3_64_with_seed(kind.as_bytes(), self.hash) as u32)
    }

    /// Returns the kind of cache in the folder called `name`, or `None` if boop did not generate that name.
    pub fn kind_of(name: &str) -> Option<CacheKind> {
        let hash = u64::from_str_radix(name.split('-').nth(1).filter(|hash| hash.len() == 16)?, 16).ok()?;
        CacheKind::ALL.into_iter().find(|&kind| Self { kind, hash }.name() == name)
    }

    pub fn folder_in(&self, root: &Path) -> PathBuf {
        root.join(self.name())
    }
}
