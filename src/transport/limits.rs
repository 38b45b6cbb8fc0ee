//! What bounds the time and memory that a client can take.

use std::time::Duration;

/// The most bytes in one message.
pub const MESSAGE_LIMIT: usize = 4 << 20;
/// How long a client may take over its headers, or stay idle between requests.
pub const IDLE_LIMIT: Duration = Duration::from_secs(30);
/// How long a call may take, from when its body has arrived.
pub const CALL_LIMIT: Duration = Duration::from_secs(60);
