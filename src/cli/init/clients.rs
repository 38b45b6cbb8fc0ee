//! The settings that register boop as a server in each MCP client.

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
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
            Self::Codex => "Codex: add this to the project's .codex/config.toml.",
            Self::Opencode => {
                "opencode: add this to opencode.json. For opencode 1, put \"boop\" straight under \"mcp\"."
            }
        }
    }

    /// The files in which the client may keep a project's settings. The first is the default.
    pub fn project_files(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &[".mcp.json"],
            Self::ClaudeDesktop => &[],
            Self::Cursor => &[".cursor/mcp.json"],
            Self::Vscode => &[".vscode/mcp.json"],
            Self::Codex => &[".codex/config.toml"],
            Self::Opencode => &["opencode.json", "opencode.jsonc"],
        }
    }

    /// Returns the JSON that adds boop to the client's project settings. It has no machine-specific path.
    pub fn project_settings(self, arguments: &[String], is_bridge: bool) -> Value {
        let mut server = json!({"type": "stdio", "command": "boop", "args": arguments});
        match self {
            Self::ClaudeCode | Self::ClaudeDesktop => json!({"mcpServers": {"boop": server}}),
            Self::Cursor => {
                // Cursor has no setting for the working folder.
                server["env"] = if is_bridge {
                    json!({"BOOP_TOKEN": "${env:BOOP_TOKEN}"})
                } else {
                    json!({"BOOP_PROJECT_DIR": "${workspaceFolder}"})
                };
                json!({"mcpServers": {"boop": server}})
            }
            Self::Vscode => {
                server["cwd"] = "${workspaceFolder}".into();
                json!({"servers": {"boop": server}})
            }
            // Codex passes a server only the environment variables that are listed in `env_vars`.
            Self::Codex if is_bridge => {
                json!({"mcp_servers": {"boop": {"command": "boop", "args": arguments, "env_vars": ["BOOP_TOKEN"]}}})
            }
            Self::Codex => json!({"mcp_servers": {"boop": {"command": "boop", "args": arguments}}}),
            // This is opencode 1's format, which opencode 2 reads too.
            Self::Opencode => {
                let command = [&["boop".to_owned()], arguments].concat();
                json!({"mcp": {"boop": {"type": "local", "command": command}}})
            }
        }
    }

    /// Returns the command or settings for the user to paste. `command` is the program, then its arguments.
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
            // JSON strings and arrays of strings are also valid TOML.
            Self::Codex => format!("[mcp_servers.boop]\ncommand = {}\nargs = {}", json!(program), json!(arguments)),
            Self::Opencode => {
                format!("{:#}", json!({"mcp": {"servers": {"boop": {"type": "local", "command": command}}}}))
            }
        }
    }
}

fn for_shell(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        word.to_owned()
    } else if cfg!(windows) {
        // Double quotes work in cmd.exe, PowerShell and Git Bash alike, and a Windows path cannot contain one.
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
