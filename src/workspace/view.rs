//! What one call sees.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result};

use super::{
    Workspace,
    corpus_source::CorpusCopy,
    health::{self, SourceState, Subject},
    loaded::Loaded,
    snapshot_source::SnapshotCopy,
};
use crate::{
    contracts::{CallError, Kind},
    graph::{Compiled, Graph, Org},
    memory::Entries,
    retrieval::{Damaged, IndexReader, Indexes, Searcher, WholeDocument, opensearch::ClusterReader},
    support::{deadline::Deadline, files},
};

const NO_SOURCE: &str = "There are no documents to search. Start boop in a git checkout, or name a corpus.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Searched {
    Everything,
    Documents,
    /// The snapshot and the journal.
    Graph,
}

/// Each part is looked up when it is first asked for, and then stays as it was. They share one deadline,
/// so a question about the graph does not wait for the corpus, and no call waits twice as long.
pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub deadline: Deadline,
    corpus: OnceLock<Loaded<CorpusCopy>>,
    snapshot: OnceLock<Loaded<SnapshotCopy>>,
    org: OnceLock<Loaded<Org>>,
    entries: OnceLock<Result<Arc<Entries>, CallError>>,
}

impl<'a> View<'a> {
    pub fn new(workspace: &'a Workspace, deadline: Deadline) -> Self {
        Self {
            workspace,
            deadline,
            corpus: OnceLock::new(),
            snapshot: OnceLock::new(),
            org: OnceLock::new(),
            entries: OnceLock::new(),
        }
    }

    /// A view whose corpus and snapshot are given, and so are never built.
    pub(super) fn with_parts(self, corpus: Option<Loaded<CorpusCopy>>, snapshot: Option<Loaded<SnapshotCopy>>) -> Self {
        Self {
            corpus: corpus.map(OnceLock::from).unwrap_or_default(),
            snapshot: snapshot.map(OnceLock::from).unwrap_or_default(),
            ..self
        }
    }

    pub(super) fn loaded_corpus(&self) -> Option<&Loaded<CorpusCopy>> {
        self.workspace.corpus.as_ref().map(|corpus| self.corpus.get_or_init(|| corpus.load(&self.deadline)))
    }

    pub(super) fn loaded_snapshot(&self) -> Option<&Loaded<SnapshotCopy>> {
        self.workspace.snapshot.as_ref().map(|snapshot| self.snapshot.get_or_init(|| snapshot.load(&self.deadline)))
    }

    pub(super) fn loaded_org(&self) -> Option<&Loaded<Org>> {
        self.workspace.org.as_ref().map(|org| self.org.get_or_init(|| org.load(&self.deadline)))
    }

    pub fn entries(&self) -> Result<&Arc<Entries>, CallError> {
        self.entries.get_or_init(|| Ok(self.workspace.memory.entries()?)).as_ref().map_err(CallError::clone)
    }

    /// The sources that fall short, among the parts that this call has looked at.
    pub fn shortfalls(&self) -> Vec<SourceState> {
        let settings = &self.workspace.settings;
        let mut states = Vec::new();
        if let Some(corpus) = self.corpus.get() {
            states.extend(SourceState::of_corpus(corpus, &self.workspace.files));
        }
        if let Some((snapshot, file)) = self.snapshot.get().zip(settings.snapshot.as_ref()) {
            states.extend(SourceState::of_file(Subject::Snapshot, &file.path, snapshot));
        }
        if let Some((org, file)) = self.org.get().zip(settings.org.as_ref()) {
            states.extend(SourceState::of_file(Subject::Org, &file.path, org));
        }
        let memory = &self.workspace.memory;
        match self.entries.get() {
            Some(Err(error)) => {
                states.push(SourceState::broken(
                    Subject::Journal,
                    &memory.places.journal.path,
                    &error.to_string(),
                    false,
                ));
            }
            Some(Ok(_)) => states.extend(memory.shortfalls().into_iter().map(SourceState::of_memories)),
            None => {}
        }
        states
    }

    /// Whether the graph that this call sees is an older one than the snapshot on disk.
    pub fn is_graph_stale(&self) -> bool {
        self.loaded_snapshot().is_some_and(Loaded::is_stale)
    }

    pub fn is_org_stale(&self) -> bool {
        self.loaded_org().is_some_and(Loaded::is_stale)
    }

    pub fn has_org(&self) -> bool {
        self.workspace.org.is_some()
    }

    pub fn org(&self) -> Result<&Org> {
        Ok(self.loaded_org().context("no org file is set. Name one with --org")?.require()?)
    }

    /// The snapshot alone. Without one, the graph is a bare root.
    pub fn snapshot(&self) -> Result<&Compiled> {
        self.loaded_snapshot().map_or(Ok(Compiled::bare()), |snapshot| Ok(&snapshot.require()?.compiled))
    }

    /// `None` if it is out of service. This leaves the write itself half of the time.
    pub fn snapshot_for_writing(&self) -> Option<&Compiled> {
        if let Some(snapshot) = &self.workspace.snapshot {
            self.snapshot.get_or_init(|| snapshot.load(&self.deadline.sooner(self.deadline.remaining() / 2)));
        }
        self.snapshot().ok()
    }

    /// Runs `ask` on the snapshot with the journal laid over it.
    pub fn with_graph<T>(&self, ask: impl Fn(Graph) -> Result<T>) -> Result<T> {
        self.mending_damage(|view| {
            let graph = Graph { base: view.snapshot()?, overlay: &view.entries()?.overlay };
            // The arrays are not checked as they are read, so damage shows as an index out of bounds.
            catch_unwind(AssertUnwindSafe(|| ask(graph)))
                .unwrap_or_else(|_| Err(Damaged("the graph cannot be decoded".into()).into()))
        })
    }

