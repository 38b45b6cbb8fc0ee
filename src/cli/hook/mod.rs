//! Speaks up in a client's hooks: when a session or a subagent starts, on a prompt, and when a file is read or edited.

mod event;
mod offers;
mod rendering;

use std::{
    collections::HashSet,
    sync::mpsc::channel,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::json;

pub use self::event::FILE_TOOLS;
use self::{
    event::{Event, Occasion},
    rendering::{identity_of, render},
};
use super::output;
use crate::{
    config::{Flags, Settings, variable},
    contracts::SessionStore,
    router::sessions::FileSessions,
    support::{
        cache::{CacheKey, CacheKind},
        deadline::Deadline,
        files,
    },
    workspace::{RunMode, View, Workspace, retry_on_damage},
};

/// How long the hook waits for the index to catch up. After that, only memories are offered.
const INDEX_WAIT: Duration = Duration::from_millis(1000);
const TIME_LIMIT: Duration = Duration::from_millis(1700);
const FOR_SUBAGENT: &str = "This project has boop, an MCP server. Its `get_context` finds the code, docs and memories for a task, \
    `usages` finds a symbol's callers, and `recall` lists what earlier agents have learned.";

/// Runs the hook, which never fails and never takes long: either would get in the way of a prompt.
pub fn run(flags: Flags) {
    let start = Instant::now();
    let (finished, outcome) = channel();
    std::thread::spawn(move || finished.send(answer(flags, start)).ok());
    match outcome.recv_timeout(TIME_LIMIT) {
        Ok(Ok(text)) if text.is_empty() => {}
        Ok(Ok(text)) => drop(output::line(text.trim_end())),
        Ok(Err(error)) => output::tell(format_args!("boop hook: {error:#}")),
        Err(_) => output::tell("boop hook: no answer in time"),
    }
}

fn answer(flags: Flags, start: Instant) -> Result<String> {
    let Some(event) = Event::from_stdin()? else { return Ok(String::new()) };
    let Some(occasion) = event.occasion() else { return Ok(String::new()) };
    let text = match occasion {
        Occasion::SubagentStart => FOR_SUBAGENT.to_owned(),
        _ => offered(&event, occasion, flags, start)?,
    };
    // On these events, the client shows the model no plain text.
    if matches!(occasion, Occasion::SubagentStart | Occasion::File(_)) && !text.is_empty() {
        let output = json!({"hookEventName": event.hook_event_name, "additionalContext": text});
        return Ok(json!({"hookSpecificOutput": output}).to_string());
    }
    Ok(text)
}

/// What there is to say on the `occasion`, and has not been said in the event's session.
fn offered(event: &Event, occasion: Occasion, flags: Flags, start: Instant) -> Result<String> {
    let clients_project = variable("CLAUDE_PROJECT_DIR").map(Into::into).or(event.cwd.clone());
    let workspace = Workspace::new(Settings::resolve(&Flags { clients_project, ..flags })?, RunMode::Hook)?;
    let view = View::new(&workspace, Deadline::new(Some(start + INDEX_WAIT), Default::default()));
    let found = match occasion {
        Occasion::SessionStart => retry_on_damage(&view, offers::for_session_start)?,
        Occasion::Prompt(prompt) => offers::for_prompt(&view, prompt)?,
        Occasion::SubagentStart | Occasion::File(_) => Vec::new(),
    };
    let speak = |said: &mut HashSet<u64>| match occasion {
        // To check a memory may take a parse, so those that were said are left out first.
        Occasion::File(path) => render(&offers::for_file(&view, path, &|id| !said.contains(&identity_of(id))), 4, said),
        Occasion::Prompt(_) => render(&found, 2, said),
        _ => render(&found, 4, said),
    };
    let Some(session_id) = event.conversation() else { return Ok(speak(&mut HashSet::new())) };
    let mut text = String::new();
    let folder = CacheKey::new(CacheKind::HookSessions).folder_in(&workspace.settings.index_dir);
    FileSessions::new(files::resolve(&folder).into()).update(&session_id, &mut |session| {
        if event.has_forgotten() {
            session.sent.clear();
        }
        text = speak(&mut session.sent);
    });
    Ok(text)
}
