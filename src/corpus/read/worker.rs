//! Runs parsers in a child process. They are other people's C, and a crafted file can make one abort or never return.

use std::{
    io::{self, BufReader, Write},
    path::PathBuf,
    process::{Child, ChildStdout, Command, Stdio},
    sync::{
        OnceLock,
        mpsc::{RecvTimeoutError, channel},
    },
    time::Duration,
};

use borsh::BorshDeserialize;

use super::code::{self, Language};
use crate::{cache, document::Outline};

/// The hidden command that [`serve`] answers.
pub const COMMAND: &str = "parse-worker";
/// Many times what the largest file that is parsed takes on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(10);

static OWN_PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// For the `boop` binary. A program that only embeds boop is never run again: a `boop` on the PATH stands in.
pub fn use_own_program() {
    // This still names the running program after an upgrade has replaced its file.
    let program = if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() };
    OWN_PROGRAM.get_or_init(|| program.unwrap_or_else(|_| "boop".into()));
}

/// Its process starts when it is first needed, and again after each file that ends it.
#[derive(Default)]
pub struct Worker {
    process: Option<Process>,
    is_unavailable: bool,
}

struct Process {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Worker {
    /// `None` if the text is to be read as plain text.
    pub fn outline(&mut self, language: Language, text: &str) -> Option<Outline> {
        if self.process.is_none() && !self.is_unavailable {
            self.process = Process::start().map_err(|error| tracing::debug!("parsing in this process: {error}")).ok();
            self.is_unavailable = self.process.is_none();
        }
        let Some(process) = &mut self.process else { return code::outline(language, text) };
        process.outline(language, text).unwrap_or_else(|_| {
            self.process = None;
            None
        })
    }
}

impl Process {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(OWN_PROGRAM.get().map_or("boop".as_ref(), PathBuf::as_path));
        let mut child =
            command.arg(COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let replies = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let mut process = Self { child, replies };
        if String::deserialize_reader(&mut process.replies)? != cache::FORMAT {
            return Err(io::Error::other("the worker is of another version"));
        }
        Ok(process)
    }

    fn outline(&mut self, language: Language, text: &str) -> io::Result<Option<Outline>> {
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(&borsh::to_vec(&(language, text))?)?;
        BorshDeserialize::deserialize_reader(&mut self.replies)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Answers requests on stdin until it closes. Gives up on a parser that takes too long, by ending.
pub fn serve() -> io::Result<()> {
    let (requests, jobs) = channel::<(Language, String)>();
    let (finished, outlines) = channel();
    std::thread::Builder::new().stack_size(16 << 20).spawn(move || {
        for (language, text) in jobs {
            finished.send(code::outline(language, &text)).ok();
        }
    })?;
    let mut input = io::stdin().lock();
    let mut output = io::stdout().lock();
    let mut reply = |bytes: Vec<u8>| output.write_all(&bytes).and_then(|()| output.flush());
    reply(borsh::to_vec(cache::FORMAT)?)?;
    while let Ok(request) = BorshDeserialize::deserialize_reader(&mut input) {
        requests.send(request).map_err(io::Error::other)?;
        let outline: Result<_, RecvTimeoutError> = outlines.recv_timeout(TIME_LIMIT);
        reply(borsh::to_vec(&outline.map_err(io::Error::other)?)?)?;
    }
    Ok(())
}
