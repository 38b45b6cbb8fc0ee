//! Which entries of a folder belong to a source, by their names alone.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::{Glob, GlobSet};

use super::ignore_rules::{IGNORE_FILES, IgnoreRules};
use crate::config::{self, Source};

/// The choice that holds in one folder of one source.
#[derive(Clone, Debug)]
pub struct Selection {
    source: Arc<SourceRules>,
    ignored: IgnoreRules,
}

#[derive(Debug)]
struct SourceRules {
    root: PathBuf,
    include: GlobSet,
    exclude: GlobSet,
    own: Arc<[PathBuf]>,
}

impl Selection {
    /// For `root`, where `source` really is. `own` are boop's own files and folders.
    pub fn new(source: &Source, root: &Path, own: Arc<[PathBuf]>) -> io::Result<Self> {
        let rules = SourceRules {
            root: root.to_owned(),
            include: glob_set(&source.include)?,
            exclude: glob_set(&source.exclude)?,
            own,
        };
        Ok(Self { source: Arc::new(rules), ignored: IgnoreRules::above(root) })
    }

    pub fn entering(&self, folder: &Path) -> io::Result<Self> {
        Ok(Self { source: self.source.clone(), ignored: self.ignored.entering(folder)? })
    }

    pub fn takes(&self, path: &Path, is_folder: bool) -> bool {
        let SourceRules { root, include, exclude, own } = &*self.source;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let below = path.strip_prefix(root).unwrap_or(path);
        // Journals are also known by name: one that is not in use still holds what was meant to be forgotten.
        let is_own =
            name == config::DEFAULT_FILE || name.contains(".journal.jsonl") || own.iter().any(|own| own == path);
        let is_included = is_folder || include.is_empty() || below.ancestors().any(|part| include.is_match(part));
        !name.starts_with('.')
            && !is_own
            && is_included
            && !exclude.is_match(below)
            && !self.ignored.excludes(path, is_folder)
    }

    /// Whether a change to the entry at `path` could change which entries are taken.
    pub fn depends_on(path: &Path) -> bool {
        IGNORE_FILES.iter().any(|name| path.ends_with(name))
    }
}

fn glob_set(patterns: &[String]) -> io::Result<GlobSet> {
    let globs = patterns.iter().map(|pattern| Glob::new(pattern.trim_start_matches("./").trim_matches('/')));
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(io::Error::other)
}
