//! Which entries of a folder belong to a source.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::{Glob, GlobSet};

use super::{
    convert::Format,
    ignore_rules::{IGNORE_FILES, IgnoreRules},
    listing::skip_unopened,
    read,
    skip::Skip,
};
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
    written_exclude: Vec<String>,
    converts: bool,
    own: Arc<[PathBuf]>,
}

impl Selection {
    /// For `root`, where `source` really is. `own` are boop's own files and folders.
    pub fn new(source: &Source, root: &Path, own: Arc<[PathBuf]>) -> io::Result<Self> {
        let rules = SourceRules {
            root: root.to_owned(),
            include: glob_set(&source.include)?,
            exclude: glob_set(&source.exclude)?,
            written_exclude: source.exclude.clone(),
            converts: source.converts,
            own,
        };
        Ok(Self { source: Arc::new(rules), ignored: IgnoreRules::above(root) })
    }

    pub fn entering(&self, folder: &Path) -> io::Result<Self> {
        Ok(Self { source: self.source.clone(), ignored: self.ignored.entering(folder)? })
    }

    /// Why the entry at `path` is left out by its name, if it is.
    pub fn skips(&self, path: &Path, is_folder: bool) -> Option<Skip> {
        let SourceRules { root, include, exclude, written_exclude, own, .. } = &*self.source;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let below = path.strip_prefix(root).unwrap_or(path);
        // Journals are also known by name: one that is not in use still holds what was meant to be forgotten.
        if name == config::DEFAULT_FILE || name.contains(".journal.jsonl") || own.iter().any(|own| own == path) {
            Some(Skip::Own)
        } else if name.starts_with('.') {
            Some(Skip::Hidden)
        } else if name.starts_with("~$") {
            Some(Skip::OfficeLock)
        } else if !is_folder && !include.is_empty() && !below.ancestors().any(|part| include.is_match(part)) {
            Some(Skip::NotIncluded)
        } else if let Some(&glob) = exclude.matches(below).first() {
            Some(Skip::Excluded { glob: written_exclude[glob].clone() })
        } else {
            self.ignored.skips(path, is_folder)
        }
    }

    /// Whether the file at `path` would be left out for what it is. Reads no more than its start.
    pub fn is_unfit(&self, path: &Path) -> bool {
        let format = self.format_of(path);
        path.symlink_metadata().is_ok_and(|found| {
            found.is_file()
                && (skip_unopened(path, found.len(), format).is_some() || format.is_none() && read::starts_unfit(path))
        })
    }

    pub(super) fn format_of(&self, path: &Path) -> Option<Format> {
        Format::of(path).filter(|_| self.source.converts)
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
