//! Stored data keeps opening.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::{checkout::Tree, support::*};

/// A copy, since boop would otherwise take this repository for the fixture's own.
fn with_fixture<'a>(project: &'a Project, version: &str) -> Tree<'a> {
    fn copy(folder: &Path, to: &Tree) {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if entry.path().is_dir() {
                copy(&entry.path(), &to.within(&name));
            } else {
                to.write(&name, fs::read(entry.path()).unwrap());
            }
        }
    }
    let tree = project.tree(version);
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(version), &tree);
    tree
}

/// The text, pin, documents and flags of each live entry.
fn recalled(tree: &Tree) -> Value {
    let mut server = tree.serve();
    assert_eq!(server.status()["warnings"], json!([]));
    let summary = |entry: &Value| json!([entry["text"], entry["pinned"], entry["about"], entry["changed"]]);
    server.live_entries().iter().map(summary).collect()
}

#[test]
fn version_1_files_open_whole() {
    let project = Project::new();
    let mut server = with_fixture(&project, "v1").serve();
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
    assert_eq!(link_types, ["recalls", "authored"]);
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
    let tree = with_fixture(&project, "v2");
    let expected = json!([
        ["Ask before adding a dependency.", true, null, null],
        ["The café (知识) closes early.", null, ["notes.jsonl#1"], null],
        ["Retries stop after 3 attempts.", null, ["docs/client.md"], ["docs/client.md"]],
        ["`may_follow` bounds the redirects.", null, ["docs/limits.rs"], null],
    ]);
    assert_eq!(recalled(&tree), expected);
    tree.git("init");
    assert_eq!(recalled(&tree), expected);
    fs::remove_file(tree.path("boop.journal.jsonl")).unwrap();
    assert_eq!(recalled(&tree), expected);
}

#[test]
fn version_3_shared_files_and_journals_open_whole() {
    let project = Project::new();
    let tree = with_fixture(&project, "v3");
    tree.git("init");
    let pinned = json!(["Ask before adding a dependency.", true, null, null]);
    let anchored = json!(["The client follows at most 20 redirects.", null, ["docs/client.md"], null]);
    assert_eq!(recalled(&tree), json!([pinned, anchored]));

    fs::remove_dir_all(tree.path(".boop")).unwrap();
    tree.write(".git/boop/project.journal.jsonl", fs::read(tree.path("project.journal.jsonl")).unwrap());
    project.write(".local/share/boop/personal.journal.jsonl", fs::read(tree.path("personal.journal.jsonl")).unwrap());
    let [personal, report] =
        ["I prefer terse answers.", "Moved the queue."].map(|text| json!([text, null, null, null]));
    assert_eq!(tree.run(&["memory", "share"]).lines().count(), 5);
    assert_eq!(recalled(&tree), json!([pinned, personal, report, anchored]));
}

#[test]
fn version_3_anchors_hold_until_their_own_words_change() {
    let project = Project::new();
    let tree = with_fixture(&project, "v3").within("anchors");
    let flagged_after = |edits: [(&str, &str, &str); 3]| {
        for (file, old, new) in edits {
            tree.write(file, fs::read_to_string(tree.path(file)).unwrap().replace(old, new));
        }
        let mut server = Server::start(&mut tree.command(&["mcp", "--corpus", "code", "--journal", "notes.jsonl"]));
        server.call("recall", json!({"changed": true}))["total"].clone()
    };
    let elsewhere = [("code/till.py", "= 8", "= 9"), ("code/ops.md", "team", "crew"), ("code/shop.yml", ": 4", ": 5")];
    assert_eq!(flagged_after(elsewhere), 0);
    let within = [("code/till.py", "//", "/"), ("code/ops.md", "before", "after"), ("code/shop.yml", "8080", "80")];
    assert_eq!(flagged_after(within), 3);
}
