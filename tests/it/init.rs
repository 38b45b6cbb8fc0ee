//! Set-up.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn each_clients_set_up_starts_a_working_server_from_any_folder() {
    let project = Project::new();
    project.write("it's here/docs/a.md", "egret");
    let init = |arguments: &[&str]| {
        succeeded(project.command(&["init"]).args(arguments).current_dir(project.path("it's here")))
    };
    let words = |list: &Value| {
        list.as_array().unwrap().iter().map(|word| word.as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let in_json = |client: &str, pointer: &str| {
        serde_json::from_str::<Value>(&init(&["--client", client])).unwrap().pointer(pointer).unwrap().clone()
    };

    let shell_line = init(&["docs", "--client", "claude-code"]).replace("claude mcp add boop --", "exec");
    let mut commands = vec![words(&in_json("opencode", "/mcp/servers/boop/command"))];
    commands.extend(cfg!(unix).then(|| vec!["sh".into(), "-c".into(), shell_line]));
    for (client, pointer) in [
        ("claude-desktop", "/mcpServers/boop"),
        ("cursor", "/mcpServers/boop"),
        ("gemini-cli", "/mcpServers/boop"),
        ("vscode", "/servers/boop"),
    ] {
        let server = in_json(client, pointer);
        commands.push([words(&json!([server["command"]])), words(&server["args"])].concat());
    }
    let toml: Vec<Value> = init(&["--client", "codex"])
        .lines()
        .skip(1)
        .map(|line| serde_json::from_str(line.split_once(" = ").unwrap().1).unwrap())
        .collect();
    assert_mentions(&toml[2], &["BOOP_TOKEN", "HF_HOME", "XDG_CACHE_HOME"]);
    commands.push([words(&json!([toml[0]])), words(&toml[1])].concat());
    for command in commands {
        assert_eq!(
            Server::start(project.command_of(&command[0], &[]).args(&command[1..])).find("egret"),
            ["docs/a.md"]
        );
    }
}

#[test]
fn init_keeps_an_existing_file_and_a_journal_in_use() {
    let project = Project::new();
    let id = project.write("docs/a.md", "x").serve(&["--corpus", "docs"]).remember("An egret.");
    assert_mentions(project.fail(&["init", "dosc"]), &["dosc", "does not exist"]);
    project.run(&["init", "docs"]);
    assert_eq!(project.serve(&["--config", "boop.json"]).find("egret"), [id]);
    assert_mentions(project.write("boop.json", "{}").fail(&["init", "docs"]), &["already exists"]);
    assert_eq!(std::fs::read(project.path("boop.json")).unwrap(), b"{}");
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let project = Project::new();
    let (help, completions) = (project.run(&["--help"]), project.run(&["completions", "bash"]));
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = listed.filter(|command| *command != "help").collect();
    assert!(commands.len() > 10);
    for command in commands {
        assert_mentions(project.run(&[command, "--help"]), &["Example", &format!("  boop {command}")]);
        assert_mentions(&completions, &[command]);
    }
}

#[test]
fn the_images_settings_are_read_only_unless_a_journal_is_named() {
    let project = Project::new();
    let is_read_only = |flags: &[&str]| {
        Server::start(project.command(flags).env("BOOP_NAMED_JOURNAL_ONLY", "1")).status()["read_only"].take()
    };
    assert_eq!([is_read_only(&[]), is_read_only(&["--journal", "j.jsonl"])], [true, false]);
}
