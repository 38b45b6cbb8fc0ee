//! Loads the model, and lends it to calls. A command embeds all that it searches, and a call to a server only a little.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::{Condvar, Mutex};

use super::{
    catalog::{Catalogs, VectorCount},
    hub::is_default_model_missing,
    model::{Model, Privacy, Text},
    nearest::Meaning,
    state::EmbeddingState,
};
use crate::{
    config::{Embeddings, ModelSource},
    retrieval::{Damaged, IndexReader, Searcher, check_query},
    support::{cache::Progress, deadline::Deadline, parallel, text::first_chars},
};

/// How many texts each thread embeds before it lets other processes, and the latest queries' hits, go first.
pub(super) const ROUND_TEXTS: usize = 128;
/// How long after a server's start its calls wait for the model to load.
const MODEL_WAIT: Duration = Duration::from_secs(5);
/// A call waits this long for its query's vector even if its deadline has passed.
const LEAST_QUERY_WAIT: Duration = Duration::from_secs(1);
const LONGEST_QUERY_WAIT: Duration = Duration::from_secs(5);
/// A call embeds up to this many passages itself, so that an edit or a new memory shows in the very next answer.
const FEW_TEXTS: usize = 16;
const FEW_TEXTS_WAIT: Duration = Duration::from_millis(200);
const QUERY_CHARS: usize = 1500;

/// The owner of the memories' vectors, which are kept apart so that forgetting a memory can erase them.
pub trait MemoryVectors: Send + Sync {
    fn folder(&self) -> PathBuf;

    /// Erases the vectors of the memories that were forgotten while `embedded` was being embedded.
    fn erase_forgotten(&self, embedded: &[Text]) -> Result<()>;
}

pub struct EmbeddingService {
    settings: Embeddings,
    cache_root: PathBuf,
    memories: Arc<dyn MemoryVectors>,
    /// A server has a background thread that loads the model and embeds. A command does both itself.
    is_server: bool,
    started: Instant,
    pub(super) catalogs: Arc<Catalogs>,
    progress: Progress,
    /// `None` until the first attempt to load the model has ended. The error says why the model is out of service.
    model: Mutex<Option<Result<Arc<Model>, String>>>,
    model_changed: Condvar,
}

impl EmbeddingService {
    /// Loads nothing yet.
    pub fn new(settings: Embeddings, cache_root: PathBuf, memories: Arc<dyn MemoryVectors>, is_server: bool) -> Self {
        Self {
            settings,
            cache_root,
            memories,
            is_server,
            started: Instant::now(),
            catalogs: Arc::default(),
            progress: Progress::default(),
            model: Mutex::default(),
            model_changed: Condvar::new(),
        }
    }

    /// Makes `searcher` rank by the meaning of `query` too. If the model fails, the searcher only gets a gap.
    pub fn add_meaning(&self, searcher: &mut Searcher, query: &str, deadline: &Deadline) -> Result<()> {
        check_query(query)?;
        let indexes = &mut searcher.indexes;
        let state = self.with_model(deadline, |model| {
            let count = self.catch_up(model, &indexes.readers, deadline)?;
            let deadline = deadline.at_least(LEAST_QUERY_WAIT).sooner(LONGEST_QUERY_WAIT);
            let vector = model.embed_query(first_chars(query.trim(), QUERY_CHARS), &deadline)?;
            indexes.meaning = Some(Meaning::new(model.clone(), self.catalogs.clone(), vector));
            Ok(count)
        })?;
        searcher.gaps.extend(state.gap());
        Ok(())
    }

    /// How far embedding `readers` has come. A command finishes the work first.
    pub fn state(&self, readers: &[Arc<dyn IndexReader>], deadline: &Deadline) -> EmbeddingState {
        let state = self.with_model(deadline, |model| self.catch_up(model, readers, deadline));
        state.unwrap_or_else(|damaged| EmbeddingState::Failed(damaged.to_string()))
    }

    /// How far embedding `readers` has come, without downloading or embedding anything.
    pub fn inspect(&self, readers: &[Arc<dyn IndexReader>], deadline: &Deadline) -> EmbeddingState {
        if self.may_download() && is_default_model_missing() {
            return EmbeddingState::Loading;
        }
        let state = self.with_model(deadline, |model| self.catalogs.count(readers, model));
        state.unwrap_or_else(|damaged| EmbeddingState::Failed(damaged.to_string()))
    }

