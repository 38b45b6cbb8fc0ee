use std::{fmt, sync::Arc};

use serde_json::{Map, Value};

/// What a client needs to know to call a tool.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ToolDefinition {
    pub name: String,
    /// The first sentence of the description must stand alone as a summary.
    pub description: String,
    pub input_schema: Map<String, Value>,
    pub effect: Effect,
    /// The tool belongs to a mounted server, so the client has not been given its schema.
    pub mounted: bool,
}

/// What calling a tool can do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    #[default]
    Reads,
    Adds,
    /// The tool may alter or remove existing data.
    Changes,
}

/// Why a call has no answer. Each message names the cause and, where there is one, the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallError {
    /// No tool has that name.
    UnknownTool(String),
    /// The caller asked for something that cannot be done, and may ask differently.
    Invalid(String),
    /// The call would write, but boop is read-only.
    ReadOnly(String),
    /// The request is fine, but an index, a disk or a service is not.
    Unavailable(String),
}

impl CallError {
    /// Rewords the error for an outer call that depended on the failed one. `UnknownTool` becomes `Invalid`.
    pub(crate) fn reworded(self, reword: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::UnknownTool(message) | Self::Invalid(message) => Self::Invalid(reword(message)),
            Self::ReadOnly(message) => Self::ReadOnly(reword(message)),
            Self::Unavailable(message) => Self::Unavailable(reword(message)),
        }
    }

    /// Wraps `error` as `Unavailable`, which marks it as the server's fault rather than the caller's.
    pub(crate) fn unavailable(error: anyhow::Error) -> anyhow::Error {
        Self::Unavailable(format!("{error:#}")).into()
    }
}

impl From<anyhow::Error> for CallError {
    fn from(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(|other| Self::Invalid(format!("{other:#}")))
    }
}

impl fmt::Display for CallError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::UnknownTool(message)
        | Self::Invalid(message)
        | Self::ReadOnly(message)
        | Self::Unavailable(message)) = self;
        out.write_str(message)
    }
}

impl std::error::Error for CallError {}

/// The registry that every call passes through.
pub trait McpHost: Send + Sync {
    /// Every tool that can be called.
    fn tools(&self) -> Vec<Arc<ToolDefinition>>;

    /// The tool of that name, or why it cannot be called.
    fn tool(&self, name: &str) -> Result<Arc<ToolDefinition>, CallError>;

    /// The tools that could help with `query`, best first.
    fn fitting(&self, query: &str) -> Vec<Arc<ToolDefinition>>;

    /// Validates `arguments`, runs the tool, and returns its answer as compact JSON. Blocks.
    fn call(&self, name: &str, arguments: Value) -> Result<String, CallError>;
}
