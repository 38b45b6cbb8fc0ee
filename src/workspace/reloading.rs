//! Keeps one source fresh on a thread of its own, and lets calls wait for it.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{
    grace::Grace,
    loaded::{Freshness, Loaded},
    source::{Job, Malformed, Source},
};
use crate::{
    cache::{Progress, Stamp},
    deadline::Deadline,
};

/// How long a burst of file events may go on before the reload starts, if no call is waiting.
const DEBOUNCE: Duration = Duration::from_secs(1);
/// How long a failure stands, and how long a copy is trusted when nothing would announce its change.
const POLL: Duration = Duration::from_secs(1);

pub struct Reloading<T> {
    shared: Arc<Shared<T>>,
    checked_paths: Vec<PathBuf>,
}

struct Shared<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
    progress: Progress,
}

struct State<T> {
    copy: Option<Arc<T>>,
    failure: Option<String>,
    stamps: Vec<Option<Stamp>>,
    /// Reloads are numbered; one that starts serves every request made before.
    requested: u64,
    awaited: u64,
    finished: u64,
    rebuild: bool,
    /// A call that comes after this time reloads, though nothing is known to have changed.
    expires: Option<Instant>,
    closed: bool,
}

impl<T: Send + Sync + 'static> Reloading<T> {
    /// Does no work until it is asked for something.
    pub fn new(source: impl Source<Copy = T>) -> Self {
        let state = State {
            copy: None,
            failure: None,
            stamps: Vec::new(),
            requested: 0,
            awaited: 0,
            finished: 0,
            rebuild: false,
            expires: None,
            closed: false,
        };
        let shared =
            Arc::new(Shared { state: Mutex::new(state), changed: Condvar::new(), progress: Progress::default() });
        let reloading = Self { shared: shared.clone(), checked_paths: source.checked_paths() };
        std::thread::spawn(move || keep_fresh(source, &shared));
        reloading
    }

    /// Starts a reload if one is due, without waiting for it.
    pub fn wake(&self) {
        drop(self.request());
    }

    /// Throws the cache away at the next reload.
    pub fn distrust(&self) {
        let mut state = self.shared.state.lock();
        state.rebuild = true;
        state.requested += 1;
    }

    pub fn progress(&self) -> Option<u64> {
        let state = self.shared.state.lock();
        self.shared.progress.percent().filter(|_| state.finished < state.requested)
    }

    /// The source as it is now or, if that cannot be had by `deadline`, its last good copy.
    pub fn load(&self, deadline: &Deadline) -> Loaded<T> {
        let mut state = self.request();
        let wanted = state.requested;
        while state.finished < wanted
            && let Some(pause) = deadline.next_pause()
        {
            self.shared.changed.wait_for(&mut state, pause);
        }
        let freshness = match &state.failure {
            _ if state.finished < wanted => Freshness::Loading(self.shared.progress.percent()),
            Some(failure) => Freshness::Failed(failure.clone()),
            None => Freshness::Current,
        };
        Loaded { copy: state.copy.clone(), freshness }
    }

    fn request(&self) -> MutexGuard<'_, State<T>> {
        let mut state = self.shared.state.lock();
        let stamps: Vec<_> = self.checked_paths.iter().map(|path| Stamp::of(path)).collect();
        let has_expired = state.expires.take_if(|time| *time <= Instant::now()).is_some();
        if has_expired || stamps != state.stamps || state.requested == 0 {
            state.stamps = stamps;
            state.requested += 1;
        }
        if state.awaited < state.requested {
            state.awaited = state.requested;
            self.shared.changed.notify_all();
        }
        state
    }
}

impl<T> Drop for Reloading<T> {
    fn drop(&mut self) {
        self.shared.state.lock().closed = true;
        self.shared.changed.notify_all();
    }
}

