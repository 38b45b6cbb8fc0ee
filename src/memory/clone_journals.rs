//! The journals in `.git/boop/`, which no git command touches. Each project of a checkout has one.

use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::{
    journal::has_entries,
    shared_files::{self, SharedFolder},
};
use crate::{
    config::{DEFAULT_FILE, Project},
    git::Checkout,
    support::files::{self, Location},
};

/// How many shared files' ids are looked up in a journal, to tell whether it belongs to a project that has moved.
const SAMPLE_SIZE: usize = 50;

pub struct CloneJournals<'a> {
    checkout_root: &'a Path,
    git_folder: &'a Path,
}

impl<'a> CloneJournals<'a> {
    /// The error says why git's folder cannot be used.
    pub fn of(checkout: &'a Checkout) -> Result<Self, String> {
        Ok(Self { checkout_root: &checkout.root, git_folder: &checkout.dirs.as_ref()?.common })
    }

    /// Returns the project's journal. After `git mv`, a project keeps the journal that wrote its shared files.
    pub fn in_use_by(&self, project: &Path, shared_folder: &Location) -> Location {
        let own = self.named_after(project);
        if has_entries(&own.path) {
            return own;
        }
        let mut moved = self.subprojects().filter(|folder| !folder.exists()).map(|folder| self.named_after(&folder));
        moved.find(|journal| has_written_to(journal, shared_folder)).unwrap_or(own)
    }

    /// Returns the journal of the nearest former project (its `boop.json` is gone) that contains the working folder and
    /// lies below `project`'s root.
    pub fn nearest_below(&self, project: &Project) -> Option<Location> {
        let is_below = |folder: &&Path| folder.starts_with(&project.root) && *folder != project.root;
        let folders = project.working_folder.ancestors().take_while(is_below);
        let former = folders.filter(|folder| !folder.join(DEFAULT_FILE).exists());
        former.map(|folder| self.named_after(folder)).find(|journal| has_entries(&journal.path))
    }

    pub fn of_absent_projects(&self) -> impl Iterator<Item = Location> {
        self.subprojects().filter(|folder| !folder.join(DEFAULT_FILE).exists()).map(|folder| self.named_after(&folder))
    }

    /// Returns the journal's path for `project`. A project below the checkout's root has its path in the file name.
    fn named_after(&self, project: &Path) -> Location {
        let below = files::slashed(project.strip_prefix(self.checkout_root).unwrap_or(project));
        let separator = if below.is_empty() { "" } else { "@" };
        let name = format!("project{separator}{}.journal.jsonl", percent_encode(&below, NON_ALPHANUMERIC));
        Location::from(self.git_folder.join("boop").join(name)).within(self.git_folder)
    }

    /// The folders below the checkout's root that have a journal.
    fn subprojects(&self) -> impl Iterator<Item = PathBuf> {
        self.git_folder.join("boop").read_dir().into_iter().flatten().flatten().filter_map(|file| {
            let name = file.file_name();
            let below = name.to_str()?.strip_prefix("project@")?.strip_suffix(".journal.jsonl")?;
            Some(self.checkout_root.join(&*percent_decode_str(below).decode_utf8_lossy()))
        })
    }
}

fn has_written_to(journal: &Location, shared_folder: &Location) -> bool {
    let Ok(Some(folder)) = SharedFolder::open(shared_folder) else { return false };
    let lines = std::fs::read(&journal.path).unwrap_or_default();
    let newest_first = folder.files().unwrap_or_default().into_iter().rev().take(SAMPLE_SIZE);
    let mut ids = newest_first.filter_map(|(name, _)| shared_files::parse(&folder.read(&name).ok()?.1).ok()?.subject());
    ids.any(|id| memchr::memmem::find(&lines, format!("{id:?}").as_bytes()).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_never_change() {
        let journals = CloneJournals { checkout_root: "/a".as_ref(), git_folder: "/a/.git".as_ref() };
        let journal_of = |project: &str| journals.named_after(project.as_ref()).path;
        assert_eq!(journal_of("/a"), Path::new("/a/.git/boop/project.journal.jsonl"));
        assert_eq!(journal_of("/a/apps/web"), Path::new("/a/.git/boop/project@apps%2Fweb.journal.jsonl"));
    }
}
