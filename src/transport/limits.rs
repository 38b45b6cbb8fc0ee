//! How long the server waits for a client, which the bridge has to know too.

use std::time::Duration;

/// How long a client may take over its headers, or stay idle between requests.
pub const IDLE_LIMIT: Duration = Duration::from_secs(30);
/// How long a call may take, from when its body has arrived.
pub const CALL_LIMIT: Duration = Duration::from_secs(60);
