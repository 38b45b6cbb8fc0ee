//! What the corpus, the snapshot and the org each implement, so that `Reloading` can keep them fresh.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use foldhash::HashMap;

use super::grace::GracePeriod;
use crate::{
    retrieval::tantivy::TantivyReader,
    support::cache::{Progress, VerifiedFiles},
};

/// The shortest time for which a failure stands, or a copy is trusted when nothing would announce its change.
pub const POLL: Duration = Duration::from_secs(1);

/// Asks for another reload soon, on account of one file if that is known.
pub type Nudge = Arc<dyn Fn(Option<&Path>) + Send + Sync>;

/// A source as it was loaded at one moment.
pub trait SourceCopy: Send + Sync + 'static {
    /// The index of its text, if it has one.
    fn reader(&self) -> Option<&Arc<TantivyReader>> {
        None
    }

    /// The cache files that it is read from. They are checked on every call.
    fn mapped_files(&self) -> Vec<&VerifiedFiles> {
        self.reader().into_iter().map(|reader| &*reader.verified).collect()
    }
}

/// Something that is loaded from files, and loaded again when they change.
pub trait Reloadable: Send + 'static {
    type Copy: SourceCopy;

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
    fn reload(&mut self, job: &mut Reload) -> Result<Self::Copy>;
}

/// One run of [`Reloadable::reload`].
pub struct Reload<'a> {
    /// Trust nothing in the cache.
    pub rebuild: bool,
    pub progress: &'a Progress,
    pub nudge: &'a Nudge,
    pub grace: &'a mut GracePeriod,
    /// Nothing is known to have changed, and no call is waiting.
    pub is_slow_check: bool,
    /// The files that change all the time, each with whether its turn has come.
    pub busy_files: HashMap<PathBuf, bool>,
    /// Set by the source, so that busy files can be told.
    pub files_read_again: Vec<PathBuf>,
    /// Set by a source whose copy could go out of date with no nudge. A call that comes later waits for a reload.
    pub trusted_for: Option<Duration>,
    /// Set by a source that wants to look again by itself, while no call waits.
    pub slow_check_after: Option<Duration>,
    /// Set by a source whose last good copy must no longer be served.
    pub retires_copy: bool,
}

impl Reload<'_> {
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
