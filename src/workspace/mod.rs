//! Keeps every source fresh: the corpus, its history, the snapshot, the org and the memories. A call sees them through a [`View`].

mod busy_files;
mod corpus_indexer;
mod corpus_lister;
mod damage;
mod grace;
mod health;
mod history_indexer;
mod loaded;
mod org_file;
mod part;
mod reloadable;
mod reloading;
mod run_mode;
mod searching;
mod snapshot_indexer;
mod surroundings;
mod upkeep;
mod view;
mod watch;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};

use self::{
    corpus_indexer::{CorpusCopy, CorpusIndexer},
    history_indexer::{HistoryCopy, HistoryIndexer},
    org_file::OrgFile,
    part::Part,
    reloading::Reloading,
    snapshot_indexer::{SnapshotCopy, SnapshotIndexer},
};
pub use self::{
    damage::retry_on_damage,
    health::{Coverage, SourceState},
    loaded::Freshness,
    run_mode::RunMode,
    searching::Searched,
    upkeep::tidy_caches_daily,
    view::View,
};
use crate::{
    config::Settings,
    contracts::Caller,
    corpus::{self, Corpus},
    graph::Org,
    memory,
    retrieval::{
        Analyzer, BlockBuilder, NaturalLanguage,
        meaning::{EmbeddingService, EmbeddingSink, embed_in_background},
        opensearch::{Cluster, Uploaded},
    },
    support::{cache::Progress, deadline::Deadline},
};

/// How long a call to a server waits, for everything together.
const MAX_WAIT: Duration = Duration::from_secs(20);

pub struct Workspace {
    pub settings: Settings,
    pub analyzer: Analyzer,
    pub memory: Arc<memory::Store>,
    /// The corpus as it is on this machine's disk.
    pub files: Corpus,
    /// Holds the documents in place of the local index, if OpenSearch is configured.
    pub cluster: Option<Arc<Cluster>>,
    /// `None` if search by meaning is off.
    pub embeddings: Option<Arc<EmbeddingService>>,
    mode: RunMode,
    corpus: Option<Reloading<CorpusCopy>>,
    history: Option<Reloading<HistoryCopy>>,
    snapshot: Option<Reloading<SnapshotCopy>>,
    org: Option<Reloading<Org>>,
}

impl Workspace {
    pub fn new(settings: Settings, mode: RunMode) -> Result<Arc<Self>> {
        let language = NaturalLanguage::named(&settings.language).context("`retrieval.language`")?;
        let analyzer = Analyzer::new(language);
        let memory = Arc::new(memory::Store::open(&settings, &analyzer)?);
        let files = Corpus::of(&settings);
        let cluster = settings.adapters.opensearch.as_ref().map(|cluster| Cluster::new(cluster, language));
        let is_server = mode == RunMode::Server;
        let embeddings = |model| EmbeddingService::new(model, settings.index_dir.clone(), memory.clone(), is_server);
        let corpus = CorpusIndexer::of(&files, &settings, &analyzer, mode).map(Reloading::new);
        let history = corpus
            .as_ref()
            .and_then(|corpus| HistoryIndexer::of(&settings, &analyzer, mode, Box::new(corpus.waiter())));
        let workspace = Arc::new(Self {
            embeddings: settings.adapters.embeddings.clone().map(embeddings).map(Arc::new),
            corpus,
            history: history.map(Reloading::new),
            snapshot: SnapshotIndexer::of(&settings, &analyzer).map(Reloading::new),
            org: settings.org.clone().map(OrgFile).map(Reloading::new),
            cluster: cluster.transpose()?.map(Arc::new),
            memory,
            files,
            analyzer,
            settings,
            mode,
        });
        workspace.note_use_of_caches();
        if is_server {
            workspace.wake();
            workspace.start_embedding();
        }
        Ok(workspace)
    }

    /// The memories come first, so that they are embedded first: they are the fewest, and the most often new.
    fn parts(&self) -> impl Iterator<Item = &dyn Part> {
        let parts: [Option<&dyn Part>; 5] = [
            Some(&*self.memory),
            self.corpus.as_ref().map(|corpus| corpus as _),
            self.snapshot.as_ref().map(|snapshot| snapshot as _),
            self.org.as_ref().map(|org| org as _),
            self.history.as_ref().map(|history| history as _),
        ];
        parts.into_iter().flatten()
    }

    fn start_embedding(self: &Arc<Self>) {
        let Some(embeddings) = &self.embeddings else { return };
        let workspace = Arc::downgrade(self);
        let readers_of = |workspace: Arc<Self>| {
            workspace.parts().filter(|part| part.is_embedded()).filter_map(Part::latest_reader).collect()
        };
        embed_in_background(embeddings, move || workspace.upgrade().map(readers_of).unwrap_or_default());
    }

    pub fn deadline_for(&self, caller: &Caller) -> Deadline {
        let at = (self.mode == RunMode::Server).then(|| caller.arrival + MAX_WAIT);
        Deadline::new(at, caller.cancellation.clone())
    }

    /// Starts every reload that is due, so that they run side by side.
    fn wake(&self) {
        self.parts().for_each(Part::wake);
    }

    /// Waits until the history is indexed, which nothing else does. Returns a warning for whatever could not be read.
    pub fn index_history(&self) -> Vec<String> {
        let history = self.history.as_ref().map(|history| history.load(&Deadline::default()));
        history.iter().flat_map(|history| history.gaps()).collect()
    }

    /// Makes the next use build everything from the sources again.
    pub fn distrust_caches(&self) {
        self.parts().for_each(Part::distrust_cache);
    }

    /// How far indexing has come, in percent, while it runs.
    pub fn progress(&self) -> Option<u64> {
        self.parts().find_map(Part::progress)
    }

    /// What a command is waiting for, and how far that has come in percent.
    pub fn activity(&self) -> Option<(&'static str, u64)> {
        self.progress().map(|percent| ("Indexing", percent)).or_else(|| self.embeddings.as_ref()?.activity())
    }

    /// Sends the corpus to OpenSearch, if both are configured. A machine without the corpus must not empty the index.
    pub fn upload_corpus(&self, rebuild: bool, progress: &Progress) -> Result<Option<Uploaded>> {
        let Some(cluster) = self.cluster.as_ref().filter(|_| !self.settings.corpus.is_empty()) else { return Ok(None) };
        let corpus = &self.files;
        if rebuild {
            corpus.conversions.forget_unfinished();
        }
        let builder = BlockBuilder { analyzer: self.analyzer.clone(), index_chars: self.settings.index_chars };
        let mut uploaded = cluster.upload(corpus, builder.clone(), rebuild, progress)?;
        if let Some(embeddings) = &self.embeddings {
            let embed = || {
                let sink = EmbeddingSink::new(embeddings, builder)?;
                corpus::read_all(corpus, &sink, progress)?;
                sink.flush()
            };
            uploaded.warnings.extend(embed().err().map(|error| format!("not all of it was embedded: {error:#}")));
        }
        Ok(Some(uploaded))
    }
}
