//! What the corpus, its history, the snapshot and the org each implement, so that `Reloading` can keep them fresh.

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

/// The shortest pause before a failed reload is tried again, or an unwatched source is looked at again.
pub const POLL: Duration = Duration::from_secs(1);

/// Asks for another reload soon. Its argument is the file that has changed, if that is known.
pub type Nudge = Arc<dyn Fn(Option<&Path>) + Send + Sync>;

/// A source as it was loaded at one moment.
pub trait SourceCopy: Send + Sync + 'static {
    /// Whether its text is searched by meaning too.
    const IS_EMBEDDED: bool = true;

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

    /// Opens the copy that an earlier run left in the cache, however old it is.
    fn previous(&mut self) -> Option<Self::Copy> {
        None
    }

    /// After an error the last good copy stays in service, and the reload is retried unless the error is [`Malformed`].
    fn reload(&mut self, job: &mut Reload) -> Result<Self::Copy>;
}

/// One run of [`Reloadable::reload`].
pub struct Reload<'a> {
    /// The reload must build everything anew, and use nothing from the cache.
    pub rebuild: bool,
    pub progress: &'a Progress,
    pub nudge: &'a Nudge,
    pub grace: &'a mut GracePeriod,
    /// The reload is a periodic check: no change has been announced, and no call is waiting.
    pub is_slow_check: bool,
    /// The files that change all the time, each with whether this reload is to read it.
    pub busy_files: HashMap<PathBuf, bool>,
    /// The source lists here the changed files that it read, which is how busy files are recognised.
    pub files_read_again: Vec<PathBuf>,
    /// The source sets this if its copy could go out of date unannounced. A call that comes later waits for a reload.
    pub trusted_for: Option<Duration>,
    /// The source sets this to be reloaded in the background after that long.
    pub slow_check_after: Option<Duration>,
    /// The source sets this if its last good copy must no longer be served.
    pub retires_copy: bool,
}

impl Reload<'_> {
    /// Returns `found`, the outcome of looking for `file`. If the file has been missing too long, its copy is retired.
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
