//! The worker process. It sends its version, and then answers each job from stdin. Messages are encoded in Borsh.

use std::{
    io::{self, Write},
    process::exit,
    sync::mpsc::channel,
    thread,
    time::Duration,
};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{
    code::{self, Language},
    corpus::convert::{self, Format},
    support::cache,
};

/// The hidden subcommand that runs [`serve`].
pub const COMMAND: &str = "parse-worker";
pub const MEMORY_LIMIT_MIB: usize = 1024;
/// The exit status of a worker that has exceeded [`MEMORY_LIMIT_MIB`].
pub(super) const OUT_OF_MEMORY: i32 = 12;
const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(super) enum ParseJob {
    Outline(Language),
    Convert(Format),
}

pub(super) fn version() -> String {
    format!("{} {}", cache::FORMAT, convert::VERSION)
}

/// Runs the worker. Returns as soon as stdin closes, even during a job, so that it never outlives its parent.
pub fn serve() -> io::Result<()> {
    std::panic::set_hook(Box::new(|_| exit(101)));
    thread::spawn(watch_memory);
    let (requests, jobs) = channel::<(ParseJob, Vec<u8>)>();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        for (job, bytes) in jobs {
            let sent = match job {
                ParseJob::Outline(language) => reply(&code::outline(language, &String::from_utf8_lossy(&bytes))),
                ParseJob::Convert(format) => reply(&convert::convert(format, &bytes)),
            };
            if sent.is_err() {
                exit(1);
            }
        }
    })?;
    reply(&version())?;
    let mut input = io::stdin().lock();
    while let Ok(request) = BorshDeserialize::deserialize_reader(&mut input) {
        requests.send(request).map_err(io::Error::other)?;
    }
    Ok(())
}

fn reply(message: &impl BorshSerialize) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(&borsh::to_vec(message)?)?;
    output.flush()
}

/// Exits if resident memory passes the limit. An rlimit would count address space, which the allocator over-reserves.
fn watch_memory() {
    loop {
        thread::sleep(Duration::from_millis(20));
        if memory_stats::memory_stats().is_some_and(|used| used.physical_mem > MEMORY_LIMIT_MIB << 20) {
            exit(OUT_OF_MEMORY);
        }
    }
}
