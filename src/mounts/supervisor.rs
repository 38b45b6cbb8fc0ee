//! Starts one server, and starts it again whenever it ends.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use rmcp::{Peer, RoleClient, ServiceExt, model::Tool, service::RunningService, transport::TokioChildProcess};
use tokio::{
    process::Command,
    sync::{Notify, watch},
    time::{sleep, timeout},
};

use crate::{config, contracts::ToolDefinition, protocol::definition_of};

/// All that a server inherits. The rest of boop's environment holds secrets that are not the server's.
const INHERITED: [&str; 9] = ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "TMPDIR", "SYSTEMROOT", "APPDATA"];
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Clone, Default)]
pub struct State {
    /// Its last list, which stands while it restarts.
    pub tools: Option<Arc<[ToolDefinition]>>,
    /// Why it is not running.
    pub failure: Option<String>,
    pub(super) peer: Option<Peer<RoleClient>>,
    pub(super) is_closed: bool,
}

pub struct Supervisor {
    pub settings: config::Server,
    pub state: watch::Sender<State>,
    /// Asks it to end the server, and to look at [`State::is_closed`].
    pub interrupt: Notify,
}

impl Supervisor {
    pub fn new(settings: config::Server) -> Self {
        Self { settings, state: watch::Sender::default(), interrupt: Notify::new() }
    }

    pub async fn supervise(self: Arc<Self>) {
        let mut pause = SHORTEST_PAUSE;
        while !self.state.borrow().is_closed {
            let start = Instant::now();
            let Err(failure) = self.run().await else { continue };
            tracing::warn!("the server {}: {failure:#}", self.settings.name);
            self.state.send_modify(|state| {
                state.peer = None;
                state.failure = Some(format!("{failure:#}"));
            });
            // One that keeps dying is tried less and less often.
            pause = if start.elapsed() > LONGEST_PAUSE { SHORTEST_PAUSE } else { (pause * 2).min(LONGEST_PAUSE) };
            tokio::select! {
                () = sleep(pause) => {}
                () = self.interrupt.notified() => {}
            }
        }
    }

    /// One life of the server. It is no failure if boop ends it.
    async fn run(&self) -> Result<()> {
        let (client, tools) = tokio::select! {
            outcome = timeout(self.settings.time_limit, self.connect()) => outcome.context("it did not start in time")??,
            () = self.interrupt.notified() => return Ok(()),
        };
        self.state.send_modify(|state| {
            state.peer = Some(client.peer().clone());
            state.tools = Some(tools.into_iter().map(definition_of).collect());
            state.failure = None;
        });
        let stop = client.cancellation_token();
        let mut end = std::pin::pin!(client.waiting());
        tokio::select! {
            _ = &mut end => bail!("it exited"),
            () = self.interrupt.notified() => stop.cancel(),
        }
        // rmcp closes its input, and kills it a few seconds later if it stays. The next need not wait for that.
        timeout(Duration::from_millis(800), end).await.ok();
        Ok(())
    }

    async fn connect(&self) -> Result<(RunningService<RoleClient, ()>, Vec<Tool>)> {
        let settings = &self.settings;
        let mut command = Command::new(&settings.command);
        command.args(&settings.args).current_dir(&settings.folder).env_clear();
        command
            .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .envs(settings.env.iter().cloned());
        #[cfg(target_os = "linux")]
        // SAFETY: prctl is async-signal-safe. It makes the server die with boop, even by `kill -9`.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
        let child =
            TokioChildProcess::new(command).with_context(|| format!("cannot start {}", settings.command.display()))?;
        let client = ().serve(child).await.context("it did not complete the MCP handshake")?;
        let tools = client.list_all_tools().await.context("it did not list its tools")?;
        Ok((client, tools))
    }
}
