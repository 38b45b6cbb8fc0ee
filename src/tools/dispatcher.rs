//! Every call, from any transport or from the router, passes through here.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Instant,
};

use serde_json::Value;

use super::{
    registry::Registry,
    tool::{Call, Tool},
};
use crate::{
    contracts::{CallError, CallRecord, Caller, McpHost, ToolDefinition},
    support::text::{quoted, suggestion},
    workspace::{View, retry_on_damage},
};

/// Finds and runs tools for one call, all in that call's view.
pub struct Dispatcher<'a> {
    registry: &'a Registry,
    view: &'a View<'a>,
    caller: &'a Caller,
    /// Only the router can reach mounted servers' tools.
    is_for_router: bool,
}

impl<'a> Dispatcher<'a> {
    pub fn for_client(registry: &'a Registry, view: &'a View<'a>, caller: &'a Caller) -> Self {
        Self { registry, view, caller, is_for_router: false }
    }

    fn reachable(&self) -> Vec<Arc<Tool>> {
        let mut tools = self.registry.own.clone();
        if self.is_for_router {
            tools.extend(self.registry.mounted_tools(&self.view.deadline));
        }
        tools.retain(|tool| !(self.view.workspace.settings.read_only && tool.writes()));
        tools
    }

    fn find(&self, name: &str) -> Result<Arc<Tool>, CallError> {
        let mounted = || self.is_for_router.then(|| self.registry.mounted_tool(name, &self.view.deadline)).flatten();
        match self.registry.own_tool(name).or_else(mounted) {
            Some(tool) if self.view.workspace.settings.read_only && tool.writes() => {
                Err(CallError::ReadOnly(format!("{name} writes, and this boop is read-only")))
            }
            Some(tool) => Ok(tool),
            None => {
                let near = suggestion(name, self.reachable().iter().map(|tool| tool.name()));
                Err(CallError::UnknownTool(format!("there is no tool {}.{near}", quoted(name))))
            }
        }
    }

    fn run(&self, name: &str, arguments: Value) -> Result<String, CallError> {
        let tool = self.find(name)?;
        let workspace = self.view.workspace;
        // The router has checked this, but a server that was absent then may have listed a write since.
        if self.is_for_router && tool.writes() && !workspace.settings.adapters.allow_writes {
            return Err(CallError::Invalid(format!("{name} writes")));
        }
        let attempt = |view: &View| {
            let host = Dispatcher { registry: self.registry, view, caller: self.caller, is_for_router: true };
            tool.run(&Call { view, caller: self.caller, host: &host }, arguments.clone())
        };
        match catch_unwind(AssertUnwindSafe(|| retry_on_damage(self.view, attempt))) {
            Ok(outcome) => Ok(outcome?),
            Err(_) => Err(CallError::Unavailable(format!(
                "{name} stopped on an internal error; boop's log on stderr has the details"
            ))),
        }
    }
}

impl McpHost for Dispatcher<'_> {
    fn tools(&self) -> Vec<Arc<ToolDefinition>> {
        self.reachable().iter().map(|tool| tool.definition.clone()).collect()
    }

    fn tool(&self, name: &str) -> Result<Arc<ToolDefinition>, CallError> {
        self.find(name).map(|tool| tool.definition.clone())
    }

    fn fitting(&self, query: &str) -> Vec<Arc<ToolDefinition>> {
        super::fitting::best_for(query, &self.reachable(), &self.view.workspace.analyzer)
    }

    fn call(&self, name: &str, arguments: Value) -> Result<String, CallError> {
        let Some(telemetry) = &self.registry.telemetry else { return self.run(name, arguments) };
        let start = Instant::now();
        let outcome = self.run(name, arguments.clone());
        telemetry.record(CallRecord { tool: name, arguments: &arguments, outcome: &outcome, elapsed: start.elapsed() });
        outcome
    }
}

#[cfg(test)]
mod tests {
    use anyhow::Result;
    use serde_json::json;

    use super::*;
    use crate::{
        config::{Flags, Settings},
        support::deadline::Deadline,
        tools::schema::NoArguments,
        workspace::{RunMode, Workspace},
    };

    #[test]
    fn a_panic_is_an_error_result() {
        let workspace = Workspace::new(Settings::without_file(&Flags::default()).unwrap(), RunMode::Command).unwrap();
        let faulty = Tool::new("faulty", "Fails.", |_, _: NoArguments| -> Result<()> { panic!("on purpose") });
        let mut registry = Registry::default();
        registry.own.push(Arc::new(faulty));
        let view = View::new(&workspace, Deadline::default());
        let outcome = Dispatcher::for_client(&registry, &view, &Caller::arriving_now()).call("faulty", json!({}));
        assert!(matches!(outcome, Err(CallError::Unavailable(_))));
    }
}
