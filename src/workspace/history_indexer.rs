//! Keeps an index of git's history in step with each checkout's `HEAD`.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;

use super::{
    loaded::{Freshness, Loaded},
    reloadable::{Reload, Reloadable, SourceCopy},
    run_mode::RunMode,
};
use crate::{
    config::Settings,
    history::{Log, LogUpdate, TrackedSource},
    retrieval::{
        Analyzer, BlockBuilder,
        tantivy::{Commit, Comparison, IndexStore, TantivyReader},
    },
    support::{
        cache::{CacheKey, CacheKind},
        files,
        text::shorten,
    },
};

const WRITER_HEAP: usize = 32 << 20;
/// How long `HEAD` is taken not to have moved. Its files show most moves at once, but not one that is made from another worktree.
const TRUSTED_HEAD: Duration = Duration::from_secs(2);

pub struct HistoryCopy {
    pub reader: Arc<TantivyReader>,
    /// The name of each source whose history could be read only in part, and why.
    pub damage: Vec<(String, String)>,
}

impl SourceCopy for HistoryCopy {
    const IS_EMBEDDED: bool = false;

    fn reader(&self) -> Option<&Arc<TantivyReader>> {
        Some(&self.reader)
    }
}

impl Loaded<HistoryCopy> {
    /// How the history falls short. That is never a problem of the project's, and makes no document stale.
    pub fn gaps(&self) -> Vec<String> {
        let unfinished = match &self.freshness {
            Freshness::Current => None,
            Freshness::Loading(_) => {
                Some("git's history is still being indexed, which `boop index` waits for.".to_owned())
            }
            Freshness::Failed(cause) => Some(format!("git's history could not be indexed: {}.", shorten(cause, 160))),
        };
        let damage = self.copy.iter().flat_map(|copy| &copy.damage).map(|(name, cause)| {
            let source = if name.is_empty() { "the project" } else { name };
            format!("git's history of {source} is not whole: {}.", shorten(cause, 160))
        });
        unfinished.into_iter().chain(damage).collect()
    }
}

pub struct HistoryIndexer {
    sources: Vec<TrackedSource>,
    builder: BlockBuilder,
    folder: PathBuf,
    store: IndexStore<Log>,
    /// Blocks while the corpus is being indexed, which a long history must not slow down.
    yield_to_corpus: Box<dyn Fn() + Send>,
    /// A repository that was damaged may have been mended, so each process tries it once more.
    has_reloaded: bool,
}

impl HistoryIndexer {
    /// `None` if no source is in a checkout. A hook is too short-lived to need the history.
    pub fn of(
        settings: &Settings,
        analyzer: &Analyzer,
        mode: RunMode,
        yield_to_corpus: Box<dyn Fn() + Send>,
    ) -> Option<Self> {
        let sources: Vec<_> =
            settings.corpus.iter().filter(|_| mode != RunMode::Hook).filter_map(TrackedSource::of).collect();
        let mut key = CacheKey::new(CacheKind::History).with("language", analyzer.language().name());
        for TrackedSource { source, .. } in &sources {
            key = key.with_path("path", &files::resolve(&source.location.path)).with("name", &source.name);
            key = key.with("masks", [u8::from(source.masks_secrets)]);
        }
        let folder = key.folder_in(&settings.index_dir);
        (!sources.is_empty()).then(|| Self {
            sources,
            builder: BlockBuilder { analyzer: analyzer.clone(), index_chars: None },
            store: IndexStore::new(folder.clone(), WRITER_HEAP),
            folder,
            yield_to_corpus,
            has_reloaded: false,
        })
    }

    fn copy(&self, commit: &Commit<Log>) -> HistoryCopy {
        let damage =
            commit.notes.damage().map(|(number, cause)| (self.sources[number].source.name.clone(), cause.to_owned()));
        HistoryCopy { reader: commit.reader.clone(), damage: damage.collect() }
    }
}

impl Reloadable for HistoryIndexer {
    type Copy = HistoryCopy;

    fn checked_paths(&self) -> Vec<PathBuf> {
        self.sources.iter().flat_map(|source| source.head_files().into_iter().chain(source.shallow_file())).collect()
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        Some(self.folder.clone())
    }

    fn previous(&mut self) -> Option<HistoryCopy> {
        self.store.open();
        Some(self.copy(self.store.commit.as_ref()?))
    }

    fn reload(&mut self, job: &mut Reload) -> Result<HistoryCopy> {
        job.trusted_for = Some(TRUSTED_HEAD);
        let retries = !std::mem::replace(&mut self.has_reloaded, true);
        let comparison = self.store.lock_if_behind(|commit| {
            let update = LogUpdate::new(&self.sources);
            let is_behind = |log: &Log| update.is_needed(log) || retries && log.damage().next().is_some();
            match commit.filter(|commit| !job.rebuild && !is_behind(&commit.notes)) {
                Some(_) => Comparison::Current(()),
                None => Comparison::Behind(update),
            }
        });
        if let Comparison::Behind((update, lock)) = comparison {
            let known = self.store.commit.as_ref().filter(|_| !job.rebuild).map(|commit| commit.notes.clone());
            self.store.write(&lock, known.is_some(), self.builder.clone(), 1, |sink| {
                Ok((update.apply(&known.clone().unwrap_or_default(), sink, job.progress, &self.yield_to_corpus)?, ()))
            })?;
        }
        Ok(self.copy(self.store.commit.as_ref().expect("an update leaves a commit")))
    }
}
