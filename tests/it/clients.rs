//! The wire, as real clients and careless ones use it.

use rmcp::{
    model::{CallToolRequestParams, ProtocolVersion},
    service::{ClientLifecycleMode, ClientServiceExt},
    transport::TokioChildProcess,
};
use serde_json::{Value, json};

use crate::support::*;

fn example_arguments(tool: &str) -> Value {
    match tool {
        "get_context" | "search" | "search_writeups" => json!({"query": "database failover"}),
        "usages" => json!({"symbol": "MAX_ATTEMPTS"}),
        "read" => json!({"id": "handbook/failover.md"}),
        "status" | "recall" | "booboo_stats" | "booboo_count" | "booboo_org" => json!({}),
        "booboo_remember" | "booboo_report" => json!({"text": "A note."}),
        "forget" => json!({"id": "doomed"}),
        "booboo_search" => json!({"query": "ledger"}),
        "booboo_node" | "booboo_neighbors" => json!({"id": "shop"}),
        "booboo_path" => json!({"from": "shop", "to": "db:orders"}),
        "booboo_boot" => json!({"agent": "web"}),
        other => panic!("add an example call for {other}"),
    }
}

#[tokio::test]
async fn rmcp_lists_and_calls_every_tool_in_both_lifecycles() {
    let stateless = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    for lifecycle in [ClientLifecycleMode::Initialize, stateless] {
        let project = Project::new();
        project.write_json("j.jsonl", json!({"node": {"id": "doomed"}}));
        let command =
            tokio::process::Command::from(project.command(&["--config", EXAMPLE_CONFIG, "--journal", "j.jsonl"]));
        let client = ().serve_with_lifecycle(TokioChildProcess::new(command).unwrap(), lifecycle).await.unwrap();
        let tools = client.list_all_tools().await.unwrap();
        assert_eq!(tools.len(), 18);
        for tool in tools {
            let arguments = example_arguments(&tool.name).as_object().unwrap().clone();
            let result = client
                .call_tool(CallToolRequestParams::new(tool.name.clone()).with_arguments(arguments))
                .await
                .unwrap();
            assert_eq!((result.is_error, result.content.len()), (Some(false), 1), "{result:?}");
            serde_json::from_str::<Value>(&result.content[0].as_text().unwrap().text).unwrap();
        }
        client.cancel().await.unwrap();
    }
}

#[test]
fn what_a_model_must_read_is_short() {
    let project = Project::new();
    let mut server = project.serve(&["--config", EXAMPLE_CONFIG]);
    assert!(server.request("tools/list", json!({}))["result"].to_string().len() <= 13_000);
    let mut plain = project.write("c.json", "[]").serve(&["--corpus", "c.json"]);
    assert!(plain.request("tools/list", json!({}))["result"].to_string().len() <= 9000);
    assert!((500..2000).contains(&server.instructions.len()));
}

#[test]
fn bad_arguments_name_the_field_and_what_it_takes() {
    let project = Project::new();
    let mut server = project.serve(&[]);
    for (arguments, expected) in [
        (json!({}), ["`query`", "required"]),
        (json!({"qurey": "x"}), ["qurey", "takes query, top_k"]),
        (json!({"query": "x", "top_k": 2.5}), ["`top_k`", "from 1 to 100"]),
        (json!({"query": "x", "kind": "page"}), ["`kind`", "\"document\""]),
        (json!({"query": ["x".repeat(100_000)]}), ["`query`", "string"]),
        (json!({"query": "x", "where": {"a": {"b": 1}}}), ["`where`", "\"a\""]),
        (json!({"query": "x".repeat(300_000)}), ["`query`", "256 KiB"]),
    ] {
        let message = server.refusal("search", arguments);
        assert_mentions(&message, &expected);
        assert!(message.len() < 300);
    }
    assert_mentions(&server.request("tools/call", json!({"name": "serch"}))["error"], &["Did you mean", "search"]);
}

#[test]
fn common_slips_are_mended() {
    let project = Project::new();
    project.write_json("c.json", json!([{"id": 7, "text": "404 page", "year": 2020}, {"id": 8, "text": "404"}]));
    let mut server = project.serve(&["--corpus", "c.json"]);
    assert_eq!(
        server
            .search(json!({"query": 404, "top_k": "0", "kind": "Document", "path": " ", "where": "{\"year\": 2020}"})),
        ["7"]
    );
    assert_eq!(server.call("read", json!({"id": 8, "max_tokens": 1e30}))["text"], "404");
}

#[test]
fn bad_lines_do_not_end_the_server() {
    let project = Project::new();
    let mut server = project.serve(&[]);
    for line in [b"\xff\xfe".to_vec(), b"[".repeat(1000), b"x".repeat(5 << 20), b"{}".to_vec()] {
        server.send_line(&line);
        assert_eq!(server.status()["ok"], true);
    }
    let oversized =
        server.request("tools/call", json!({"name": "search", "arguments": {"query": "x".repeat(5 << 20)}}));
    assert!(oversized["error"].is_object());
}

#[test]
fn a_batch_is_refused_with_the_remedy() {
    let project = Project::new();
    let mut server = project.serve(&[]);
    server.send_line(br#"[{"jsonrpc": "2.0", "id": 90, "method": "ping"}]"#);
    assert_mentions(&server.receive()["error"], &["no batches", "by itself"]);
}

#[test]
fn closed_input_is_a_clean_exit() {
    let project = Project::new();
    assert_eq!(project.run(&[]), "");
    let mut server = project.serve(&[]);
    drop(server.process.0.stdin.take());
    assert!(server.process.0.wait().unwrap().success());
}
