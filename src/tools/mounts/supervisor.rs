//! Starts one server, and starts it again whenever it ends.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use rmcp::{Peer, RoleClient};
use tokio::{
    sync::{Notify, watch},
    time::{sleep, timeout},
};

use super::{
    child::{ProcessTree, spawn},
    connection::{ChildConnection, Revision, connect},
};
use crate::{config, contracts::ToolDefinition, transport::protocol::definition_of};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Clone, Default)]
pub struct State {
    /// The server's latest list of tools, which is kept while it restarts.
    pub tools: Option<Arc<[ToolDefinition]>>,
    /// Why the server is not running.
    pub failure: Option<String>,
    pub(super) peer: Option<Peer<RoleClient>>,
    pub(super) is_closed: bool,
}

pub struct Supervisor {
    pub settings: config::Server,
    pub state: watch::Sender<State>,
    /// Tells the supervisor to stop the server, and to restart it unless [`State::is_closed`] is set.
    pub interrupt: Notify,
}

impl Supervisor {
    pub fn new(settings: config::Server) -> Self {
        Self { settings, state: watch::Sender::default(), interrupt: Notify::new() }
    }

    pub async fn supervise(self: Arc<Self>) {
        let mut pause = SHORTEST_PAUSE;
        let mut revision = Revision::WithHandshake;
        while !self.state.borrow().is_closed {
            let start = Instant::now();
            let Err(failure) = self.run(&mut revision).await else { continue };
            tracing::warn!("the server {}: {failure:#}", self.settings.name);
            self.state.send_modify(|state| {
                state.peer = None;
                state.failure = Some(format!("{failure:#}"));
            });
            // Back off exponentially if the server keeps failing.
            pause = if start.elapsed() > LONGEST_PAUSE { SHORTEST_PAUSE } else { (pause * 2).min(LONGEST_PAUSE) };
            tokio::select! {
                () = sleep(pause) => {}
                () = self.interrupt.notified() => {}
            }
        }
    }

    /// Runs the server once, until it ends. Returns `Ok` only if boop stopped it.
    async fn run(&self, revision: &mut Revision) -> Result<()> {
        let (mut child, ChildConnection { client, mut list_changes }) = tokio::select! {
            outcome = timeout(self.settings.time_limit, self.start(revision)) => outcome.context("it did not start in time")??,
            () = self.interrupt.notified() => return Ok(()),
        };
        let peer = client.peer().clone();
        let follow_list = async {
            while list_changes.recv().await.is_some() {
                // If the server returns no new list, the old one is kept.
                timeout(self.settings.time_limit, self.list_tools(&peer)).await.ok();
            }
            std::future::pending().await
        };
        let stop = client.cancellation_token();
        let mut end = std::pin::pin!(client.waiting());
        tokio::select! {
            _ = &mut end => bail!("it exited"),
            () = follow_list => {}
            () = self.interrupt.notified() => stop.cancel(),
        }
        // The server's stdin is closed now. If it does not exit in time, dropping `child` kills it.
        timeout(Duration::from_millis(800), async { (end.await, child.0.wait().await) }).await.ok();
        Ok(())
    }

    /// Starts the server. If that fails with `revision`, retries with the other, and updates `revision` if that works.
    async fn start(&self, revision: &mut Revision) -> Result<(ProcessTree, ChildConnection)> {
        let attempt = async |revision| {
            let (child, transport) = spawn(&self.settings)?;
            anyhow::Ok((child, connect(transport, revision).await?))
        };
        let (child, connection) = match attempt(*revision).await {
            Ok(started) => started,
            Err(failure) => {
                let started = attempt(revision.other()).await.map_err(|_| failure)?;
                *revision = revision.other();
                started
            }
        };
        self.list_tools(connection.client.peer()).await?;
        Ok((child, connection))
    }

    async fn list_tools(&self, peer: &Peer<RoleClient>) -> Result<()> {
        let tools = peer.list_all_tools().await.context("it did not list its tools")?;
        self.state.send_modify(|state| {
            state.peer = Some(peer.clone());
            state.tools = Some(tools.into_iter().map(definition_of).collect());
            state.failure = None;
        });
        Ok(())
    }
}
