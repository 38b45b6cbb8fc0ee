//! What `status` says of each adapter. It shows no setting that could hold a secret.

use std::{io, sync::Arc, time::Duration};

use serde_json::{Map, Value, json};

use crate::{
    config::ModelSource,
    retrieval::{meaning::EmbeddingState, opensearch::About},
    support::files::{self, Location},
    tools::mounts::Mount,
    workspace::View,
};

#[derive(Default)]
pub struct Probed {
    pub adapters: Value,
    pub problems: Vec<String>,
    pub cluster: Option<About>,
}

pub fn probe(view: &View, embeddings: Option<EmbeddingState>, mounts: &[Arc<Mount>]) -> Probed {
    for mount in mounts {
        mount.start();
    }
    let settings = &view.workspace.settings.adapters;
    let mut probed = Probed::default();
    let retrieval = match &view.workspace.cluster {
        Some(cluster) => {
            let about = cluster.about(&view.deadline);
            let problem = about.as_ref().err().map(ToString::to_string);
            probed.cluster = about.ok();
            probed.report(json!({"adapter": "opensearch", "url": cluster.url(), "index": cluster.index}), problem)
        }
        None => json!({"adapter": "tantivy"}),
    };
    let sessions = match &settings.sessions_folder {
        Some(folder) => probed.report_path("sessions", "file", folder, true),
        None => json!({"adapter": "memory"}),
    };
    let telemetry = match &settings.telemetry {
        Some(jsonl) => probed.report_path("telemetry", "jsonl", &jsonl.file, false),
        None => json!({"adapter": "none"}),
    };
    let mut servers = Map::new();
    for mount in mounts {
        let name = mount.name();
        let state = mount.state(Duration::MAX, &view.deadline);
        let problem = state
            .failure
            .map(|failure| format!("the server {name} is not running: {failure}. Check `tools.servers.{name}`"));
        let tools = state.tools.map_or(0, |tools| tools.len());
        servers.insert(name.into(), probed.report(json!({"tools": tools}), problem));
    }
    probed.adapters = json!({"retrieval": retrieval, "sessions": sessions, "telemetry": telemetry, "servers": servers});
    if let Some((settings, state)) = settings.embeddings.as_ref().zip(embeddings) {
        probed.adapters["embeddings"] = probed.report(describe_model(&settings.source, &state), state.problem());
    }
    probed
}

fn describe_model(source: &ModelSource, state: &EmbeddingState) -> Value {
    let mut known = match source {
        ModelSource::Default { .. } => json!({"adapter": "local", "model": "all-MiniLM-L6-v2"}),
        ModelSource::Folder(path) => json!({"adapter": "local", "path": path.to_string_lossy()}),
        ModelSource::OpenAi(server) => json!({"adapter": "openai", "model": server.model}),
    };
    if let EmbeddingState::Working(count) = state {
        known["passages"] = count.total.into();
        known["embedded"] = (count.total - count.missing).into();
    }
    known
}

impl Probed {
    fn report(&mut self, mut known: Value, problem: Option<String>) -> Value {
        known["ok"] = problem.is_none().into();
        self.problems.extend(problem);
        known
    }

    fn report_path(&mut self, key: &str, adapter: &str, path: &Location, is_folder: bool) -> Value {
        let problem = check_writable(path, is_folder)
            .err()
            .map(|error| format!("cannot write to {path}: {error}. Correct `{key}.path`"));
        self.report(json!({"adapter": adapter, "path": path.to_string()}), problem)
    }
}

/// Tests whether `location` can be written, without leaving a file behind.
fn check_writable(location: &Location, is_folder: bool) -> io::Result<()> {
    location.check()?;
    let path = &location.path;
    let existing = path.ancestors().find(|place| place.exists()).unwrap_or(path);
    match (existing == path && !is_folder, existing.is_file()) {
        (true, true) => files::private().append(true).open(path).map(drop),
        (true, false) => Err(io::Error::other("it is not a plain file")),
        (false, _) => tempfile::tempfile_in(existing).map(drop),
    }
}
