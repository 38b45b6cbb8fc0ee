//! Everything that boop knows, kept fresh: the corpus, the snapshot, the journal and the org.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};

use super::{
    graph_index::{GraphIndex, SnapshotView},
    org_file::OrgFile,
};
use crate::{
    cache::{Keeper, Patience, Progress},
    config::Settings,
    contracts::{CallError, Passage, QueryRetriever, RetrievalRequest, Retrieved},
    corpus::{self, Corpus},
    graph::{Compiled, Graph, Org},
    memory::{Journal, JournalIndex},
    retrieval::{
        self, Analyzer, BlockBuilder, Damaged, IndexReader, Language, Reading, Searcher,
        opensearch::{Loaded, OpenSearchReader},
        tantivy::{CorpusIndex, CorpusView},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunMode {
    /// Starts indexing at once and watches folders. A call waits for the index only so long.
    Server,
    /// Does only what its one answer needs, and waits for as long as that takes.
    Command,
}

pub struct Knowledge {
    pub analyzer: Analyzer,
    pub journal: Arc<Journal>,
    journal_index: Arc<JournalIndex>,
    pub(super) corpus: Option<Keeper<CorpusView>>,
    /// In place of `corpus`, when the documents are in OpenSearch.
    pub(super) cluster: Option<Arc<OpenSearchReader>>,
    pub(super) snapshot: Option<Keeper<SnapshotView>>,
    pub(super) org: Option<OrgFile>,
    pub(super) patience: Patience,
}

fn corpus_of(settings: &Settings, analyzer: &Analyzer) -> Option<(Corpus, BlockBuilder)> {
    let builder = BlockBuilder { analyzer: analyzer.clone(), index_chars: settings.index_chars };
    (!settings.corpus.is_empty()).then(|| (Corpus::new(settings.corpus.clone(), &settings.own_paths()), builder))
}

pub(super) fn corpus_index(settings: &Settings, analyzer: &Analyzer, mode: RunMode) -> Option<CorpusIndex> {
    let (corpus, builder) = corpus_of(settings, analyzer).filter(|_| settings.adapters.opensearch.is_none())?;
    Some(CorpusIndex::new(corpus, builder, &settings.index_dir, mode == RunMode::Server))
}

pub(super) fn graph_index(settings: &Settings, analyzer: &Analyzer) -> Option<GraphIndex> {
    settings.snapshot.as_ref().map(|path| GraphIndex::new(path, analyzer.clone(), &settings.index_dir))
}

impl Knowledge {
    pub fn new(settings: &Settings, mode: RunMode) -> Result<Self> {
        let analyzer = Analyzer::new(Language::named(&settings.language).context("`retrieval.language`")?);
        let sources = settings.corpus.iter().flat_map(corpus::unwatched_paths).collect();
        let journal = Arc::new(Journal::new(&settings.journal));
        let knowledge = Self {
            corpus: corpus_index(settings, &analyzer, mode).map(|index| Keeper::new(index, sources)),
            snapshot: graph_index(settings, &analyzer)
                .map(|index| Keeper::new(index, Vec::from_iter(settings.snapshot.clone()))),
            cluster: settings
                .adapters
                .opensearch
                .as_ref()
                .map(|cluster| OpenSearchReader::new(cluster, analyzer.language()).map(Arc::new))
                .transpose()?,
            org: settings.org.clone().map(OrgFile::new),
            journal_index: Arc::new(JournalIndex::new(journal.clone(), analyzer.clone(), &settings.index_dir)),
            journal,
            analyzer,
            patience: (mode == RunMode::Server).then_some(Duration::from_secs(20)),
        };
        if mode == RunMode::Server {
            knowledge.corpus.iter().for_each(Keeper::wake);
            knowledge.snapshot.iter().for_each(Keeper::wake);
        }
        Ok(knowledge)
    }

    /// Makes the next use build everything from the sources again.
    pub fn distrust_caches(&self) {
        self.corpus.iter().for_each(Keeper::distrust);
        self.snapshot.iter().for_each(Keeper::distrust);
    }

    /// How far indexing has come, in percent, while it runs.
    pub fn progress(&self) -> Option<u64> {
        self.corpus.as_ref().and_then(Keeper::progress).or_else(|| self.snapshot.as_ref()?.progress())
    }

    /// Sends the corpus to OpenSearch, if there are both. A machine without the corpus must not empty the index.
    pub fn load_cluster(&self, settings: &Settings, rebuild: bool, progress: &Progress) -> Result<Option<Loaded>> {
        let both = self.cluster.as_ref().zip(corpus_of(settings, &self.analyzer));
        both.map(|(cluster, (corpus, builder))| cluster.load(&corpus, builder, rebuild, progress)).transpose()
    }

    /// Indexes the journal now, rather than at the next search.
    pub fn index_journal(&self) -> Result<()> {
        drop(self.journal.entries()?);
        self.journal_index.statistics(&[]).map(drop)
    }

    pub fn org(&self) -> Result<Arc<Org>> {
        self.org.as_ref().context("no org file is set. Name one with --org")?.current()
    }

    /// Runs `ask` on the snapshot as it is now.
    pub fn with_snapshot<T>(&self, ask: impl Fn(&Compiled) -> Result<T>) -> Result<T> {
        let Some(keeper) = &self.snapshot else { return ask(Compiled::bare()) };
        self.mending_damage(|| {
            let view = keeper.current(self.patience)?.view;
            let served =
                view.served.as_ref().ok_or_else(|| CallError::Unavailable(view.problem.clone().unwrap_or_default()))?;
            // The arrays are not checked when they are mapped, so damage shows as an index out of bounds.
            catch_unwind(AssertUnwindSafe(|| ask(&served.compiled)))
                .unwrap_or_else(|_| Err(Damaged("the graph cannot be decoded".into()).into()))
        })
    }

    /// Runs `ask` on `base` with the journal laid over it.
    pub fn overlaid<T>(&self, base: &Compiled, ask: impl FnOnce(Graph) -> T) -> Result<T> {
        Ok(ask(Graph { base, overlay: &self.journal.entries()?.overlay }))
    }

    pub fn with_graph<T>(&self, ask: impl Fn(Graph) -> T) -> Result<T> {
        self.with_snapshot(|base| self.overlaid(base, &ask))
    }

    /// Runs `ask` on everything searchable as it is now.
    pub fn consult<T>(&self, ask: impl Fn(&Searcher) -> Result<T>) -> Result<T> {
        self.mending_damage(|| ask(&self.searcher()?))
    }

    /// A whole document. Its links include what it supersedes, and its backlinks what supersedes it.
    pub fn read(&self, id: &str) -> Result<Reading> {
        let mut reading = self.consult(|searcher| searcher.read(id))?;
        let entries = self.journal.entries()?;
        for (new, old) in entries.supersessions(id) {
            if new == id { reading.links.push(old.to_owned()) } else { reading.backlinks.insert(0, new.to_owned()) }
        }
        Ok(reading)
    }

    fn mending_damage<T>(&self, attempt: impl Fn() -> Result<T>) -> Result<T> {
        match attempt() {
            Err(error) if error.is::<Damaged>() => {
                tracing::warn!("rebuilding, because {error}");
                self.distrust_caches();
                attempt().map_err(|error| if error.is::<Damaged>() { CallError::unavailable(error) } else { error })
            }
            outcome => outcome,
        }
    }

    fn searcher(&self) -> Result<Searcher<'_>> {
        let (mut searcher, start) = (Searcher::new(&self.analyzer), Instant::now());
        if let Some(keeper) = &self.corpus {
            let current = keeper.current(self.patience)?;
            let report = &current.view.report;
            searcher.outage = report.problems.first().filter(|_| report.documents() == 0).cloned();
            searcher.indexes.readers.push(current.view.reader.clone());
            searcher.stale |= current.stale;
        }
        searcher.indexes.readers.extend(self.cluster.clone().map(|cluster| cluster as _));
        if let Some(keeper) = &self.snapshot {
            let current = keeper.current(self.patience.map(|limit| limit.saturating_sub(start.elapsed())))?;
            match &current.view.served {
                Some(served) => searcher.indexes.readers.push(served.reader.clone()),
                None => searcher.outage = current.view.problem.clone(),
            }
            searcher.stale |= current.stale;
        }
        let entries = self.journal.entries()?;
        searcher.indexes.hidden.clone_from(&entries.superseded_elsewhere);
        if entries.overlay.node_numbers() > 0 {
            searcher.indexes.readers.push(self.journal_index.clone());
        }
        Ok(searcher)
    }
}

impl QueryRetriever for Knowledge {
    fn retrieve(&self, request: &RetrievalRequest) -> Result<Retrieved<Passage>> {
        self.consult(|searcher| searcher.passages(request))
    }

    fn focus(&self, query: &str, text: &str) -> usize {
        retrieval::focus(&self.analyzer, query, text)
    }
}
