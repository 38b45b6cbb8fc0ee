//! Everything that boop knows, kept fresh: the corpus, the snapshot, the org and the journal.
//! A call sees them through a [`View`].

mod corpus_source;
mod grace;
mod health;
mod loaded;
mod org_source;
mod pace;
mod reloading;
mod routing;
mod run_mode;
mod semantic;
mod snapshot_source;
mod source;
mod surroundings;
mod survey;
mod upkeep;
mod view;
mod watch;

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result};

use self::{
    corpus_source::{CorpusCopy, CorpusSource},
    org_source::OrgSource,
    reloading::Reloading,
    semantic::{EmbeddingSink, Semantic},
    snapshot_source::{SnapshotCopy, SnapshotSource},
    source::Source,
};
pub use self::{
    run_mode::RunMode,
    semantic::{Standing, embed_in_background},
    survey::{IndexState, Survey},
    upkeep::tidy_caches_daily,
    view::{Searched, View},
};
use crate::{
    config::Settings,
    contracts::Caller,
    corpus::{self, Corpus},
    graph::Org,
    memory,
    retrieval::{
        Analyzer, BlockBuilder, NaturalLanguage,
        opensearch::{Cluster, Uploaded},
    },
    support::{cache::Progress, deadline::Deadline},
};

/// How long a call to a server waits, for everything together.
const MAX_WAIT: Duration = Duration::from_secs(20);

pub struct Workspace {
    pub settings: Settings,
    pub analyzer: Analyzer,
    pub memory: memory::Store,
    /// The corpus as it is on this machine's disk.
    pub files: Corpus,
    /// In place of `corpus`, when the documents are in OpenSearch.
    pub cluster: Option<Arc<Cluster>>,
    mode: RunMode,
    corpus: Option<Reloading<CorpusCopy>>,
    snapshot: Option<Reloading<SnapshotCopy>>,
    org: Option<Reloading<Org>>,
    semantic: Option<Arc<Semantic>>,
    cache_folders: Vec<PathBuf>,
}

impl Workspace {
    pub fn new(settings: Settings, mode: RunMode) -> Result<Arc<Self>> {
        let language = NaturalLanguage::named(&settings.language).context("`retrieval.language`")?;
        let analyzer = Analyzer::new(language);
        let memory = memory::Store::open(&settings, &analyzer)?;
        let files = Corpus::of(&settings);
        let cluster = settings.adapters.opensearch.as_ref().map(|cluster| Cluster::new(cluster, language));
        let semantic =
            |embeddings| Semantic::new(embeddings, settings.index_dir.clone(), memory.index.cache_folder.clone());
        let corpus = CorpusSource::of(&files, &settings, &analyzer, mode);
        let snapshot = SnapshotSource::of(&settings, &analyzer);
        let cache_folders = [
            corpus.as_ref().and_then(Source::cache_folder),
            snapshot.as_ref().and_then(Source::cache_folder),
            files.conversions.folder().map(PathBuf::from),
            Some(memory.index.cache_folder.clone()),
        ];
        let workspace = Arc::new(Self {
            cache_folders: cache_folders.into_iter().flatten().collect(),
            semantic: settings.adapters.embeddings.clone().map(semantic).map(Arc::new),
            corpus: corpus.map(Reloading::new),
            snapshot: snapshot.map(Reloading::new),
            org: settings.org.clone().map(OrgSource).map(Reloading::new),
            cluster: cluster.transpose()?.map(Arc::new),
            memory,
            files,
            analyzer,
            settings,
            mode,
        });
        workspace.note_use_of_caches();
        if mode == RunMode::Server {
            workspace.wake();
        }
        Ok(workspace)
    }

    pub fn deadline_for(&self, caller: &Caller) -> Deadline {
        let at = (self.mode == RunMode::Server).then(|| caller.arrival + MAX_WAIT);
        Deadline::new(at, caller.cancellation.clone())
    }

    /// Starts every reload that is due, so that they run side by side.
    fn wake(&self) {
        if let Some(corpus) = &self.corpus {
            corpus.wake();
        }
        if let Some(snapshot) = &self.snapshot {
            snapshot.wake();
        }
        if let Some(org) = &self.org {
            org.wake();
        }
    }

    /// Makes the next use build everything from the sources again.
    pub fn distrust_caches(&self) {
        if let Some(corpus) = &self.corpus {
            corpus.distrust();
        }
        if let Some(snapshot) = &self.snapshot {
            snapshot.distrust();
        }
    }

    /// How far indexing has come, in percent, while it runs.
    pub fn progress(&self) -> Option<u64> {
        self.corpus.as_ref().and_then(Reloading::progress).or_else(|| self.snapshot.as_ref()?.progress())
    }

    /// What a command is waiting for, and how far that has come in percent.
    pub fn activity(&self) -> Option<(&'static str, u64)> {
        let of_model = |semantic: &Arc<Semantic>| {
            Some((
                if semantic.is_loaded() { "Embedding" } else { "Downloading the model" },
                semantic.progress.percent()?,
            ))
        };
        self.progress().map(|percent| ("Indexing", percent)).or_else(|| self.semantic.as_ref().and_then(of_model))
    }

    /// Sends the corpus to OpenSearch, if there are both. A machine without the corpus must not empty the index.
    pub fn upload_corpus(&self, rebuild: bool, progress: &Progress) -> Result<Option<Uploaded>> {
        let Some(cluster) = self.cluster.as_ref().filter(|_| !self.settings.corpus.is_empty()) else { return Ok(None) };
        let corpus = &self.files;
        if rebuild {
            corpus.conversions.forget_unfinished();
        }
        let builder = BlockBuilder { analyzer: self.analyzer.clone(), index_chars: self.settings.index_chars };
        let mut uploaded = cluster.upload(corpus, builder.clone(), rebuild, progress)?;
        if let Some(semantic) = &self.semantic {
            let embed = || {
                let sink = EmbeddingSink::new(semantic, builder)?;
                corpus::read_all(corpus, &sink, progress)?;
                sink.flush()
            };
            uploaded.warnings.extend(embed().err().map(|error| format!("not all of it was embedded: {error:#}")));
        }
        Ok(Some(uploaded))
    }
}
