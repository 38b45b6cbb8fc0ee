//! The model, while it works, and what is waiting for it.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::{Condvar, Mutex};

use crate::{
    config::Embeddings,
    retrieval::{
        IndexReader,
        meaning::{Catalogs, Model, Privacy, Text, VectorCount},
    },
    support::{cache::Progress, deadline::Deadline, text::shorten},
};

/// How many texts each thread embeds before other processes, and the latest queries, get their turn.
pub(super) const ROUND_TEXTS: usize = 128;
const MAX_WANTED: usize = 1024;

pub struct Semantic {
    pub settings: Embeddings,
    pub(super) started: Instant,
    cache_root: PathBuf,
    journal_cache: PathBuf,
    pub(super) catalogs: Arc<Catalogs>,
    /// Of a download, and then of a command's embedding.
    pub progress: Progress,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    model: Option<Arc<Model>>,
    failure: Option<String>,
    /// What queries have hit that has no vector, the latest last.
    wanted: Vec<Text>,
}

/// How much of what is indexed can be searched by meaning.
pub enum Standing {
    Loading,
    Failed(String),
    Working(VectorCount),
}

impl Standing {
    pub fn is_building(&self) -> bool {
        matches!(self, Self::Loading | Self::Working(VectorCount { missing: 1.., .. }))
    }

    pub fn problem(&self) -> Option<String> {
        let Self::Failed(cause) = self else { return None };
        Some(format!("search by meaning is out of service: {cause}"))
    }

    pub fn gap(&self) -> Option<String> {
        Some(match self {
            Self::Loading => "Only words were matched: the model is still being loaded, or its server is busy.".into(),
            // A remedy is for whoever asks `status`.
            Self::Failed(cause) => format!("Only words were matched: {}.", shorten(cause.split(". ").next()?, 160)),
            Self::Working(VectorCount { missing: 0, .. }) => return None,
            Self::Working(VectorCount { total, missing }) => {
                format!("{} of {total} passages are embedded so far; the rest match only by words.", total - missing)
            }
        })
    }
}

impl Semantic {
    /// Loads nothing yet.
    pub fn new(settings: Embeddings, cache_root: PathBuf, journal_cache: PathBuf) -> Self {
        Self {
            settings,
            started: Instant::now(),
            cache_root,
            journal_cache,
            catalogs: Arc::default(),
            progress: Progress::default(),
            state: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.state.lock().model.is_some()
    }

    pub fn vectors_folder(&self) -> Option<PathBuf> {
        self.state.lock().model.as_ref().map(|model| model.shared_folder.clone())
    }

    pub fn failure(&self) -> Option<String> {
        self.state.lock().failure.clone()
    }

    /// Loads the model if it is not in service, however long that takes.
    pub(super) fn load(&self) -> Result<Arc<Model>> {
        if let Some(model) = &self.state.lock().model {
            return Ok(model.clone());
        }
        let model = Arc::new(Model::load(&self.settings, &self.cache_root, &self.journal_cache, &self.progress)?);
        self.progress.start(0);
        let mut state = self.state.lock();
        state.model = Some(model.clone());
        state.failure = None;
        self.changed.notify_all();
        Ok(model)
    }

    /// Waits for another thread's first [`Self::load`].
    pub(super) fn loaded(&self, deadline: &Deadline) -> Result<Arc<Model>, Standing> {
        let mut state = self.state.lock();
        while state.model.is_none()
            && state.failure.is_none()
            && let Some(pause) = deadline.next_pause()
        {
            self.changed.wait_for(&mut state, pause);
        }
        state.model.clone().ok_or_else(|| state.failure.clone().map_or(Standing::Loading, Standing::Failed))
    }

    /// Takes the model out of service, so that no call waits for it until it has been seen to work again.
    pub(super) fn fail(&self, error: &anyhow::Error) -> Standing {
        let cause = format!("{error:#}");
        let mut state = self.state.lock();
        state.model = None;
        state.failure = Some(cause.clone());
        self.changed.notify_all();
        Standing::Failed(cause)
    }

    pub(super) fn want(&self, texts: Vec<Text>) {
        if texts.is_empty() {
            return;
        }
        let mut state = self.state.lock();
        state.wanted.extend(texts.into_iter().rev());
        let excess = state.wanted.len().saturating_sub(MAX_WANTED);
        state.wanted.drain(..excess);
        self.changed.notify_all();
    }

    pub(super) fn take_wanted(&self, limit: usize) -> Vec<Text> {
        let wanted = &mut self.state.lock().wanted;
        wanted.split_off(wanted.len().saturating_sub(limit))
    }

    pub(super) fn rest(&self, longest: Duration) {
        let is_idle = |state: &mut State| state.wanted.is_empty() || state.model.is_none();
        self.changed.wait_while_until(&mut self.state.lock(), is_idle, Instant::now() + longest);
    }

    /// Also catches up with what other processes have embedded.
    pub(super) fn tally(&self, readers: &[Arc<dyn IndexReader>], model: &Model) -> Result<VectorCount> {
        model.store(Privacy::Shared).refresh()?;
        model.store(Privacy::Journal).refresh()?;
        self.catalogs.tally(readers, model)
    }
}
