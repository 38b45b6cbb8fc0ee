//! Tells whether mapped cache files are still as they were written, without reading them.
//!
//! Checking a gigabyte's checksums at every start would take too long. But whatever alters a file also changes its
//! stamp, so only a file whose stamp is not the one on record has to be read through.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use anyhow::Result;
use borsh::{BorshDeserialize, BorshSerialize};
use parking_lot::Mutex;

use super::stamp::Stamp;
use crate::support::files;

const RECORD: &str = "seals";
/// The pause between two checks of the stamps grows by this much with each further file, which bounds their cost.
const PAUSE_PER_FILE: Duration = Duration::from_millis(2);

#[derive(Default)]
pub struct VerifiedFiles {
    folder: PathBuf,
    files: Vec<FileIdentity>,
    last_intact: Mutex<Option<Instant>>,
    is_damaged: AtomicBool,
}

#[derive(PartialEq, BorshSerialize, BorshDeserialize)]
struct FileIdentity {
    name: String,
    inode: u64,
    stamp: Stamp,
}

impl FileIdentity {
    fn of(folder: &Path, name: &str) -> io::Result<Self> {
        let metadata = folder.join(name).metadata()?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Ok(Self { name: name.to_owned(), inode, stamp: Stamp::from(&metadata) })
    }
}

impl VerifiedFiles {
    /// Calls `verify` for each of the files `names` whose stamp is not the recorded one.
    pub fn check(folder: &Path, names: &[String], verify: impl Fn(&str) -> Result<()>) -> Result<Self> {
        let record = fs::read(folder.join(RECORD)).unwrap_or_default();
        let recorded: Vec<FileIdentity> = borsh::from_slice(&record).unwrap_or_default();
        let mut files = Vec::new();
        for name in names {
            let file = FileIdentity::of(folder, name)?;
            if !recorded.contains(&file) {
                verify(name)?;
            }
            files.push(file);
        }
        Ok(Self { folder: folder.to_owned(), files, ..Self::default() })
    }

    /// Records the files' stamps, as their writer does. Without the record, the next reader only has more to verify.
    pub fn record(&self) {
        let write = || {
            let mut file = files::private().write(true).create(true).truncate(true).open(self.folder.join(RECORD))?;
            file.write_all(&borsh::to_vec(&self.files)?)
        };
        if !self.files.is_empty()
            && let Err(error) = write()
        {
            tracing::debug!("cannot record the files of {}: {error}", self.folder.display());
        }
    }

    pub fn covers(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.name == name)
    }

    /// Notes that a reader could not decode one of the files, so that they must be built again.
    pub fn report_damage(&self) {
        self.is_damaged.store(true, Ordering::Relaxed);
    }

    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    /// A file that has been deleted or replaced is intact, since the old one stays mapped.
    pub fn are_intact(&self) -> bool {
        let mut last_intact = self.last_intact.lock();
        let pause = PAUSE_PER_FILE * self.files.len().saturating_sub(1) as u32;
        if last_intact.is_some_and(|time| time.elapsed() < pause) {
            return true;
        }
        let is_altered = |file: &FileIdentity| {
            FileIdentity::of(&self.folder, &file.name).is_ok_and(|now| now.inode == file.inode && now != *file)
        };
        *last_intact = (!self.files.iter().any(is_altered)).then(Instant::now);
        last_intact.is_some()
    }
}
