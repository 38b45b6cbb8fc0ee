use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::tools::{CallError, McpHost};

/// Reverts the side effects of a cancelled call. It may block.
pub(crate) type Undo = Box<dyn FnOnce() + Send>;

/// The client's side of one call: when the call arrived, and whether the client has cancelled it.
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

    /// Registers how to revert the call's side effects. Fails if the call is already cancelled.
    /// A cancellation can arrive after the answer was sent, and the client then ignores the answer.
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

/// An [`McpHost`] whose calls can be cancelled. boop's own transports use it.
pub(crate) trait CancellableHost: McpHost {
    /// Whether semantic search is on, or `None` if only another server knows.
    fn searches_by_meaning(&self) -> Option<bool> {
        None
    }

    fn call_for(&self, caller: &Caller, name: &str, arguments: Value) -> Result<String, CallError>;
}
