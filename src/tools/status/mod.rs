//! What is in the workspace, counted, and what is wrong with it.

mod files;
mod liveness;
mod probes;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{files::Files, liveness::health};
use super::{mounts::Mount, tool::Tool};
use crate::{
    corpus::SourceReport,
    graph::{Compiled, Graph},
    retrieval::meaning::EmbeddingState,
    support::cache::upkeep,
    workspace::{Coverage, Freshness, Searched, SourceState, View, Workspace},
};

/// The most files that one answer lists as left out, and as masked.
pub const MAX_FILES: usize = 500;

pub fn tools(mounts: Vec<Arc<Mount>>) -> Vec<Tool> {
    let description = "Show what is indexed, and any problem with its remedy. Use it when results look wrong.";
    vec![Tool::new("status", description, move |call, Arguments { files, offset }| {
        let files = (files == Some(true)).then(|| Files::of(call.view, offset.unwrap_or(0), MAX_FILES)).transpose()?;
        Ok(Status { files, ..Status::of_service(call.view, &mounts) })
    })]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    /// Lists those left out, and why.
    files: Option<bool>,
    offset: Option<usize>,
}

/// The site reads this from servers of other versions too, so any field may be missing.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub ok: bool,
    pub version: String,
    pub documents: usize,
    pub passages: usize,
    pub nodes: usize,
    pub links: usize,
    pub memories: usize,
    pub read_only: bool,
    pub sources: Vec<SourceReport>,
    pub index: IndexStatus,
    pub journal: JournalStatus,
    pub adapters: serde_json::Value,
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub files: Option<Files>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JournalStatus {
    pub path: String,
    /// Memories and reports, superseded ones included.
    pub entries: usize,
    /// How many files `boop memory share` would write.
    pub unshared: usize,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct IndexStatus {
    pub path: String,
    pub state: IndexState,
    /// The size of the whole cache at `path`, other projects' indexes included.
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum IndexState {
    #[default]
    Ready,
    /// The next search will build or update the index.
    Pending,
    Building,
}

impl Status {
    /// What is being served. A server waits only briefly for an update, and then reports that it is building.
    pub fn of_service(view: &View, mounts: &[Arc<Mount>]) -> Self {
        let hurried = view.hurried(Duration::from_secs(2));
        let readers = || hurried.searcher(Searched::Everything).map(|searcher| searcher.indexes.readers);
        let embeddings = view.workspace.embeddings.as_ref();
        let embeddings = embeddings.map(|service| service.state(&readers().unwrap_or_default(), &hurried.deadline));
        Self::new(&hurried, embeddings.as_ref()).with_adapters(view, embeddings, mounts)
    }

    /// What would be served, without building anything.
    pub fn of_sources(workspace: &Workspace, mounts: &[Arc<Mount>], with_files: bool) -> Result<Self> {
        let view = View::without_indexing(workspace);
        let readers = || view.searcher(Searched::Everything).map(|searcher| searcher.indexes.readers);
        let embeddings = workspace.embeddings.as_ref();
        let embeddings = embeddings.map(|service| service.inspect(&readers().unwrap_or_default(), &view.deadline));
        let mut status = Self::new(&view, embeddings.as_ref()).with_adapters(&view, embeddings, mounts);
        let corpus = view.loaded_corpus().and_then(|corpus| corpus.copy.as_ref());
        let snapshot = view.loaded_snapshot().and_then(|snapshot| snapshot.copy.as_ref());
        if status.index.state == IndexState::Building
            || corpus.is_some_and(|copy| copy.reader.is_none() || copy.report.converting() > 0)
            || snapshot.is_some_and(|copy| copy.reader.is_none())
        {
            status.index.state = IndexState::Pending;
        }
        status.files = with_files.then(|| Files::of(&view, 0, usize::MAX)).transpose()?;
        Ok(status)
    }

    fn new(view: &View, embeddings: Option<&EmbeddingState>) -> Self {
        let Workspace { settings, memory, .. } = view.workspace;
        let states = view.all_shortfalls();
        let mut status =
            Self { version: env!("CARGO_PKG_VERSION").into(), read_only: settings.read_only, ..Self::default() };
        if let Some(copy) = view.loaded_corpus().and_then(|corpus| corpus.copy.as_ref()) {
            status.sources.clone_from(&copy.report.sources);
            status.warnings.clone_from(&copy.report.warnings);
            status.documents = copy.report.documents();
            status.passages = status.sources.iter().map(|source| source.passages).sum();
        }
        if let Some(copy) = view.loaded_snapshot().and_then(|snapshot| snapshot.copy.as_ref()) {
            status.warnings.extend_from_slice(&copy.warnings);
        }
        status.journal.path = memory.places.journal.to_string();
        if let Ok(entries) = view.entries() {
            let graph = Graph { base: view.snapshot().unwrap_or(Compiled::bare()), overlay: &entries.overlay };
            status.nodes = graph.node_count();
            status.links = graph.link_count();
            status.memories = entries.memories();
            status.journal.unshared = memory.count_unshared(entries);
            status.journal.entries = entries.overlay.nodes().filter(|(_, node)| !entries.is_personal(&node.id)).count();
        }
        status.warnings.extend(memory.warnings());
        if !settings.has_something_to_search() {
            status.warnings.push("no corpus is set. Start boop in a git checkout, or add one with --corpus PATH or under \"corpus\" in boop.json".into());
        }
        if let unshared @ 1.. = status.journal.unshared {
            status.warnings.push(format!(
                "the working tree lacks {unshared} of the shared files that this clone has written. `boop memory share` puts them back"
            ));
        }
        let is_building = |state: &SourceState| {
            matches!(state.coverage, Coverage::Unbuilt | Coverage::Behind | Coverage::Converting)
                && state.problem.is_none()
        };
        let state = if states.iter().any(is_building) || embeddings.is_some_and(EmbeddingState::is_building) {
            IndexState::Building
        } else if view.loaded_corpus().is_some_and(|corpus| matches!(corpus.freshness, Freshness::Failed(_))) {
            IndexState::Pending
        } else {
            IndexState::Ready
        };
        let cache = &settings.index_dir;
        let percent = view.workspace.progress();
        status.index =
            IndexStatus { path: cache.display().to_string(), state, bytes: upkeep::bytes_in(cache), percent };
        status.problems = states.into_iter().filter_map(|state| state.problem).collect();
        status
    }

    fn with_adapters(mut self, view: &View, embeddings: Option<EmbeddingState>, mounts: &[Arc<Mount>]) -> Self {
        let probed = probes::probe(view, embeddings, mounts);
        let cluster = probed.cluster.unwrap_or_default();
        self.documents += cluster.documents;
        self.passages += cluster.passages;
        self.problems.extend(probed.problems);
        Self { ok: self.problems.is_empty(), adapters: probed.adapters, ..self }
    }

    pub fn is_building(&self) -> bool {
        self.index.state == IndexState::Building
    }

    pub fn failed(problem: String) -> Self {
        Self { version: env!("CARGO_PKG_VERSION").into(), problems: vec![problem], ..Self::default() }
    }
}
