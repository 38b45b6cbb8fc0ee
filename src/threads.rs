//! Sharing work among cores.

use std::thread::{self, ScopedJoinHandle};

/// How many this process may use.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Passes on the thread's panic, if it had one.
pub fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `work` on `count` threads at once, of which this is one. Gives the first error.
pub fn run_on<E: Send>(count: usize, work: impl Fn() -> Result<(), E> + Sync) -> Result<(), E> {
    thread::scope(|scope| {
        let others: Vec<_> = (1..count).map(|_| scope.spawn(&work)).collect();
        work().and(others.into_iter().try_for_each(join))
    })
}
