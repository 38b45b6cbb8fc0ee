//! Keeps one source fresh on a thread of its own, and lets calls wait for it.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{
    busy_files::BusyFiles,
    grace::GracePeriod,
    loaded::{Freshness, Loaded},
    part::Part,
    reloadable::{Malformed, Nudge, POLL, Reload, Reloadable, SourceCopy},
};
use crate::{
    retrieval::{Damaged, IndexReader},
    support::{
        cache::{PathStamp, Progress},
        deadline::Deadline,
        files::NotUtf8,
    },
};

/// How long a burst of file events may go on before the reload starts, if no call is waiting.
const DEBOUNCE: Duration = Duration::from_secs(1);
/// The pause before a failed reload is tried again is this many times what the attempt took, within bounds.
const RETRY_FACTOR: u32 = 5;
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(60);

pub struct Reloading<T> {
    shared: Arc<Shared<T>>,
    checked_paths: Vec<PathBuf>,
    cache_folder: Option<PathBuf>,
}

struct Shared<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
    progress: Progress,
}

struct State<T> {
    copy: Option<Arc<T>>,
    failure: Option<String>,
    stamps: Vec<Option<PathStamp>>,
    /// Requests for a reload are counted. A reload that starts serves every request that was made before.
    requested: u64,
    awaited: u64,
    finished: u64,
    rebuild: bool,
    /// A call that comes after this time reloads, though nothing is known to have changed.
    expires: Option<Instant>,
    slow_check: Option<Instant>,
    busy_files: BusyFiles,
    /// The next reload first opens the cache, which has not been opened yet or has been altered since.
    wants_previous: bool,
    closed: bool,
}

impl<T: SourceCopy> Reloading<T> {
    /// Starts the thread, which does no work until the source is woken or loaded.
    pub fn new<S: Reloadable<Copy = T>>(source: S) -> Self {
        let checked_paths = source.checked_paths();
        let state = State {
            copy: None,
            failure: None,
            stamps: vec![None; checked_paths.len()],
            requested: 0,
            awaited: 0,
            finished: 0,
            rebuild: false,
            expires: None,
            slow_check: None,
            busy_files: BusyFiles::default(),
            wants_previous: true,
            closed: false,
        };
        let shared =
            Arc::new(Shared { state: Mutex::new(state), changed: Condvar::new(), progress: Progress::default() });
        let reloading = Self { shared: shared.clone(), checked_paths, cache_folder: source.cache_folder() };
        std::thread::spawn(move || keep_fresh(source, &shared));
        reloading
    }

    /// Returns the last good copy, without looking for changes.
    pub fn latest(&self) -> Option<Arc<T>> {
        self.shared.state.lock().copy.clone().filter(|copy| is_intact(&**copy))
    }

    /// The source as it is now or, if that cannot be had by `deadline`, its last good copy.
    pub fn load(&self, deadline: &Deadline) -> Loaded<T> {
        self.load_while(deadline, || true)
    }

    /// As [`Self::load`], but does not wait for a reload that is long enough to report its progress.
    pub fn load_if_quick(&self, deadline: &Deadline) -> Loaded<T> {
        self.load_while(deadline, || self.shared.progress.percent().is_none())
    }

    /// Returns a function that waits for the reloads that have been asked for so far.
    pub fn waiter(&self) -> impl Fn() + Send + use<T> {
        let shared = self.shared.clone();
        move || {
            let mut state = shared.state.lock();
            let wanted = state.requested;
            shared.changed.wait_while(&mut state, |state| state.finished < wanted && !state.closed);
        }
    }

    fn load_while(&self, deadline: &Deadline, is_worth_waiting: impl Fn() -> bool) -> Loaded<T> {
        let mut state = self.request();
        let wanted = state.requested;
        while state.finished < wanted
            && is_worth_waiting()
            && let Some(pause) = deadline.next_pause()
        {
            self.shared.changed.wait_for(&mut state, pause);
        }
        let freshness = match &state.failure {
            _ if state.finished < wanted => Freshness::Loading(self.shared.progress.percent()),
            Some(failure) => Freshness::Failed(failure.clone()),
            None => Freshness::Current,
        };
        Loaded { copy: state.copy.clone(), freshness, late_files: state.busy_files.late(Instant::now()) }
    }

    fn request(&self) -> MutexGuard<'_, State<T>> {
        let mut state = self.shared.state.lock();
        let now = Instant::now();
        let mut is_due = state.requested == 0 || state.expires.take_if(|time| *time <= now).is_some();
        for (number, path) in self.checked_paths.iter().enumerate() {
            let stamp = PathStamp::of(path);
            if state.stamps[number] != stamp {
                state.stamps[number] = stamp;
                is_due |= !state.busy_files.defers(path, now);
                self.shared.changed.notify_all();
            }
        }
        if let Some(copy) = state.copy.take_if(|copy| !is_intact(&**copy)) {
            // Altered files are verified and opened again. Damage that a reader has met calls for a rebuild.
            state.rebuild |= copy.mapped_files().iter().any(|files| files.is_damaged());
            state.wants_previous = !state.rebuild;
            is_due = true;
        }
        state.requested += u64::from(is_due);
        if state.awaited < state.requested {
            state.awaited = state.requested;
            self.shared.changed.notify_all();
        }
        state
    }
}

fn is_intact(copy: &impl SourceCopy) -> bool {
    copy.mapped_files().iter().all(|files| !files.is_damaged() && files.are_intact())
}

impl<T: SourceCopy> Part for Reloading<T> {
    fn wake(&self) {
        drop(self.request());
    }

