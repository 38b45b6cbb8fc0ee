//! Mounts: other MCP servers, run as child processes.

mod answer;
mod child;
mod connection;
mod supervisor;

use std::{
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use rmcp::model::{CallToolRequestParams, CallToolResponse};
use serde_json::Value;
use tokio::{task::JoinHandle, time::timeout};
use tokio_util::sync::CancellationToken;

use self::{
    answer::answer,
    supervisor::{State, Supervisor},
};
use crate::{
    config,
    support::{deadline::Deadline, net},
};

pub struct Mount {
    supervisor: Arc<Supervisor>,
    /// When the supervisor was started, and its task.
    started: OnceLock<(Instant, JoinHandle<()>)>,
}

impl Mount {
    pub fn new(settings: config::Server) -> Self {
        Self { supervisor: Arc::new(Supervisor::new(settings)), started: OnceLock::new() }
    }

    pub fn name(&self) -> &str {
        &self.supervisor.settings.name
    }

    /// Starts the server in the background, unless it was started already. Returns when it was first started.
    pub fn start(&self) -> Instant {
        self.started.get_or_init(|| (Instant::now(), net::spawn(self.supervisor.clone().supervise()))).0
    }

    /// Returns the server's state. Waits for its first start to succeed or fail, until `time_to_start` after it began.
    pub fn state(&self, time_to_start: Duration, deadline: &Deadline) -> State {
        let allowed = time_to_start.min(self.supervisor.settings.time_limit + Duration::from_secs(1));
        let left = allowed.saturating_sub(self.start().elapsed()).min(deadline.remaining());
        self.wait(left, |state| state.tools.is_some() || state.failure.is_some())
    }

    fn wait(&self, limit: Duration, until: impl Fn(&State) -> bool) -> State {
        if !limit.is_zero() && !until(&self.supervisor.state.borrow()) {
            net::block_on(async { timeout(limit, self.supervisor.state.subscribe().wait_for(until)).await.is_ok() });
        }
        self.supervisor.state.borrow().clone()
    }

    /// Calls one of the server's tools, and returns the answer as JSON. A call is never retried.
    pub fn call(&self, tool: &str, arguments: Value, cancellation: &CancellationToken) -> Result<String> {
        let name = self.name();
        let limit = self.supervisor.settings.time_limit;
        let is_up = |state: &State| state.peer.as_ref().is_some_and(|peer| !peer.is_transport_closed());
        let state = self.wait(limit.min(Duration::from_secs(5)), is_up);
        let peer = state
            .peer
            .ok_or_else(|| anyhow!("the server {name} is not running: {}", state.failure.unwrap_or_default()))?;
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(serde_json::from_value(arguments)?);
        let call = cancellation.run_until_cancelled(async { timeout(limit, peer.call_tool_once(request)).await });
        match net::block_on(call).context("the call was cancelled")? {
            Ok(Ok(CallToolResponse::Complete(result))) => answer(result),
            Ok(Ok(_)) => bail!(
                "the server {name} wants further input or polling for this tool, which boop cannot give. Add it to the client itself"
            ),
            Ok(Err(error)) => bail!("the server {name} failed: {error}"),
            Err(_) => {
                self.supervisor.state.send_modify(|state| state.peer = None);
                self.supervisor.interrupt.notify_one();
                bail!("the server {name} did not answer within {} s, and is being restarted", limit.as_secs())
            }
        }
    }

    /// Stops the server, and waits up to a second for it to exit.
    pub fn close(&self) {
        self.supervisor.state.send_modify(|state| state.is_closed = true);
        self.supervisor.interrupt.notify_one();
        let deadline = Instant::now() + Duration::from_secs(1);
        while self.started.get().is_some_and(|(_, task)| !task.is_finished()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}
