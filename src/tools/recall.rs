use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    schema::default,
    tool::{Call, Tool},
};
use crate::{
    contracts::{BYTES_PER_TOKEN, ContextDocument, Kind, MAX_TOKENS},
    memory::Recall,
    retrieval::focus,
    router::cut,
    support::{date, tokens::cost},
};

pub fn tools() -> Vec<Tool> {
    let description = "List saved memories and reports, to resume work or see what was decided. \
        Without a query: pinned ones, then the newest.";
    vec![Tool::new("recall", description, recall)]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    query: Option<String>,
    kind: Option<NoteKind>,
    /// The agent that wrote it.
    author: Option<String>,
    /// A report's, such as fail.
    status: Option<String>,
    /// ISO date or time, inclusive.
    since: Option<String>,
    until: Option<String>,
    /// Only memories whose documents have changed.
    changed: Option<bool>,
    /// A file's id or path.
    about: Option<String>,
    /// Your agent id: leaves out other teams' memories.
    agent: Option<String>,
    #[serde(default = "default::<20>")]
    #[schemars(range(min = 1, max = 500))]
    limit: usize,
    #[schemars(range(min = 0))]
    offset: Option<u32>,
    #[serde(default = "default::<2000>")]
    #[schemars(range(min = 200, max = MAX_TOKENS))]
    max_tokens: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum NoteKind {
    Memory,
    Report,
}

#[derive(Serialize)]
struct Answer {
    entries: Vec<ContextDocument>,
    total: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gaps: Vec<String>,
}

fn recall(call: &Call, arguments: Arguments) -> Result<Answer> {
    let Arguments { query, kind, author, status, since, until, changed, about, agent, limit, offset, max_tokens } =
        arguments;
    let kind = kind.map(|kind| match kind {
        NoteKind::Memory => Kind::Memory,
        NoteKind::Report => Kind::Report,
    });
    let period = date::period(since.as_deref(), until.as_deref())?;
    let scope = call.view.scope_of(agent.as_deref())?;
    let recall = Recall {
        query,
        kind,
        author,
        status,
        period,
        changed,
        about,
        scope,
        offset: offset.unwrap_or(0) as usize,
        limit,
    };
    let recalled = recall.run(call.view)?;

    let budget = max_tokens * BYTES_PER_TOKEN;
    let mut answer = Answer { entries: Vec::new(), total: recalled.total, gaps: recalled.gaps };
    while answer.gaps.len() > 1 && cost(&answer.gaps) > budget / 4 {
        answer.gaps.pop();
    }
    let mut unspent = budget.saturating_sub(cost(&answer));
    // One long entry must not hide all that follow it.
    let most = if recalled.entries.len() > 1 { (budget / 4).max(600) } else { budget };
    let centre =
        |text: &str| recall.query.as_ref().map_or(0, |query| focus(&call.view.workspace.analyzer, query, text));
    for mut whole in recalled.entries {
        let room = if answer.entries.is_empty() { most.min(unspent) } else { most };
        while cost(&whole.changes) > room * 2 / 3 && whole.changes.pop().is_some() {
            whole.truncated = true;
        }
        if cost(&whole.about) + cost(&whole.changed) > room / 3 {
            whole.about.truncate(1);
            whole.changed.truncate(1);
            whole.truncated = true;
        }
        let entry = if cost(&whole) < room { Some(whole) } else { cut(&whole, room, centre).or(Some(whole)) };
        let Some(entry) = entry.filter(|entry| cost(entry) < unspent) else { break };
        unspent -= cost(&entry) + 1;
        answer.entries.push(entry);
    }
    Ok(answer)
}
