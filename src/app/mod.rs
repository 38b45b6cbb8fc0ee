//! The one place that wires the parts together.

mod graph_index;
mod graph_view;
mod knowledge;
mod org_file;
mod probes;
mod status;

use std::{path::Path, sync::Arc};

use anyhow::Result;
use serde_json::Value;

pub(crate) use self::{
    knowledge::{Knowledge, RunMode},
    status::{IndexState, Status},
};
use crate::{
    config::{Flags, Settings},
    contracts::{CallError, McpHost, SessionStore, ToolDefinition},
    mounts::Mount,
    router::ContextRouter,
    sessions::{FileSessions, MemorySessions},
    telemetry::JsonlTelemetry,
    tools::{Mounted, Registry},
};

/// boop as a library. Its tools are called through [`McpHost`].
pub struct Boop {
    pub(crate) settings: Settings,
    pub(crate) knowledge: Arc<Knowledge>,
    pub(crate) router: ContextRouter,
    pub(crate) registry: Registry,
    pub(crate) mounts: Vec<Mounted>,
}

impl Boop {
    /// Opens what a config file describes, as `boop mcp --config` would. Indexing goes on in the background.
    pub fn open(config_file: &Path) -> Result<Self> {
        Self::new(&Flags { config: Some(config_file.to_owned()), ..Flags::default() }, RunMode::Server)
    }

    pub(crate) fn new(flags: &Flags, mode: RunMode) -> Result<Self> {
        let settings = Settings::resolve(flags)?;
        let knowledge = Arc::new(Knowledge::new(&settings, mode)?);
        let (adapters, analyzer) = (&settings.adapters, knowledge.analyzer.clone());
        let sessions: Arc<dyn SessionStore> = match &adapters.sessions_folder {
            Some(folder) => Arc::new(FileSessions::new(folder.clone())),
            None => Arc::new(MemorySessions::default()),
        };
        let telemetry = adapters.telemetry.clone().map(|jsonl| Box::new(JsonlTelemetry(jsonl)) as _);
        let mounts: Vec<_> = adapters.servers.iter().map(|server| Mounted::new(Mount::new(server.clone()))).collect();
        if mode == RunMode::Server {
            mounts.iter().for_each(|mounted| _ = mounted.mount.start());
        }
        let router = ContextRouter {
            retriever: knowledge.clone(),
            graph: knowledge.clone(),
            sessions,
            allow_writes: adapters.allow_writes,
        };
        Ok(Self { registry: Registry::new(&settings, analyzer, telemetry), settings, knowledge, router, mounts })
    }
}

impl Drop for Boop {
    fn drop(&mut self) {
        std::thread::scope(|scope| self.mounts.iter().for_each(|mounted| _ = scope.spawn(|| mounted.mount.close())));
    }
}

impl McpHost for Boop {
    fn tools(&self) -> Vec<Arc<ToolDefinition>> {
        self.registry.tools.iter().map(|tool| tool.definition.clone()).collect()
    }

    fn tool(&self, name: &str) -> Result<Arc<ToolDefinition>, CallError> {
        self.registry.find(name).map(|tool| tool.definition.clone())
    }

    fn fitting(&self, query: &str) -> Vec<Arc<ToolDefinition>> {
        self.registry.fitting(query, &self.registry.tools)
    }

    fn call(&self, name: &str, arguments: Value) -> Result<String, CallError> {
        self.registry.run(self, name, self.registry.find(name), arguments)
    }
}
