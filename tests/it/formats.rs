//! Stored data keeps opening.

use serde_json::json;

use crate::support::*;

#[test]
fn version_1_files_open_whole() {
    let project = Project::new();
    let mut server = project.serve(&["--config", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1/boop.json")]);
    let status = server.status();
    assert_eq!((&status["problems"], &status["warnings"]), (&json!([]), &json!([])));
    assert_eq!([&status["documents"], &status["nodes"], &status["links"], &status["memories"]], [2, 14, 19, 2]);

    let mut notes = |query: &str, kind: &str| {
        let found = server.call("search", json!({"query": query, "kind": kind}));
        found["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|hit| hit["text"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(notes("backups", "memory"), ["Backups of [[db:orders]] run at 02:00 (café time)."]);
    assert_eq!(notes("deploys", "memory"), ["Deploys freeze on Fridays."]);
    assert_eq!(notes("keys", "report"), ["Rotated the keys."]);
    assert!(notes("refunds mistake", "memory").is_empty());

    let backups = server.find("backups").remove(0);
    let around = server.call("booboo_neighbors", json!({"id": backups}));
    let link_types: Vec<_> = around["links"].as_array().unwrap().iter().map(|link| &link["type"]).collect();
    assert_eq!(link_types, ["recalls", "authored", "supersedes"]);
    assert_eq!(server.call("booboo_boot", json!({"agent": "payments"}))["buckets"], json!(["shop", "payments"]));
}

#[test]
fn version_1_adapter_settings_open() {
    let project = Project::new();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command =
        project.command(&["--config", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1/adapters.json")]);
    let status =
        Server::start(command.env("URL", format!("http://{closed}")).env("SECRET", "x1y2").env("PROGRAM", BOOP))
            .status();
    let adapters = &status["adapters"];
    assert_eq!(adapters["retrieval"]["index"], "docs");
    assert_eq!(
        [&adapters["sessions"]["ok"], &adapters["telemetry"]["ok"], &adapters["servers"]["other"]["ok"]],
        [true; 3]
    );
}

#[test]
fn version_2_pins_and_fingerprints_keep_their_meaning() {
    let project = Project::new();
    let mut server = project.serve(&["--config", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v2/boop.json")]);
    assert_eq!(server.status()["warnings"], json!([]));
    let recalled = server.call("recall", json!({}));
    let standing =
        |entry: &serde_json::Value| json!([entry["text"], entry["pinned"], entry["about"], entry["changed"]]);
    let found: Vec<_> = recalled["entries"].as_array().unwrap().iter().map(standing).collect();
    let expected = json!([
        ["Ask before adding a dependency.", true, null, null],
        ["The café (知识) closes early.", null, ["notes.jsonl#1"], null],
        ["Retries stop after 3 attempts.", null, ["docs/client.md"], ["docs/client.md"]],
        ["`may_follow` bounds the redirects.", null, ["docs/limits.rs"], null],
    ]);
    assert_eq!(json!(found), expected);
}
