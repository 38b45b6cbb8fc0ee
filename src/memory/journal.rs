//! The journal file, which this process takes turns with others to write.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Seek, SeekFrom},
    path::Path,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use cap_std::fs::OpenOptions;
use parking_lot::{Mutex, MutexGuard, RwLock};

use super::{
    append::{RealDisk, append},
    entries::Entries,
    follower::Follower,
    line::pieces,
};
use crate::{
    cache::Stamp,
    contracts::CallError,
    deadline::Deadline,
    files::{self, Location},
    graph::Node,
    json,
};

/// A write that has spent its time in a queue still gets this long for the lock.
const SHORTEST_WAIT: Duration = Duration::from_secs(1);

pub struct Journal {
    pub(super) location: Location,
    follower: RwLock<Follower>,
    /// The threads of one process queue here. It holds the epoch in which they last synced the file's folder.
    writer: Mutex<Option<u64>>,
}

/// What a writer decides, once it has seen every earlier write.
pub struct Decision {
    pub append: Option<String>,
    /// Answer with the entry of this id, whose line is at this offset, rather than with what is appended.
    pub existing: Option<(String, u64)>,
}

/// The right to write.
pub(super) struct Turn<'a> {
    _lock_file: File,
    anchored_epoch: MutexGuard<'a, Option<u64>>,
}

impl Journal {
    /// Links are followed, so that all who share the file share its lock.
    pub fn new(location: &Location) -> Self {
        Self { location: location.pinned(), follower: RwLock::default(), writer: Mutex::default() }
    }

    pub fn path(&self) -> &Path {
        &self.location.path
    }

    /// Every write that any process has acknowledged so far.
    pub fn entries(&self) -> Result<Arc<Entries>> {
        let stamp = match self.path().metadata() {
            Ok(metadata) => Some(Some(Stamp::from(&metadata))),
            Err(error) => (error.kind() == io::ErrorKind::NotFound).then_some(None),
        };
        let follower = self.follower.read();
        if stamp.is_some_and(|stamp| follower.has_seen(stamp)) {
            return Ok(follower.entries.clone());
        }
        drop(follower);
        self.follow(false)
    }

    fn follow(&self, is_own_write: bool) -> Result<Arc<Entries>> {
        let mut follower = self.follower.write();
        let outcome = follower.follow(&self.location, is_own_write);
        outcome
            .with_context(|| format!("cannot read the journal {}", self.location))
            .map_err(CallError::unavailable)?;
        Ok(follower.entries.clone())
    }

    pub fn warnings(&self) -> Vec<String> {
        self.follower.read().warnings(self.path())
    }

    /// The lock is on a file of its own, because compaction replaces the journal.
    pub(super) fn take_turn(&self, deadline: &Deadline) -> io::Result<Turn<'_>> {
        let deadline = deadline.at_least(SHORTEST_WAIT);
        let locked = || io::Error::other("another writer has kept it locked. Try again");
        let mut writer = self.writer.try_lock();
        let anchored_epoch = loop {
            match writer {
                Some(guard) => break guard,
                None => writer = self.writer.try_lock_for(deadline.next_pause().ok_or_else(locked)?),
            }
        };
        let lock_file = self.location.with_added_extension("lock").open_to_write(OpenOptions::new().write(true))?;
        Ok(Turn { _lock_file: files::try_lock_until(lock_file, &deadline)?.ok_or_else(locked)?, anchored_epoch })
    }

    /// Carries out what `decide` chooses, durably, and gives the journal line that answers it.
    pub(super) fn write(
        &self,
        deadline: &Deadline,
        decide: impl FnOnce(&Entries) -> Result<Decision>,
    ) -> Result<String> {
        let refused = |error: io::Error| {
            CallError::Unavailable(format!(
                "nothing was saved, because the journal {} cannot be written: {error}",
                self.location
            ))
        };
        let mut turn = self.take_turn(deadline).map_err(refused)?;
        let entries = self.entries()?;
        let decision = decide(&entries)?;
        let is_new = *turn.anchored_epoch != Some(entries.epoch) || !self.path().exists();
        // While these are held, reading on would have to copy them.
        drop(entries);
        let existing = decision.existing.map(|(id, offset)| self.line_of(&id, offset)).transpose().map_err(refused)?;
        append(&mut RealDisk::open(&self.location).map_err(refused)?, decision.append.as_deref(), is_new)
            .map_err(refused)?;
        // The write is safe by now, so a failure to read it back is for the next call to report.
        *turn.anchored_epoch = self.follow(true).ok().map(|entries| entries.epoch);
        Ok(existing.or(decision.append).unwrap_or_default())
    }

    fn line_of(&self, id: &str, offset: u64) -> io::Result<String> {
        let mut file = BufReader::new(self.location.open()?);
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset))?;
        file.read_until(b'\n', &mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        for piece in pieces(&text) {
            let node = piece.line.and_then(|line| Node::parse(line.node?.get()));
            if node.and_then(|node| node.id()).is_some_and(|found| found == id) {
                return Ok(json::compact(&text[piece.span]));
            }
        }
        Err(io::Error::other("it was edited meanwhile. Try again"))
    }
}
