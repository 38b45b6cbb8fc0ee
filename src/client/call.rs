use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::contracts::{CallError, McpHost};

pub fn call<T: DeserializeOwned>(host: &dyn McpHost, tool: &str, arguments: Value) -> Result<T, CallError> {
    // Another version of boop may be answering, so a surprise is the server's fault rather than a bug here.
    crate::json::parse(&host.call(tool, arguments)?)
        .map_err(|error| CallError::Unavailable(format!("the answer of {tool} cannot be read: {error}")))
}
