//! File locks between processes. A lock is held until its file is dropped or its process dies.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
    time::Duration,
};

use super::private::{create_private_folder, private};
use crate::support::deadline::Deadline;

/// Locks the file at `path`, waiting with no timeout.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = open(path)?;
    file.lock()?;
    Ok(file)
}

/// Locks the file at `path`. Returns `None` if the lock is still held elsewhere at `deadline`.
pub fn lock_by(path: &Path, deadline: &Deadline) -> io::Result<Option<File>> {
    if deadline.instant().is_none() { lock(path).map(Some) } else { try_lock_until(open(path)?, deadline) }
}

/// Locks an open file. Returns `None` if the lock is still held elsewhere at `deadline`.
pub fn try_lock_until(file: File, deadline: &Deadline) -> io::Result<Option<File>> {
    loop {
        match (file.try_lock(), deadline.next_pause()) {
            (Ok(()), _) => return Ok(Some(file)),
            (Err(TryLockError::WouldBlock), Some(pause)) => std::thread::sleep(pause.min(Duration::from_micros(500))),
            (Err(TryLockError::WouldBlock), None) => return Ok(None),
            (Err(TryLockError::Error(error)), _) => return Err(error),
        }
    }
}

/// Opens a lock file for writing, since Windows cannot lock a file that is open only for appending.
fn open(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        create_private_folder(folder)?;
    }
    private().write(true).create(true).truncate(false).open(path)
}
