//! `init --write` gives settings that a team can commit.

use serde_json::{Value, json};

use crate::support::*;

fn read(project: &Project, name: &str) -> String {
    std::fs::read_to_string(project.path(name)).unwrap()
}

#[test]
fn a_clone_in_another_folder_has_the_same_ids_and_memories() {
    let project = Project::new();
    project.checkout("shop", &[("a.md", "The ibis wades.")]);
    for client in ["claude-code", "cursor", "vscode", "codex", "opencode"] {
        succeeded(project.command(&["init", "--client", client, "--write"]).current_dir(project.path("shop")));
    }
    project.run(&[
        "call",
        "--config",
        "shop/boop.json",
        "booboo_remember",
        r#"{"text": "It wades.", "about": ["shop/a.md"]}"#,
    ]);
    std::fs::rename(project.path("shop"), project.path("clone")).unwrap();
    for name in
        ["boop.json", ".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".codex/config.toml", "opencode.json"]
    {
        let text = read(&project, &format!("clone/{name}"));
        assert!(
            !text.contains("--config") && !text.contains(project.path("").to_str().unwrap()) && !text.contains(BOOP),
            "{text}"
        );
    }
    assert!(!project.path("clone/.gitattributes").exists() && !project.path("clone/.gitignore").exists());
    let mut server = Server::start(project.command(&["mcp"]).env("BOOP_PROJECT_DIR", project.path("clone")));
    assert_eq!(server.find("ibis")[0], "a.md");
    assert_eq!(server.call("recall", json!({"changed": false}))["total"], 1);
}

#[test]
fn all_else_in_the_settings_is_kept() {
    let project = Project::new();
    let vscode = "\u{feff}{\r\n  // Ours.\r\n  \"servers\": {\r\n    \"other\": {\"command\": \"x\"},\r\n    \"boop\": {\"command\": \"/old/boop\", \"env\": {\"A\": \"1\"}},\r\n  },\r\n}\r\n";
    project
        .write(".vscode/mcp.json", vscode)
        .write(".codex/config.toml", "# Ours.\nmodel = \"m\"\n\n[mcp_servers.other]\ncommand = \"x\"\n");
    project.write_json(
        ".claude/settings.json",
        json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "mine"}]}]}}),
    );
    project.write("CLAUDE.md", "Be brief.");
    for _ in 0..2 {
        project.run(&["init", "--client", "vscode", "--write"]);
        project.run(&["init", "--client", "codex", "--write"]);
        project.run(&["init", ".", "--client", "claude-code", "--write", "--hooks"]);
    }
    let vscode = read(&project, ".vscode/mcp.json");
    assert_mentions(
        &vscode,
        &["\u{feff}{\r\n  // Ours.\r\n", r#""other": {"command": "x"}"#, r#""A": "1""#, r#""command": "boop""#],
    );
    assert_eq!(
        read(&project, ".codex/config.toml"),
        "# Ours.\nmodel = \"m\"\n\n[mcp_servers.other]\ncommand = \"x\"\n\n[mcp_servers.boop]\ncommand = \"boop\"\nargs = [\"mcp\"]\nenv_vars = [\"BOOP_TOKEN\", \"HF_HOME\", \"XDG_CACHE_HOME\", \"XDG_DATA_HOME\"]\n"
    );
    let hooks = read(&project, ".claude/settings.json");
    assert!(
        hooks.contains("mine")
            && hooks.matches("boop hook; exit 0").count() == 4
            && serde_json::from_str::<Value>(&hooks).is_ok()
    );
    let instructions = read(&project, "CLAUDE.md");
    assert!(instructions.starts_with("Be brief.\n\n<!-- boop") && instructions.matches("<!-- /boop -->").count() == 1);
    project.write("CLAUDE.md", instructions.replace("`recall`", "`outdated`") + "Be kind.\n");
    project.run(&["init", "--client", "claude-code", "--write"]);
    assert_eq!(read(&project, "CLAUDE.md"), instructions + "Be kind.\n");
    assert_mentions(read(&project, "AGENTS.md"), &["boop context"]);
}

