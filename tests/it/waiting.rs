//! Every request gets a reply, and no client can make the server hold more and more.

use serde_json::{Value, json};

use crate::support::*;

const CORPUS: [&str; 2] = ["--corpus", "c.jsonl"];

fn ask(server: &mut Server, tool: &str, arguments: Value) -> u64 {
    server.send("tools/call", json!({"name": tool, "arguments": arguments}))
}

fn cancel(server: &mut Server, id: u64) {
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
    server.send_line(notice.to_string().as_bytes());
}

/// A server whose corpus has changed to `egret`, and which cannot index that until the locks are dropped.
fn serve_behind_lock(project: &Project) -> (Server, Vec<std::fs::File>) {
    project.write("c.jsonl", many_records("ibis", 1)).run(&["index", "--corpus", "c.jsonl"]);
    let locks = project.lock_indexes();
    (project.write("c.jsonl", many_records("egret", 1)).serve(&CORPUS), locks)
}

#[test]
fn the_handshake_does_not_wait_for_the_index() {
    let project = Project::new();
    let (mut server, locks) = serve_behind_lock(&project);
    assert_eq!(server.status()["index"]["state"], "building");
    drop(locks);
    assert_eq!(server.find("egret"), ["r0"]);
}

#[test]
fn a_call_that_waits_holds_up_no_other() {
    let project = Project::new();
    let (mut server, locks) = serve_behind_lock(&project);
    let slow = ask(&mut server, "search", json!({"query": "egret"}));
    let quick = ask(&mut server, "booboo_report", json!({"text": "Meanwhile."}));
    assert_eq!(server.receive()["id"], quick);
    drop(locks);
    assert_eq!(server.receive()["id"], slow);
}

#[test]
fn any_number_of_waiting_calls_leave_room_for_a_list_a_ping_status_and_a_write() {
    let project = Project::new();
    let (mut server, locks) = serve_behind_lock(&project);
    for _ in 0..600 {
        ask(&mut server, "search", json!({"query": "egret"}));
    }
    for (method, params) in [
        ("tools/list", json!({})),
        ("ping", json!({})),
        ("tools/call", json!({"name": "status"})),
        ("tools/call", json!({"name": "booboo_report", "arguments": {"text": "Meanwhile."}})),
    ] {
        let id = server.send(method, params);
        assert_eq!(server.receive()["id"], id);
    }
    drop(locks);
    for _ in 0..600 {
        assert_mentions(&server.receive()["result"], &["egret number0"]);
    }
}

#[test]
fn a_call_that_is_cancelled_or_fails_uses_up_nothing_of_its_session() {
    let project = Project::new();
    let (mut server, locks) = serve_behind_lock(&project);
    let request = json!({"query": "egret ibis", "session_id": "s"});
    let waiting = ask(&mut server, "get_context", request.clone());
    server.request("ping", json!({}));
    cancel(&mut server, waiting);
    server.request("ping", json!({}));
    drop(locks);
    server.refusal("get_context", json!({"query": "egret", "session_id": "s", "tools": "full", "max_tokens": 200}));

    // This cancellation crosses the answer on its way.
    let answered = ask(&mut server, "get_context", request.clone());
    assert_mentions(server.receive(), &["egret number0", r#"\"turn\":1"#]);
    cancel(&mut server, answered);
    let mut uncancelled_calls = 0;
    eventually(|| {
        uncancelled_calls += 1;
        let again = server.call("get_context", request.clone());
        ids(&again["documents"]) == ["r0"] && again["session"]["turn"] == uncancelled_calls
    });
    assert!(ids(&server.call("get_context", request)["documents"]).is_empty());
}

#[test]
fn an_unreadable_request_gets_a_reply_with_its_id_and_the_cause() {
    let project = Project::new();
    let mut server = project.serve(&[]);
    let mut reply_to = |text: &[u8]| {
        let start = br#"{"method":"tools/call","params":{"name":"booboo_remember","arguments":{"text":"#;
        server.send_line(&[start, text, br#"}},"jsonrpc":"2.0","id":"last"}"#].concat());
        let reply = server.receive();
        assert_eq!(reply["id"], "last");
        reply
    };
    assert_mentions(&reply_to(br#""cut \ud83d""#)["result"], &["cut \u{fffd}"]);
    for (text, cause) in [
        (b"\"caf\xe9\"".to_vec(), "UTF-8"),
        (b"1e999".to_vec(), "out of range"),
        ([b"[".repeat(200), b"]".repeat(200)].concat(), "128"),
        (format!("\"{}\"", "a".repeat(5 << 20)).into_bytes(), "4 MiB"),
    ] {
        assert_mentions(&reply_to(&text)["error"], &[cause]);
    }
    server.send_line(br#"{"jsonrpc":"2.0","method":"notifications/message","params":1e999}"#);
    server.send_line(br#"{"id":9,"method":5}"#);
    assert_eq!(server.receive()["id"], 9);
}

#[test]
#[cfg(target_os = "linux")]
fn a_client_that_stops_reading_stops_the_work() {
    const CALLS: usize = 1000;
    let project = Project::new();
    project.write("d/long.txt", "The ibis walks along the bank.\n".repeat(4000));
    project.write_json("boop.json", json!({"corpus": "d", "telemetry": {"adapter": "jsonl", "path": "calls.jsonl"}}));
    let mut server = project.serve(&[]);
    for _ in 0..CALLS {
        ask(&mut server, "read", json!({"id": "d/long.txt", "max_tokens": 25_000}));
    }
    let calls_run = || std::fs::read_to_string(project.path("calls.jsonl")).unwrap_or_default().lines().count();
    let mut before = 0;
    eventually(|| {
        std::thread::sleep(std::time::Duration::from_secs(1));
        std::mem::replace(&mut before, calls_run()) == before && before > 0
    });
    assert!(before < CALLS / 5, "{before} answers of 100 kB are held");
    for _ in 0..CALLS {
        assert_eq!(server.receive()["result"]["isError"], false);
    }
}
