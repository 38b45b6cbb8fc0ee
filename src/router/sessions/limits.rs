//! The limits that bound the size of every session store.

use std::time::Duration;

use crate::contracts::Session;

/// A session that has been idle this long starts afresh.
pub const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// Beyond this many sessions, the least recently used are evicted.
pub const MAX_SESSIONS: usize = 1000;
/// The most passages that a session remembers, which is more than any model's context holds.
const MAX_PASSAGES: usize = 5000;

/// Clears a session's passages beyond `MAX_PASSAGES`. The model has lost the early ones, so they may be sent again.
pub fn bound(session: &mut Session) {
    if session.sent.len() > MAX_PASSAGES {
        session.sent = Default::default();
    }
}