#[test]
fn gemini_cli_gets_its_own_files_and_the_bridge_s_token() {
    let project = Project::new();
    project.run(&["init", "--client", "gemini-cli", "--write", "--url", "http://team"]);
    let settings: Value = read(&project, ".gemini/settings.json").parse().unwrap();
    assert_eq!(
        settings["mcpServers"]["boop"],
        json!({"command": "boop", "args": ["mcp", "--url", "http://team"], "env": {"BOOP_TOKEN": "$BOOP_TOKEN"}})
    );
    assert_mentions(read(&project, "GEMINI.md"), &["boop context"]);
}

#[test]
fn an_entry_keeps_its_arguments_and_variables() {
    let project = Project::new();
    let entries = [
        (
            "claude-code",
            ".mcp.json",
            json!({"mcpServers": {"boop": {"command": "uvx", "args": ["boop-mcp", "mcp", "--no-write"]}}}),
        ),
        (
            "cursor",
            ".cursor/mcp.json",
            json!({"mcpServers": {"boop": {"command": "boop", "args": ["mcp", "--semantic"], "env": {"BOOP_PROJECT_DIR": "web"}}}}),
        ),
        (
            "opencode",
            "opencode.json",
            json!({"mcp": {"boop": {"type": "local", "command": ["boop", "mcp", "--no-write"]}}}),
        ),
    ];
    for (client, file, settings) in entries {
        project.write_json(file, settings.clone()).run(&["init", "--client", client, "--write"]);
        let written: Value = serde_json::from_str(&read(&project, file)).unwrap();
        for key in ["/mcpServers/boop/command", "/mcpServers/boop/args", "/mcpServers/boop/env", "/mcp/boop/command"] {
            assert_eq!(written.pointer(key), settings.pointer(key), "{client}");
        }
    }
    let codex = "[mcp_servers.boop]\ncommand = \"/old/boop\"\nargs = [\"mcp\", \"--url\", \"http://old\", \"--no-write\"]\nenv_vars = [\"A\"]\n";
    project.write(".codex/config.toml", codex).run(&["init", "--client", "codex", "--write", "--url", "http://new"]);
    assert_eq!(
        read(&project, ".codex/config.toml"),
        "[mcp_servers.boop]\ncommand = \"boop\"\nargs = [\"mcp\", \"--no-write\", \"--url\", \"http://new\"]\nenv_vars = [\"A\", \"BOOP_TOKEN\", \"HF_HOME\", \"XDG_CACHE_HOME\", \"XDG_DATA_HOME\"]\n"
    );
}

#[test]
#[cfg(unix)]
fn what_cannot_be_changed_safely_is_left_as_it_is() {
    let project = Project::new();
    assert_mentions(project.fail(&["init", "--client", "claude-desktop", "--write"]), &["no settings for a project"]);
    assert_mentions(project.fail(&["init", "/usr", "--client", "cursor", "--write"]), &["outside"]);
    assert!(!project.path("boop.json").exists());
    assert_mentions(
        project.write(".mcp.json", "{oops").fail(&["init", "--client", "claude-code", "--write"]),
        &["left as it is", "mcpServers"],
    );
    assert_eq!(read(&project, ".mcp.json"), "{oops");
    project.write("elsewhere/keep", "");
    std::os::unix::fs::symlink("elsewhere", project.path(".cursor")).unwrap();
    assert_mentions(project.fail(&["init", "--client", "cursor", "--write"]), &["symbolic link"]);
    assert!(!project.path("elsewhere/mcp.json").exists());
}

#[test]
fn a_journal_from_outside_is_not_named_and_a_bridge_needs_no_config() {
    let project = Project::new();
    project.write("p/a.md", "x");
    let in_project = |arguments: &[&str]| project.command(arguments).current_dir(project.path("p")).output().unwrap();
    in_project(&["init", "--client", "codex", "--write", "--url", "http://127.0.0.1:8090"]);
    assert_mentions(read(&project, "p/.codex/config.toml"), &["--url", "BOOP_TOKEN"]);
    assert!(!project.path("p/boop.json").exists());
    in_project(&["call", "booboo_remember", r#"{"text": "Mine."}"#]);
    assert_mentions(
        String::from_utf8_lossy(&in_project(&["init", "--client", "codex", "--write"]).stderr),
        &["has entries", ">> 'boop.journal.jsonl'"],
    );
    assert!(!read(&project, "p/boop.json").contains("journal"));
}
