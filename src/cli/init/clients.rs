//! The settings that register boop as a server in each MCP client.

use serde_json::{Value, json};

/// Codex passes a server little more than `HOME` and `PATH`, unless `env_vars` names others.
const CODEX_VARIABLES: [&str; 4] = ["BOOP_TOKEN", "HF_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Codex,
    #[value(alias = "gemini")]
    GeminiCli,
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
            Self::GeminiCli => "Gemini CLI: add this to .gemini/settings.json.",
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
            Self::GeminiCli => &[".gemini/settings.json"],
            Self::Opencode => &["opencode.json", "opencode.jsonc"],
        }
    }

    /// The file from which the client takes a project's instructions.
    pub fn instructions_file(self) -> &'static str {
        match self {
            Self::ClaudeCode => "CLAUDE.md",
            Self::GeminiCli => "GEMINI.md",
            _ => "AGENTS.md",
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
            Self::Codex => {
                json!({"mcp_servers": {"boop": {"command": "boop", "args": arguments, "env_vars": CODEX_VARIABLES}}})
            }
            Self::GeminiCli => {
                let mut server = json!({"command": "boop", "args": arguments});
                // Gemini CLI withholds a variable that is named like a secret, unless `env` has it.
                if is_bridge {
                    server["env"] = json!({"BOOP_TOKEN": "$BOOP_TOKEN"});
                }
                json!({"mcpServers": {"boop": server}})
            }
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
            Self::GeminiCli => {
                let mut settings = self.project_settings(arguments, arguments.iter().any(|word| word == "--url"));
                settings["mcpServers"]["boop"]["command"] = program.as_str().into();
                format!("{settings:#}")
            }
            Self::ClaudeDesktop | Self::Cursor => {
                format!("{:#}", json!({"mcpServers": {"boop": {"command": program, "args": arguments}}}))
            }
            Self::Vscode => {
                format!("{:#}", json!({"servers": {"boop": {"type": "stdio", "command": program, "args": arguments}}}))
            }
            // JSON strings and arrays of strings are also valid TOML.
            Self::Codex => format!(
                "[mcp_servers.boop]\ncommand = {}\nargs = {}\nenv_vars = {}",
                json!(program),
                json!(arguments),
                json!(CODEX_VARIABLES)
            ),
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
