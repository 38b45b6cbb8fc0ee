use std::{
    fs::{Metadata, Permissions},
    path::Path,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use borsh::{BorshDeserialize, BorshSerialize};

/// Tells whether a file has changed, without reading it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Stamp {
    pub len: u64,
    modified: i64,
    /// The inode's change time, which `cp -p` and `rsync -t` cannot set back.
    changed: i64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::from)
    }

    /// Waits until the file system's clock has ticked, so that any later write gives the file a different stamp.
    pub fn settle(&self) {
        if let Some(rest) = self.rest_of_tick() {
            std::thread::sleep(rest);
        }
    }

    /// Whether the file changed so recently that another write could leave its stamp unchanged.
    pub fn is_racy(&self) -> bool {
        self.rest_of_tick().is_some()
    }

    fn rest_of_tick(&self) -> Option<Duration> {
        const TICK: Duration = Duration::from_millis(if cfg!(windows) { 32 } else { 12 });
        let age = u64::try_from(nanoseconds(SystemTime::now()).saturating_sub(self.changed)).ok()?;
        TICK.checked_sub(Duration::from_nanos(age))
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            metadata.ctime().wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed = modified;
        Self { len: metadata.len(), modified, changed }
    }
}

/// Tells whether a file has changed, or a folder has been replaced. Changes to a folder's entries do not count.
#[derive(Clone, PartialEq, Eq)]
pub enum PathStamp {
    File(Stamp),
    Folder { inode: u64, created: Option<SystemTime>, permissions: Permissions },
}

impl PathStamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        if !metadata.is_dir() {
            return Some(Self::File(Stamp::from(&metadata)));
        }
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Some(Self::Folder { inode, created: metadata.created().ok(), permissions: metadata.permissions() })
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}
