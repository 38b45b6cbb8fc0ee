//! Writes to a journal, under a lock that excludes other threads and processes.

use std::{fs::File, io, time::Duration};

use parking_lot::{Mutex, MutexGuard};

use super::append::{RealDisk, append};
use crate::support::{
    deadline::Deadline,
    files::{self, Location},
};

/// A write waits at least this long for the lock, even if it has used up its deadline in a queue.
const SHORTEST_WAIT: Duration = Duration::from_secs(1);

pub struct Journal {
    pub location: Location,
    /// Serializes this process's writers. Holds the epoch in which they last synced the journal's folder.
    writer: Mutex<Option<u64>>,
}

/// An exclusive lock on a journal, across threads and processes.
pub struct WriteLock<'a> {
    pub location: &'a Location,
    _lock: File,
    synced_epoch: MutexGuard<'a, Option<u64>>,
}

impl Journal {
    pub fn new(location: Location) -> Self {
        Self { location, writer: Mutex::default() }
    }

    /// Locks the journal. Journals in one folder may share a lock, so never take a second lock while holding one.
    pub fn lock(&self, deadline: &Deadline) -> io::Result<WriteLock<'_>> {
        let deadline = deadline.at_least(SHORTEST_WAIT);
        let locked = || io::Error::other("another writer has kept it locked. Try again");
        let mut writer = self.writer.try_lock();
        let synced_epoch = loop {
            match writer {
                Some(guard) => break guard,
                None => writer = self.writer.try_lock_for(deadline.next_pause().ok_or_else(locked)?),
            }
        };
        let lock = files::try_lock_until(self.open_lock()?, &deadline)?.ok_or_else(locked)?;
        Ok(WriteLock { location: &self.location, _lock: lock, synced_epoch })
    }

    /// Opens the journal's folder as the thing to lock. Compaction replaces the journal itself, and `git clean` could
    /// delete a lock file while it is held, after which a second writer would lock a new one.
    #[cfg(unix)]
    fn open_lock(&self) -> io::Result<File> {
        Ok(self.location.entry(true)?.0.open(".")?.into_std())
    }

    /// Windows cannot lock a folder, but it can keep a file from being deleted while it is open.
    #[cfg(windows)]
    fn open_lock(&self) -> io::Result<File> {
        use cap_std::fs::{OpenOptions, OpenOptionsExt};
        const SHARE_READ_AND_WRITE: u32 = 0b11;
        let lock_file = self.location.with_added_extension("lock");
        lock_file.open_to_write(OpenOptions::new().write(true).share_mode(SHARE_READ_AND_WRITE))
    }
}

impl WriteLock<'_> {
    /// Appends `lines` and syncs the file; with no lines, only syncs. `epoch` is the entries' epoch, which changes if
    /// the file has been replaced.
    pub fn append(&mut self, lines: &[&str], epoch: u64) -> io::Result<()> {
        let is_new = *self.synced_epoch != Some(epoch) || !self.location.path.exists();
        let text = (!lines.is_empty()).then(|| lines.join("\n"));
        append(&mut RealDisk::open(self.location)?, text.as_deref(), is_new)?;
        *self.synced_epoch = Some(epoch);
        Ok(())
    }
}

pub fn has_entries(journal: &std::path::Path) -> bool {
    journal.metadata().is_ok_and(|found| found.len() > 0)
}
