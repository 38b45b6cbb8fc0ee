//! Which files git tracks, as its index says.

use std::{
    panic::catch_unwind,
    path::{Path, PathBuf},
};

use gix_index::decode;

use super::{checkout::GitDirs, config::GitConfig};
use crate::support::{files::slashed, text::composed};

/// Limits allocation while decoding, because a damaged index may claim any number of entries.
const MAX_ALLOCATION: usize = 1 << 30;

#[derive(Debug, Default)]
pub struct TrackedFiles {
    root: PathBuf,
    ignores_case: bool,
    /// The sorted paths, relative to `root` and normalised by [`Self::comparable`].
    paths: Vec<Box<str>>,
}

impl TrackedFiles {
    pub fn index_file(dirs: &GitDirs) -> PathBuf {
        dirs.worktree.join("index")
    }

    /// Reads git's index. A repository with no index tracks nothing. The error is a message for the user.
    pub fn read(root: &Path, dirs: &GitDirs, config: &GitConfig) -> Result<Self, String> {
        let file = Self::index_file(dirs);
        let mut tracked = Self { root: root.to_owned(), ignores_case: config.ignores_case, paths: Vec::new() };
        if !file.is_file() {
            return Ok(tracked);
        }
        let options = decode::Options { alloc_limit_bytes: Some(MAX_ALLOCATION), ..Default::default() };
        let read = || {
            let index = gix_index::File::at(&file, config.hash, true, options).ok()?;
            Some(index.entries().iter().map(|entry| tracked.comparable(entry.path(&index)).into()).collect())
        };
        tracked.paths = catch_unwind(read).ok().flatten().ok_or_else(|| {
            format!(
                "git's index {} cannot be read, so tracked files that are hidden or ignored are left out. \
                 Delete it, and run `git reset`",
                file.display()
            )
        })?;
        tracked.paths.sort_unstable();
        Ok(tracked)
    }

    /// Whether git tracks the file at `path` or, if it is a folder, any file in it.
    pub fn has(&self, path: &Path) -> bool {
        let Ok(relative) = path.strip_prefix(&self.root) else { return false };
        let relative = self.comparable(&slashed(relative));
        let first_from = |start: &str| self.paths.get(self.paths.partition_point(|path| &**path < start));
        let as_folder = format!("{relative}/");
        first_from(&relative).is_some_and(|path| **path == relative)
            || first_from(&as_folder).is_some_and(|path| path.starts_with(&as_folder))
    }

    /// Normalises a path to NFC, as git does on macOS, and to lower case if git ignores case.
    fn comparable(&self, path: &[u8]) -> String {
        let path = String::from_utf8_lossy(path);
        if self.ignores_case { composed(&path).to_ascii_lowercase() } else { composed(&path).into_owned() }
    }
}
