//! The memories of one project, as one process reads and writes them.

use std::{
    io,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::{Mutex, RwLock};

use super::{
    entries::Entries,
    followers::{Followers, Shortfall},
    index::MemoryIndex,
    journal::{Journal, WriteLock, has_entries},
    line::Line,
    places::Places,
    shared_files::{self, SharedFolder},
};
use crate::{
    config::Settings,
    contracts::CallError,
    git::Checkout,
    retrieval::{
        Analyzer,
        meaning::{MemoryVectors, Privacy, Text},
    },
    support::{deadline::Deadline, files::Location},
};

/// How long a read waits before it tries again to copy lines into a journal that could not be written.
const COPY_PAUSE: Duration = Duration::from_secs(5);

pub struct Store {
    pub places: Places,
    pub index: MemoryIndex,
    pub(super) journal: Journal,
    pub(super) of_absent_project: Option<Journal>,
    pub(super) personal: Option<Journal>,
    is_read_only: bool,
    /// The checkout whose user writes. A team's server writes for others.
    pub(super) checkout: Option<Checkout>,
    followers: RwLock<Followers>,
    /// When and why lines could last not be copied from the working tree.
    copy_failure: Mutex<Option<(Instant, String)>>,
}

/// The lines of JSON that a writer decides to add, once it has seen every earlier write.
#[derive(Default)]
pub(super) struct Decision {
    /// Lines that other files have already, and that only the journal is to get.
    pub copied: Vec<String>,
    /// New lines. Each that is marked `shared` also gets a shared file.
    pub new: Vec<String>,
}

impl Store {
    pub fn open(settings: &Settings, analyzer: &Analyzer) -> Result<Self> {
        let places = Places::of(settings)?;
        Ok(Self {
            index: MemoryIndex::new(&places.journal.path, analyzer.clone(), &settings.index_dir),
            journal: Journal::new(places.journal.clone()),
            of_absent_project: places.of_absent_project.clone().map(Journal::new),
            personal: places.personal.clone().map(Journal::new),
            is_read_only: settings.read_only,
            checkout: settings.project.checkout.clone().filter(|_| settings.has_personal_memories),
            followers: RwLock::new(Followers::new(&places)),
            copy_failure: Mutex::default(),
            places,
        })
    }

    /// Every write that any process has acknowledged so far, and every shared file.
    pub fn entries(&self) -> Result<Arc<Entries>> {
        let followers = self.followers.read();
        if followers.is_current() && (!followers.has_news_from_working_tree || self.is_read_only) {
            return Ok(followers.entries.clone());
        }
        drop(followers);
        self.catch_up(None)?;
        self.keep_what_git_could_take();
        Ok(self.followers.read().entries.clone())
    }

    pub(super) fn catch_up(&self, just_written: Option<&Location>) -> Result<Arc<Entries>> {
        let mut followers = self.followers.write();
        followers.catch_up(just_written).map_err(CallError::unavailable)?;
        Ok(followers.entries.clone())
    }

    /// Copies teammates' retractions and corrections into the journal, so that they hold on every branch.
    fn keep_what_git_could_take(&self) {
        let has_just_failed = self.copy_failure.lock().as_ref().is_some_and(|(when, _)| when.elapsed() < COPY_PAUSE);
        if self.is_read_only
            || has_just_failed
            || !std::mem::take(&mut self.followers.write().has_news_from_working_tree)
        {
            return;
        }
        let mut outcome = Ok(());
        if !self.followers.read().entries.lines_to_keep().is_empty() {
            let copy = |entries: &Entries| Ok(Decision { copied: to_json(entries.lines_to_keep()), new: Vec::new() });
            outcome = self.write(&self.journal, &Deadline::passed(), copy).map(drop);
        }
        self.followers.write().has_news_from_working_tree |= outcome.is_err();
        *self.copy_failure.lock() = outcome.err().map(|error| (Instant::now(), format!("{error:#}")));
    }

    pub fn shortfalls(&self) -> Vec<Shortfall> {
        self.followers.read().shortfalls()
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.followers.read().warnings();
        warnings.extend(self.places.warning.clone());
        if let Some((_, cause)) = &*self.copy_failure.lock() {
            warnings.push(format!("teammates' retractions and corrections hold only on this branch: {cause}"));
        }
        for unused in self.places.unused.iter().filter(|journal| has_entries(&journal.path)) {
            warnings.push(format!(
                "the journal {unused} has entries, but is not in use. Name it with --journal, or append it to the one that is"
            ));
        }
        warnings
    }

    /// The folder that new shared files go to, if they go anywhere.
    pub(super) fn shared_folder(&self) -> Option<&Location> {
        self.places.sharing.as_ref().filter(|sharing| sharing.config_file.exists()).map(|sharing| &sharing.folder)
    }

    /// Carries out what `decide` chooses, durably. Gives a warning if it is saved but could not be shared.
    pub(super) fn write(
        &self,
        journal: &Journal,
        deadline: &Deadline,
        decide: impl FnOnce(&Entries) -> Result<Decision>,
    ) -> Result<Option<String>> {
        let refused = |error: io::Error| {
            let journal = &journal.location;
            CallError::Unavailable(format!(
                "nothing was saved, because the journal {journal} cannot be written: {error}"
            ))
        };
        let mut lock = journal.lock(deadline).map_err(refused)?;
        let entries = self.catch_up(None)?;
        let Decision { copied, new } = decide(&entries)?;
        let epoch = entries.epoch;
        // While these are held, reading on would have to copy them.
        drop(entries);
        let lines: Vec<_> = copied.iter().chain(&new).map(String::as_str).collect();
        lock.append(&lines, epoch).map_err(refused)?;

        let shared: Vec<_> =
            new.iter().filter_map(|json| shared_files::parse(json).ok()).filter(|line| line.shared).collect();
        let failure = self.add_shared_files(&shared, &lock).err();
        // The write is safe by now, so a failure to read it back is for the next call to report.
        self.catch_up(Some(&journal.location)).ok();
        Ok(failure.map(|error| format!("It is saved in this clone, but {error:#}. Then run `boop memory share`.")))
    }

    /// Writes a shared file for each line, and returns the files' names. `lock` is the journal's write lock.
    pub(super) fn add_shared_files(&self, lines: &[Line], lock: &WriteLock) -> Result<Vec<String>> {
        let Some(location) = self.shared_folder().filter(|_| !lines.is_empty()) else { return Ok(Vec::new()) };
        let add_all = || {
            let folder = SharedFolder::create(location)?;
            lines.iter().map(|line| folder.add(line, lock)).collect::<io::Result<_>>()
        };
        add_all().map_err(|error| anyhow::anyhow!("no file can be added to {location}: {error}. Mend that folder"))
    }
}

impl MemoryVectors for Store {
    fn folder(&self) -> PathBuf {
        self.index.cache_folder.clone()
    }

    fn erase_forgotten(&self, embedded: &[Text]) -> Result<()> {
        let Ok(entries) = self.entries() else { return Ok(()) };
        let is_gone = |text: &&Text| text.privacy == Privacy::Journal && entries.overlay.find(&text.id).is_none();
        let keys: Vec<_> = embedded.iter().filter(is_gone).map(|text| text.key).collect();
        if keys.is_empty() { Ok(()) } else { self.index.erase_vectors(|key| keys.contains(&key)) }
    }
}

pub(super) fn to_json(lines: Vec<Line>) -> Vec<String> {
    lines.iter().map(Line::to_json).collect()
}
