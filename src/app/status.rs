//! The health report.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::{
    Boop, RunMode,
    knowledge::{corpus_index, graph_index},
};
use crate::{
    cache::Keeper,
    corpus::{CorpusReport, SourceReport},
    graph::{Compiled, Graph},
    transport::http::Health,
};

/// A server's `status` waits this long for an update, and then reports its progress instead.
const BRIEF: Duration = Duration::from_secs(2);

#[derive(Debug, Default, Serialize)]
pub struct Status {
    pub ok: bool,
    pub version: &'static str,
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
}

#[derive(Debug, Default, Serialize)]
pub struct JournalStatus {
    pub path: String,
    /// Memories and reports, superseded ones included.
    pub entries: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct IndexStatus {
    pub path: String,
    pub state: IndexState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IndexState {
    #[default]
    Ready,
    /// The next search will build or update it.
    Pending,
    Building,
}

impl Boop {
    /// What is being served.
    pub(crate) fn status(&self) -> Status {
        let (knowledge, mut status) = (&self.knowledge, Status::default());
        let patience = knowledge.patience.map(|_| BRIEF);
        knowledge.snapshot.iter().for_each(Keeper::wake);
        if let Some(corpus) = &knowledge.corpus {
            let current = corpus.current(patience).ok();
            status.note_refresh(current.as_ref().is_some_and(|current| !current.stale), corpus.error());
            current.inspect(|current| status.add_corpus(current.view.report.clone()));
        }
        let mut compiled = None;
        if let Some(snapshot) = &knowledge.snapshot {
            let current = snapshot.current(patience).ok();
            status.note_refresh(current.as_ref().is_some_and(|current| !current.stale), snapshot.error());
            let view = current.map(|current| (*current.view).clone()).unwrap_or_default();
            compiled = view.served.map(|served| served.compiled);
            status.problems.extend(view.problem);
            status.warnings.extend(view.warnings);
        }
        status.index.percent = knowledge.progress();
        self.complete(status, compiled.as_deref())
    }

    /// Cheap enough for anyone to ask, as often as they like.
    pub(crate) fn health(&self) -> Health {
        let (knowledge, patience) = (&self.knowledge, Some(Duration::from_millis(500)));
        let has_problem =
            knowledge.journal.entries().is_err() || knowledge.org.as_ref().is_some_and(|org| org.problem().is_some());
        let mut health = Health { documents: 0, can_serve: true, has_problem };
        if let Some(keeper) = &knowledge.corpus {
            let view = keeper.current(patience).ok().map(|current| current.view);
            let is_sound = view.as_ref().is_some_and(|view| view.report.problems.is_empty());
            health.documents = view.map_or(0, |view| view.report.documents());
            health.can_serve &= is_sound || health.documents > 0;
            health.has_problem |= !is_sound || keeper.error().is_some();
        }
        if let Some(cluster) = &knowledge.cluster {
            health.can_serve = cluster.about().inspect(|about| health.documents = about.documents).is_ok();
        }
        if let Some(keeper) = &knowledge.snapshot {
            let view = keeper.current(patience).ok().map(|current| current.view);
            // A broken snapshot leaves the documents searchable; one that is still compiling makes every search wait.
            health.can_serve &= view.as_ref().is_some_and(|view| view.served.is_some() || health.documents > 0);
            health.has_problem |= view.is_some_and(|view| view.problem.is_some());
        }
        health
    }

    /// What would be served, without building anything.
    pub(crate) fn inspect(&self) -> Result<Status> {
        let mut status = Status::default();
        if let Some(index) = corpus_index(&self.settings, &self.knowledge.analyzer, RunMode::Command) {
            let (report, is_current) = index.inspect()?;
            status.add_corpus(report);
            if !is_current {
                status.index.state = IndexState::Pending;
            }
        }
        let mut compiled = None;
        if let Some(index) = graph_index(&self.settings, &self.knowledge.analyzer) {
            match index.inspect() {
                Ok((found, is_current)) => {
                    status.warnings.extend(index.warnings_of(&found));
                    status.index.state =
                        status.index.state.max(if is_current { IndexState::Ready } else { IndexState::Pending });
                    compiled = Some(found);
                }
                Err(error) => status.problems.push(format!("{error:#}")),
            }
        }
        Ok(self.complete(status, compiled.as_deref()))
    }

    fn complete(&self, mut status: Status, compiled: Option<&Compiled>) -> Status {
        let journal = &self.knowledge.journal;
        match journal.entries() {
            Ok(entries) => {
                let graph = Graph { base: compiled.unwrap_or(Compiled::bare()), overlay: &entries.overlay };
                (status.nodes, status.links) = (graph.node_count(), graph.link_count());
                (status.memories, status.journal.entries) = (entries.memories(), entries.overlay.nodes().count());
            }
            Err(error) => status.problems.push(format!("{error:#}")),
        }
        status.journal.path = journal.path().display().to_string();
        status.read_only = self.settings.read_only;
        status.warnings.extend(journal.warnings());
        for unused in
            self.settings.other_journals.iter().filter(|path| path.metadata().is_ok_and(|found| found.len() > 0))
        {
            status.warnings.push(format!("the journal {} has entries, but is not in use. Name it with --journal, or append it to the one that is", unused.display()));
        }
        status.problems.extend(self.knowledge.org.as_ref().and_then(|org| org.problem()));
        self.probe_adapters(&mut status);
        if self.settings.corpus.is_empty() && self.knowledge.cluster.is_none() && self.settings.snapshot.is_none() {
            status
                .warnings
                .push("no corpus is set. Add one with --corpus PATH, or under \"corpus\" in boop.json".into());
        }
        status.index.path = self.settings.index_dir.display().to_string();
        Status { ok: status.problems.is_empty(), version: env!("CARGO_PKG_VERSION"), ..status }
    }
}

impl Status {
    pub fn failed(problem: String) -> Self {
        Self { version: env!("CARGO_PKG_VERSION"), problems: vec![problem], ..Self::default() }
    }

    fn add_corpus(&mut self, report: CorpusReport) {
        self.documents = report.documents();
        self.passages = report.sources.iter().map(|source| source.passages).sum();
        self.sources = report.sources;
        self.problems.extend(report.problems);
        self.warnings.extend(report.warnings);
    }

    fn note_refresh(&mut self, is_fresh: bool, error: Option<String>) {
        if !is_fresh {
            self.index.state =
                self.index.state.max(if error.is_some() { IndexState::Pending } else { IndexState::Building });
        }
        self.problems.extend(error);
    }
}
