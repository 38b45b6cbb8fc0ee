//! Memory-mapped cache files. Windows cannot replace a mapped file, so each version gets a new name.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use super::replace::replace;

/// The versions of one cache file: the files in `folder` that have `extension`, each named by its creation time.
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

    /// Writes a new version, deletes the older ones, and returns the new version's path.
    pub fn publish<E: From<io::Error>>(&self, write: impl FnOnce(&File) -> Result<(), E>) -> Result<PathBuf, E> {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = self.folder.join(format!("{now:020}.{}", self.extension));
        replace(&path.clone().into(), write)?;
        self.remove_all_but(Some(&path));
        Ok(path)
    }

    /// Deletes all versions and drafts except `kept`. On Windows, a file that is still mapped stays until next time.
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
