//! Paths that can be confined to a folder, so that symbolic links cannot lead out of it.
//!
//! Checking a path and then opening it leaves a moment in which a link can be swapped in. So a confined path is
//! opened one component at a time, each relative to its parent's handle, and no component may be a link.

use std::{
    ffi::{OsStr, OsString},
    fmt,
    fs::{File, Metadata},
    io,
    path::{Path, PathBuf},
};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::{
    ambient_authority,
    fs::{Dir, DirBuilder, OpenOptions},
};

use super::{
    paths::{real_path, resolve},
    private::create_private_folder,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub path: PathBuf,
    /// The canonical folder that the path is confined to. It is enforced each time the path is used.
    fence: Option<PathBuf>,
}

impl<P: Into<PathBuf>> From<P> for Location {
    fn from(path: P) -> Self {
        Self { path: path.into(), fence: None }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(out)
    }
}

impl Location {
    /// Confines the path to the canonical `folder`, unless it is confined already.
    pub fn within(self, folder: &Path) -> Self {
        Self { fence: self.fence.or_else(|| Some(folder.to_owned())), ..self }
    }

    /// Whether this location is confined to a folder that contains `path`. The check is lexical.
    pub fn fences_in(&self, path: &Path) -> bool {
        self.fence.as_ref().is_some_and(|fence| path.starts_with(fence))
    }

    /// Returns a location for `path` that is confined to the same folder as this one.
    pub fn with_path(&self, path: PathBuf) -> Self {
        Self { path, fence: self.fence.clone() }
    }

    pub fn with_added_extension(&self, extension: &str) -> Self {
        self.with_path(self.path.with_added_extension(extension))
    }

    /// Resolves the path's links now, even if the target does not exist. A confined file is then written only there.
    pub fn pinned(&self) -> Self {
        self.with_path(resolve(&self.path))
    }

    /// Canonicalises the path. Fails if the target does not exist, or is outside the confining folder.
    pub fn follow(&self) -> io::Result<Self> {
        let real = self.with_path(real_path(&self.path)?);
        real.check().map(|()| real)
    }

    /// Fails if the path currently resolves to somewhere outside the confining folder.
    pub fn check(&self) -> io::Result<()> {
        match &self.fence {
            Some(fence) if !resolve(&self.path).starts_with(fence) => Err(io::Error::other(
                "it leads outside the project's folder. If you trust the project, pass its boop.json with --config",
            )),
            _ => Ok(()),
        }
    }

    /// Opens the file for reading, following any links that stay within the confining folder.
    pub fn open(&self) -> io::Result<File> {
        if self.fence.is_none() { File::open(&self.path) } else { self.follow()?.open_exactly() }
    }

    /// Opens a plain file to read it. If it is confined, no link is followed.
    pub fn open_exactly(&self) -> io::Result<File> {
        let (folder, name) = self.entry(false)?;
        Ok(open_plain(&folder, &name, OpenOptions::new().read(true))?.0)
    }

    /// Opens a private regular file, creating it and its folders if needed. If it is confined, no link is followed.
    pub fn open_to_write(&self, options: &mut OpenOptions) -> io::Result<File> {
        let (folder, name) = self.entry(true)?;
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(options, 0o600);
        Ok(open_plain(&folder, &name, options.create(true))?.0)
    }

    /// Opens a folder, making it first if `create` says to. If it is confined, no link is followed.
    pub fn open_folder(&self, create: bool) -> io::Result<Dir> {
        if self.fence.is_none() && create {
            create_private_folder(&self.path)?;
        }
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut private = DirBuilder::new();
        #[cfg(unix)]
        cap_std::fs::DirBuilderExt::mode(&mut private, 0o700);
        self.descend(create.then_some(&private))
    }

    /// Opens a confined folder that the user may share, creating it with default permissions if needed.
    pub fn create_users_folder(&self) -> io::Result<Dir> {
        self.descend(Some(&DirBuilder::new()))
    }

    /// Opens the folder. If it is confined, no link is followed, and `builder` creates any missing folders.
    fn descend(&self, builder: Option<&DirBuilder>) -> io::Result<Dir> {
        let Some(fence) = &self.fence else { return Dir::open_ambient_dir(&self.path, ambient_authority()) };
        let mut folder = Dir::open_ambient_dir(fence, ambient_authority())?;
        for name in self.path.strip_prefix(fence).map_err(io::Error::other)? {
            if let Some(builder) = builder
                && let Err(error) = folder.create_dir_with(name, builder)
                && error.kind() != io::ErrorKind::AlreadyExists
            {
                return Err(error);
            }
            folder = folder.open_dir_nofollow(name).map_err(|error| blame_link(&folder, name.as_ref(), error))?;
        }
        Ok(folder)
    }

    /// The folder that holds the file, and the file's name in it.
    pub fn entry(&self, create_folder: bool) -> io::Result<(Dir, OsString)> {
        let path = if self.fence.is_some() { self.path.clone() } else { resolve(&self.path) };
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
        Ok((self.with_path(parent.to_owned()).open_folder(create_folder)?, name.to_owned()))
    }
}

/// Opens a file that is neither a link nor a device.
pub fn open_plain(folder: &Dir, name: &OsStr, options: &mut OpenOptions) -> io::Result<(File, Metadata)> {
    // Opening a pipe could otherwise block for ever.
    let opened = folder.open_with(name, options.follow(FollowSymlinks::No).nonblock(true));
    let file = opened.map_err(|error| blame_link(folder, name.as_ref(), error))?.into_std();
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("it is not a plain file")) }
}

fn blame_link(folder: &Dir, name: &Path, error: io::Error) -> io::Error {
    if folder.symlink_metadata(name).is_ok_and(|found| found.is_symlink()) {
        return io::Error::other(format!("{} is a symbolic link, which is not followed", name.display()));
    }
    error
}
