use std::sync::atomic::{AtomicU64, Ordering};

/// How far a reload has come, in bytes of its sources.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    pub fn start(&self, total: u64) {
        self.done.store(0, Ordering::Relaxed);
        self.total.store(total, Ordering::Relaxed);
    }

    pub fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Ordering::Relaxed);
    }

    /// Returns the percentage done, at most 99, or `None` while the total is 0.
    pub fn percent(&self) -> Option<u64> {
        (self.done.load(Ordering::Relaxed) * 100)
            .checked_div(self.total.load(Ordering::Relaxed))
            .map(|percent| percent.min(99))
    }
}
