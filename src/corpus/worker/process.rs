//! Starts a worker process, sends it jobs, and kills it if it fails or times out.

use std::{
    io::{self, BufReader, Read, Write},
    path::PathBuf,
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    sync::{OnceLock, mpsc::channel},
    time::Duration,
};

use borsh::BorshDeserialize;

use super::child::{self, COMMAND, OUT_OF_MEMORY, ParseJob};

const STARTING_TIME: Duration = Duration::from_secs(30);

static OWN_PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Makes workers run the current executable. A program that embeds boop omits this, and uses `boop` on the PATH.
pub fn use_own_program() {
    // `/proc/self/exe` still names the running program after an upgrade has replaced its file.
    let program = if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() };
    OWN_PROGRAM.get_or_init(|| program.unwrap_or_else(|_| "boop".into()));
}

/// Why a job has no answer.
#[derive(Debug, PartialEq, Eq)]
pub enum NoAnswer {
    /// No child could be started, for this reason. The file is not to blame.
    Unavailable(String),
    Crashed,
    OutOfTime,
    OutOfMemory,
}

pub(super) struct Process {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Process {
    pub fn start() -> Result<Self, NoAnswer> {
        Self::spawn(Command::new(OWN_PROGRAM.get().map_or("boop".as_ref(), PathBuf::as_path)).arg(COMMAND))?.greet()
    }

    fn spawn(command: &mut Command) -> Result<Self, NoAnswer> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = spawned.map_err(|error| {
            NoAnswer::Unavailable(match error.kind() {
                io::ErrorKind::NotFound => "there is no `boop` on the PATH to convert with".into(),
                _ => format!("the converter cannot be started: {error}"),
            })
        })?;
        let (requests, replies) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Self { child, requests, replies: BufReader::new(replies) })
    }

    fn greet(mut self) -> Result<Self, NoAnswer> {
        match self.within(STARTING_TIME, |_, replies| String::deserialize_reader(replies)) {
            Ok(version) if version == child::version() => Ok(self),
            _ => {
                Err(NoAnswer::Unavailable("the `boop` that was started to convert with is not of this version".into()))
            }
        }
    }

    /// Sends `job` with `length` bytes of `input`, and returns the reply. After an error, the child is dead.
    pub fn ask<T: BorshDeserialize + Send>(
        &mut self,
        job: ParseJob,
        input: impl Read + Send,
        length: u64,
        limit: Duration,
    ) -> Result<T, NoAnswer> {
        self.within(limit, |requests, replies| {
            requests.write_all(&borsh::to_vec(&(job, length as u32))?)?;
            if io::copy(&mut input.take(length), requests)? < length {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            T::deserialize_reader(replies)
        })
    }

    fn within<T: Send>(
        &mut self,
        limit: Duration,
        talk: impl FnOnce(&mut ChildStdin, &mut BufReader<ChildStdout>) -> io::Result<T> + Send,
    ) -> Result<T, NoAnswer> {
        let Self { child, requests, replies } = self;
        let (finished, outcome) = channel();
        std::thread::scope(|scope| {
            scope.spawn(move || finished.send(talk(requests, replies)).ok());
            let is_late = match outcome.recv_timeout(limit) {
                Ok(Ok(reply)) => return Ok(reply),
                failure => failure.is_err(),
            };
            // Killing the child closes the pipes, which ends the I/O thread.
            child.kill().ok();
            Err(match child.wait().ok().and_then(|status| status.code()) {
                Some(OUT_OF_MEMORY) => NoAnswer::OutOfMemory,
                _ if is_late => NoAnswer::OutOfTime,
                _ => NoAnswer::Crashed,
            })
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::corpus::convert::Format;

    #[test]
    fn a_converter_that_crashes_hangs_or_swells_is_stopped() {
        let patient = Duration::from_secs(60);
        for (script, limit, expected) in [
            ("kill -SEGV $$", patient, NoAnswer::Crashed),
            ("exit 12", patient, NoAnswer::OutOfMemory),
            ("exec sleep 600", Duration::from_millis(50), NoAnswer::OutOfTime),
        ] {
            let mut process = Process::spawn(Command::new("sh").args(["-c", script])).unwrap();
            // More than a pipe holds, so that a child that does not read blocks the writer too.
            let outcome = process.ask::<u8>(ParseJob::Convert(Format::Pdf), io::repeat(0), 1 << 20, limit);
            assert_eq!(outcome, Err(expected), "{script}");
        }
    }

    #[test]
    fn a_missing_or_foreign_program_is_not_the_fault_of_a_file() {
        let start = |program| Process::spawn(&mut Command::new(program))?.greet().map(drop);
        assert!(matches!(start("no-such-boop"), Err(NoAnswer::Unavailable(cause)) if cause.contains("PATH")));
        assert!(matches!(start("true"), Err(NoAnswer::Unavailable(cause)) if cause.contains("version")));
    }
}
