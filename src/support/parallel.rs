//! Shares work among the cores, with rayon. Its global pool is left to the program that embeds boop.

use std::{sync::LazyLock, thread};

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

/// How many cores this process may use. Asking the system reads several files on Linux.
pub static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// Maps `items` in order, for a short job that a call waits for. Each thread gets at least `min_per_thread` of them.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], min_per_thread: usize, work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());
    // Another pool's thread would take up other work while it waits, which could need a lock that the caller holds.
    let is_worth_sharing = items.len() >= 2 * min_per_thread && rayon::current_thread_index().is_none();
    match is_worth_sharing.then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.install(|| items.par_iter().with_min_len(min_per_thread).map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}

/// Runs `work` on `threads` new threads at once, so that a long job holds up no short one.
pub fn on_each_thread(threads: usize, work: impl Fn() -> Result<()> + Sync) -> Result<()> {
    if threads <= 1 {
        return work();
    }
    ThreadPoolBuilder::new().num_threads(threads).build()?.broadcast(|_| work()).into_iter().collect()
}
