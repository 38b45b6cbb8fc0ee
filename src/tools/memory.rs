//! The tools that write. Each answers with its journal line.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};

use super::{
    schema::IdArgument,
    tool::{Call, Tool},
};
use crate::{
    contracts::Effect,
    json,
    memory::{Memory, Report, seems_to_hold_credential},
    workspace::Similar,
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
    /// The id of a memory that this one replaces.
    supersedes: Option<String>,
    /// Ids or paths of the files that it rests on. It is flagged when what they say of it changes.
    about: Option<Vec<String>>,
    /// Send it to every session; only for standing rules.
    pin: Option<bool>,
}

#[derive(Serialize)]
struct Written {
    #[serde(flatten)]
    line: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    similar: Vec<Similar>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Written {
    fn new(line: &str, texts: [&str; 2]) -> Result<Self> {
        let line: Map<String, Value> = json::parse(line)?;
        let mut warnings = Vec::new();
        if texts.into_iter().any(seems_to_hold_credential) {
            warnings.push(format!(
                "The text seems to hold a credential. If it does, call forget with the id {}, run `boop compact` to erase it from the file, and change the credential.",
                line["node"]["id"]
            ));
        }
        Ok(Self { line, similar: Vec::new(), warnings })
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

fn remember(call: &Call, arguments: RememberArguments) -> Result<Written> {
    let mut memory = Memory {
        text: arguments.text.trim(),
        agent: trimmed(&arguments.agent),
        kind: trimmed(&arguments.kind).unwrap_or("context"),
        bucket: trimmed(&arguments.bucket),
        title: trimmed(&arguments.title),
        supersedes: trimmed(&arguments.supersedes),
        pin: arguments.pin,
        about: None,
    };
    memory.check()?;
    let mut warnings = Vec::new();
    let (anchors, similar) = {
        let view = call.view.before_write();
        // If the journal cannot be read, the write says why.
        let entries = view.entries().cloned().unwrap_or_default();
        let same = entries.same_as(memory.agent, memory.bucket.or(memory.agent), memory.text);
        // A correction is about what its predecessor was about, unless it says otherwise.
        let known: Vec<_> = same.into_iter().map(|(id, _)| id).chain(memory.supersedes).collect();
        let stored = known.iter().map(|id| entries.marks.anchors(id)).find(|anchors| !anchors.is_empty());
        let anchors =
            view.anchors_for(memory.text, arguments.about.as_deref(), stored.unwrap_or_default(), &mut warnings)?;
        // Nothing that goes wrong with these may cost the memory.
        let scope = view.scope_of(memory.agent).unwrap_or_default();
        (anchors, view.similar_to(memory.text, scope, &known).unwrap_or_default())
    };
    memory.about =
        Some(&anchors[..]).filter(|anchors| !anchors.is_empty() || arguments.about.is_some() || !warnings.is_empty());
    let line = call.journal.remember(call.view.snapshot_for_writing(), &memory, call.deadline)?;

    let mut written = Written { similar, ..Written::new(&line, [memory.text, memory.title.unwrap_or_default()])? };
    written.warnings.extend(warnings);
    // An entry's own line does not show what later lines have changed.
    if let Ok(entries) = call.journal.entries() {
        let id = written.line["node"]["id"].as_str().unwrap_or_default().to_owned();
        let anchors = entries.marks.anchors(&id);
        written.line.retain(|key, _| !matches!(key.as_str(), "pin" | "about"));
        written.line.extend(entries.marks.is_pinned(&id).then(|| ("pin".to_owned(), true.into())));
        written.line.extend((!anchors.is_empty()).then(|| ("about".to_owned(), serde_json::json!(anchors))));
    }
    Ok(written)
}

fn report(call: &Call, arguments: ReportArguments) -> Result<Written> {
    let report = Report {
        text: arguments.text.trim(),
        agent: trimmed(&arguments.agent),
        status: trimmed(&arguments.status).unwrap_or("ok"),
        supersedes: trimmed(&arguments.supersedes),
    };
    Written::new(&call.journal.report(call.view.snapshot_for_writing(), &report, call.deadline)?, [report.text, ""])
}

fn forget(call: &Call, IdArgument { id }: IdArgument) -> Result<Box<RawValue>> {
    Ok(RawValue::from_string(call.view.workspace.forget(id.trim(), call.deadline)?)?)
}
