//! Mounted servers, file sessions and telemetry.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const CONFIG: [&str; 2] = ["--config", "my.json"];

/// Mounts another boop as `shop`, by way of a shell that notes its environment and its process id.
fn mount(project: &Project, allow_writes: bool) -> Server {
    let script = "env > env; echo $$ > pid; exec \"$0\" --config \"$1\" --journal j.jsonl --index-dir i";
    let shop = json!({"command": "sh", "args": ["-c", script, BOOP, EXAMPLE_CONFIG], "env": {"GIVEN": "${SECRET}-part"}, "timeout_seconds": 4});
    project.write("a.txt", "egret").write_json(
        "my.json",
        json!({"corpus": "a.txt", "tools": {"allow_writes": allow_writes, "servers": {"shop": shop}}}),
    );
    Server::start(project.command(&CONFIG).env("SECRET", "hunter2"))
}

fn run(server: &mut Server, tool: &str, arguments: Value) -> Value {
    let mut payload =
        server.call("get_context", json!({"query": "egret", "requested_tool": tool, "tool_arguments": arguments}));
    assert_eq!(payload["documents"][0]["id"], "a.txt");
    payload["tool_result"].take()
}

fn signal(project: &Project, name: &str) -> bool {
    project.command_of("sh", &["-c", &format!("kill -{name} $(cat pid)")]).output().unwrap().status.success()
}

#[test]
#[cfg(unix)]
fn a_mounted_tool_is_offered_validated_and_run_only_through_the_router() {
    let project = Project::new();
    let mut server = mount(&project, false);
    let offered =
        server.call("get_context", json!({"query": "shortest chain between two services"}))["tools"][0].take();
    assert_eq!(
        (&offered["name"], &offered["input_schema"]["required"]),
        (&json!("shop_booboo_path"), &json!(["from", "to"]))
    );
    assert_eq!(run(&mut server, "shop_booboo_node", json!({"id": "shop"}))["value"]["label"], "Seed shop");
    assert_mentions(&run(&mut server, "shop_booboo_path", json!({"from": "shop"}))["error"], &["`to` is required"]);
    assert_eq!(run(&mut server, "shop_read", json!({"id": "nothing"}))["ok"], false);

    assert!(!server.request("tools/list", json!({})).to_string().contains("shop_"));
    assert!(server.request("tools/call", json!({"name": "shop_status"}))["error"].is_object());
    assert_mentions(
        server.refusal("get_context", json!({"query": "x", "requested_tool": "shop_forget"})),
        &["allow_writes"],
    );
    let (environment, status) = (fs::read_to_string(project.path("env")).unwrap(), server.status());
    assert!(
        environment.contains("GIVEN=hunter2-part")
            && !environment.contains("SECRET")
            && !status.to_string().contains("hunter2")
    );
    assert_eq!(status["adapters"]["servers"]["shop"], json!({"tools": 18, "ok": true}));

    let mut trusting = mount(&project, true);
    assert_eq!(trusting.request("tools/list", json!({}))["result"]["tools"][0]["annotations"]["readOnlyHint"], false);
    assert_eq!(run(&mut trusting, "shop_booboo_report", json!({"text": "Done."}))["ok"], true);
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_that_dies_or_hangs_is_restarted_and_ends_with_boop() {
    let project = Project::new();
    let mut server = mount(&project, false);
    let works = |server: &mut Server| run(server, "shop_booboo_org", json!({}))["ok"] == true;
    assert!(works(&mut server) && signal(&project, "KILL"));
    eventually(|| works(&mut server));
    assert!(signal(&project, "STOP"));
    assert_mentions(&run(&mut server, "shop_booboo_org", json!({}))["error"], &["did not answer within 4 s"]);
    eventually(|| works(&mut server));

    let stat = format!("/proc/{}/stat", fs::read_to_string(project.path("pid")).unwrap().trim());
    assert!(signal(&project, "STOP"));
    drop(server);
    eventually(|| fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z ")));
}

#[test]
fn a_server_that_cannot_start_costs_only_its_own_tools() {
    let project = Project::new();
    let config = json!({"corpus": "a.txt", "tools": {"servers": {"gone": {"command": "./no-such-program"}}}});
    let mut server = project.write("a.txt", "egret").write_json("my.json", config.clone()).serve(&CONFIG);
    assert_mentions(&run(&mut server, "gone_anything", json!({}))["error"], &["not running", "no-such-program"]);
    assert_mentions(project.fail(&["status", "--config", "my.json"]), &["tools.servers.gone"]);
    assert_mentions(project.write_json("boop.json", config).fail(&["status"]), &["start programs", "--config"]);
    project.write_json("boop.json", json!({"retrieval": {"adapter": "opensearch", "url": "http://127.0.0.1:1"}}));
    assert_mentions(project.fail(&["status"]), &["open connections", "--config"]);
}

#[test]
fn file_sessions_are_shared_and_telemetry_keeps_no_text() {
    let project = Project::new();
    let config = |content: bool| json!({"corpus": ".", "sessions": {"adapter": "file", "path": "s"}, "telemetry": {"adapter": "jsonl", "path": "t/calls.jsonl", "content": content}});
    project.write("a.txt", "egret").write_json("my.json", config(false));
    let ask = || project.serve(&CONFIG).call("get_context", json!({"query": "egret", "session_id": "../one"}));
    let (first, second) = (ask(), ask());
    assert_eq!(
        (ids(&first["documents"]).len(), ids(&second["documents"]).len(), &second["session"]["turn"]),
        (1, 0, &json!(2))
    );

    let log = || fs::read_to_string(project.path("t/calls.jsonl")).unwrap();
    let line: Value = serde_json::from_str(log().lines().next().unwrap()).unwrap();
    assert_eq!(
        json!([line["tool"], line["ok"], line["hits"], line["bytes"]]),
        json!(["get_context", true, 1, first.to_string().len()])
    );
    assert!(line["ms"].is_number() && !log().contains("egret"));

    project.write("t/calls.jsonl", vec![b'\n'; 16 << 20]).write_json("my.json", config(true));
    let mut server = project.serve(&CONFIG);
    assert_eq!((server.find("egret").len(), server.find("egret").len()), (1, 1));
    assert!(log().lines().count() == 2 && log().contains("egret") && project.path("t/calls.jsonl.1").exists());
}

#[test]
fn broken_sessions_and_telemetry_fail_no_call() {
    let project = Project::new();
    let config = json!({"corpus": "a.txt", "sessions": {"adapter": "file", "path": "a.txt/s"}, "telemetry": {"adapter": "jsonl", "path": "a.txt/t"}});
    let mut server = project.write("a.txt", "egret").write_json("my.json", config).serve(&CONFIG);
    for turn in 1..=2 {
        assert_eq!(server.call("get_context", json!({"query": "egret", "session_id": "s"}))["session"]["turn"], turn);
    }
    assert_mentions(&server.status()["problems"], &["sessions.path", "telemetry.path"]);
}
