//! Replaces a file atomically, by writing a temporary file (a draft) and renaming it.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io,
    time::Duration,
};

use cap_std::fs::{Dir, OpenOptions};
use uuid::Uuid;

use super::{
    location::{Location, open_plain},
    sync::{sync, sync_folder},
};

/// Atomically and durably replaces `file` with what `write` writes. If writing fails, the old file is unchanged.
/// The new file keeps the old one's permissions, or is private if there was none.
pub fn replace<T, E: From<io::Error>>(file: &Location, write: impl FnOnce(&File) -> Result<T, E>) -> Result<T, E> {
    replace_with_mode(file, 0o600, write)
}

/// Like [`replace`], but for a file that the user may share: a new file gets the default permissions.
pub fn replace_users_file(file: &Location, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    replace_with_mode(file, if file.path.exists() { 0o600 } else { 0o666 }, write)
}

/// Atomically creates the file `name` in `folder`. The draft is written beside `elsewhere`, on the same disk.
pub fn create_users_file(
    folder: &Dir,
    name: &OsStr,
    elsewhere: &Location,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let draft = Draft::beside(elsewhere, 0o666)?;
    write(&draft.file)?;
    draft.move_to(folder, name)
}

fn replace_with_mode<T, E: From<io::Error>>(
    file: &Location,
    mode: u32,
    write: impl FnOnce(&File) -> Result<T, E>,
) -> Result<T, E> {
    let (folder, name) = file.entry(true)?;
    let draft = Draft::beside(file, mode)?;
    if let Ok(original) = file.open_exactly() {
        copy_access(&original, &draft.file)?;
    }
    let written = write(&draft.file)?;
    draft.move_to(&folder, &name)?;
    Ok(written)
}

/// A temporary file, which is deleted unless it is renamed into place.
struct Draft {
    folder: Dir,
    name: OsString,
    file: File,
}

impl Draft {
    fn beside(file: &Location, #[cfg_attr(not(unix), expect(unused_variables))] mode: u32) -> io::Result<Self> {
        let (folder, name) = file.entry(true)?;
        let name = OsString::from(format!("{}{}", draft_prefix(&name), Uuid::new_v4().simple()));
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, mode);
        let (file, _) = open_plain(&folder, &name, options.write(true).create_new(true))?;
        Ok(Self { folder, name, file })
    }

    fn move_to(self, folder: &Dir, name: &OsStr) -> io::Result<()> {
        sync(&self.file, File::sync_all)?;
        // On Windows a rename fails while a virus scanner or an indexer briefly has either file open, so retry.
        let mut pauses = (0..if cfg!(windows) { 7 } else { 0 }).map(|attempt| Duration::from_millis(10 << attempt));
        loop {
            match (self.folder.rename(&self.name, folder, name), pauses.next()) {
                (Err(_), Some(pause)) => std::thread::sleep(pause),
                (outcome, _) => return outcome.and_then(|()| sync_folder(folder)),
            }
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.folder.remove_file(&self.name).ok();
    }
}

/// Deletes the drafts left by a killed [`replace`] of `file`. The caller must hold the lock that all writers take.
pub fn remove_drafts(file: &Location) -> io::Result<()> {
    let (folder, name) = file.entry(true)?;
    let prefix = draft_prefix(&name);
    for entry in folder.entries()?.flatten() {
        if entry.file_name().to_string_lossy().strip_prefix(&prefix).is_some_and(|id| Uuid::try_parse(id).is_ok()) {
            entry.remove_file()?;
        }
    }
    Ok(())
}

/// Returns the start of a draft's name. The leading dot hides the draft, so that it is never indexed.
fn draft_prefix(name: &OsStr) -> String {
    format!(".{}.draft-", name.display())
}

/// Gives `replacement` the permissions of `original` and, where this user may, its owner.
fn copy_access(original: &File, replacement: &File) -> io::Result<()> {
    let metadata = original.metadata()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(replacement, Some(metadata.uid()), Some(metadata.gid()))
            .or_else(|_| fchown(replacement, None, Some(metadata.gid())))
            .ok();
    }
    replacement.set_permissions(metadata.permissions())
}
