//! What a real OpenSearch does only on a bad day, from a mock.

use std::{
    net::TcpListener,
    sync::atomic::{AtomicUsize, Ordering},
};

use axum::{
    http::{HeaderMap, StatusCode},
    response::IntoResponse,
};
use serde_json::{Value, json};

use crate::{mock::mock_server, support::*};

/// Serves `respond(path, body)` until the tests end, and points the project's config file at it.
fn mock(project: &Project, respond: impl Fn(&str, &str) -> (u16, Value) + Send + Sync + 'static) {
    let respond = move |path: &str, _: &HeaderMap, body: &str| {
        let (status, json) = respond(path, body);
        (StatusCode::from_u16(status).unwrap(), json.to_string()).into_response()
    };
    configure(project, &mock_server(respond));
}

fn configure(project: &Project, url: &str) {
    let retrieval = json!({"adapter": "opensearch", "url": url, "username": "me", "password": "hunter2"});
    project
        .write("c.jsonl", many_records("ibis", 2))
        .write_json("my.json", json!({"corpus": "c.jsonl", "retrieval": retrieval}));
}

fn assert_clear_error(project: &Project, expected: &str) {
    for command in [&["search", "ibis"][..], &["status", "--json"]] {
        let message = project.fail(&[command, &["--config", "my.json"]].concat());
        assert_mentions(&message, &["OpenSearch at http://127.0.0.1", expected]);
        assert!(!message.contains("hunter2"));
    }
}

#[test]
fn a_cluster_in_trouble_is_an_error_and_never_an_empty_result() {
    let project = Project::new();
    let answer = |successful: u8, failed: u8, timed_out: bool| json!({"responses": [{"timed_out": timed_out, "_shards": {"total": 3, "successful": successful, "failed": failed}, "hits": {"hits": []}}]});
    for (status, body, expected) in [
        (401, json!({}), "refused the login"),
        (403, json!({"error": {"reason": "no permissions for [indices:data/read/msearch]"}}), "no permissions for"),
        (200, answer(2, 1, false), "only 2 of 3 shards"),
        (200, answer(2, 0, false), "only 2 of 3 shards"),
        (200, answer(3, 0, true), "timed out"),
        (200, answer(3, 0, false), "boop did not make"),
        (404, json!({}), "boop index"),
        (500, json!({"error": {"reason": "bad hunter2"}}), "500"),
    ] {
        mock(&project, move |_, _| (status, body.clone()));
        assert_clear_error(&project, expected);
    }
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    configure(&project, &format!("http://me:hunter2@{closed}"));
    assert_clear_error(&project, "no answer");
}

#[test]
fn pushed_back_documents_are_sent_again_and_a_rejected_one_stops_the_switch() {
    static BULKS: AtomicUsize = AtomicUsize::new(0);
    let project = Project::new();
    let item = |status: u16| {
        if status == 201 {
            json!({"index": {"status": 201}})
        } else {
            json!({"index": {"status": status, "error": {"reason": "no room"}}})
        }
    };
    mock(&project, move |path, body| match path.rsplit('/').next() {
        Some("_msearch") => (404, json!({})),
        Some("_bulk") => match BULKS.fetch_add(1, Ordering::Relaxed) {
            0 => (429, json!({})),
            1 => (200, json!({"items": [item(201), item(429), item(201)]})),
            _ if body.contains("\"r1\"") && !body.contains("\"r0\"") => (200, json!({"items": [item(400)]})),
            _ => (400, json!({"error": "the wrong documents were sent again"})),
        },
        Some("_aliases") => (400, json!({"error": "half an index was switched in"})),
        _ => (200, json!({})),
    });
    assert_mentions(project.fail(&["index", "--config", "my.json"]), &["rejected a document: no room"]);
    assert_eq!(BULKS.load(Ordering::Relaxed), 3);
}

#[test]
fn only_what_may_pass_is_tried_again() {
    static REQUESTS: AtomicUsize = AtomicUsize::new(0);
    let project = Project::new();
    let blocked = json!({"status": 429, "error": {"type": "cluster_block_exception", "reason": "disk usage exceeded"}});
    let malformed = json!({"responses": [{"status": 400, "error": {"reason": "not allowed"}}]});
    for (status, body, expected) in [(429, blocked, "disk usage"), (200, malformed, "not allowed")] {
        mock(&project, move |_, _| {
            REQUESTS.fetch_add(1, Ordering::Relaxed);
            (status, body.clone())
        });
        assert_mentions(project.fail(&["index", "--config", "my.json"]), &[expected]);
        assert_eq!(REQUESTS.swap(0, Ordering::Relaxed), 1);
    }
}

#[test]
fn a_load_asks_about_no_index_but_its_own() {
    static SWITCHES: AtomicUsize = AtomicUsize::new(0);
    let project = Project::new();
    mock(&project, |path, _| match path.rsplit('/').next() {
        Some("_aliases") => (200, json!({"earlier": SWITCHES.fetch_add(1, Ordering::Relaxed)})),
        _ if !path.starts_with("/boop") => (403, json!({})),
        Some("_msearch" | "_alias") => (404, json!({})),
        Some("_bulk") => (200, json!({"items": vec![json!({"index": {"status": 201}}); 3]})),
        _ => (200, json!({})),
    });
    project.command(&["index", "--config", "my.json"]).output().unwrap();
    assert_eq!(SWITCHES.load(Ordering::Relaxed), 1);
}
