//! Appends a line to a journal durably, or rolls the write back if it fails.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
};

use cap_std::fs::OpenOptions;

use crate::support::files::{self, Location};

/// The file operations that appending needs. This is a trait so that a test can observe them and make each fail.
pub trait Disk {
    /// The file's length, and whether its last line is unfinished.
    fn end(&mut self) -> io::Result<(u64, bool)>;
    fn write(&mut self, bytes: &[u8]) -> io::Result<()>;
    fn sync(&mut self) -> io::Result<()>;
    fn sync_folder(&mut self) -> io::Result<()>;
    fn truncate(&mut self, length: u64) -> io::Result<()>;
}

/// Appends `line` and syncs the file; with no `line`, only syncs. The caller holds the journal's lock. `is_new` means
/// that this process has not yet synced the file's directory entry.
pub fn append(disk: &mut dyn Disk, line: Option<&str>, is_new: bool) -> io::Result<()> {
    let (length, is_torn) = disk.end()?;
    let bytes = line.map(|line| [if is_torn { "\n" } else { "" }, line, "\n"].concat()).unwrap_or_default();
    let outcome = disk
        .write(bytes.as_bytes())
        .and_then(|()| disk.sync())
        .and_then(|()| if is_new { disk.sync_folder() } else { Ok(()) });
    if outcome.is_err() {
        disk.truncate(length).and_then(|()| disk.sync()).ok();
    }
    outcome
}

pub struct RealDisk<'a> {
    file: File,
    location: &'a Location,
}

impl<'a> RealDisk<'a> {
    pub fn open(location: &'a Location) -> io::Result<Self> {
        Ok(Self { file: location.open_to_write(OpenOptions::new().read(true).append(true))?, location })
    }
}

impl Disk for RealDisk<'_> {
    fn end(&mut self) -> io::Result<(u64, bool)> {
        let length = self.file.metadata()?.len();
        let mut last = [b'\n'];
        if length > 0 {
            self.file.seek(SeekFrom::End(-1))?;
            self.file.read_exact(&mut last)?;
        }
        Ok((length, last != [b'\n']))
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    fn sync(&mut self) -> io::Result<()> {
        files::sync(&self.file, File::sync_data)
    }

    fn sync_folder(&mut self) -> io::Result<()> {
        // Parent folders may be new too, so sync them, but ignore errors: this user may not be able to open them.
        for folder in self.location.path.ancestors().skip(2) {
            self.location
                .with_path(folder.to_owned())
                .open_folder(false)
                .and_then(|folder| files::sync_folder(&folder))
                .ok();
        }
        files::sync_folder(&self.location.entry(false)?.0)
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        // Windows cannot shorten a file through a handle that appends.
        self.location.open_to_write(OpenOptions::new().write(true))?.set_len(length)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A fake disk that tracks what was written separately from what would survive a power cut.
    #[derive(Default)]
    struct Simulated {
        written: Vec<u8>,
        synced: Vec<u8>,
        is_in_folder: bool,
        /// One bit for each coming operation, set if it fails.
        faults: u8,
    }

    impl Simulated {
        fn step(&mut self) -> io::Result<()> {
            let fails = self.faults & 1 == 1;
            self.faults >>= 1;
            if fails { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
        }
    }

    impl Disk for Simulated {
        fn end(&mut self) -> io::Result<(u64, bool)> {
            Ok((self.written.len() as u64, self.written.last().is_some_and(|&byte| byte != b'\n')))
        }

        fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
            let outcome = self.step();
            self.written.extend(&bytes[..if outcome.is_ok() { bytes.len() } else { bytes.len() / 2 }]);
            outcome
        }

        fn sync(&mut self) -> io::Result<()> {
            self.step().map(|()| self.synced = self.written.clone())
        }

        fn sync_folder(&mut self) -> io::Result<()> {
            self.step().map(|()| self.is_in_folder = true)
        }

        fn truncate(&mut self, length: u64) -> io::Result<()> {
            self.step().map(|()| self.written.truncate(length as usize))
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn whatever_is_acknowledged_survives_a_power_cut(faults in prop::collection::vec(prop_oneof![Just(0u8), 0..16u8], 1..12)) {
            let mut disk = Simulated::default();
            let mut acknowledged = Vec::new();
            for (number, faults) in faults.into_iter().enumerate() {
                let line = format!("line {number} in full");
                let before = disk.written.clone();
                disk.faults = faults;
                if append(&mut disk, Some(&line), acknowledged.is_empty()).is_ok() {
                    acknowledged.push(line);
                } else if faults.count_ones() == 1 {
                    prop_assert_eq!(&disk.written, &before);
                }
                let survives = if disk.is_in_folder { String::from_utf8_lossy(&disk.synced) } else { "".into() };
                prop_assert!(acknowledged.iter().all(|line| survives.lines().any(|kept| kept == line)));
            }
        }
    }
}
