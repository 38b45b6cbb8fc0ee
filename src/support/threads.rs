//! Sharing work among cores.

use std::{
    iter,
    sync::LazyLock,
    thread::{self, ScopedJoinHandle},
};

/// How many this process may use.
pub fn cores() -> usize {
    // Asking reads several files on Linux.
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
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

/// Gives each core a share of at least `least` items, or what is left. The results are in the items' order.
pub fn map_shares<T: Sync, R: Send>(items: &[T], least: usize, work: impl Fn(&[T]) -> R + Sync) -> Vec<R> {
    let mut shares = items.chunks(items.len().div_ceil(cores()).max(least));
    let own = shares.next().unwrap_or_default();
    thread::scope(|scope| {
        let others: Vec<_> = shares.map(|share| scope.spawn(|| work(share))).collect();
        iter::once(work(own)).chain(others.into_iter().map(join)).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_hold_every_item_once_and_in_order() {
        for count in 0..40 {
            let items: Vec<_> = (0..count).collect();
            let shares = map_shares(&items, 4, <[i32]>::to_vec);
            assert_eq!(shares.concat(), items);
            assert!(shares.len() <= cores() && shares.iter().rev().skip(1).all(|share| share.len() >= 4));
        }
    }
}
