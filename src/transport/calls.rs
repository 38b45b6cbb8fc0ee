//! Runs calls, which block, on threads of their own, and only so many at once.

use std::{sync::Arc, time::Duration};

use rmcp::model::Tool;
use serde_json::Value;
use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};

use crate::{
    contracts::{CallError, Caller, CancellableHost},
    support::parallel,
    transport::protocol::{Outbox, describe},
};

/// At most this many ordinary calls run at once, and the others wait.
const MAX_CALLS: usize = 64;
/// `status` and the writes each have this many permits of their own, so that waiting searches never hold them up.
const RESERVED_PERMITS: usize = 16;
/// Threads cost memory, so calls start only as fast as cores come free. One that takes this long is taken to be
/// waiting for something, and makes way for the next.
const HEAD_START: Duration = Duration::from_millis(100);
/// No call starts while a client has this much left to read.
const MAX_UNREAD_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub struct Calls {
    pub host: Arc<dyn CancellableHost>,
    permits: Arc<Semaphore>,
    status_permits: Arc<Semaphore>,
    write_permits: Arc<Semaphore>,
    cores: Arc<Semaphore>,
    outbox: Option<Outbox>,
}

/// Cancels a call whose answer nobody waits for any more.
struct CancelOnDrop(Option<Caller>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(undo) = self.0.take().and_then(|caller| caller.cancel()) {
            std::thread::spawn(undo);
        }
    }
}

impl Calls {
    pub fn new(host: Arc<dyn CancellableHost>) -> Self {
        let permits = |count| Arc::new(Semaphore::new(count));
        Self {
            host,
            cores: permits(*parallel::CORES * 2),
            permits: permits(MAX_CALLS),
            status_permits: permits(RESERVED_PERMITS),
            write_permits: permits(RESERVED_PERMITS),
            outbox: None,
        }
    }

    /// For a server with one client, whose answers all go to `outbox`.
    pub fn of_one_client(host: Arc<dyn CancellableHost>, outbox: Outbox) -> Self {
        Self { outbox: Some(outbox), ..Self::new(host) }
    }

    pub async fn list(&self) -> Vec<Tool> {
        let host = self.host.clone();
        spawn_blocking(move || host.tools().iter().map(|tool| describe(tool)).collect()).await.unwrap_or_default()
    }

    /// Dropping the future cancels the call.
    pub async fn run(&self, caller: Caller, name: String, arguments: Value) -> Result<String, CallError> {
        let mut guard = CancelOnDrop(Some(caller.clone()));
        let (permit, core) = match &*name {
            "status" => (self.status_permits.clone().acquire_owned().await, None),
            "booboo_remember" | "booboo_report" | "forget" => (self.write_permits.clone().acquire_owned().await, None),
            _ => (self.permits.clone().acquire_owned().await, self.cores.acquire().await.ok()),
        };
        if let Some(outbox) = &self.outbox {
            outbox.wait_until(|unread| unread.bytes < MAX_UNREAD_BYTES).await;
        }
        let host = self.host.clone();
        // The permit is kept until the answer is taken, or until the work ends if nobody takes it.
        let mut answered = spawn_blocking(move || (host.call_for(&caller, &name, arguments), permit));
        let early = timeout(HEAD_START, &mut answered).await;
        drop(core);
        let finished = match early {
            Ok(finished) => finished,
            Err(_) => answered.await,
        };
        guard.0 = None;
        let (outcome, _permit) =
            finished.map_err(|_| CallError::Unavailable("the call stopped on an internal error".into()))?;
        outcome
    }
}
