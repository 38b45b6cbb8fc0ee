use std::time::Duration;

use serde_json::Value;

use super::CallError;

/// One finished call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CallRecord<'a> {
    pub tool: &'a str,
    pub arguments: &'a Value,
    /// The answer's JSON, or why there is none.
    pub outcome: &'a Result<String, CallError>,
    pub elapsed: Duration,
}

/// Records every call. It cannot make a call fail.
pub trait Telemetry: Send + Sync {
    fn record(&self, call: CallRecord);
}
