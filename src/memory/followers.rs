//! Keeps one set of entries up to date with all the journals and shared files.

use std::{io, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};

use super::{
    entries::{Entries, Origins},
    journal::{Follower, Outcome},
    places::Places,
    shared_files::SharedFollower,
};
use crate::support::files::Location;

pub struct Followers {
    /// Copy-on-write: cloned before a change if a tool call still holds it.
    pub entries: Arc<Entries>,
    /// Set when new lines were read from the working tree, since the journal may have to copy some of them.
    pub has_news_from_working_tree: bool,
    /// The project's own journal is first, so that no other file can override the content of its entries.
    journals: Vec<Follower>,
    shared: Option<SharedFollower>,
    /// The files, other than the project's journal, that cannot be read at all, each with the reason.
    unreadable: Vec<(PathBuf, String)>,
    /// The ids that have vanished from a journal that this process writes to, each with that journal.
    lost: Vec<(Arc<str>, PathBuf)>,
}

/// A file or folder of memories that is not read in full.
pub struct Shortfall {
    pub path: PathBuf,
    pub cause: String,
    /// How to fix it. If this is set, `status` reports the shortfall as a problem.
    pub remedy: Option<&'static str>,
}

impl Followers {
    pub fn new(places: &Places) -> Self {
        let follow = |origins| move |journal: &Location| Follower::new(journal.clone(), origins);
        let mut journals = vec![Follower::new(places.journal.clone(), Origins::JOURNAL)];
        journals.extend(places.of_absent_project.iter().map(follow(Origins::JOURNAL | Origins::ABSENT_PROJECT)));
        journals.extend(places.earlier.iter().map(follow(Origins::empty())));
        journals.extend(places.personal.iter().map(follow(Origins::PERSONAL)));
        journals.extend(places.committed.iter().map(follow(Origins::COMMITTED_JOURNAL)));
        Self {
            entries: Arc::default(),
            has_news_from_working_tree: false,
            journals,
            shared: places.sharing.as_ref().map(|sharing| SharedFollower::new(sharing.folder.clone())),
            unreadable: Vec::new(),
            lost: Vec::new(),
        }
    }

    pub fn is_current(&self) -> bool {
        self.journals.iter().all(Follower::is_current) && self.shared.as_ref().is_none_or(SharedFollower::is_current)
    }

    /// Reads what is new in every file, and fails only if the project's own journal is unreadable. `just_written` is a
    /// journal that this process has appended to, and has kept locked since it last read it.
    pub fn catch_up(&mut self, just_written: Option<&Location>) -> Result<()> {
        while self.read_on(just_written)? == Outcome::Rewritten {
            self.start_again();
        }
        let entries = &self.entries;
        self.lost.retain(|(id, _)| entries.overlay.find(id).is_none() && !entries.is_forgotten(id));
        Ok(())
    }

    fn read_on(&mut self, just_written: Option<&Location>) -> Result<Outcome> {
        let mut outcomes = Vec::new();
        for follower in &mut self.journals {
            let outcome = follower.read_on(&mut self.entries, just_written == Some(&follower.journal));
            outcomes.push((&follower.journal, follower.origins, outcome));
        }
        if let Some(follower) = &mut self.shared {
            let outcome = follower.read_on(&mut self.entries);
            outcomes.push((&follower.folder, Origins::SHARED_FILE, outcome));
        }
        let has = |wanted| outcomes.iter().any(|(.., outcome)| outcome.as_ref().is_ok_and(|found| *found == wanted));
        if has(Outcome::Rewritten) {
            return Ok(Outcome::Rewritten);
        }
        if has(Outcome::Grown) {
            Arc::make_mut(&mut self.entries).settle();
        }
        self.unreadable.clear();
        let mut failure: Result<_> = Ok(Outcome::Unchanged);
        for (file, origins, outcome) in outcomes {
            match outcome {
                Ok(outcome) => {
                    self.has_news_from_working_tree |= outcome == Outcome::Grown && origins.is_only_in_working_tree();
                }
                Err(error) if origins == Origins::JOURNAL => {
                    failure = io::Result::Err(error).with_context(|| format!("cannot read the journal {file}"));
                }
                Err(error) => self.unreadable.push((file.path.clone(), error.to_string())),
            }
        }
        failure
    }

    fn start_again(&mut self) {
        for follower in &mut self.journals {
            if follower.origins.intersects(Origins::JOURNAL | Origins::PERSONAL) {
                let ids = self.entries.overlay.nodes().map(|(_, node)| &node.id);
                let held = ids.filter(|id| self.entries.origins_of(id).contains(follower.origins));
                // `catch_up` removes from `lost` the ids that are read again.
                self.lost.extend(held.map(|id| (id.clone(), follower.journal.path.clone())));
            }
            follower.rewind();
        }
        self.lost.sort_unstable();
        self.lost.dedup();
        if let Some(follower) = &mut self.shared {
            follower.rewind();
        }
        self.entries = Arc::new(Entries::after(&self.entries));
    }

    pub fn shortfalls(&self) -> Vec<Shortfall> {
        let mut shortfalls = Vec::new();
        let mut note = |file: &Location, count: usize, cause: &str, remedy| {
            if count > 0 {
                shortfalls.push(Shortfall {
                    path: file.path.clone(),
                    cause: format!("{count} of its {cause}"),
                    remedy,
                });
            }
        };
        for Follower { journal, damaged_lines, .. } in &self.journals {
            let lost = self.lost.iter().filter(|(_, path)| *path == journal.path).count();
            let remedy = "Restore the file from git or a backup, or restart boop to go on without them";
            note(journal, lost, "entries have vanished since boop read them", Some(remedy));
            note(journal, *damaged_lines, "lines cannot be read, and `status` says which", None);
        }
        if let Some(follower) = &self.shared {
            note(&follower.folder, follower.skipped_files(), "files cannot be read, and `status` says which", None);
        }
        let unreadable = self.unreadable.iter().cloned().map(|(path, cause)| Shortfall { path, cause, remedy: None });
        shortfalls.into_iter().chain(unreadable).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let unreadable = self.unreadable.iter().map(|(path, cause)| format!("cannot read {}: {cause}", path.display()));
        let of_shared = self.shared.iter().flat_map(SharedFollower::warnings);
        self.journals.iter().flat_map(Follower::warnings).chain(of_shared).chain(unreadable).collect()
    }
}
