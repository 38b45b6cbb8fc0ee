//! How long one call may still wait, for everything together.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

/// The moment by which a call must answer. It comes at once if the call is cancelled.
#[derive(Clone, Default)]
pub struct Deadline {
    /// `None` waits for as long as it takes.
    at: Option<Instant>,
    pub cancellation: CancellationToken,
}

impl Deadline {
    pub fn new(at: Option<Instant>, cancellation: CancellationToken) -> Self {
        Self { at, cancellation }
    }

    pub fn passed() -> Self {
        Self::new(Some(Instant::now()), CancellationToken::new())
    }

    /// The same deadline, but no more than `limit` from now. One that never comes stays so.
    pub fn sooner(&self, limit: Duration) -> Self {
        Self { at: self.at.map(|at| at.min(Instant::now() + limit)), cancellation: self.cancellation.clone() }
    }

    /// The same deadline, but no more than `limit` from now, even if it never comes.
    pub fn at_most(&self, limit: Duration) -> Self {
        Self { at: self.at.into_iter().chain([Instant::now() + limit]).min(), cancellation: self.cancellation.clone() }
    }

    /// The same deadline, but no less than `time` from now.
    pub fn at_least(&self, time: Duration) -> Self {
        Self { at: self.at.map(|at| at.max(Instant::now() + time)), cancellation: self.cancellation.clone() }
    }

    pub fn instant(&self) -> Option<Instant> {
        self.at
    }

    pub fn remaining(&self) -> Duration {
        if self.cancellation.is_cancelled() {
            return Duration::ZERO;
        }
        self.at.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()))
    }

    /// How long to wait before asking again, unless the time is up.
    pub fn next_pause(&self) -> Option<Duration> {
        const LONGEST_PAUSE: Duration = Duration::from_millis(50);
        Some(self.remaining().min(LONGEST_PAUSE)).filter(|pause| !pause.is_zero())
    }
}
