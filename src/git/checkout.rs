//! Finds a checkout's root, and git's own folders for it.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use crate::support::files::{self, Location};

/// A folder with a `.git` in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkout {
    pub root: PathBuf,
    /// The error says why git's folders cannot be used, and what to do about it.
    pub dirs: Result<GitDirs, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitDirs {
    /// The folder that holds this worktree's `HEAD` and index.
    pub worktree: PathBuf,
    /// git's common directory, shared by all worktrees of the clone. In the main worktree it equals `worktree`.
    pub common: PathBuf,
}

impl Checkout {
    /// The checkout whose root is the real path `folder`, if it is one.
    pub fn at(folder: &Path) -> Option<Self> {
        Self::is_root(folder).then(|| Self { root: folder.to_owned(), dirs: GitDirs::of(folder) })
    }

    pub fn is_root(folder: &Path) -> bool {
        folder.join(".git").symlink_metadata().is_ok_and(|dot_git| !is_planted(&dot_git, folder))
    }

    /// Returns the checkout that contains `path`. A checkout at the home folder holds dotfiles, and is ignored.
    pub fn around(path: &Path) -> Option<Self> {
        let checkout = files::resolve(path).ancestors().find_map(Self::at)?;
        std::env::home_dir().is_none_or(|home| files::resolve(&home) != checkout.root).then_some(checkout)
    }

    pub fn is_worktree_of_same_clone(&self, other: &Self) -> bool {
        matches!((&self.dirs, &other.dirs), (Ok(own), Ok(others)) if own.common == others.common)
    }

    /// The root of the main worktree, if this is a linked one.
    pub fn main_worktree(&self) -> Option<&Path> {
        let GitDirs { worktree, common } = self.dirs.as_ref().ok()?;
        common.parent().filter(|_| worktree != common && common.ends_with(".git"))
    }
}

/// Whether `.git` is owned by neither this user nor the folder's owner. Anyone could create `/tmp/.git`, and would then
/// receive the memories of everyone who works below it.
#[cfg(unix)]
fn is_planted(dot_git: &std::fs::Metadata, folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: the call takes no arguments and cannot fail.
    let user = unsafe { libc::geteuid() };
    dot_git.uid() != user && folder.metadata().is_ok_and(|folder| folder.uid() != dot_git.uid())
}

#[cfg(not(unix))]
fn is_planted(_: &std::fs::Metadata, _: &Path) -> bool {
    false
}

impl GitDirs {
    /// Finds git's folders for `root`. In a linked worktree or a submodule, `.git` is a file that points to them. An
    /// unpacked archive could point anywhere, so a folder outside the checkout is accepted only if it points back.
    fn of(root: &Path) -> Result<Self, String> {
        let dot_git = root.join(".git");
        let named = first_line(&dot_git).and_then(|line| Some(root.join(line.strip_prefix("gitdir:")?.trim())));
        let worktree = files::resolve(named.as_ref().unwrap_or(&dot_git));
        if !worktree.is_dir() {
            return Err(format!("{} leads to no folder of git's. Run `git worktree repair`", dot_git.display()));
        }
        let leads_to = |name: &str| first_line(&worktree.join(name)).map(|path| files::resolve(&worktree.join(path)));
        let is_ours = worktree.starts_with(root)
            || leads_to("gitdir").is_some_and(|back| back == dot_git)
            || configured_work_tree(&worktree).is_some_and(|back| back == root);
        if !is_ours {
            return Err(format!(
                "{} leads to {}, which does not name this checkout as its own. If it is, run `git worktree repair`, \
                 or for a main worktree `git config core.worktree \"$PWD\"`",
                dot_git.display(),
                worktree.display()
            ));
        }
        let is_linked_from = |common: &PathBuf| worktree.parent() == Some(&common.join("worktrees"));
        let common = leads_to("commondir").filter(is_linked_from).unwrap_or_else(|| worktree.clone());
        Ok(Self { worktree, common })
    }
}

/// The checkout that a submodule's git folder says it belongs to.
fn configured_work_tree(git_dir: &Path) -> Option<PathBuf> {
    let files = ["config.worktree", "config"].into_iter().map(|name| git_dir.join(name)).filter(|path| path.is_file());
    let mut configs =
        files.filter_map(|path| gix_config::File::from_path_no_includes(path, gix_config::Source::Local).ok());
    let written = configs.find_map(|config| config.path("core.worktree"))?;
    Some(files::resolve(&git_dir.join(written.interpolate(Default::default()).ok()?)))
}

fn first_line(file: &Path) -> Option<String> {
    let mut text = String::new();
    Location::from(file).open_exactly().ok()?.take(8192).read_to_string(&mut text).ok()?;
    text.lines().next().map(str::to_owned)
}
