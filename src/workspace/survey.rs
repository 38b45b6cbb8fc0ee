//! What is in a workspace, counted, and what is wrong with it.

use std::{path::PathBuf, time::Duration};

use serde::Serialize;

use super::{
    corpus_source::CorpusSource,
    health::{Coverage, SourceState},
    loaded::{Freshness, Loaded},
    run_mode::RunMode,
    semantic::Standing,
    snapshot_source::SnapshotSource,
    view::View,
};
use crate::{
    contracts::Health,
    corpus::SourceReport,
    graph::{Compiled, Graph},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IndexState {
    #[default]
    Ready,
    /// The next search will build or update it.
    Pending,
    Building,
}

#[derive(Default)]
pub struct Survey {
    pub sources: Vec<SourceReport>,
    pub nodes: usize,
    pub links: usize,
    pub memories: usize,
    /// The project's memories and reports, superseded ones included.
    pub entries: usize,
    pub unshared: usize,
    pub masked: Vec<PathBuf>,
    pub index: IndexState,
    /// `None` if search by meaning is off.
    pub embeddings: Option<Standing>,
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
}

impl Survey {
    /// What is being served. A server waits only briefly for an update, and then reports that it is building.
    pub fn of_service(view: &View) -> Self {
        Self::of(&hurried(view, Duration::from_secs(2)), false)
    }

    /// What would be served, without building anything.
    pub fn of_sources(view: &View) -> Self {
        let workspace = view.workspace;
        let corpus = CorpusSource::of(&workspace.files, &workspace.settings, &workspace.analyzer, RunMode::Command)
            .map(|corpus| corpus.inspect());
        let snapshot = SnapshotSource::of(&workspace.settings, &workspace.analyzer).map(|snapshot| snapshot.inspect());
        let corpus = corpus.map(Loaded::from);
        let snapshot = snapshot.map(Loaded::from);
        let is_unbuilt = corpus
            .iter()
            .flat_map(|corpus| &corpus.copy)
            .any(|copy| copy.reader.is_none() || copy.report.converting() > 0)
            || snapshot.iter().flat_map(|snapshot| &snapshot.copy).any(|copy| copy.reader.is_none());
        let survey = Self::of(&View::new(workspace, view.deadline.clone()).with_parts(corpus, snapshot), true);
        if is_unbuilt || survey.index == IndexState::Building {
            Self { index: IndexState::Pending, ..survey }
        } else {
            survey
        }
    }

    fn of(view: &View, is_inspecting: bool) -> Self {
        let states = all_shortfalls(view);
        let mut survey = Self::default();
        if let Some(corpus) = view.loaded_corpus() {
            if let Some(copy) = &corpus.copy {
                survey.sources.clone_from(&copy.report.sources);
                survey.masked.clone_from(&copy.report.masked);
                survey.warnings.clone_from(&copy.report.warnings);
            }
            if matches!(corpus.freshness, Freshness::Failed(_)) {
                survey.index = IndexState::Pending;
            }
        }
        if let Some(copy) = view.loaded_snapshot().and_then(|snapshot| snapshot.copy.as_ref()) {
            survey.warnings.extend_from_slice(&copy.warnings);
        }
        if let Ok(entries) = view.entries() {
            let graph = Graph { base: view.snapshot().unwrap_or(Compiled::bare()), overlay: &entries.overlay };
            survey.nodes = graph.node_count();
            survey.links = graph.link_count();
            survey.memories = entries.memories();
            survey.unshared = view.workspace.memory.count_unshared(entries);
            survey.entries = entries.overlay.nodes().filter(|(_, node)| !entries.is_personal(&node.id)).count();
        }
        survey.warnings.extend(view.workspace.memory.warnings());
        let is_building = |state: &SourceState| {
            matches!(state.coverage, Coverage::Unbuilt | Coverage::Behind | Coverage::Converting)
                && state.problem.is_none()
        };
        survey.embeddings = view.embedding_standing(is_inspecting);
        if states.iter().any(is_building) || survey.embeddings.as_ref().is_some_and(Standing::is_building) {
            survey.index = IndexState::Building;
        }
        survey.problems = states.into_iter().filter_map(|state| state.problem).collect();
        survey
    }

    /// Cheap enough for anyone to ask, as often as they like.
    pub fn health(view: &View) -> Health {
        let deadline = &view.deadline;
        let view = hurried(view, Duration::from_millis(500));
        let states = all_shortfalls(&view);
        let corpus = view.loaded_corpus().and_then(|corpus| corpus.copy.as_ref());
        let mut health = Health {
            documents: corpus.map_or(0, |copy| copy.report.documents()),
            // While any index is being built for the first time, every search waits.
            can_serve: states.iter().all(|state| state.coverage != Coverage::Unbuilt),
            has_problem: states.iter().any(|state| state.problem.is_some())
                || view.workspace.semantic.as_ref().is_some_and(|semantic| semantic.failure().is_some()),
        };
        if let Some(cluster) = &view.workspace.cluster {
            match cluster.about(deadline) {
                Ok(about) => health.documents = about.documents,
                Err(_) => health.can_serve = false,
            }
        }
        // Whatever else is broken, documents are worth serving.
        let is_broken = corpus.is_some_and(|copy| copy.report.problems().next().is_some()) || view.snapshot().is_err();
        health.can_serve &= !is_broken || health.documents > 0;
        health
    }
}

fn hurried<'a>(view: &View<'a>, limit: Duration) -> View<'a> {
    view.workspace.wake();
    View::new(view.workspace, view.deadline.sooner(limit))
}

fn all_shortfalls(view: &View) -> Vec<SourceState> {
    view.loaded_corpus();
    view.loaded_snapshot();
    view.loaded_org();
    view.entries().ok();
    view.shortfalls()
}
