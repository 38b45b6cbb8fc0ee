use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{AgentSlice, ContextDocument, GraphLink, Kind, Lead, MAX_TOKENS};

/// The arguments of `get_context`. The field comments are what a model reads in the tool's schema.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ContextRequest {
    /// The question or task, in plain words.
    pub query: String,
    /// Size limit of the whole answer.
    #[serde(default = "default_budget")]
    #[schemars(range(min = 200, max = MAX_TOKENS))]
    pub max_tokens: usize,
    /// Only documents of this category.
    pub category: Option<String>,
    #[schemars(description = "")]
    pub kind: Option<Kind>,
    /// Only this folder, file or glob.
    pub path: Option<String>,
    /// Your agent id: adds your rules, and leaves out other teams' memories.
    pub agent: Option<String>,
    /// Any name for this conversation; with it, no passage is sent twice.
    #[schemars(length(max = 128))]
    pub session_id: Option<String>,
    /// Which other tools to describe.
    #[serde(default)]
    pub tools: ToolListing,
    /// A tool to run in the same call, such as one that `tools` offered.
    pub requested_tool: Option<String>,
    /// Its arguments.
    pub tool_arguments: Option<Map<String, Value>>,
}

fn default_budget() -> usize {
    2000
}

/// How much a payload says about the other tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ToolListing {
    #[default]
    Brief,
    Full,
    None,
}

/// The answer of `get_context`. As compact JSON it never exceeds the request's budget.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ContextPayload {
    pub query: String,
    pub documents: Vec<ContextDocument>,
    /// The best passages that were not sent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more: Vec<Lead>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<GraphLink>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentSlice>,
    pub tools: Vec<OfferedTool>,
    pub session: SessionReport,
    pub tool_result: Option<ToolResult>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<String>,
    /// For an unmatched word, the word of the documents that it is a slip of, or the start of.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub did_you_mean: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// One sentence for each source that was not searched, was searched in part, or has an outdated index.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

/// A tool as a payload describes it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OfferedTool {
    pub name: String,
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_schema: Option<Value>,
}

/// What a payload cost, and what it left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SessionReport {
    pub id: Option<String>,
    /// The call's number in its session, from 1.
    pub turn: u64,
    /// The size of the payload in tokens.
    pub tokens: usize,
    /// How many matching passages were not sent, at least.
    pub omitted: usize,
    /// The ids of documents with a passage that was skipped because the session has already received it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub repeated: Vec<String>,
}

/// The outcome of the tool that a request named.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolResult {
    pub tool: String,
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// `value` or `error` did not fit, and holds only the start of its text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}