    fn distrust_cache(&self) {
        let mut state = self.shared.state.lock();
        state.rebuild = true;
        state.wants_previous = false;
        state.copy = None;
        state.requested += 1;
    }

    fn progress(&self) -> Option<u64> {
        let state = self.shared.state.lock();
        self.shared.progress.percent().filter(|_| state.finished < state.requested)
    }

    fn is_embedded(&self) -> bool {
        T::IS_EMBEDDED
    }

    fn latest_reader(&self) -> Option<Arc<dyn IndexReader>> {
        Some(self.latest()?.reader()?.clone())
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        self.cache_folder.clone()
    }
}

impl<T> Drop for Reloading<T> {
    fn drop(&mut self) {
        self.shared.state.lock().closed = true;
        self.shared.changed.notify_all();
    }
}

impl<T> Shared<T> {
    /// Waits until a reload is due. Returns `None` once the `Reloading` has been dropped.
    fn wait_for_request(&self) -> Option<MutexGuard<'_, State<T>>> {
        let mut state = self.state.lock();
        while state.finished == state.requested && !state.closed {
            match state.slow_check.into_iter().chain(state.busy_files.next_due()).min() {
                Some(time) if time <= Instant::now() => return Some(state),
                Some(time) => drop(self.changed.wait_until(&mut state, time)),
                None => self.changed.wait(&mut state),
            }
        }
        self.changed.wait_while_for(&mut state, |state| state.awaited <= state.finished && !state.closed, DEBOUNCE);
        (!state.closed).then_some(state)
    }

    fn nudge(&self, file: Option<&Path>) {
        let mut state = self.state.lock();
        if !file.is_some_and(|file| state.busy_files.defers(file, Instant::now())) {
            state.requested += 1;
        }
        self.changed.notify_all();
    }
}

fn keep_fresh<S: Reloadable>(mut source: S, shared: &Arc<Shared<S::Copy>>) {
    let weak = Arc::downgrade(shared);
    let nudge: Nudge = Arc::new(move |file| {
        if let Some(shared) = weak.upgrade() {
            shared.nudge(file);
        }
    });
    let mut grace = GracePeriod::new(source.cache_folder());
    while let Some(mut state) = shared.wait_for_request() {
        let start = Instant::now();
        let number = state.requested;
        let wants_previous = std::mem::take(&mut state.wants_previous);
        let busy_files = state.busy_files.waiting(start);
        let mut job = Reload {
            rebuild: std::mem::take(&mut state.rebuild),
            progress: &shared.progress,
            nudge: &nudge,
            grace: &mut grace,
            is_slow_check: state.finished == number && !busy_files.values().any(|is_due| *is_due),
            busy_files,
            files_read_again: Vec::new(),
            trusted_for: None,
            slow_check_after: None,
            retires_copy: false,
        };
        drop(state);

        job.progress.start(0);
        if wants_previous && let Ok(Some(copy)) = catch_unwind(AssertUnwindSafe(|| source.previous())) {
            shared.state.lock().copy = Some(Arc::new(copy));
        }
        let outcome = reload(&mut source, &mut job);

        let end = Instant::now();
        if outcome.as_ref().is_err_and(|error| !error.is::<Malformed>() && !error.is::<NotUtf8>()) {
            job.trusted_for = Some(((end - start) * RETRY_FACTOR).clamp(POLL, LONGEST_RETRY_PAUSE));
        }
        let mut state = shared.state.lock();
        state.expires = job.trusted_for.map(|time| end + time);
        state.slow_check = job.slow_check_after.map(|time| end + time);
        state.busy_files.note_reload(job.files_read_again, start, end);
        state.failure = outcome.as_ref().err().map(|error| format!("{error:#}"));
        match outcome {
            Ok(copy) => state.copy = Some(Arc::new(copy)),
            Err(_) if job.retires_copy => state.copy = None,
            Err(_) => {}
        }
        state.finished = number;
        shared.progress.start(0);
        shared.changed.notify_all();
    }
}

/// Damage to a cache, which can also make a reader panic, is answered with a rebuild.
fn reload<S: Reloadable>(source: &mut S, job: &mut Reload) -> anyhow::Result<S::Copy> {
    let mut attempt = |job: &mut Reload| catch_unwind(AssertUnwindSafe(|| source.reload(job))).ok();
    if let Some(outcome) = attempt(job).filter(|outcome| !outcome.as_ref().is_err_and(anyhow::Error::is::<Damaged>)) {
        return outcome;
    }
    job.rebuild = true;
    attempt(job)
        .unwrap_or_else(|| Err(anyhow!("indexing stopped on an internal error; the log on stderr has the details")))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Receiver, channel};

    use anyhow::Result;

    use super::*;

    /// Each reload ends when the test sends its outcome.
    struct Scripted(Option<u8>, Receiver<Result<u8>>);

    impl SourceCopy for u8 {}

    impl Reloadable for Scripted {
        type Copy = u8;

        fn checked_paths(&self) -> Vec<PathBuf> {
            Vec::new()
        }

        fn previous(&mut self) -> Option<u8> {
            self.0
        }

        fn reload(&mut self, _: &mut Reload) -> Result<u8> {
            self.1.recv()?
        }
    }

    fn load(reloading: &Reloading<u8>, deadline: Deadline) -> (Option<u8>, Freshness) {
        let loaded = reloading.load(&deadline);
        (loaded.copy.as_deref().copied(), loaded.freshness)
    }

    fn brief() -> Deadline {
        Deadline::new(Some(Instant::now() + Duration::from_millis(20)), Default::default())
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
