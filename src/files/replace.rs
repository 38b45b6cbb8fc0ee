//! Replaces a file all at once.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io,
};

use cap_std::fs::{Dir, OpenOptions};

use super::location::{Location, open_plain};

/// Puts what `write` writes in the place of `file`, durably. After a failure the old file is as it was.
pub fn replace<T, E: From<io::Error>>(file: &Location, write: impl FnOnce(&File) -> Result<T, E>) -> Result<T, E> {
    let (folder, name) = file.entry(true)?;
    let draft_name = OsString::from(format!("{}{}", draft_prefix(&name), uuid::Uuid::new_v4().simple()));
    let draft = open_plain(&folder, &draft_name, OpenOptions::new().write(true).create_new(true))?;
    let finish = || {
        if let Ok(original) = file.open_exactly() {
            copy_access(&original, &draft)?;
        }
        let written = write(&draft)?;
        draft.sync_all()?;
        folder.rename(&draft_name, &folder, &name)?;
        sync_folder(&folder)?;
        Ok(written)
    };
    let outcome = finish();
    if outcome.is_err() {
        folder.remove_file(&draft_name).ok();
    }
    outcome
}

/// Deletes what a [`replace`] of `file` left when it was killed. The caller holds a lock that all its writers take.
pub fn remove_drafts(file: &Location) -> io::Result<()> {
    let (folder, name) = file.entry(true)?;
    let prefix = draft_prefix(&name);
    for entry in folder.entries()?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            entry.remove_file()?;
        }
    }
    Ok(())
}

/// A draft is hidden, so that it is never a document.
fn draft_prefix(name: &OsStr) -> String {
    format!(".{}.draft-", name.display())
}

/// Makes the name of a new or renamed file survive a power cut.
pub fn sync_folder(folder: &Dir) -> io::Result<()> {
    if cfg!(unix) { folder.open(".")?.sync_all() } else { Ok(()) }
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
