//! Listing, pinning and reviewing memories.

use serde_json::{Value, json};

use crate::support::*;

const JOURNAL: [&str; 2] = ["--journal", "j.jsonl"];

fn recalled(server: &mut Server, arguments: Value) -> Vec<String> {
    ids(&server.call("recall", arguments)["entries"])
}

#[test]
fn recall_covers_the_journal_and_the_snapshot_and_counts_all_that_pass() {
    let project = Project::new();
    let note = |id: &str, kind: &str, agent: &str, at: &str| json!({"id": id, "type": kind, "data": {"text": "An ibis.", "agent": agent, "at": at, "status": "ok"}});
    let nodes = json!([{"id": "top", "label": "ibis"}, note("old", "observation", "a", "2020-01-01"), note("gone", "memory", "a", "2020-01-02"), note("rep", "report", "b", "2021-01-01")]);
    project.write_json("g.json", json!({"meta": {"root": "top"}, "nodes": nodes}));
    let mut server = project.serve(&["--snapshot", "g.json"]);
    let new = server.call("booboo_remember", json!({"text": "A new ibis.", "agent": "a", "supersedes": "gone"}))["node"]["id"].take();
    let new = new.as_str().unwrap();
    let other = server.remember("An egret.");
    assert_eq!(recalled(&mut server, json!({})), [&other, new, "rep", "old"]);
    for query in [Value::Null, "ibis".into()] {
        assert_eq!(server.call("recall", json!({"query": query, "author": "a", "limit": 1}))["total"], 2);
        assert_eq!(recalled(&mut server, json!({"query": query, "kind": "report", "status": "ok"})), ["rep"]);
        assert_eq!(recalled(&mut server, json!({"query": query, "until": "2020-12-31"})), ["old"]);
    }
    assert_eq!(server.call("read", json!({"id": "gone"}))["superseded_by"], new);
}

#[test]
fn recall_keeps_to_its_budget_and_a_long_entry_hides_no_other() {
    let project = Project::new();
    let mut server = project.serve(&JOURNAL);
    server.remember("Short.");
    server.remember(&"Long \"貘\" ".repeat(3000));
    for (max_tokens, count) in [(200, 1), (500, 2), (25_000, 2)] {
        let answer = server.try_call("recall", json!({"max_tokens": max_tokens})).unwrap();
        let entries = &serde_json::from_str::<Value>(&answer).unwrap()["entries"];
        assert!(answer.len() <= max_tokens * 4 && ids(entries).len() >= count && entries[0]["truncated"] == true);
    }
}

#[test]
fn a_pin_comes_with_any_query_but_filters_hold() {
    let project = Project::new();
    let mut server = project.write("d/a.md", "An ibis.").serve(&["--corpus", "d"]);
    let pinned = server.call("booboo_remember", json!({"text": "Ask first.", "pin": true}))["node"]["id"].take();
    let pinned = pinned.as_str().unwrap();
    let mut sent = |arguments| ids(&server.call("get_context", arguments)["documents"]);
    assert_eq!(sent(json!({"query": "ibis"})), ["d/a.md", pinned]);
    assert_eq!(sent(json!({"query": "nowhere", "session_id": "s"})), [pinned]);
    assert_eq!(sent(json!({"query": "ibis", "session_id": "s"})), ["d/a.md"]);
    assert_eq!(sent(json!({"query": "ibis", "path": "d"})), ["d/a.md"]);
    assert_eq!(server.call("booboo_remember", json!({"text": "Ask first"}))["pin"], true);
    server.remember("Ask twice.");
    assert_eq!(server.call("booboo_remember", json!({"text": "Ask twice.", "supersedes": pinned}))["pin"], true);
    server.call("booboo_remember", json!({"text": "Ask twice.", "pin": false}));
    assert_eq!(ids(&server.call("get_context", json!({"query": "ibis"}))["documents"]), ["d/a.md"]);
}

#[test]
fn similar_and_warnings_are_answered_but_not_stored() {
    let project = Project::new();
    let mut server = project.serve(&JOURNAL);
    let old = server.remember("Backups of the orders database run at night.");
    server.remember("The orders team sits by the window, and likes its coffee black.");
    let answer = server.call(
        "booboo_remember",
        json!({"text": "Backups of the orders database run hourly, from postgres://a:sesame@db."}),
    );
    assert_eq!(ids(&answer["similar"]), [old]);
    assert_mentions(&answer["warnings"], &["credential", "compact"]);
    assert!(!std::fs::read_to_string(project.path("j.jsonl")).unwrap().contains("similar"));
}

#[test]
#[cfg(unix)]
fn an_edit_keeps_the_other_fields_and_a_failed_one_changes_nothing() {
    let project = Project::new();
    let mut server = project.serve(&JOURNAL);
    let written =
        json!({"text": "Use ibis.", "agent": "a", "kind": "decision", "bucket": "b", "title": "Bird", "pin": true});
    let id = server.call("booboo_remember", written)["node"]["id"].as_str().unwrap().to_owned();
    let edit = |editor: &str| {
        let mut command = project.command(&["memory", "--journal", "j.jsonl", "edit", &id]);
        command.env("EDITOR", editor);
        command
    };
    assert_mentions(failed(&mut edit("false")), &["nothing has changed"]);
    assert_mentions(failed(&mut edit(": >")), &["empty"]);
    succeeded(&mut edit("echo 'Use egret.' >"));
    assert_mentions(failed(&mut edit("true")), &["superseded"]);
    assert_mentions(
        project.run(&["memory", "--markdown", "--journal", "j.jsonl"]),
        &["## mem:a:", "decision, by a", "pinned", "> Use egret."],
    );
    assert_eq!(server.search(json!({"query": "use", "where": {"bucket": "b"}})).len(), 1);

    let report = server.call("booboo_report", json!({"text": "Failed.", "status": "fail"}))["node"]["id"].take();
    project.run(&["memory", "edit", report.as_str().unwrap(), "Failed twice.", "--journal", "j.jsonl"]);
    let reports = server.call("recall", json!({"status": "fail"}));
    assert_eq!((&reports["total"], &reports["entries"][0]["text"]), (&json!(1), &json!("Failed twice.")));
}
