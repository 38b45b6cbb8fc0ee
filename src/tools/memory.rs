//! The tools that write. Each answers with its journal line.

use anyhow::{Result, ensure};
use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    schema::IdArgument,
    tool::{Call, Tool},
};
use crate::{
    contracts::Effect,
    memory::{Basis, Memory, Report, Saved, Similar, anchors_for, similar_to},
    support::json,
    workspace::View,
};

pub fn tools() -> Vec<Tool> {
    let remembering = "Save one lasting fact, decision or fix for later sessions and other agents. \
        Write it to stand alone; [[node id]] links it into the graph. \
        If one of `similar` in the answer is now wrong, call again with supersedes. Confirm a `changed` one by superseding it with its own text.";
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
    /// The ids, with commas between, of memories that this one replaces.
    supersedes: Option<String>,
    /// Ids or paths of the files or folders that it rests on. It is flagged when what they say of it changes.
    about: Option<Vec<String>>,
    /// Send it to every session; only for standing rules.
    pin: Option<bool>,
    /// For this user's own preference or habit: it comes in all their projects, and is never shared.
    personal: Option<bool>,
}

#[derive(Serialize)]
struct WriteAnswer {
    #[serde(flatten)]
    line: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    similar: Vec<Similar>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl WriteAnswer {
    fn new(Saved { line, warnings }: Saved) -> Result<Self> {
        Ok(Self { line: json::parse(&line)?, similar: Vec::new(), warnings })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReportArguments {
    text: String,
    agent: Option<String>,
    /// ok (the default), warn or fail.
    status: Option<String>,
    supersedes: Option<String>,
}

fn trimmed(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().map(str::trim)
}

/// A view for what a write looks up beforehand. It leaves half of the call's remaining time to the write itself.
fn in_half_the_time<'a>(call: &Call<'a>) -> View<'a> {
    let deadline = &call.view.deadline;
    View::new(call.view.workspace, deadline.sooner(deadline.remaining() / 2))
}

/// The ids in `supersedes`. An agent's name, and so an id, may itself have a comma.
fn superseded_ids<'a>(call: &Call, supersedes: &'a Option<String>) -> Result<Vec<&'a str>> {
    const MAX_SUPERSEDED: usize = 20;
    let Some(written) = trimmed(supersedes) else { return Ok(Vec::new()) };
    let is_one = || call.view.workspace.memory.entries().is_ok_and(|entries| entries.overlay.find(written).is_some());
    if !written.contains(',') || is_one() {
        return Ok(vec![written]);
    }
    let ids: IndexSet<_> = written.split(',').map(str::trim).filter(|id| !id.is_empty()).collect();
    ensure!(ids.len() <= MAX_SUPERSEDED, "`supersedes` is over the limit of {MAX_SUPERSEDED} ids");
    Ok(ids.into_iter().collect())
}

fn remember(call: &Call, arguments: RememberArguments) -> Result<WriteAnswer> {
    let supersedes = superseded_ids(call, &arguments.supersedes)?;
    let mut memory = Memory {
        text: arguments.text.trim(),
        agent: trimmed(&arguments.agent),
        kind: trimmed(&arguments.kind),
        bucket: trimmed(&arguments.bucket),
        title: trimmed(&arguments.title),
        supersedes: &supersedes,
        pin: arguments.pin,
        about: None,
        is_personal: arguments.personal == Some(true),
    };
    memory.check()?;
    let ((anchors, warnings), similar) = {
        // This view is dropped before the write, which would otherwise have to copy the entries that it holds.
        let view = in_half_the_time(call);
        // If the journal cannot be read, the write says why.
        let entries = view.entries().cloned().unwrap_or_default();
        memory.is_personal |= supersedes.iter().any(|old| entries.is_personal(old));
        let same = memory.repeated(&entries);
        let restated = supersedes.iter().find(|old| entries.node(old).is_some_and(|node| node.text() == memory.text));
        let changes_pin = |id: &&str| memory.pin.is_some_and(|pin| pin != entries.marks.is_pinned(id));
        // Whoever only pins or retitles a memory has not judged whether it still holds.
        let is_no_judgement = arguments.about.is_none()
            && (same.first().or(restated).is_some_and(changes_pin)
                || same.is_empty() && restated.is_some() && memory.title.or(memory.kind).is_some());
        // A correction is about what its predecessor was about, unless it says otherwise.
        let known: Vec<_> = same.iter().copied().chain(supersedes.iter().copied()).collect();
        let own = same.iter().map(|id| entries.marks.anchors(id)).find(|anchors| !anchors.is_empty());
        let inherited: Vec<_> = supersedes.iter().flat_map(|old| entries.marks.anchors(old)).cloned().collect();
        let basis = Basis { anchors: own.unwrap_or(&inherited), is_confirmed: own.is_some() || restated.is_some() };
        let anchored = if memory.is_personal {
            let warning = "A personal memory comes in every project, so it is about no file.";
            (Vec::new(), arguments.about.iter().map(|_| warning.to_owned()).collect())
        } else if is_no_judgement {
            (basis.anchors.to_vec(), Vec::new())
        } else {
            anchors_for(&view, memory.text, arguments.about.as_deref(), basis)?
        };
        // A failure to find similar memories must not keep this one from being saved.
        let scope = view.scope_of(memory.agent).unwrap_or_default();
        (anchored, similar_to(&view, memory.text, scope, &known).unwrap_or_default())
    };
    memory.about =
        Some(&anchors[..]).filter(|anchors| !anchors.is_empty() || arguments.about.is_some() || !warnings.is_empty());
    let View { workspace, deadline, .. } = call.view;
    let mut saved = workspace.memory.remember(in_half_the_time(call).snapshot().ok(), &memory, deadline)?;
    saved.warnings.extend(warnings);
    Ok(WriteAnswer { similar, ..WriteAnswer::new(saved)? })
}

fn report(call: &Call, arguments: ReportArguments) -> Result<WriteAnswer> {
    let report = Report {
        text: arguments.text.trim(),
        agent: trimmed(&arguments.agent),
        status: trimmed(&arguments.status).unwrap_or("ok"),
        supersedes: &superseded_ids(call, &arguments.supersedes)?,
    };
    let View { workspace, deadline, .. } = call.view;
    WriteAnswer::new(workspace.memory.report(in_half_the_time(call).snapshot().ok(), &report, deadline)?)
}

fn forget(call: &Call, IdArgument { id }: IdArgument) -> Result<WriteAnswer> {
    WriteAnswer::new(call.view.workspace.memory.forget(id.trim(), &call.view.deadline)?)
}
