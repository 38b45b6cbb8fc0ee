//! Reads shared files as they come and go.

use std::{
    ffi::{OsStr, OsString},
    fs::DirEntry,
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use foldhash::HashMap;

use super::{folder::SharedFolder, format};
use crate::{
    memory::{
        entries::{Change, Entries, Origins},
        journal::Outcome,
    },
    support::{cache::Stamp, files::Location, parallel, warnings::Warnings},
};

/// A file that is edited in place leaves its folder's stamp as it was, so the files' own are compared this often.
const RECHECK: Duration = Duration::from_secs(1);
/// Fewer files are not worth a thread.
const MIN_FILES_PER_THREAD: usize = 200;

pub struct SharedFollower {
    pub folder: Location,
    files: HashMap<OsString, ReadState>,
    /// `None` if there is no folder.
    stamp: Option<Stamp>,
    /// The stamp was so new that another change could still leave the same one, or the folder was not read.
    is_unsure: bool,
    rechecked: Instant,
}

enum ReadState {
    Read(Stamp),
    /// Its entry differs from one with the same id that was read before it.
    Contradicts(Stamp),
    /// With the reason. It is tried again at each recheck.
    Skipped(String),
}

impl SharedFollower {
    pub fn new(folder: Location) -> Self {
        Self { folder, files: HashMap::default(), stamp: None, is_unsure: false, rechecked: Instant::now() }
    }

    pub fn rewind(&mut self) {
        *self = Self::new(self.folder.clone());
    }

    pub fn is_current(&self) -> bool {
        !self.is_unsure
            && self.stamp == Stamp::of(&self.folder.path)
            && (self.files.is_empty() || self.rechecked.elapsed() < RECHECK)
    }

    pub fn skipped_files(&self) -> usize {
        self.files.values().filter(|state| matches!(state, ReadState::Skipped(_))).count()
    }

    pub fn warnings(&self) -> Vec<String> {
        let describe = |(name, state): (&OsString, &ReadState)| {
            let reason = match state {
                ReadState::Read(_) => return None,
                ReadState::Contradicts(_) => {
                    "an entry with its id says something else. Restore the file, and use `boop memory edit` instead"
                }
                ReadState::Skipped(reason) => reason,
            };
            Some(format!("{}: skipped, because {reason}", self.folder.path.join(name).display()))
        };
        let mut all: Vec<_> = self.files.iter().filter_map(describe).collect();
        all.sort_unstable();
        all.into_iter().collect::<Warnings>().to_vec(&self.folder)
    }

    /// Adds the new files to `entries`, which are copied first if a call still holds them.
    pub fn read_on(&mut self, entries: &mut Arc<Entries>) -> io::Result<Outcome> {
        if self.is_current() {
            return Ok(Outcome::Unchanged);
        }
        self.is_unsure = true;
        let stamp = Stamp::of(&self.folder.path);
        let is_racy = stamp.is_some_and(|stamp| stamp.is_racy());
        let folder = SharedFolder::open(&self.folder)?;
        let listed = folder.as_ref().map(SharedFolder::files).transpose()?.unwrap_or_default();
        self.files.retain(|_, state| !matches!(state, ReadState::Skipped(_)));
        let (known, new): (Vec<_>, Vec<_>) = listed.iter().partition(|(name, _)| self.files.contains_key(name));
        if known.len() < self.files.len() || self.finds_an_edit(&known) {
            return Ok(Outcome::Rewritten);
        }

        let mut outcome = Outcome::Unchanged;
        let read = |(name, _): &&(OsString, DirEntry)| Some((name.clone(), read(folder.as_ref()?, name)));
        for (name, content) in parallel::map(&new, MIN_FILES_PER_THREAD, read).into_iter().flatten() {
            let state = content.map_or_else(ReadState::Skipped, |(stamp, change)| {
                let state = if entries.contradicts(&change) { ReadState::Contradicts } else { ReadState::Read };
                Arc::make_mut(entries).apply(change, Origins::SHARED_FILE);
                outcome = Outcome::Grown;
                state(stamp)
            });
            self.files.insert(name, state);
        }
        self.stamp = stamp;
        self.is_unsure = is_racy;
        Ok(outcome)
    }

    fn finds_an_edit(&mut self, known: &[&(OsString, DirEntry)]) -> bool {
        if self.rechecked.elapsed() < RECHECK {
            return false;
        }
        self.rechecked = Instant::now();
        known.iter().any(|(name, entry)| match self.files[name] {
            ReadState::Read(stamp) | ReadState::Contradicts(stamp) => {
                !entry.metadata().is_ok_and(|now| Stamp::from(&now) == stamp)
            }
            ReadState::Skipped(_) => false,
        })
    }
}

/// The error says why the file is skipped.
fn read(folder: &SharedFolder, name: &OsStr) -> Result<(Stamp, Change), String> {
    let (stamp, text) = folder.read(name).map_err(|error| error.to_string())?;
    let change = Change::of(format::parse(&text)?)?;
    if change.does_nothing() {
        return Err("it holds no entry. Restore it or delete it".into());
    }
    Ok((stamp, change))
}
