use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::tools::{CallError, McpHost};

/// Takes back what a call has used up. It may block.
pub(crate) type Undo = Box<dyn FnOnce() + Send>;

/// Whoever waits for one call's answer, and may stop waiting.
#[derive(Clone)]
pub(crate) struct Caller {
    pub arrival: Instant,
    pub cancellation: CancellationToken,
    undo: Arc<Mutex<Option<Undo>>>,
}

impl Caller {
    pub fn arriving_now() -> Self {
        Self { arrival: Instant::now(), cancellation: CancellationToken::new(), undo: Arc::default() }
    }

    /// A cancellation can cross the answer on its way, and the client then ignores the answer.
    /// So a call that uses something up first says how to take that back. This fails if it is cancelled already.
    pub fn undo_if_cancelled(&self, undo: Undo) -> Result<(), CallError> {
        let mut slot = self.undo.lock();
        if self.cancellation.is_cancelled() {
            return Err(CallError::Unavailable("the call was cancelled".into()));
        }
        *slot = Some(undo);
        Ok(())
    }

    #[must_use]
    pub fn cancel(&self) -> Option<Undo> {
        self.cancellation.cancel();
        self.undo.lock().take()
    }
}

/// A host as boop's own transports see it.
pub(crate) trait CancellableHost: McpHost {
    /// `None` if only another server knows.
    fn searches_by_meaning(&self) -> Option<bool> {
        None
    }

    fn call_for(&self, caller: &Caller, name: &str, arguments: Value) -> Result<String, CallError>;
}
