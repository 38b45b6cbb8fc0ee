//! The tools that one boop has.

use std::{sync::Arc, time::Duration};

use super::{
    get_context, graph, memory, mounted::Mounted, org, read, recall, search, status, tool::Tool, usages, writeups,
};
use crate::{
    config::{Settings, Source},
    contracts::{Telemetry, ToolDefinition},
    router::{ContextRouter, sessions::MemorySessions},
    support::deadline::Deadline,
    tools::mounts::Mount,
};

/// How long after a server was started an ordinary call may be kept waiting for its list.
const FIRST_LIST: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Registry {
    /// boop's own tools. Those that write are here even while boop is read-only, so that a call is told why it is refused.
    pub(super) own: Vec<Arc<Tool>>,
    mounted: Vec<Mounted>,
    pub(super) telemetry: Option<Box<dyn Telemetry>>,
}

impl Registry {
    pub fn new(
        settings: &Settings,
        router: ContextRouter,
        mounts: &[Arc<Mount>],
        telemetry: Option<Box<dyn Telemetry>>,
    ) -> Self {
        let families = [
            get_context::tools(settings, router),
            search::tools(settings),
            usages::tools(),
            read::tools(),
            recall::tools(),
            status::tools(mounts.to_vec()),
            writeups::tools(settings),
            memory::tools(),
            graph::tools(settings),
            org::tools(settings),
        ];
        Self {
            own: families.into_iter().flatten().map(Arc::new).collect(),
            mounted: mounts.iter().cloned().map(Mounted::new).collect(),
            telemetry,
        }
    }

    /// The tools of a server that has documents and memory, but no graph.
    pub fn usual_definitions() -> Vec<Arc<ToolDefinition>> {
        let settings = Settings { corpus: vec![Source::at("corpus.json".into())], ..Settings::default() };
        let router = ContextRouter { sessions: Arc::new(MemorySessions::default()), allow_writes: false };
        Self::new(&settings, router, &[], None).own.iter().map(|tool| tool.definition.clone()).collect()
    }

    pub(super) fn own_tool(&self, name: &str) -> Option<Arc<Tool>> {
        self.own.iter().find(|tool| tool.name() == name).cloned()
    }

    pub(super) fn mounted_tools(&self, deadline: &Deadline) -> Vec<Arc<Tool>> {
        for mounted in &self.mounted {
            mounted.mount.start();
        }
        let listed = self.mounted.iter().flat_map(|mounted| mounted.tools(FIRST_LIST, deadline));
        listed.filter(|tool| self.own_tool(tool.name()).is_none()).collect()
    }

    pub(super) fn mounted_tool(&self, name: &str, deadline: &Deadline) -> Option<Arc<Tool>> {
        self.mounted.iter().find_map(|mounted| mounted.tool(name, deadline))
    }
}
