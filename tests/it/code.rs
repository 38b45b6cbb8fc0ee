//! Searching a repository: definitions first, and each file by what it is for.

use serde_json::{Value, json};

use crate::support::*;

const REPOSITORY: [&str; 2] = ["--corpus", "r"];

fn best(server: &mut Server, query: &str) -> Value {
    server.call("search", json!({"query": query}))["results"][0].take()
}

#[test]
fn a_definition_beats_its_uses_unless_tests_examples_or_changes_are_asked_for() {
    let project = Project::new();
    let uses = "drain_queue(queue); // drain_queue again\n".repeat(20);
    project.write("r/src/pool.rs", "struct Pool;\n\nimpl Pool {\n    /// Empties it.\n    fn drain_queue() {}\n}\n");
    for name in ["src/worker.rs", "tests/pool.rs", "examples/pool.rs"] {
        project.write(&format!("r/{name}"), format!("fn main() {{\n{uses}}}\n"));
    }
    let mut server = project.write("r/CHANGELOG.md", &uses).serve(&REPOSITORY);
    for query in ["drain_queue", "Pool::drain_queue", "where is `drainQueue()` defined?"] {
        let hit = best(&mut server, query);
        assert_eq!([&hit["id"], &hit["heading"]], ["r/src/pool.rs", "Pool.drain_queue"], "{query}");
        assert_eq!(hit["lines"], json!([4, 6]));
    }
    assert_eq!(server.find("drain_queue")[1], "r/src/worker.rs");
    assert_eq!(server.find("drain_queue tests")[0], "r/tests/pool.rs");
    assert_eq!(server.find("an example of drain_queue")[0], "r/examples/pool.rs");
    assert_eq!(server.find("what changed in drain_queue")[0], "r/CHANGELOG.md");
}

#[test]
fn a_qualified_name_picks_among_namesakes() {
    let project = Project::new();
    for owner in ["Client", "Socket"] {
        project.write(&format!("r/{}.py", &owner[..1]), format!("class {owner}:\n    def send(self):\n        pass\n"));
    }
    let mut server = project.serve(&REPOSITORY);
    assert_eq!(best(&mut server, "Socket.send")["heading"], "Socket.send");
    assert_eq!(best(&mut server, "Client#send")["heading"], "Client.send");
}

#[test]
fn a_query_that_names_a_file_gets_that_file() {
    let project = Project::new();
    project.write("r/src/Logger.php", "<?php\necho 1;\n").write("r/a/setup.cfg", "x").write("r/b/setup.cfg", "x");
    let mut server = project.write("r/notes.md", "Logger, Logger.php and b/setup.cfg. ".repeat(9)).serve(&REPOSITORY);
    assert_eq!(server.find("Logger")[0], "r/src/Logger.php");
    assert_eq!(server.find("Logger.php")[0], "r/src/Logger.php");
    assert_eq!(server.find("b/setup.cfg")[0], "r/b/setup.cfg");
}

#[test]
fn what_no_person_wrote_comes_last_and_pads_no_payload() {
    let project = Project::new();
    project.write("r/app.js", format!("// The retry delay.\n{}", "let other = 1;\n".repeat(50)));
    project.write("r/app.min.js", "retry(delay);".repeat(500)).write("r/vendor/lib.go", "// retry delay, or backoff");
    let mut server = project.write("r/gen.go", "// Code generated. DO NOT EDIT.\n// retry delay").serve(&REPOSITORY);
    let found = server.find("retry delay");
    assert_eq!((&*found[0], found.len()), ("r/app.js", 4));
    assert_eq!(ids(&server.call("get_context", json!({"query": "retry delay"}))["documents"]), ["r/app.js"]);
    assert_eq!(ids(&server.call("get_context", json!({"query": "backoff"}))["documents"]), ["r/vendor/lib.go"]);
}

#[test]
fn code_that_no_parser_should_meet_is_still_found_as_text() {
    let project = Project::new();
    let nested_blocks: String = (0..600).map(|depth| format!("{}if ibis:\n", " ".repeat(depth))).collect();
    let files = [
        ("broken.rs", "fn ((( ibis }}} impl".to_owned()),
        ("bundle.js", "function a(){return ibis}".repeat(20_000)),
        ("deep.c", format!("int ibis =\n{}1{};", "(\n".repeat(20_000), ")\n".repeat(20_000))),
        ("deep.py", nested_blocks),
        ("heredocs.rb", format!("ibis({})\n", "<<A_LONG_NAME_FOR_A_HEREDOC,\n".repeat(500))),
        ("large.go", "func ibis() {}\n".repeat(80_000)),
        ("unclosed.ts", "ibis<A<\n".repeat(5000)),
    ];
    for (name, text) in &files {
        project.write(&format!("r/{name}"), text);
    }
    project.write("r/whole.rb", "def egret\nend\n").run(&["index", "--corpus", "r"]);
    let mut server = project.serve(&REPOSITORY);
    assert_eq!(server.search(json!({"query": "ibis", "top_k": 20})).len(), files.len());
    assert_eq!(best(&mut server, "egret")["heading"], "egret");
}
