//! One request, and the tools that answer it.

use std::{cell::OnceCell, sync::Arc};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::address::PageAddress;
use crate::{
    contracts::{CallError, MAX_TOKENS, McpHost, ToolDefinition},
    tools::client,
};

pub struct Visit<'a> {
    pub host: &'a dyn McpHost,
    /// The requested page and its parameters. For a POST, the parameters are the form's fields.
    pub address: PageAddress,
    tools: OnceCell<Vec<Arc<ToolDefinition>>>,
}

/// Fails within seconds if `host` is a server that does not answer. A call would wait for a minute.
pub fn check_host(host: &dyn McpHost) -> Result<(), CallError> {
    host.tool("status").map(drop)
}

impl<'a> Visit<'a> {
    pub fn new(host: &'a dyn McpHost, address: PageAddress) -> Self {
        Self { host, address, tools: OnceCell::new() }
    }

    pub fn call<T: DeserializeOwned>(&self, tool: &str, arguments: Value) -> Result<T, CallError> {
        client::call(self.host, tool, arguments)
    }

    /// Reads what is known of a document, but only its first line of text.
    pub fn opening_of<T: DeserializeOwned>(&self, id: &str) -> Result<T, CallError> {
        self.call("read", json!({"id": id, "to_line": 1, "max_tokens": MAX_TOKENS}))
    }

    pub fn has_snapshot(&self) -> bool {
        self.has_tool("booboo_neighbors")
    }

    pub fn has_org(&self) -> bool {
        self.has_tool("booboo_org")
    }

    pub fn can_write(&self) -> bool {
        self.has_tool("booboo_remember")
    }

    fn has_tool(&self, name: &str) -> bool {
        self.tools.get_or_init(|| self.host.tools()).iter().any(|tool| tool.name == name)
    }
}
