//! What one call sees.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result};

use super::{
    Workspace,
    corpus_source::CorpusCopy,
    health::{Coverage, SourceState},
    loaded::Loaded,
    snapshot_source::SnapshotCopy,
};
use crate::{
    contracts::CallError,
    deadline::Deadline,
    graph::{Compiled, Graph, Org},
    memory::Entries,
    retrieval::{Damaged, Indexes, Reading, Searcher},
};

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
        self.entries.get_or_init(|| Ok(self.workspace.journal.entries()?)).as_ref().map_err(CallError::clone)
    }

    /// The sources that fall short, among the parts that this call has looked at.
    pub fn shortfalls(&self) -> Vec<SourceState> {
        let settings = &self.workspace.settings;
        let mut states = Vec::new();
        if let Some(corpus) = self.corpus.get() {
            states.extend(SourceState::of_corpus(corpus));
        }
        if let Some((snapshot, path)) = self.snapshot.get().zip(settings.snapshot.as_ref()) {
            states.extend(SourceState::of_file(path, snapshot));
        }
        if let Some((org, path)) = self.org.get().zip(settings.org.as_ref()) {
            states.extend(SourceState::of_file(path, org));
        }
        if let Some(Err(error)) = self.entries.get() {
            states.push(SourceState::unreadable("the journal", error));
        }
        states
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

    /// Runs `ask` on the snapshot with the journal laid over it.
    pub fn with_graph<T>(&self, ask: impl Fn(Graph) -> Result<T>) -> Result<T> {
        self.mending_damage(|view| {
            let graph = Graph { base: view.snapshot()?, overlay: &view.entries()?.overlay };
            // The arrays are not checked as they are read, so damage shows as an index out of bounds.
            catch_unwind(AssertUnwindSafe(|| ask(graph)))
                .unwrap_or_else(|_| Err(Damaged("the graph cannot be decoded".into()).into()))
        })
    }

    /// Runs `ask` on everything searchable.
    pub fn with_searcher<T>(&self, ask: impl Fn(&Searcher) -> Result<T>) -> Result<T> {
        self.mending_damage(|view| ask(&view.searcher()?))
    }

    /// A whole document. Its links include what it supersedes, and its backlinks what supersedes it.
    pub fn read(&self, id: &str) -> Result<Reading> {
        let mut reading = self.with_searcher(|searcher| searcher.read(id))?;
        for (new, old) in self.entries()?.supersessions(id) {
            if new == id { reading.links.push(old.to_owned()) } else { reading.backlinks.insert(0, new.to_owned()) }
        }
        Ok(reading)
    }

    /// If a cache proves damaged, rebuilds it and tries once more, in what is left of the time.
    fn mending_damage<T>(&self, attempt: impl Fn(&View) -> Result<T>) -> Result<T> {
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

    fn searcher(&self) -> Result<Searcher<'a>> {
        let workspace = self.workspace;
        let mut indexes = Indexes { analyzer: &workspace.analyzer, readers: Vec::new(), hidden: Vec::new() };
        let mut outage = None;
        if let Some(corpus) = self.loaded_corpus() {
            let copy = corpus.require()?;
            outage = copy.report.problems().next().filter(|_| copy.report.documents() == 0);
            indexes.readers.extend(copy.reader.clone());
        }
        if let Some(cluster) = &workspace.cluster {
            indexes.readers.push(cluster.clone());
        }
        if let Some(snapshot) = self.loaded_snapshot() {
            match snapshot.require() {
                Ok(copy) => indexes.readers.extend(copy.reader.clone()),
                Err(error) if snapshot.is_loading() => return Err(error.into()),
                Err(error) => outage = Some(error.to_string()),
            }
        }
        let entries = self.entries()?;
        indexes.hidden.clone_from(&entries.superseded_elsewhere);
        if entries.overlay.node_numbers() > 0 {
            indexes.readers.push(Arc::new(workspace.journal_index.reader(entries.clone())));
        }
        let stale = self.shortfalls().iter().any(|state| state.coverage == Coverage::Behind);
        Ok(Searcher { indexes, stale, outage })
    }
}
