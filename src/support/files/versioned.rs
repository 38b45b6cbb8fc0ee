//! Cache files that are mapped. Windows lets nobody replace such a file, so each edition has a name of its own.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use super::replace::replace;

/// The files in one folder with one extension.
pub struct VersionedFile {
    folder: PathBuf,
    extension: &'static str,
}

impl VersionedFile {
    pub fn new(folder: &Path, extension: &'static str) -> Self {
        Self { folder: folder.to_owned(), extension }
    }

    pub fn latest(&self) -> Option<PathBuf> {
        self.files().filter(|path| path.extension().is_some_and(|extension| extension == self.extension)).max()
    }

    /// Gives the new edition's path, and deletes the others.
    pub fn publish<E: From<io::Error>>(&self, write: impl FnOnce(&File) -> Result<(), E>) -> Result<PathBuf, E> {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = self.folder.join(format!("{now:020}.{}", self.extension));
        replace(&path.clone().into(), write)?;
        self.remove_all_but(Some(&path));
        Ok(path)
    }

    /// Drafts go too. On Windows, one that is still mapped stays until next time.
    pub fn remove_all_but(&self, kept: Option<&Path>) {
        for path in self.files().filter(|path| Some(&**path) != kept) {
            fs::remove_file(path).ok();
        }
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter(|entry| entry.file_name().to_string_lossy().contains(self.extension)).map(|entry| entry.path())
    }
}
