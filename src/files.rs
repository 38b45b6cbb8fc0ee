//! Reading people's files, and keeping boop's own private.

use std::{
    borrow::Cow,
    fs::{self, DirBuilder, File, OpenOptions},
    io,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result};

/// UTF-8, or whatever a byte-order mark says. The flag tells that some bytes had to be replaced.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    (text, damaged)
}

/// Reads a file in which no character may be guessed.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, damaged) = decode(&bytes);
    if damaged {
        let line = 1 + crate::text::count_newlines(text.split('\u{fffd}').next().unwrap_or_default());
        anyhow::bail!("{}, line {line}: not UTF-8. Save the file as UTF-8", path.display());
    }
    // Plain UTF-8 needs no second copy, which matters for a snapshot of a gigabyte.
    if matches!(text, Cow::Borrowed(plain) if plain.len() == bytes.len()) {
        return Ok(String::from_utf8(bytes)?);
    }
    Ok(text.into_owned())
}

/// `path` without `.` and `..`, by its spelling alone.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(tidied.pop()),
            other => tidied.push(other),
        }
    }
    tidied
}

/// Where `path` leads once links are followed, even if its last parts do not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    fn follow(path: &Path, links_left: u8) -> PathBuf {
        if let Ok(real) = path.canonicalize() {
            return real;
        }
        let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
            return path.to_owned();
        };
        let parent = follow(parent, links_left);
        match fs::read_link(parent.join(last)) {
            Ok(target) if links_left > 0 => follow(&parent.join(target), links_left - 1),
            _ => tidy(&parent.join(last)),
        }
    }
    follow(path, 8)
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options for a file that, if it is created, only its owner can read.
pub fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Waits for the lock at `path`, which is held until the file is dropped or the process dies.
pub fn lock(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        create_private_folder(folder)?;
    }
    let file = private().append(true).create(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// Puts what `write` writes in the place of the file at `path`, all at once and durably, or not at all.
pub fn replace<T, E: From<io::Error>>(path: &Path, write: impl FnOnce(&File) -> Result<T, E>) -> Result<T, E> {
    let folder = path.parent().unwrap_or(path);
    let draft = tempfile::Builder::new().prefix(&draft_prefix(path)).tempfile_in(folder)?;
    if path.exists() {
        copy_access(path, draft.as_file())?;
    }
    let written = write(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(path).map_err(io::Error::from)?;
    sync_parent(path)?;
    Ok(written)
}

/// Deletes what a [`replace`] of `path` left when it was killed. The caller holds a lock that all its writers take.
pub fn remove_drafts(path: &Path) {
    let prefix = draft_prefix(path);
    for entry in path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

fn draft_prefix(path: &Path) -> String {
    format!(".{}.draft-", path.file_name().unwrap_or_default().display())
}

/// Makes the name of a new or renamed file survive a power cut.
pub fn sync_parent(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

/// Gives `replacement` the permissions of `original` and, where this user may, its owner.
fn copy_access(original: &Path, replacement: &File) -> io::Result<()> {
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

/// Whether two open files are one, rather than two that have had the same name.
pub fn is_same(a: &File, b: &File) -> bool {
    #[cfg(unix)]
    let identity = |file: &File| file.metadata().ok().map(|found| std::os::unix::fs::MetadataExt::ino(&found));
    #[cfg(not(unix))]
    let identity = |file: &File| file.metadata().and_then(|found| found.created()).ok();
    identity(a) == identity(b)
}
