//! Keeps the cache folder from growing for ever. An entry's modification time says when it was last used.

use std::{
    fs::{self, DirEntry, File},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use super::key::{CacheKey, CacheKind};

/// An entry's time of last use is updated at most this often.
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const LIFETIME: Duration = DAY.saturating_mul(31);

/// Marks a file or folder as used by updating its modification time, unless it is missing or read-only.
pub fn note_use(path: &Path) {
    if !is_unused_for(path, DAY) {
        return;
    }
    if path.is_dir() {
        // Not every system can set a folder's time directly, but all update it when a file is created and removed.
        tempfile::NamedTempFile::new_in(path).ok();
    } else {
        File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
    }
}

pub fn has_expired(path: &Path) -> bool {
    is_unused_for(path, LIFETIME)
}

fn is_unused_for(path: &Path, time: Duration) -> bool {
    let modified = path.metadata().and_then(|found| found.modified());
    modified.is_ok_and(|modified| modified.elapsed().is_ok_and(|unused| unused >= time))
}

/// boop's own folders in `root`, which may hold other things too.
pub fn folders_in(root: &Path) -> impl Iterator<Item = (CacheKind, PathBuf)> {
    let folders = entries_of(root).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.filter_map(|entry| Some((CacheKey::kind_of(entry.file_name().to_str()?)?, entry.path())))
}

pub fn remove_expired(root: &Path) {
    for (_, folder) in folders_in(root).filter(|(_, folder)| has_expired(folder)) {
        if let Err(error) = fs::remove_dir_all(&folder) {
            tracing::debug!("cannot remove {}: {error}", folder.display());
        }
    }
}

/// The size of all that boop keeps in `root`, for any project.
pub fn bytes_in(root: &Path) -> u64 {
    folders_in(root).map(|(_, folder)| bytes_below(&folder)).sum()
}

fn bytes_below(folder: &Path) -> u64 {
    let bytes_of = |entry: DirEntry| match entry.metadata() {
        Ok(found) if found.is_dir() => bytes_below(&entry.path()),
        found => found.map_or(0, |found| found.len()),
    };
    entries_of(folder).map(bytes_of).sum()
}

fn entries_of(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
