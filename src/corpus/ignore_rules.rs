//! What ignore files leave out.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::skip::Skip;
use crate::files::{self, Location};

/// A rule in an earlier one of these beats any rule in a later one, whatever their folders.
pub const IGNORE_FILES: [&str; 4] = [".boopignore", ".ignore", ".gitignore", ".git/info/exclude"];
/// How many of [`IGNORE_FILES`] are not git's.
const OWN_FILES: usize = 2;
const MAX_BYTES: u64 = 4 << 20;

/// The rules that hold in one folder.
#[derive(Clone, Debug, Default)]
pub struct IgnoreRules {
    /// For each of [`IGNORE_FILES`], those that apply, outermost first.
    files: [Vec<Arc<Gitignore>>; 4],
}

/// The folders above `root` whose ignore files apply to it, innermost first. None is above its checkout.
pub fn folders_above(root: &Path) -> impl Iterator<Item = &Path> {
    let count = root.ancestors().position(is_checkout).unwrap_or(usize::MAX);
    root.ancestors().skip(1).take(count)
}

fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").exists()
}

impl IgnoreRules {
    /// What a source inherits from the folders above it.
    pub fn above(root: &Path) -> Self {
        let folders: Vec<_> = folders_above(root).collect();
        // Those folders may be other people's, and closed to this user.
        folders.into_iter().rev().fold(Self::default(), |rules, folder| rules.entering(folder).unwrap_or(rules))
    }

    /// These rules, and those of `folder` itself. An error means that what is to be left out is unknown.
    pub fn entering(&self, folder: &Path) -> io::Result<Self> {
        let mut rules = self.clone();
        if is_checkout(folder) {
            // As in git. The other files are there to keep things from being searched, wherever they lie.
            rules.files[OWN_FILES..].fill(Vec::new());
        }
        for (name, applying) in IGNORE_FILES.iter().zip(&mut rules.files) {
            applying.extend(read(folder, locate(folder, name))?.map(Arc::new));
        }
        Ok(rules)
    }

    pub fn skips(&self, path: &Path, is_folder: bool) -> Option<Skip> {
        let mut strongest_first = self.files.iter().flat_map(|applying| applying.iter().rev());
        let rule = strongest_first.find_map(|file| file.matched(path, is_folder).inner().copied())?;
        let file = rule.from().map(|file| file.display().to_string()).unwrap_or_default();
        (!rule.is_whitelist()).then(|| Skip::Ignored { pattern: rule.original().to_owned(), file })
    }
}

/// In a linked worktree or a submodule, `.git` is a file that says where git's folder is.
fn locate(folder: &Path, name: &str) -> PathBuf {
    let linked = || {
        let below_git = name.strip_prefix(".git/")?;
        let git_folder = folder.join(first_line(&folder.join(".git"))?.strip_prefix("gitdir:")?.trim());
        let common_folder = git_folder.join(first_line(&git_folder.join("commondir")).unwrap_or_default());
        Some(files::resolve(&common_folder.join(below_git)))
    };
    linked().unwrap_or_else(|| folder.join(name))
}

fn first_line(file: &Path) -> Option<String> {
    read_text(file).ok()??.lines().next().map(str::to_owned)
}

fn read_text(file: &Path) -> io::Result<Option<String>> {
    if !file.is_file() {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    let outcome = Location::from(file).open_exactly().and_then(|opened| opened.take(MAX_BYTES).read_to_end(&mut bytes));
    outcome.map_err(|error| io::Error::other(format!("{}: {error}", file.display())))?;
    Ok(Some(files::decode(&bytes).0.into_owned()))
}

fn read(folder: &Path, file: PathBuf) -> io::Result<Option<Gitignore>> {
    let Some(text) = read_text(&file)? else { return Ok(None) };
    let mut builder = GitignoreBuilder::new(folder);
    for line in text.split(['\n', '\r']) {
        // git passes over a pattern that it cannot read, too.
        builder.add_line(Some(file.clone()), line).ok();
    }
    builder.build().map(Some).map_err(io::Error::other)
}
