//! How each MCP client is told about a server.

use serde_json::json;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Codex,
    Opencode,
}

impl Client {
    pub fn instruction(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code: run this in your project's folder.",
            Self::ClaudeDesktop => {
                "Claude Desktop: add this to claude_desktop_config.json (Settings, Developer, Edit Config), and restart it."
            }
            Self::Cursor => "Cursor: add this to .cursor/mcp.json.",
            Self::Vscode => "VS Code: add this to .vscode/mcp.json.",
            Self::Codex => "Codex: add this to ~/.codex/config.toml.",
            Self::Opencode => {
                "opencode: add this to opencode.json. For opencode 1, put \"boop\" straight under \"mcp\"."
            }
        }
    }

    /// `command` is the program, then its arguments.
    pub fn set_up(self, command: &[String]) -> String {
        let program = &command[0];
        let arguments = &command[1..];
        match self {
            Self::ClaudeCode => format!(
                "claude mcp add boop -- {}",
                command.iter().map(|word| for_shell(word)).collect::<Vec<_>>().join(" ")
            ),
            Self::ClaudeDesktop | Self::Cursor => {
                format!("{:#}", json!({"mcpServers": {"boop": {"command": program, "args": arguments}}}))
            }
            Self::Vscode => {
                format!("{:#}", json!({"servers": {"boop": {"type": "stdio", "command": program, "args": arguments}}}))
            }
            // JSON's strings and lists of them are TOML's too.
            Self::Codex => format!("[mcp_servers.boop]\ncommand = {}\nargs = {}", json!(program), json!(arguments)),
            Self::Opencode => {
                format!("{:#}", json!({"mcp": {"servers": {"boop": {"type": "local", "command": command}}}}))
            }
        }
    }
}

fn for_shell(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
