//! The tools that write. Each answers with its journal line.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    schema::IdArgument,
    tool::{Call, Tool},
};
use crate::{
    contracts::Effect,
    memory::{Memory, Report},
};

pub fn tools() -> Vec<Tool> {
    let remembering = "Save one lasting fact, decision or fix for later sessions and other agents. \
        Write it to stand alone; [[node id]] links it into the graph.";
    vec![
        Tool::new("booboo_remember", remembering, remember).with_effect(Effect::Adds),
        Tool::new("booboo_report", "File a short report of work that you finished.", report).with_effect(Effect::Adds),
        Tool::new(
            "forget",
            "Retract a memory or report by its id. To correct one, use booboo_remember with supersedes.",
            forget,
        )
        .with_effect(Effect::Changes),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RememberArguments {
    text: String,
    /// Your agent id, if you have one.
    agent: Option<String>,
    /// Such as decision, bugfix or pattern; default context.
    kind: Option<String>,
    /// The topic or team that it belongs to.
    bucket: Option<String>,
    title: Option<String>,
    /// The id of a memory that this one replaces.
    supersedes: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReportArguments {
    text: String,
    agent: Option<String>,
    /// ok (the default), warn or fail.
    status: Option<String>,
}

fn trimmed(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().map(str::trim)
}

fn remember(call: &Call, arguments: RememberArguments) -> Result<Box<RawValue>> {
    let memory = Memory {
        text: arguments.text.trim(),
        agent: trimmed(&arguments.agent),
        kind: trimmed(&arguments.kind).unwrap_or("context"),
        bucket: trimmed(&arguments.bucket),
        title: trimmed(&arguments.title),
        supersedes: trimmed(&arguments.supersedes),
    };
    Ok(RawValue::from_string(call.journal.remember(call.view.snapshot_for_writing(), &memory, call.deadline)?)?)
}

fn report(call: &Call, arguments: ReportArguments) -> Result<Box<RawValue>> {
    let report = Report {
        text: arguments.text.trim(),
        agent: trimmed(&arguments.agent),
        status: trimmed(&arguments.status).unwrap_or("ok"),
    };
    Ok(RawValue::from_string(call.journal.report(call.view.snapshot_for_writing(), &report, call.deadline)?)?)
}

fn forget(call: &Call, IdArgument { id }: IdArgument) -> Result<Box<RawValue>> {
    Ok(RawValue::from_string(call.journal.forget(id.trim(), call.deadline)?)?)
}
