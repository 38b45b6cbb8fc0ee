//! The `tools` and `tool_result` parts of a payload.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::budget::ByteBudget;
use crate::{
    contracts::{ContextRequest, Effect, McpHost, OfferedTool, ToolDefinition, ToolResult},
    support::{
        text::first_sentence,
        tokens::{cost, prefix_within},
    },
};

/// The name of the router's own tool.
const OWN_NAME: &str = "get_context";

/// A call that the request names, and is allowed to make.
pub struct Requested {
    name: String,
    arguments: Value,
}

pub fn requested(request: &ContextRequest, host: &dyn McpHost, allow_writes: bool) -> Result<Option<Requested>> {
    let Some(name) = &request.requested_tool else {
        ensure!(
            request.tool_arguments.as_ref().is_none_or(|given| given.is_empty()),
            "`tool_arguments` needs a `requested_tool`"
        );
        return Ok(None);
    };
    ensure!(name != OWN_NAME, "`requested_tool` cannot be {OWN_NAME} itself");
    let tool = host.tool(name).map_err(|error| error.reworded(|message| format!("`requested_tool`: {message}")))?;
    ensure!(
        allow_writes || tool.effect == Effect::Reads,
        "`requested_tool` may name only a read-only tool, and {name} writes. {}",
        if tool.mounted { "The config key `tools.allow_writes` allows it" } else { "Call it directly" }
    );
    Ok(Some(Requested { name: name.clone(), arguments: request.tool_arguments.clone().unwrap_or_default().into() }))
}

impl Requested {
    /// The size of a result with no text. It is reserved first, so that every tool that runs can be reported.
    pub fn least_bytes(&self) -> usize {
        cost(&ToolResult {
            tool: self.name.clone(),
            error: Some(String::new()),
            truncated: true,
            ..ToolResult::default()
        })
    }

    pub fn run(self, host: &dyn McpHost, unspent: &mut ByteBudget) -> ToolResult {
        let text_bytes = unspent.bytes - self.least_bytes();
        let outcome = host.call(&self.name, self.arguments).map_err(|error| error.to_string());
        let mut result = ToolResult { tool: self.name, ok: outcome.is_ok(), ..ToolResult::default() };
        match &outcome {
            Ok(json) => result.value = Some(serde_json::from_str(json).unwrap_or_else(|_| json.as_str().into())),
            Err(message) => result.error = Some(message.clone()),
        }
        if cost(&result) > unspent.bytes {
            result.truncated = true;
            match &outcome {
                Ok(json) => result.value = Some(prefix_within(json, text_bytes).into()),
                Err(message) => result.error = Some(prefix_within(message, text_bytes).into()),
            }
        }
        unspent.bytes = unspent.bytes.saturating_sub(cost(&result));
        result
    }
}

pub fn all(host: &dyn McpHost) -> Vec<OfferedTool> {
    let whole = |tool: &ToolDefinition| OfferedTool {
        name: tool.name.clone(),
        description: tool.description.clone(),
        input_schema: Some(tool.input_schema.clone().into()),
    };
    host.tools().iter().filter(|tool| tool.name != OWN_NAME).map(|tool| whole(tool)).collect()
}

/// Up to three tools that fit the query, in a sentence each.
pub fn brief(
    query: &str,
    host: &dyn McpHost,
    unspent: &mut ByteBudget,
    budget: usize,
    allow_writes: bool,
) -> Vec<OfferedTool> {
    let summary = |tool: &ToolDefinition| OfferedTool {
        name: tool.name.clone(),
        description: first_sentence(&tool.description),
        input_schema: tool.mounted.then(|| tool.input_schema.clone().into()),
    };
    let mut share = ByteBudget { bytes: budget / 4 };
    let fits = |tool: &OfferedTool| {
        let bytes = cost(tool) + 1;
        bytes <= unspent.bytes && share.take(bytes) && unspent.take(bytes)
    };
    let can_be_run = |tool: &ToolDefinition| {
        tool.name != OWN_NAME && (!tool.mounted || allow_writes || tool.effect == Effect::Reads)
    };
    host.fitting(query).iter().filter(|tool| can_be_run(tool)).map(|tool| summary(tool)).filter(fits).take(3).collect()
}
