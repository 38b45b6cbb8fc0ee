//! What it takes to be kept fresh.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;

use super::grace::Grace;
use crate::cache::Progress;

/// Something that is loaded from files, and loaded again when they change.
pub trait Source: Send + 'static {
    type Copy: Send + Sync + 'static;

    /// The paths that are looked at on every call, so that a change to one shows at once.
    fn checked_paths(&self) -> Vec<PathBuf>;

    /// Where copies are cached between runs, if they are.
    fn cache_folder(&self) -> Option<PathBuf> {
        None
    }

    /// Whatever an earlier run left, however old.
    fn previous(&mut self) -> Option<Self::Copy> {
        None
    }

    /// After an error, the last good copy stays in service. It is tried again, unless it is [`Malformed`].
    fn reload(&mut self, job: &mut Job) -> Result<Self::Copy>;
}

/// One run of [`Source::reload`].
pub struct Job<'a> {
    /// Trust nothing in the cache.
    pub rebuild: bool,
    pub progress: &'a Progress,
    /// Asks for another reload soon.
    pub nudge: &'a Arc<dyn Fn() + Send + Sync>,
    pub grace: &'a mut Grace,
    /// Set by a source whose copy could go out of date with no nudge and no change to a checked path.
    pub needs_polling: bool,
    /// Set by a source whose last good copy must no longer be served.
    pub retires_copy: bool,
}

impl Job<'_> {
    /// For a source that is one file: passes on what looking for it came to, and retires a copy that has outlived it.
    pub fn require<T>(&mut self, file: &Path, found: Result<T>) -> Result<T> {
        self.retires_copy = self.grace.is_overdue(file, found.is_err());
        found
    }
}

/// A fault in what a file holds, which only a change to the file can mend.
#[derive(Debug)]
pub struct Malformed(pub PathBuf);

impl fmt::Display for Malformed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(out)
    }
}
