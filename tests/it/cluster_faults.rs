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
