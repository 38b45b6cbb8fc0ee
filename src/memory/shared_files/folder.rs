//! Lists, reads, adds and deletes shared files. Other people write to the folder, so no symlink in it is followed.

use std::{
    ffi::{OsStr, OsString},
    fs::DirEntry,
    io::{self, Read, Write},
    path::PathBuf,
};

use cap_std::fs::{Dir, OpenOptions};

use super::format::{self, EXTENSION};
use crate::{
    memory::{journal::WriteLock, line::Line},
    support::{
        cache::Stamp,
        files::{self, Location},
    },
};

/// The size limit of a shared file. The longest memory is smaller, even with every character escaped.
const MAX_MIB: u64 = 1;

pub struct SharedFolder {
    path: PathBuf,
    opened: Dir,
}

impl SharedFolder {
    /// Returns `None` if the folder does not exist.
    pub fn open(folder: &Location) -> io::Result<Option<Self>> {
        match folder.open_folder(false) {
            Ok(opened) => Ok(Some(Self { path: folder.path.clone(), opened })),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn create(folder: &Location) -> io::Result<Self> {
        Ok(Self { path: folder.path.clone(), opened: folder.create_users_folder()? })
    }

    /// Lists the shared files, sorted by name.
    pub fn files(&self) -> io::Result<Vec<(OsString, DirEntry)>> {
        let mut files = Vec::new();
        for entry in self.path.read_dir()? {
            let entry = entry?;
            let name = entry.file_name();
            let bytes = name.as_encoded_bytes();
            if bytes.ends_with(EXTENSION.as_bytes()) && !bytes.starts_with(b".") {
                files.push((name, entry));
            }
        }
        files.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Ok(files)
    }

    pub fn read(&self, name: &OsStr) -> io::Result<(Stamp, String)> {
        let (file, metadata) = files::open_plain(&self.opened, name, OpenOptions::new().read(true))?;
        if metadata.len() > MAX_MIB << 20 {
            return Err(io::Error::other(format!("it is over the limit of {MAX_MIB} MiB. Delete it")));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok((Stamp::from(&metadata), files::decode(&bytes).0.into_owned()))
    }

    /// Writes `line` to a new file, and returns the file's name. The file is written beside the journal and then moved
    /// here, so that git never sees a partial file and a crash never leaves one.
    pub fn add(&self, line: &Line, lock: &WriteLock) -> io::Result<String> {
        let (name, text) = format::new_file(line)?;
        let write = |mut draft: &std::fs::File| draft.write_all(text.as_bytes());
        match files::create_users_file(&self.opened, name.as_ref(), lock.location, write) {
            // A linked worktree may be on a different file system from its clone.
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                let file = Location::from(self.path.join(&name)).within(&self.path);
                files::replace_users_file(&file, write)
            }
            outcome => outcome,
        }?;
        Ok(name)
    }

    pub fn delete(&self, name: &OsStr) -> io::Result<()> {
        self.opened.remove_file(name)
    }
}
