use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::contracts::{CallError, McpHost};

pub fn call<T: DeserializeOwned>(host: &dyn McpHost, tool: &str, arguments: Value) -> Result<T, CallError> {
    // Another version of boop may be answering, so a surprise is the server's fault rather than a bug here.
    crate::support::json::parse(&host.call(tool, arguments)?)
        .map_err(|error| CallError::Unavailable(format!("the answer of {tool} cannot be read: {error}")))
}

/// Whether `read` could not tell if an id is unknown, as a source is broken or still loading.
pub fn is_for_want_of_a_source(error: &CallError) -> bool {
    !matches!(error, CallError::Invalid(message) if !message.contains(", but: "))
}