    /// What a command is waiting for, and how far that has come in percent.
    pub fn activity(&self) -> Option<(&'static str, u64)> {
        let label = if self.working_model().is_some() { "Embedding" } else { "Downloading the model" };
        Some((label, self.progress.percent()?))
    }

    pub fn vectors_folder(&self) -> Option<PathBuf> {
        self.working_model().map(|model| model.shared_folder.clone())
    }

    pub fn has_failed(&self) -> bool {
        matches!(*self.model.lock(), Some(Err(_)))
    }

    pub(super) fn may_download(&self) -> bool {
        matches!(self.settings.source, ModelSource::Default { may_download: true })
    }

    fn working_model(&self) -> Option<Arc<Model>> {
        self.model.lock().clone()?.ok()
    }

    /// Loads the model if it is not in service, however long that takes.
    pub(super) fn load(&self) -> Result<Arc<Model>> {
        if let Some(model) = self.working_model() {
            return Ok(model);
        }
        let model = Arc::new(Model::load(&self.settings, &self.cache_root, &self.memories.folder(), &self.progress)?);
        self.progress.start(0);
        *self.model.lock() = Some(Ok(model.clone()));
        self.model_changed.notify_all();
        Ok(model)
    }

    /// Takes the model out of service, so that no call waits for it until it has been seen to work again.
    pub(super) fn fail(&self, error: &anyhow::Error) -> EmbeddingState {
        let cause = format!("{error:#}");
        *self.model.lock() = Some(Err(cause.clone()));
        self.model_changed.notify_all();
        EmbeddingState::Failed(cause)
    }

    pub(super) fn embed(&self, model: &Model, texts: &[Text], threads: usize, deadline: &Deadline) -> Result<()> {
        let outcome = model.embed_texts(texts, threads, deadline);
        if texts.iter().any(|text| text.privacy == Privacy::Journal) {
            self.memories.erase_forgotten(texts)?;
        }
        outcome
    }

    /// Runs `work` once the model is loaded. Only a damaged index is an error: a model's failure is a state.
    fn with_model(
        &self,
        deadline: &Deadline,
        work: impl FnOnce(&Arc<Model>) -> Result<VectorCount>,
    ) -> Result<EmbeddingState> {
        let model = match self.wait_for_model(deadline) {
            Some(Ok(model)) => Ok(model),
            Some(Err(cause)) => return Ok(EmbeddingState::Failed(cause)),
            None if self.is_server => return Ok(EmbeddingState::Loading),
            None => self.load(),
        };
        match model.and_then(|model| work(&model)) {
            Ok(count) => Ok(EmbeddingState::Working(count)),
            Err(error) if error.is::<Damaged>() => Err(error),
            Err(error) => Ok(self.fail(&error)),
        }
    }

    fn wait_for_model(&self, deadline: &Deadline) -> Option<Result<Arc<Model>, String>> {
        let deadline = deadline.sooner(MODEL_WAIT.saturating_sub(self.started.elapsed()));
        let mut model = self.model.lock();
        while self.is_server
            && model.is_none()
            && let Some(pause) = deadline.next_pause()
        {
            self.model_changed.wait_for(&mut model, pause);
        }
        model.clone()
    }

    fn catch_up(&self, model: &Model, readers: &[Arc<dyn IndexReader>], deadline: &Deadline) -> Result<VectorCount> {
        let mut count = self.catalogs.count(readers, model)?;
        let embed_some = |limit, threads, deadline: &Deadline| {
            self.embed(model, &self.catalogs.unembedded(readers, model, limit)?, threads, deadline)?;
            self.catalogs.count(readers, model)
        };
        if self.is_server {
            let are_few = (1..=FEW_TEXTS).contains(&count.missing);
            // A slow server is not a broken one, so what is not done in time is left to the background thread.
            let caught_up = are_few.then(|| embed_some(FEW_TEXTS, 1, &deadline.sooner(FEW_TEXTS_WAIT)).ok());
            return Ok(caught_up.flatten().unwrap_or(count));
        }
        let cores = *parallel::CORES;
        self.progress.start(count.missing as u64);
        while count.missing > 0 {
            let missing_before = count.missing;
            count = embed_some(ROUND_TEXTS * cores, cores, deadline)?;
            // Only memories that are being forgotten can stay without a vector.
            if count.missing >= missing_before {
                break;
            }
            self.progress.advance((missing_before - count.missing) as u64);
        }
        self.progress.start(0);
        Ok(count)
    }
}
