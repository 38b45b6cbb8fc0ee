//! Lets the thread that reads a request run it too. Handing it to another thread and back takes as long as a search.
//!
//! Nothing drives the runtime meanwhile. So a second thread stands by, and takes over if the work is not soon done.
//! tokio allows that: any thread may call `block_on` on a current-thread runtime, and one at a time drives it.
//! The work itself runs outside `block_on`, so it may block on a runtime of its own.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, mpsc as std_mpsc},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use tokio::{
    runtime::{Builder, Runtime},
    sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot},
};
use tokio_util::sync::CancellationToken;

/// About the longest that work in the lane holds up anything else.
const TAKEOVER_DELAY: Duration = Duration::from_millis(5);

type Work = Box<dyn FnOnce() + Send>;

/// Has room for one piece of blocking work at a time.
#[derive(Clone)]
pub struct Lane {
    room: Arc<Semaphore>,
    queue: mpsc::UnboundedSender<(Work, OwnedSemaphorePermit)>,
}

/// Tells the thread that stands by that work has started.
struct Notice {
    started: Instant,
    /// Closes when the work ends.
    ended: oneshot::Receiver<()>,
}

impl Lane {
    /// Work that finds the lane taken goes to tokio's pool of blocking threads.
    pub fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        match self.room.clone().try_acquire_owned() {
            Ok(room) => drop(self.queue.send((Box::new(work), room))),
            Err(_) => drop(tokio::task::spawn_blocking(work)),
        }
    }
}

/// Runs `serve` to its end on a runtime with a lane. Work that is still going on then is left behind.
pub fn run<F>(serve: impl FnOnce(Lane) -> F) -> Result<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
{
    let runtime = Arc::new(Builder::new_current_thread().enable_all().build()?);
    let (queue, queued) = mpsc::unbounded_channel();
    let lane = Lane { room: Arc::new(Semaphore::new(1)), queue };
    let room = lane.room.clone();
    let finished = CancellationToken::new();
    let (notify, notices) = std_mpsc::channel();

    let serving = serve(lane.clone());
    let guard = finished.clone().drop_guard();
    let outcome = runtime.spawn(async move {
        let _guard = guard;
        serving.await
    });
    let worker = thread::Builder::new().name("calls".into()).spawn({
        let runtime = runtime.clone();
        let finished = finished.clone();
        move || drive_and_work(&runtime, queued, &notify, &finished)
    })?;
    stand_by(&runtime, &notices, &finished);

    // A worker that is still at work is not waited for.
    if room.try_acquire().is_ok() {
        worker.join().ok();
    }
    let outcome = runtime.block_on(outcome).context("the server stopped on an internal error");
    // Dropping the runtime would wait for its blocking threads.
    if let Some(runtime) = Arc::into_inner(runtime) {
        runtime.shutdown_background();
    }
    outcome
}

fn drive_and_work(
    runtime: &Runtime,
    mut queued: mpsc::UnboundedReceiver<(Work, OwnedSemaphorePermit)>,
    notify: &std_mpsc::Sender<Notice>,
    finished: &CancellationToken,
) {
    while let Some(Some((work, _room))) = runtime.block_on(finished.run_until_cancelled(queued.recv())) {
        // Dropping `_working` and `_room` tells the thread that stands by, and frees the lane.
        let (_working, ended) = oneshot::channel();
        notify.send(Notice { started: Instant::now(), ended }).ok();
        catch_unwind(AssertUnwindSafe(work)).ok();
    }
}

fn stand_by(runtime: &Runtime, notices: &std_mpsc::Receiver<Notice>, finished: &CancellationToken) {
    while !finished.is_cancelled()
        && let Ok(Notice { started, mut ended }) = notices.recv()
    {
        thread::sleep(TAKEOVER_DELAY.saturating_sub(started.elapsed()));
        if ended.try_recv() == Err(oneshot::error::TryRecvError::Empty) {
            runtime.block_on(finished.run_until_cancelled(ended));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn thread_name(lane: &Lane) -> Option<String> {
        let (answer, answered) = oneshot::channel();
        lane.spawn(move || drop(answer.send(thread::current().name().map(String::from))));
        answered.await.unwrap()
    }

    #[test]
    fn work_that_never_ends_holds_up_neither_other_work_nor_the_end() {
        let (_never, awaited) = std_mpsc::channel::<()>();
        let names = run(|lane| async move {
            let before = thread_name(&lane).await;
            lane.room.acquire().await.map(drop).unwrap();
            let (started, has_started) = oneshot::channel();
            lane.spawn(move || {
                started.send(()).unwrap();
                awaited.recv().ok();
            });
            has_started.await.unwrap();
            [before, thread_name(&lane).await]
        });
        assert_eq!(names.unwrap().map(|name| name.as_deref() == Some("calls")), [true, false]);
    }

    #[test]
    fn a_panic_costs_only_its_own_work() {
        let name = run(|lane| async move {
            lane.spawn(|| panic!("on purpose"));
            lane.room.acquire().await.map(drop).unwrap();
            thread_name(&lane).await
        });
        assert_eq!(name.unwrap().as_deref(), Some("calls"));
    }
}
