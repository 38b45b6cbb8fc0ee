//! Tool definitions in MCP's terms, and back.

use std::sync::Arc;

use rmcp::model::{Tool, ToolAnnotations};

use crate::contracts::{Effect, ToolDefinition};

/// Converts another server's tool. Without hints, MCP says to assume that it is destructive.
pub fn definition_of(tool: Tool) -> ToolDefinition {
    let hints = tool.annotations.unwrap_or_default();
    let effect = match (hints.read_only_hint, hints.destructive_hint) {
        (Some(true), _) => Effect::Reads,
        (_, Some(false)) => Effect::Adds,
        _ => Effect::Changes,
    };
    let name = tool.name.into();
    let description = tool.description.unwrap_or_default().into();
    ToolDefinition { name, description, input_schema: Arc::unwrap_or_clone(tool.input_schema), effect, mounted: false }
}

pub fn describe(tool: &ToolDefinition) -> Tool {
    let hints = match tool.effect {
        Effect::Reads => ToolAnnotations::new().read_only(true),
        effect => ToolAnnotations::new().read_only(false).destructive(effect == Effect::Changes),
    };
    Tool::new(tool.name.clone(), tool.description.clone(), tool.input_schema.clone()).annotate(hints)
}
