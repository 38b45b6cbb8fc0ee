//! Hands out the parts of the workspace as one call sees them.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::{Context, Result};

use super::{
    Workspace,
    corpus_indexer::{CorpusCopy, CorpusIndexer},
    loaded::Loaded,
    run_mode::RunMode,
    snapshot_indexer::{SnapshotCopy, SnapshotIndexer},
};
use crate::{
    contracts::CallError,
    graph::{Compiled, Graph, Org},
    memory::Entries,
    support::deadline::Deadline,
};

/// Each part is loaded when it is first asked for, and then stays as it was. So a question about the graph does not wait
/// for the corpus. All parts share one deadline.
pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub deadline: Deadline,
    pub(super) corpus: OnceLock<Loaded<CorpusCopy>>,
    pub(super) snapshot: OnceLock<Loaded<SnapshotCopy>>,
    pub(super) org: OnceLock<Loaded<Org>>,
    pub(super) entries: OnceLock<Result<Arc<Entries>, CallError>>,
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

    /// A view of the sources as they are on disk, for which no index is built or updated.
    pub fn without_indexing(workspace: &'a Workspace) -> Self {
        let Workspace { files, settings, analyzer, .. } = workspace;
        let corpus = CorpusIndexer::of(files, settings, analyzer, RunMode::Command).map(CorpusIndexer::inspect);
        let snapshot = SnapshotIndexer::of(settings, analyzer).map(SnapshotIndexer::inspect);
        Self {
            corpus: corpus.map(Loaded::from).map(OnceLock::from).unwrap_or_default(),
            snapshot: snapshot.map(Loaded::from).map(OnceLock::from).unwrap_or_default(),
            ..Self::new(workspace, Deadline::default())
        }
    }

    /// A new view that has the memories about the file `id`, which has this `text`, and perhaps no others.
    pub fn for_file(&self, id: &str, text: &str) -> Self {
        let entries = self.workspace.memory.entries_for_file(id, text).map_err(CallError::from);
        Self { entries: entries.into(), ..Self::new(self.workspace, self.deadline.clone()) }
    }

    /// A new view that waits no longer than `limit` for all reloads together.
    pub fn hurried(&self, limit: Duration) -> Self {
        self.workspace.wake();
        Self::new(self.workspace, self.deadline.sooner(limit))
    }

    pub fn loaded_corpus(&self) -> Option<&Loaded<CorpusCopy>> {
        self.workspace.corpus.as_ref().map(|corpus| self.corpus.get_or_init(|| corpus.load(&self.deadline)))
    }

    pub fn loaded_snapshot(&self) -> Option<&Loaded<SnapshotCopy>> {
        self.workspace.snapshot.as_ref().map(|snapshot| self.snapshot.get_or_init(|| snapshot.load(&self.deadline)))
    }

    pub fn loaded_org(&self) -> Option<&Loaded<Org>> {
        self.workspace.org.as_ref().map(|org| self.org.get_or_init(|| org.load(&self.deadline)))
    }

    pub fn entries(&self) -> Result<&Arc<Entries>, CallError> {
        self.entries.get_or_init(|| Ok(self.workspace.memory.entries()?)).as_ref().map_err(CallError::clone)
    }

    pub fn org(&self) -> Result<&Org> {
        Ok(self.loaded_org().context("no org file is set. Name one with --org")?.require()?)
    }

    /// The snapshot without the memories. Where no snapshot is set, it is a bare root.
    pub fn snapshot(&self) -> Result<&Compiled> {
        self.loaded_snapshot().map_or(Ok(Compiled::bare()), |snapshot| Ok(&snapshot.require()?.compiled))
    }

    /// The snapshot with the memories laid over it.
    pub fn graph(&self) -> Result<Graph<'_>> {
        Ok(Graph { base: self.snapshot()?, overlay: &self.entries()?.overlay })
    }

    /// The clusters whose memories concern `agent`, if there are both an agent and an org.
    pub fn scope_of(&self, agent: Option<&str>) -> Result<Option<Vec<String>>> {
        let agent = agent.filter(|_| self.loaded_org().is_some());
        agent.map(|id| Ok(self.org()?.slice_of(id)?.scope())).transpose()
    }
}
