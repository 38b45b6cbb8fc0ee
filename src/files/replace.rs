//! Replaces a file all at once.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io,
    time::Duration,
};

use cap_std::fs::{Dir, OpenOptions};

use super::{
    location::{Location, open_plain},
    sync::{sync, sync_folder},
};

/// Puts what `write` writes in the place of `file`, durably. After a failure the old file is as it was.
/// It keeps the old file's permissions; if there is none, it is private.
pub fn replace<T, E: From<io::Error>>(file: &Location, write: impl FnOnce(&File) -> Result<T, E>) -> Result<T, E> {
    replace_with_mode(file, 0o600, write)
}

/// The same for a file that is the user's to share: a new one gets the permissions that an editor would give it.
pub fn replace_users_file(file: &Location, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    replace_with_mode(file, if file.path.exists() { 0o600 } else { 0o666 }, write)
}

fn replace_with_mode<T, E: From<io::Error>>(
    file: &Location,
    #[cfg_attr(not(unix), expect(unused_variables))] mode: u32,
    write: impl FnOnce(&File) -> Result<T, E>,
) -> Result<T, E> {
    let (folder, name) = file.entry(true)?;
    let draft_name = OsString::from(format!("{}{}", draft_prefix(&name), uuid::Uuid::new_v4().simple()));
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::mode(&mut options, mode);
    let draft = open_plain(&folder, &draft_name, options.write(true).create_new(true))?;
    let finish = || {
        if let Ok(original) = file.open_exactly() {
            copy_access(&original, &draft)?;
        }
        let written = write(&draft)?;
        sync(&draft, File::sync_all)?;
        rename(&folder, &draft_name, &name)?;
        sync_folder(&folder)?;
        Ok(written)
    };
    let outcome = finish();
    if outcome.is_err() {
        folder.remove_file(&draft_name).ok();
    }
    outcome
}

/// Windows refuses while a virus scanner or an indexer has either file open, which it does only for a moment.
fn rename(folder: &Dir, from: &OsStr, to: &OsStr) -> io::Result<()> {
    let mut pauses = (0..if cfg!(windows) { 7 } else { 0 }).map(|attempt| Duration::from_millis(10 << attempt));
    loop {
        match (folder.rename(from, folder, to), pauses.next()) {
            (Err(_), Some(pause)) => std::thread::sleep(pause),
            (outcome, _) => return outcome,
        }
    }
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
