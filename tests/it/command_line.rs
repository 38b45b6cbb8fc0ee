use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_example_config_runs_as_shipped() {
    let project = Project::new();
    let hits = project.run(&["search", "--config", EXAMPLE_CONFIG, "promote", "the", "replica"]);
    assert!(hits.starts_with("1. Database failover › Promote the replica  handbook/failover.md:8-16"), "{hits}");
    assert_mentions(
        project.run(&["context", "--config", EXAMPLE_CONFIG, "charged twice"]),
        &["idempotencyKey", "tokens"],
    );
    let status: Value = serde_json::from_str(&project.run(&["status", "--json", "--config", EXAMPLE_CONFIG])).unwrap();
    assert_eq!(
        (&status["documents"], &status["warnings"], &status["index"]["state"]),
        (&json!(11), &json!([]), &json!("ready"))
    );
    assert_mentions(
        project.run(&["context", "--config", EXAMPLE_CONFIG, "how often is a charge sent?"]),
        &["MAX_ATTEMPTS: u32 = 3", "up to 5 times", "MAY BE OUT OF DATE", "pinned"],
    );
}

#[test]
fn status_builds_nothing_and_names_each_problem() {
    let project = Project::new();
    assert_mentions(project.run(&["status"]), &["healthy", "--corpus"]);
    project.write("good.jsonl", "{\"text\": \"a\"}\n").write("bad.json", "[{\"text\": \"a\"},\n oops]");
    assert_mentions(project.run(&["status", "--corpus", "good.jsonl"]), &["1 document,", "first use"]);
    assert_mentions(
        project.fail(&["status", "--corpus", "bad.json", "--corpus", "gone"]),
        &["bad.json", "line 2", "gone"],
    );
    assert!(project.cache_files().is_empty());
}

#[test]
fn nothing_searched_is_not_nothing_matched() {
    let project = Project::new();
    assert_mentions(project.fail(&["search", "--corpus", "gone", "word"]), &["gone", "correct the corpus path"]);
}

#[test]
fn documents_cannot_steer_the_terminal() {
    let project = Project::new();
    project.write_json("c.json", json!([{"title": "\u{1b}]0;x\u{7}", "text": "heron \u{1b}[2J \u{9b}2J"}]));
    for format in [&[][..], &["--json"]] {
        let shown = project.run(&[&["search", "--corpus", "c.json", "heron"], format].concat());
        assert!(shown.contains("heron") && !shown.contains(['\u{1b}', '\u{7}', '\u{9b}']), "{shown:?}");
    }
}

#[test]
fn a_closed_pipe_is_success() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(Project::new().command(&["call", "status"]).stdout(writer).status().unwrap().success());
}
