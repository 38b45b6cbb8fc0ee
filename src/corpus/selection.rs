//! Which entries of a folder belong to a source.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::{Glob, GlobSet};

use super::{
    convert::Format,
    deny_rules::DenyRules,
    ignore_rules::{IgnoreRules, RuleReader, ignore_file_names},
    listing::skip_unopened,
    read,
    skip::Skip,
};
use crate::{
    config::{self, Source},
    support::cache::CacheKey,
};

/// The rules that select files in one folder of one source.
#[derive(Clone, Debug)]
pub struct Selection {
    source: Arc<SourceRules>,
    ignored: IgnoreRules,
}

#[derive(Debug)]
struct SourceRules {
    source: Source,
    root: PathBuf,
    include: GlobSet,
    /// Those parts of the `include` patterns that spell out a hidden name, such as `.github`.
    included_hidden_names: GlobSet,
    exclude: GlobSet,
    denied: DenyRules,
    own: Arc<[PathBuf]>,
}

impl Selection {
    /// `root` is the canonical path of `source`. `own` lists boop's own files and folders.
    pub fn new(
        source: &Source,
        root: &Path,
        own: Arc<[PathBuf]>,
        denied: DenyRules,
        reader: &mut RuleReader,
    ) -> io::Result<Self> {
        let parts = source.include.iter().flat_map(|pattern| pattern.split(['/', '{', ',', '}']));
        let rules = SourceRules {
            source: source.clone(),
            root: root.to_owned(),
            include: glob_set(&source.include)?,
            included_hidden_names: glob_set(parts.filter(|part| part.starts_with('.') && Glob::new(part).is_ok()))?,
            exclude: glob_set(&source.exclude)?,
            denied,
            own,
        };
        Ok(Self { source: Arc::new(rules), ignored: IgnoreRules::above(root, reader) })
    }

    /// Returns the selection that applies inside `folder`. The inner error is the reason to skip the folder.
    pub fn entering(&self, folder: &Path, reader: &mut RuleReader) -> io::Result<Result<Self, Skip>> {
        let entered = self.ignored.entering(folder, folder == self.source.root, reader)?;
        Ok(entered.map(|ignored| Self { source: self.source.clone(), ignored }))
    }

    /// Why the entry at `path` is left out by its name, if it is.
    pub fn skips(&self, path: &Path, is_folder: bool) -> Option<Skip> {
        let SourceRules { source, root, include, included_hidden_names, exclude, denied, own } = &*self.source;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let below = path.strip_prefix(root).unwrap_or(path);
        let is_hidden =
            |part: &std::ffi::OsStr| part.as_encoded_bytes().starts_with(b".") && !included_hidden_names.is_match(part);
        if is_own_name(&name) || own.iter().any(|own| own == path) {
            Some(Skip::Own)
        } else if name == ".git" || below.iter().any(is_hidden) && !self.ignored.is_tracked(path) {
            Some(Skip::Hidden)
        } else if name.starts_with("~$") {
            Some(Skip::OfficeLock)
        } else if !is_folder && !include.is_empty() && !below.ancestors().any(|part| include.is_match(part)) {
            Some(Skip::NotIncluded)
        } else if let Some(&glob) = exclude.matches(below).first() {
            Some(Skip::Excluded { glob: source.exclude[glob].clone() })
        } else {
            denied.skips(path, is_folder).or_else(|| self.ignored.skips(path, is_folder))
        }
    }

    /// Why agents may not read the file at the real path `real`, if they may not.
    pub(super) fn denies(&self, real: &Path) -> Option<Skip> {
        self.source.denied.skips_with_folders(real)
    }

    /// Whether the file at `path` would be skipped as binary, secret or too large. Reads only the file's start.
    pub fn is_unfit(&self, path: &Path) -> bool {
        let format = self.format_of(path);
        let masks_secrets = self.source.source.masks_secrets;
        path.symlink_metadata().is_ok_and(|found| {
            found.is_file()
                && (skip_unopened(path, found.len(), format, masks_secrets).is_some()
                    || format.is_none() && read::starts_unfit(path, masks_secrets))
        })
    }

    pub(super) fn format_of(&self, path: &Path) -> Option<Format> {
        Format::of(path).filter(|_| self.source.source.converts)
    }

    /// Whether a change to the entry at `path` could change which entries are taken.
    pub fn depends_on(path: &Path) -> bool {
        ignore_file_names().any(|name| path.ends_with(name))
    }
}

/// Whether `name` is one of boop's own. This catches unused journals and caches, which may hold forgotten memories.
fn is_own_name(name: &str) -> bool {
    name == config::DEFAULT_FILE
        || name == ".boop"
        || name.contains(".journal.jsonl")
        || CacheKey::kind_of(name).is_some()
}

fn glob_set(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<GlobSet> {
    let globs =
        patterns.into_iter().map(|pattern| Glob::new(pattern.as_ref().trim_start_matches("./").trim_matches('/')));
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(io::Error::other)
}
