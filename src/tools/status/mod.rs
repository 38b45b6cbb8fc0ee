//! The health report.

mod probes;

use std::{path::PathBuf, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tool::Tool;
use crate::{
    corpus::SourceReport,
    support::cache::upkeep,
    tools::mounts::Mount,
    workspace::{IndexState, Survey, View, Workspace},
};

const MAX_LEFT_OUT: usize = 500;

pub fn tools(mounts: Vec<Arc<Mount>>) -> Vec<Tool> {
    let description = "Show what is indexed, and any problem with its remedy. Use it when results look wrong.";
    vec![Tool::new("status", description, move |call, Arguments { files }| {
        let status = Status::new(Survey::of_service(call.view), call.view, &mounts);
        Ok(if files == Some(true) { status.with_left_out(call.view.workspace, MAX_LEFT_OUT) } else { status })
    })]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    /// Lists those left out, and why.
    files: Option<bool>,
}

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<Vec<LeftOut>>,
    /// How many more there are than `left_out` lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out_more: Option<usize>,
    /// The files whose secrets are masked. They are named only together with `left_out`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub masked: Option<Vec<String>>,
    #[serde(skip)]
    all_masked: Vec<PathBuf>,
}

#[derive(Debug, Serialize)]
pub struct LeftOut {
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Default, Serialize)]
pub struct JournalStatus {
    pub path: String,
    /// Memories and reports, superseded ones included.
    pub entries: usize,
    /// How many files `boop memory share` would write.
    pub unshared: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct IndexStatus {
    pub path: String,
    pub state: IndexState,
    /// Of the whole cache at `path`, other projects' indexes included.
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent: Option<u64>,
}

impl Status {
    pub fn new(survey: Survey, view: &View, mounts: &[Arc<Mount>]) -> Self {
        let Survey {
            sources,
            nodes,
            links,
            memories,
            entries,
            unshared,
            masked,
            index,
            embeddings,
            mut problems,
            mut warnings,
        } = survey;
        let workspace = view.workspace;
        let settings = &workspace.settings;
        if !settings.has_something_to_search() {
            warnings.push("no corpus is set. Start boop in a git checkout, or add one with --corpus PATH or under \"corpus\" in boop.json".into());
        }
        if unshared > 0 {
            warnings.push(format!(
                "the working tree lacks {unshared} of the shared files that this clone has written. `boop memory share` puts them back"
            ));
        }
        let probed = probes::probe(view, embeddings, mounts);
        problems.extend(probed.problems);
        let cluster = probed.cluster.unwrap_or_default();
        Self {
            ok: problems.is_empty(),
            version: env!("CARGO_PKG_VERSION"),
            documents: cluster.documents + sources.iter().map(|source| source.documents).sum::<usize>(),
            passages: cluster.passages + sources.iter().map(|source| source.passages).sum::<usize>(),
            nodes,
            links,
            memories,
            read_only: settings.read_only,
            sources,
            index: IndexStatus {
                path: settings.index_dir.display().to_string(),
                state: index,
                bytes: upkeep::bytes_in(&settings.index_dir),
                percent: workspace.progress(),
            },
            journal: JournalStatus { path: workspace.memory.places.journal.to_string(), entries, unshared },
            adapters: probed.adapters,
            problems,
            warnings,
            left_out: None,
            left_out_more: None,
            masked: None,
            all_masked: masked,
        }
    }

    /// Adds up to `limit` of the files that give no document, and of those whose secrets are masked.
    pub fn with_left_out(self, workspace: &Workspace, limit: usize) -> Self {
        let files = workspace.files.left_out();
        let listed = files.iter().take(limit);
        let listed = listed.map(|(path, skip)| LeftOut { path: path.display().to_string(), reason: skip.to_string() });
        let more = files.len().saturating_sub(limit);
        let masked = self.all_masked.iter().take(limit).map(|path| path.display().to_string()).collect();
        Self {
            masked: Some(masked),
            left_out: Some(listed.collect()),
            left_out_more: (more > 0).then_some(more),
            ..self
        }
    }

    pub fn failed(problem: String) -> Self {
        Self { version: env!("CARGO_PKG_VERSION"), problems: vec![problem], ..Self::default() }
    }
}