    /// Runs `ask` on everything searchable, by words and by the meaning of `query`.
    pub fn with_searcher_for<T>(&self, query: &str, ask: impl Fn(&Searcher) -> Result<T>) -> Result<T> {
        self.mending_damage(|view| view.with_meaning(query, view.searcher(Searched::Everything)?, &ask))
    }

    /// Runs `ask` on everything searchable, by words alone.
    pub fn with_searcher<T>(&self, ask: impl Fn(&Searcher) -> Result<T>) -> Result<T> {
        self.with_searcher_of(Searched::Everything, ask)
    }

    pub fn with_searcher_of<T>(&self, searched: Searched, ask: impl Fn(&Searcher) -> Result<T>) -> Result<T> {
        self.mending_damage(|view| ask(&view.searcher(searched)?))
    }

    /// A view for what a write needs to know beforehand. While a view holds the journal's entries, a write has to copy them.
    pub fn before_write(&self) -> Self {
        Self::new(self.workspace, self.deadline.sooner(self.deadline.remaining() / 2))
    }

    /// A whole document. Its links include what it supersedes, and its backlinks what supersedes it.
    pub fn read(&self, name: &str) -> Result<WholeDocument> {
        let mut reading = self.with_searcher(|searcher| searcher.read(name))?;
        let id = &reading.id;
        let entries = self.entries().ok();
        if let Some(entries) = entries.filter(|_| reading.kind != Kind::Document) {
            reading.superseded = entries.supersessions.is_superseded(id);
            reading.superseded_by = entries.successors(id).max().map(str::to_owned);
            reading.links.extend(entries.predecessors(id).map(str::to_owned));
            reading.backlinks.splice(..0, entries.successors(id).map(str::to_owned));
        }
        let is_from = |subject: &Subject| match subject {
            Subject::Corpus => reading.kind == Kind::Document,
            Subject::Files(path) => Path::new(&reading.path).starts_with(files::resolve(path)),
            Subject::Document(outdated) => outdated == id,
            Subject::Records => reading.kind == Kind::Document && reading.path.is_empty(),
            Subject::Snapshot => {
                reading.kind != Kind::Document && entries.is_none_or(|entries| entries.overlay.find(id).is_none())
            }
            Subject::Org | Subject::Journal => false,
        };
        reading.stale = self.shortfalls().iter().any(|state| state.is_stale() && is_from(&state.subject));
        Ok(reading)
    }

    /// If a cache proves damaged, rebuilds it and tries once more, in what is left of the time.
    pub(super) fn mending_damage<T>(&self, attempt: impl Fn(&View) -> Result<T>) -> Result<T> {
        match attempt(self) {
            Err(error) if error.is::<Damaged>() => {
                tracing::warn!("rebuilding, because {error}");
                self.workspace.distrust_caches();
                attempt(&View::new(self.workspace, self.deadline.clone()))
                    .map_err(|error| if error.is::<Damaged>() { CallError::unavailable(error) } else { error })
            }
            outcome => outcome,
        }
    }

    /// A first index that is not ready is an error. A source that is broken is only a gap.
    pub(super) fn searcher(&self, searched: Searched) -> Result<Searcher<'_>> {
        let workspace = self.workspace;
        if let Some(snapshot) =
            workspace.snapshot.as_ref().filter(|_| workspace.corpus.is_some() && searched == Searched::Everything)
        {
            // It is then reloaded while this call waits for the corpus.
            snapshot.wake();
        }
        let mut readers = Vec::<Arc<dyn IndexReader>>::new();
        let has_documents = searched != Searched::Graph;
        let has_graph = searched != Searched::Documents;
        if has_documents && let Some(corpus) = self.loaded_corpus() {
            let copy = corpus.require()?;
            readers.extend(copy.reader.clone().filter(|_| copy.report.documents() > 0).map(|reader| reader as _));
        }
        if has_documents && let Some(cluster) = &workspace.cluster {
            readers.push(Arc::new(ClusterReader::new(cluster.clone(), self.deadline.clone())));
        }
        match has_graph
            .then(|| self.loaded_snapshot())
            .flatten()
            .map(|snapshot| (snapshot.require(), snapshot.is_loading()))
        {
            Some((Ok(copy), _)) => readers.extend(copy.reader.clone().map(|reader| reader as _)),
            Some((Err(error), true)) => return Err(error.into()),
            _ => {}
        }
        let entries = has_graph.then(|| self.entries().ok()).flatten();
        if let Some(entries) = entries.filter(|entries| entries.overlay.node_numbers() > 0) {
            readers.push(Arc::new(workspace.memory.index.reader(entries.clone())));
        }
        let states = self.shortfalls();
        // With nothing at all to search, even an answer with gaps would pass for "no results".
        if let Some(problem) = states.iter().find_map(SourceState::outage).filter(|_| readers.is_empty()) {
            return Err(CallError::Unavailable(problem).into());
        }
        let mut gaps = health::gaps(&states);
        let has_source = workspace.settings.has_something_to_search() || workspace.settings.named_journal.is_some();
        gaps.extend((has_documents && !has_source).then(|| NO_SOURCE.to_owned()));
        Ok(Searcher {
            indexes: Indexes {
                analyzer: &workspace.analyzer,
                readers,
                hidden: entries.map(|entries| &entries.superseded_elsewhere),
                meaning: None,
            },
            corpus: &workspace.files,
            stale: states.iter().any(SourceState::is_stale),
            gaps,
        })
    }
}
