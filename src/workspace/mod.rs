//! Everything that boop knows, kept fresh: the corpus, the snapshot, the org and the journal.
//! A call sees them through a [`View`].

mod corpus_source;
mod grace;
mod health;
mod journal_index;
mod loaded;
mod memories;
mod org_source;
mod pace;
mod reloading;
mod routing;
mod snapshot_source;
mod source;
mod survey;
mod view;
mod watch;

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result};

use self::{
    corpus_source::{CorpusCopy, CorpusSource, corpus_of},
    org_source::OrgSource,
    reloading::Reloading,
    snapshot_source::{SnapshotCopy, SnapshotSource},
};
pub use self::{
    journal_index::JournalIndex,
    memories::{Annotator, Recall, Similar},
    survey::{IndexState, Survey},
    view::{Searched, View},
};
use crate::{
    cache::Progress,
    config::Settings,
    contracts::Caller,
    corpus::Skip,
    deadline::Deadline,
    graph::Org,
    memory::Journal,
    retrieval::{
        Analyzer, BlockBuilder, Language,
        opensearch::{Cluster, Uploaded},
    },
};

/// How long a call to a server waits, for everything together.
const MAX_WAIT: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunMode {
    /// Starts indexing at once and watches folders. A call waits for the index only so long.
    Server,
    /// Does only what its one answer needs, and waits for as long as that takes.
    Command,
}

pub struct Workspace {
    pub settings: Settings,
    pub analyzer: Analyzer,
    pub journal: Journal,
    /// In place of `corpus`, when the documents are in OpenSearch.
    pub cluster: Option<Arc<Cluster>>,
    mode: RunMode,
    journal_index: JournalIndex,
    corpus: Option<Reloading<CorpusCopy>>,
    snapshot: Option<Reloading<SnapshotCopy>>,
    org: Option<Reloading<Org>>,
}

impl Workspace {
    pub fn new(settings: Settings, mode: RunMode) -> Result<Self> {
        let language = Language::named(&settings.language).context("`retrieval.language`")?;
        let analyzer = Analyzer::new(language);
        let journal = Journal::new(&settings.journal);
        let cluster = settings.adapters.opensearch.as_ref().map(|cluster| Cluster::new(cluster, language));
        let workspace = Self {
            corpus: CorpusSource::of(&settings, &analyzer, mode == RunMode::Server).map(Reloading::new),
            snapshot: SnapshotSource::of(&settings, &analyzer).map(Reloading::new),
            org: settings.org.clone().map(OrgSource).map(Reloading::new),
            cluster: cluster.transpose()?.map(Arc::new),
            journal_index: JournalIndex::new(&journal, analyzer.clone(), &settings.index_dir),
            journal,
            analyzer,
            settings,
            mode,
        };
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

    /// Sends the corpus to OpenSearch, if there are both. A machine without the corpus must not empty the index.
    pub fn upload_corpus(&self, rebuild: bool, progress: &Progress) -> Result<Option<Uploaded>> {
        let Some(cluster) = self.cluster.as_ref().filter(|_| !self.settings.corpus.is_empty()) else { return Ok(None) };
        let corpus = corpus_of(&self.settings);
        if rebuild {
            corpus.conversions.forget_unfinished();
        }
        let builder = BlockBuilder { analyzer: self.analyzer.clone(), index_chars: self.settings.index_chars };
        cluster.upload(&corpus, builder, rebuild, progress).map(Some)
    }

    /// Every file of the corpus that gives no document, and why.
    pub fn left_out(&self) -> Vec<(PathBuf, Skip)> {
        corpus_of(&self.settings).left_out()
    }

    /// Indexes the journal now, rather than at the next search.
    pub fn index_journal(&self) -> Result<()> {
        self.journal_index.reader(self.journal.entries()?);
        Ok(())
    }
}
