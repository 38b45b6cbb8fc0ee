//! Converts files on every core, apart from any update, so that a slow one keeps no other file or process waiting.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use parking_lot::{Condvar, Mutex};

use super::{
    conversions::{Conversions, Obstacle},
    convert::Conversion,
    listing::{ConversionPlan, ListedFile},
};
use crate::support::{
    cache::{Progress, Stamp},
    parallel,
};

/// How long a converter that could not be started is left alone.
const RETRY_PAUSE: Duration = Duration::from_secs(60);

pub struct ConversionQueue(Arc<Shared>);

struct Shared {
    conversions: Arc<Conversions>,
    /// Called after each attempt to convert a file.
    announce: Box<dyn Fn() + Send + Sync>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    tasks: HashMap<(PathBuf, Stamp), Task>,
    /// The files that wait to be converted. The smallest is last, and is taken first.
    queue: Vec<ListedFile>,
    threads: usize,
}

enum Task {
    Waiting,
    /// The conversion has ended, so an update can read its text or its error without waiting.
    Ready {
        text_bytes: usize,
    },
    Blocked {
        cause: String,
        since: Instant,
    },
}

fn key(file: &ListedFile) -> (PathBuf, Stamp) {
    (file.location.path.clone(), file.stamp)
}

impl ConversionQueue {
    pub fn new(conversions: Arc<Conversions>, announce: impl Fn() + Send + Sync + 'static) -> Self {
        let announce = Box::new(announce);
        Self(Arc::new(Shared { conversions, announce, state: Mutex::default(), changed: Condvar::new() }))
    }

    /// Makes `files` the ones to convert, in place of any others. Tells whether any of them is new.
    pub fn set(&self, files: &[&mut ListedFile]) -> bool {
        let state = &mut *self.0.state.lock();
        let mut old = std::mem::take(&mut state.tasks);
        old.retain(|_, task| !matches!(task, Task::Blocked { since, .. } if since.elapsed() > RETRY_PAUSE));
        let mut has_new = false;
        for file in files {
            state.tasks.entry(key(file)).or_insert_with_key(|key| {
                old.remove(key).unwrap_or_else(|| {
                    has_new = true;
                    state.queue.push((**file).clone());
                    Task::Waiting
                })
            });
        }
        state.queue.retain(|file| state.tasks.contains_key(&key(file)));
        state.queue.sort_by_key(|file| std::cmp::Reverse(file.stamp.len));
        for _ in 0..state.queue.len().min(parallel::CORES.saturating_sub(state.threads)) {
            let shared = self.0.clone();
            std::thread::spawn(move || shared.work());
            state.threads += 1;
        }
        has_new
    }

    /// Waits until every file has been tried, or for `limit`.
    pub fn wait(&self, limit: Duration, progress: &Progress) {
        let start = Instant::now();
        let mut state = self.0.state.lock();
        let mut waiting = state.waiting_bytes();
        progress.start(waiting);
        while state.threads > 0 && start.elapsed() < limit {
            self.0.changed.wait_for(&mut state, limit.saturating_sub(start.elapsed()).min(Duration::from_millis(200)));
            let before = std::mem::replace(&mut waiting, state.waiting_bytes());
            progress.advance(before - waiting);
        }
    }

    /// Marks those of `files` that an update is to pass over: all that are not ready, and those that are, once they
    /// add up to `max_text_bytes`. Tells whether any that is ready was held back.
    pub fn defer(&self, files: &mut [&mut ListedFile], max_text_bytes: usize) -> bool {
        let mut state = self.0.state.lock();
        let mut released_bytes = 0;
        let mut has_more = false;
        for file in files {
            file.conversion = ConversionPlan::Defer;
            let Some(&Task::Ready { text_bytes }) = state.tasks.get(&key(file)) else { continue };
            has_more = released_bytes >= max_text_bytes;
            if !has_more {
                released_bytes += text_bytes;
                file.conversion = ConversionPlan::UseStored;
                state.tasks.remove(&key(file));
            }
        }
        has_more
    }

    /// Why files cannot be converted at all, if they cannot.
    pub fn obstacle(&self) -> Option<String> {
        self.0.state.lock().tasks.values().find_map(|task| match task {
            Task::Blocked { cause, .. } => Some(cause.clone()),
            _ => None,
        })
    }
}

impl Drop for ConversionQueue {
    fn drop(&mut self) {
        self.0.state.lock().queue.clear();
    }
}

impl State {
    fn waiting_bytes(&self) -> u64 {
        self.tasks.iter().filter(|(_, task)| matches!(task, Task::Waiting)).map(|((_, stamp), _)| stamp.len).sum()
    }
}

impl Shared {
    fn work(&self) {
        let mut state = self.state.lock();
        while let Some(file) = state.queue.pop() {
            drop(state);
            let outcome = self.convert(&file);
            if let Some(task) = self.state.lock().tasks.get_mut(&key(&file)) {
                *task = outcome;
            }
            (self.announce)();
            state = self.state.lock();
        }
        state.threads -= 1;
        self.changed.notify_all();
    }

    fn convert(&self, file: &ListedFile) -> Task {
        let opened = file.format.zip(file.location.open_exactly().ok());
        match opened.map(|(format, opened)| {
            self.conversions.find_or_make(format, file.masks_secrets, &opened).map(|entry| entry.conversion)
        }) {
            Some(Ok(Conversion::Text(converted))) => Task::Ready { text_bytes: converted.text.len() },
            Some(Err(Obstacle::NoConverter(cause))) => Task::Blocked { cause, since: Instant::now() },
            _ => Task::Ready { text_bytes: 0 },
        }
    }
}
