//! Starts one server, and starts it again whenever it ends.

use std::{
    process::Stdio,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use rmcp::{
    Peer, RoleClient, ServiceExt,
    model::{ServerJsonRpcMessage, Tool},
    service::RunningService,
};
use tokio::{
    io::AsyncRead,
    process::Command,
    sync::{Notify, mpsc, watch},
    time::{sleep, timeout},
};

use crate::{
    config,
    contracts::ToolDefinition,
    protocol::{LineReader, LineTransport, Outbox, definition_of, parse_message},
};

/// All that a server inherits. The rest of boop's environment holds secrets that are not the server's.
const INHERITED: [&str; 9] = ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "TMPDIR", "SYSTEMROOT", "APPDATA"];
/// The most bytes in one of its messages.
const REPLY_LIMIT: usize = 16 << 20;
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

/// A server and whatever it has started, since a launcher such as `npx` is not the server itself.
struct ProcessTree(Box<dyn ChildWrapper>);

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.0.start_kill().ok();
    }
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
        let (mut child, transport) = self.spawn()?;
        let (client, tools) = tokio::select! {
            outcome = timeout(self.settings.time_limit, connect(transport)) => outcome.context("it did not start in time")??,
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
        // Its input is closed now. If that does not end it, it is killed.
        timeout(Duration::from_millis(800), async { (end.await, child.0.wait().await) }).await.ok();
        Ok(())
    }

    fn spawn(&self) -> Result<(ProcessTree, LineTransport<RoleClient>)> {
        let settings = &self.settings;
        let mut command = Command::new(&settings.command);
        command.args(&settings.args).current_dir(&settings.folder).env_clear();
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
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
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut child =
            ProcessTree(command.spawn().with_context(|| format!("cannot start {}", settings.command.display()))?);
        let (input, output) = child.0.stdin().take().zip(child.0.stdout().take()).context("it has no pipes")?;
        let (replies, incoming) = mpsc::channel(1);
        tokio::spawn(read_replies(output, replies));
        Ok((child, LineTransport { incoming, outbox: Outbox::new(input) }))
    }
}

async fn connect(transport: LineTransport<RoleClient>) -> Result<(RunningService<RoleClient, ()>, Vec<Tool>)> {
    let client = ().serve(transport).await.context("it did not complete the MCP handshake")?;
    let tools = client.list_all_tools().await.context("it did not list its tools")?;
    Ok((client, tools))
}

/// A reply that cannot be read fails its call at once. Any other such line, as from a stray `print`, is passed over.
async fn read_replies(output: impl AsyncRead + Unpin + Send + 'static, replies: mpsc::Sender<ServerJsonRpcMessage>) {
    let mut lines = LineReader::new(output, REPLY_LIMIT);
    while let Some(line) = lines.next().await {
        let message = match line.and_then(|line| parse_message::<RoleClient>(&line)) {
            Ok(message) => Some(message),
            Err(unreadable) => unreadable.into_failure(),
        };
        if let Some(message) = message
            && replies.send(message).await.is_err()
        {
            return;
        }
    }
}