fn keep_fresh<S: Source>(mut source: S, shared: &Arc<Shared<S::Copy>>) {
    let weak = Arc::downgrade(shared);
    let nudge: Arc<dyn Fn() + Send + Sync> = Arc::new(move || {
        if let Some(shared) = weak.upgrade() {
            shared.state.lock().requested += 1;
            shared.changed.notify_all();
        }
    });
    let mut grace = Grace::new(source.cache_folder());
    loop {
        let mut state = shared.state.lock();
        shared.changed.wait_while(&mut state, |state| state.finished == state.requested && !state.closed);
        shared.changed.wait_while_for(&mut state, |state| state.awaited <= state.finished && !state.closed, DEBOUNCE);
        if state.closed {
            return;
        }
        let number = state.requested;
        let is_first = state.finished == 0;
        let mut job = Job {
            rebuild: std::mem::take(&mut state.rebuild),
            progress: &shared.progress,
            nudge: &nudge,
            grace: &mut grace,
            needs_polling: false,
            retires_copy: false,
        };
        drop(state);

        job.progress.start(0);
        if is_first && let Ok(Some(copy)) = catch_unwind(AssertUnwindSafe(|| source.previous())) {
            shared.state.lock().copy = Some(Arc::new(copy));
        }
        let outcome = reload(&mut source, &mut job);

        let mut state = shared.state.lock();
        let is_retryable = outcome.as_ref().is_err_and(|error| !error.is::<Malformed>());
        state.expires = (is_retryable || job.needs_polling).then(|| Instant::now() + POLL);
        state.failure = outcome.as_ref().err().map(|error| format!("{error:#}"));
        state.copy = outcome.ok().map(Arc::new).or(state.copy.take().filter(|_| !job.retires_copy));
        state.finished = number;
        shared.changed.notify_all();
    }
}

/// A damaged cache can make a reader panic, so a panic is answered with a rebuild.
fn reload<S: Source>(source: &mut S, job: &mut Job) -> anyhow::Result<S::Copy> {
    for _ in 0..2 {
        if let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| source.reload(job))) {
            return outcome;
        }
        job.rebuild = true;
    }
    Err(anyhow!("indexing stopped on an internal error; the log on stderr has the details"))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Receiver, channel};

    use anyhow::Result;

    use super::*;

    /// Each reload ends when the test sends its outcome.
    struct Scripted(Option<u8>, Receiver<Result<u8>>);

    impl Source for Scripted {
        type Copy = u8;

        fn checked_paths(&self) -> Vec<PathBuf> {
            Vec::new()
        }

        fn previous(&mut self) -> Option<u8> {
            self.0
        }

        fn reload(&mut self, _: &mut Job) -> Result<u8> {
            self.1.recv()?
        }
    }

    fn load(reloading: &Reloading<u8>, deadline: Deadline) -> (Option<u8>, Freshness) {
        let loaded = reloading.load(&deadline);
        (loaded.copy.as_deref().copied(), loaded.freshness)
    }

    fn brief() -> Deadline {
        Deadline::at(Instant::now() + Duration::from_millis(20))
    }

    #[test]
    fn a_first_load_gives_nothing_until_it_ends() {
        let (finish, outcomes) = channel();
        let reloading = Reloading::new(Scripted(None, outcomes));
        assert_eq!(load(&reloading, brief()), (None, Freshness::Loading(None)));
        finish.send(Ok(1)).unwrap();
        assert_eq!(load(&reloading, Deadline::default()), (Some(1), Freshness::Current));
    }

    #[test]
    fn the_previous_copy_serves_through_a_slow_or_failed_reload() {
        let (finish, outcomes) = channel();
        let reloading = Reloading::new(Scripted(Some(7), outcomes));
        let first = std::iter::repeat_with(|| load(&reloading, brief())).find(|(copy, _)| copy.is_some());
        assert_eq!(first, Some((Some(7), Freshness::Loading(None))));
        finish.send(Err(anyhow!("disk full"))).unwrap();
        assert_eq!(load(&reloading, Deadline::default()), (Some(7), Freshness::Failed("disk full".into())));
    }
}
