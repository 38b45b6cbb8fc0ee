use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::contracts::{CallError, McpHost};

pub fn call<T: DeserializeOwned>(host: &dyn McpHost, tool: &str, arguments: Value) -> Result<T, CallError> {
    // Another version of boop may be answering, so an unparsable answer is a server error rather than a bug here.
    crate::support::json::parse(&host.call(tool, arguments)?)
        .map_err(|error| CallError::Unavailable(format!("the answer of {tool} cannot be read: {error}")))
}

/// Whether `read` failed because a source is broken or still loading, so that the id may exist after all.
pub fn is_for_want_of_a_source(error: &CallError) -> bool {
    !matches!(error, CallError::Invalid(message) if !message.contains(", but: "))
}
