//! Writing to a journal, in turns with other threads and processes.

use std::{fs::File, io, time::Duration};

use parking_lot::{Mutex, MutexGuard};

use super::append::{RealDisk, append};
use crate::support::{
    deadline::Deadline,
    files::{self, Location},
};

/// A write that has spent its time in a queue still gets this long for the lock.
const SHORTEST_WAIT: Duration = Duration::from_secs(1);

pub struct Journal {
    pub location: Location,
    /// The threads of one process queue here. It holds the epoch in which they last synced the file's folder.
    writer: Mutex<Option<u64>>,
}

/// The right to write.
pub struct WriteLock<'a> {
    pub location: &'a Location,
    _lock: File,
    synced_epoch: MutexGuard<'a, Option<u64>>,
}

impl Journal {
    pub fn new(location: Location) -> Self {
        Self { location, writer: Mutex::default() }
    }

    /// Journals in one folder may share a lock, so nobody may take a second turn while they have one.
    pub fn take_turn(&self, deadline: &Deadline) -> io::Result<WriteLock<'_>> {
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

    /// The journal's folder. The journal itself is replaced by compaction, and a file beside it could be deleted by
    /// `git clean` while it is held, after which a second writer would lock a new one.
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
    /// Makes `lines` durable. With none, it makes sure of what is there already.
    /// `epoch` is that of the entries, which changes if the file has been replaced.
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
