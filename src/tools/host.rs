//! The one place that wires the parts together.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use serde_json::Value;

use super::{
    dispatcher::Dispatcher,
    registry::Registry,
    status::{self, Status},
};
use crate::{
    config::{Flags, Settings},
    contracts::{CallError, Caller, CancellableHost, Health, McpHost, SessionStore, ToolDefinition},
    router::{
        ContextRouter,
        sessions::{FileSessions, MemorySessions},
    },
    tools::{mounts::Mount, telemetry::JsonlTelemetry},
    workspace::{RunMode, View, Workspace, tidy_caches_daily},
};

/// boop as a library. Its tools are called through [`McpHost`].
pub struct Boop {
    pub(crate) workspace: Arc<Workspace>,
    registry: Registry,
    mounts: Vec<Arc<Mount>>,
}

impl Boop {
    /// Opens what a config file describes, as `boop mcp --config` would. Indexing goes on in the background.
    pub fn open(config_file: &Path) -> Result<Self> {
        Self::new(&Flags { config: Some(config_file.to_owned()), ..Flags::default() }, RunMode::Server)
    }

    pub(crate) fn new(flags: &Flags, mode: RunMode) -> Result<Self> {
        let workspace = Workspace::new(Settings::resolve(flags)?, mode)?;
        let adapters = &workspace.settings.adapters;
        let sessions: Arc<dyn SessionStore> = match &adapters.sessions_folder {
            Some(folder) => Arc::new(FileSessions::new(folder.clone())),
            None => Arc::new(MemorySessions::default()),
        };
        let router = ContextRouter { sessions, allow_writes: adapters.allow_writes };
        let telemetry = adapters.telemetry.clone().map(|jsonl| Box::new(JsonlTelemetry(jsonl)) as _);
        let mounts: Vec<_> = adapters.servers.iter().map(|server| Arc::new(Mount::new(server.clone()))).collect();
        if mode == RunMode::Server {
            tidy_caches_daily(&workspace);
            for mount in &mounts {
                mount.start();
            }
        }
        let registry = Registry::new(&workspace.settings, router, &mounts, telemetry);
        Ok(Self { workspace, registry, mounts })
    }

    /// What a call that arrived now would see.
    pub(crate) fn view(&self) -> View<'_> {
        View::new(&self.workspace, self.workspace.deadline_for(&Caller::arriving_now()))
    }

    /// Runs `work` with a dispatcher over a new view, whose deadline is that of `caller`.
    fn dispatch<T>(&self, caller: &Caller, work: impl FnOnce(Dispatcher) -> T) -> T {
        let view = View::new(&self.workspace, self.workspace.deadline_for(caller));
        work(Dispatcher::for_client(&self.registry, &view, caller))
    }

    /// What is being served.
    pub(crate) fn status(&self) -> Status {
        Status::of_service(&self.view(), &self.mounts)
    }

    /// What would be served, without building anything.
    pub(crate) fn inspect(&self, with_files: bool) -> Result<Status> {
        Status::of_sources(&self.workspace, &self.mounts, with_files)
    }

    pub(crate) fn health(&self) -> Health {
        status::health(&self.view())
    }
}

impl Drop for Boop {
    fn drop(&mut self) {
        std::thread::scope(|scope| {
            for mount in &self.mounts {
                scope.spawn(|| mount.close());
            }
        });
    }
}

impl McpHost for Boop {
    fn tools(&self) -> Vec<Arc<ToolDefinition>> {
        self.dispatch(&Caller::arriving_now(), |host| host.tools())
    }

    fn tool(&self, name: &str) -> Result<Arc<ToolDefinition>, CallError> {
        self.dispatch(&Caller::arriving_now(), |host| host.tool(name))
    }

    fn fitting(&self, query: &str) -> Vec<Arc<ToolDefinition>> {
        self.dispatch(&Caller::arriving_now(), |host| host.fitting(query))
    }

    fn call(&self, name: &str, arguments: Value) -> Result<String, CallError> {
        self.call_for(&Caller::arriving_now(), name, arguments)
    }
}

impl CancellableHost for Boop {
    fn searches_by_meaning(&self) -> Option<bool> {
        Some(self.workspace.settings.adapters.embeddings.is_some())
    }

    fn call_for(&self, caller: &Caller, name: &str, arguments: Value) -> Result<String, CallError> {
        self.dispatch(caller, |host| host.call(name, arguments))
    }
}
