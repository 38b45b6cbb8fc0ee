//! Spawns a mounted server's process, and connects to its stdin and stdout.

use std::{env, ffi::OsString, path::PathBuf, process::Stdio};

use anyhow::{Context, Result};
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use rmcp::{RoleClient, model::ServerJsonRpcMessage};
use tokio::{
    io::{AsyncRead, BufReader},
    process::Command,
    sync::mpsc,
};

use crate::{
    config,
    transport::protocol::{LineTransport, Outbox, parse_message, read_line},
};

/// The only environment variables that a server inherits. The others may hold secrets that are not meant for it.
const INHERITED: [&str; 7] = ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "TMPDIR"];
const INHERITED_ON_WINDOWS: [&str; 15] = [
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
    "WINDIR",
];
/// The most bytes in one message from a server.
const REPLY_LIMIT: usize = 16 << 20;

/// A server's process and its descendants, all killed on drop, since a launcher such as `npx` is not the server itself.
pub struct ProcessTree(pub Box<dyn ChildWrapper>);

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.0.start_kill().ok();
    }
}

pub fn spawn(settings: &config::Server) -> Result<(ProcessTree, LineTransport<RoleClient>)> {
    let mut command = Command::new(program_of(settings));
    command.args(&settings.args).current_dir(&settings.folder).env_clear();
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let inherited = INHERITED.iter().chain(INHERITED_ON_WINDOWS.iter().filter(|_| cfg!(windows)));
    command.envs(inherited.filter_map(|name| Some((name, env::var_os(name)?)))).envs(settings.env.iter().cloned());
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
    command.wrap(process_wrap::tokio::KillOnDrop).wrap(process_wrap::tokio::JobObject);
    let mut child =
        ProcessTree(command.spawn().with_context(|| format!("cannot start {}", settings.command.display()))?);
    let (input, output) = child.0.stdin().take().zip(child.0.stdout().take()).context("it has no pipes")?;
    let (replies, incoming) = mpsc::channel(1);
    tokio::spawn(read_replies(output, replies));
    Ok((child, LineTransport { incoming, outbox: Outbox::new(input) }))
}

/// Resolves the server's command. Windows by default looks only for an `.exe`, but `npx` is a `.cmd`.
fn program_of(settings: &config::Server) -> PathBuf {
    let own_path = settings.env.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let path = own_path.map(|(_, value)| OsString::from(value)).or_else(|| env::var_os("PATH"));
    let found = cfg!(windows).then(|| which::which_in(&settings.command, path, &settings.folder).ok());
    found.flatten().unwrap_or_else(|| settings.command.clone())
}

/// Forwards the server's messages. An unparsable reply fails its call at once; any other unparsable line, as from a
/// stray `print`, is ignored.
async fn read_replies(output: impl AsyncRead + Unpin + Send + 'static, replies: mpsc::Sender<ServerJsonRpcMessage>) {
    let mut output = BufReader::new(output);
    while let Some(line) = read_line(&mut output, REPLY_LIMIT).await {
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
