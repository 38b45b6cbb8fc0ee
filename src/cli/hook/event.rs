//! What Claude Code tells a hook.

use std::{
    io::{self, Read},
    path::PathBuf,
};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::support::{files, json, text::is_among};

/// The tools that read or edit one file.
pub const FILE_TOOLS: &str = "Read Edit MultiEdit Write NotebookEdit";
/// How the client wraps what it sends in the user's name.
const NOTIFICATIONS: [&str; 4] = ["<task-notification", "<system-reminder", "<local-command-", "<teammate-message"];

#[derive(Deserialize)]
pub struct Event {
    pub hook_event_name: String,
    pub cwd: Option<PathBuf>,
    session_id: Option<String>,
    /// Only within a subagent.
    agent_id: Option<String>,
    /// Why a session starts, or who wrote a prompt.
    source: Option<String>,
    prompt: Option<String>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
}

#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    SessionStart,
    SubagentStart,
    Prompt(&'a str),
    /// The agent is about to read or edit the file at this path.
    File(&'a str),
}

impl Event {
    /// `None` if the event has a field of a type that boop does not know.
    pub fn from_stdin() -> Result<Option<Self>> {
        let mut input = Vec::new();
        io::stdin().take(16 << 20).read_to_end(&mut input)?;
        let event: Value = json::parse(&files::decode(&input).0).context("stdin must be the JSON of a hook's event")?;
        Ok(Self::deserialize(event).ok())
    }

    /// `None` if this is nothing that boop speaks up on.
    pub fn occasion(&self) -> Option<Occasion<'_>> {
        match self.hook_event_name.as_str() {
            "SessionStart" => Some(Occasion::SessionStart),
            "SubagentStart" => Some(Occasion::SubagentStart),
            "UserPromptSubmit" => {
                let prompt = self.prompt.as_deref()?.trim_start();
                let is_clients_own = matches!(self.source.as_deref(), Some("system" | "poll_event"))
                    || NOTIFICATIONS.iter().any(|tag| prompt.starts_with(tag));
                (!is_clients_own).then_some(Occasion::Prompt(prompt))
            }
            "PreToolUse" if is_among(self.tool_name.as_deref()?, FILE_TOOLS) => {
                ["file_path", "notebook_path"].iter().find_map(|key| self.tool_input[key].as_str()).map(Occasion::File)
            }
            _ => None,
        }
    }

    /// A subagent has its session's id, but knows nothing of what was said there.
    pub fn conversation(&self) -> Option<String> {
        Some(format!("{}{}", self.session_id.as_ref()?, self.agent_id.as_deref().unwrap_or_default()))
    }

    pub fn has_forgotten(&self) -> bool {
        matches!(self.source.as_deref(), Some("clear" | "compact"))
    }
}
