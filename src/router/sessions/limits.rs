//! What keeps every store bounded.

use std::time::Duration;

use crate::contracts::Session;

/// A session that has been idle this long starts afresh.
pub const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// Past this many, the longest idle go first.
pub const MAX_SESSIONS: usize = 1000;
/// More passages than any model's context holds.
const MAX_PASSAGES: usize = 5000;

/// By now the conversation has lost its early passages, so it may have them again.
pub fn bound(session: &mut Session) {
    if session.sent.len() > MAX_PASSAGES {
        session.sent = Default::default();
    }
}
