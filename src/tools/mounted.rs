//! A mounted server's tools, as boop's own.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;

use super::tool::Tool;
use crate::{
    contracts::{CallError, ToolDefinition},
    support::deadline::Deadline,
    tools::mounts::Mount,
};

pub struct Mounted {
    pub mount: Arc<Mount>,
    relays: Mutex<Option<Relays>>,
}

/// The tools that relay to a mounted server. They are made again whenever it gives a new list.
struct Relays {
    listed: Arc<[ToolDefinition]>,
    tools: Vec<Arc<Tool>>,
}

impl Mounted {
    pub fn new(mount: Arc<Mount>) -> Self {
        Self { mount, relays: Mutex::default() }
    }

    /// Waits for the server's first list, but only until it has had `time_to_start`.
    pub fn tools(&self, time_to_start: Duration, deadline: &Deadline) -> Vec<Arc<Tool>> {
        let Some(listed) = self.mount.state(time_to_start, deadline).tools else { return Vec::new() };
        let mut relays = self.relays.lock();
        relays.take_if(|known| !Arc::ptr_eq(&known.listed, &listed));
        let relay_all = || Relays { tools: listed.iter().map(|tool| Arc::new(self.relay(tool))).collect(), listed };
        relays.get_or_insert_with(relay_all).tools.clone()
    }

    pub fn tool(&self, name: &str, deadline: &Deadline) -> Option<Arc<Tool>> {
        name.strip_prefix(self.mount.name())?.strip_prefix('_')?;
        let listed = self.tools(Duration::MAX, deadline).into_iter().find(|tool| tool.name() == name);
        listed.or_else(|| self.stand_in(name, deadline).map(Arc::new))
    }

    fn relay(&self, own: &ToolDefinition) -> Tool {
        let mount = self.mount.clone();
        let name = own.name.clone();
        let definition = ToolDefinition { name: format!("{}_{name}", mount.name()), mounted: true, ..own.clone() };
        Tool::defined(definition, move |call, arguments| mount.call(&name, arguments, &call.caller.cancellation))
    }

    /// A server that has never listed its tools is taken to have any tool, so that calling one reports the outage.
    fn stand_in(&self, name: &str, deadline: &Deadline) -> Option<Tool> {
        let state = self.mount.state(Duration::MAX, deadline);
        if state.tools.is_some() {
            return None;
        }
        let failure = state.failure.unwrap_or_else(|| "it is still starting".into());
        let message = format!("the server {} is not running: {failure}", self.mount.name());
        let definition = ToolDefinition { name: name.into(), mounted: true, ..ToolDefinition::default() };
        Some(Tool::defined(definition, move |_, _| Err(CallError::Unavailable(message.clone()).into())))
    }
}
