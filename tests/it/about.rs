//! A memory is flagged when what it rests on changes, and only then.

use serde_json::{Value, json};

use crate::support::*;

fn call(project: &Project, tool: &str, arguments: Value) -> Value {
    serde_json::from_str(&project.run(&["call", tool, &arguments.to_string()])).unwrap()
}

fn project_with(file: &str, text: &str, memory: &str) -> Project {
    let project = Project::new();
    project.write("boop.json", r#"{"corpus": ["d"]}"#).write("d/other.md", "Other.").write(file, text);
    call(&project, "booboo_remember", json!({"text": memory, "about": file}));
    project
}

fn is_flagged(project: &Project) -> bool {
    call(project, "recall", json!({"changed": true}))["total"] == 1
}

#[track_caller]
fn assert_flags(file: &str, text: &str, memory: &str, edits: &[(&str, &str, bool)]) {
    let project = project_with(file, text, memory);
    for &(old, new, is_change) in edits {
        assert!(text.contains(old));
        assert_eq!(is_flagged(project.write(file, text.replacen(old, new, 1))), is_change, "{new}");
    }
}

#[test]
fn in_prose_it_rests_on_a_sentence() {
    let text =
        "# Client\n\nIt is small. It follows at most 20 redirects. Lunch is soup.\n\n1. Retries stop after 20 s.\n";
    let edits = [
        ("most 20", "most 10", true),
        ("follows", "never follows", true),
        ("soup", "pasta", false),
        ("is small", "is tiny", false),
        ("20 s", "30 s", false),
        ("It follows at most 20 ", "\n\n## Limits\n\n- It follows at\n  most **20**\r\n", false),
    ];
    assert_flags("d/a.md", text, "The client stops after 20 redirects.", &edits);
}

#[test]
fn in_code_it_rests_on_the_definition_that_it_names() {
    let text = "class Pool {\n  static final int MAX_IDLE = 5;\n  static final int MIN_IDLE = 1;\n\n  /** Gives one. */\n  Conn takeOne() {\n    return idle.pop();\n  }\n}\n";
    let edits = [
        ("pop();", "pop();\n    log();", true),
        ("= 5", "= 6", false),
        ("Gives one", "Lends one", false),
        ("    return", "    // Why.\n    return", false),
        ("  }\n", "  }\n  void put() {}\n", false),
    ];
    assert_flags("d/Pool.java", text, "takeOne() does not wait when the pool is idle.", &edits);
    assert_flags(
        "d/Pool.java",
        text,
        "MAX_IDLE is five, as the database allows no more.",
        &[("= 5", "= 5 * 2", true), ("= 1", "= 2", false)],
    );
}

#[test]
fn a_getter_and_its_setter_are_one_thing_but_another_classs_namesake_is_not() {
    let text = "class Reply:\n    @property\n    def encoding(self):\n        return self.read\n\n    @encoding.setter\n    def encoding(self, value):\n        self.kept = value\n\nclass Other:\n    def encoding(self):\n        return None\n";
    let edits = [("self.read", "self.seen", true), ("= value", "= value.lower()", true), ("None", "0", false)];
    assert_flags("d/reply.py", text, "`Reply.encoding` may be set at any time.", &edits);
}

#[test]
fn in_settings_it_rests_on_a_line_even_one_that_has_a_twin() {
    let text = "read:\n  timeout: 20\n  retries: 1\nwrite:\n  timeout: 20\n";
    assert_flags(
        "d/a.yaml",
        text,
        "Its timeout is 20.",
        &[("timeout: 20", "timeout: 30", true), ("retries: 1", "retries: 2", false)],
    );
}

#[test]
fn it_also_rests_on_the_line_that_states_its_number() {
    let text = "POOL_SIZE = 10\nRETRIES = 10\n\ndef keep(pool):\n    \"\"\"Keeps idle connections in the pool.\"\"\"\n";
    assert_flags(
        "d/a.py",
        text,
        "The pool keeps 10 idle connections.",
        &[("SIZE = 10", "SIZE = 50", true), ("S = 10", "S = 5", false)],
    );
}

#[test]
fn a_deleted_file_is_a_change_but_a_missing_source_is_none() {
    let project = project_with("d/a.md", "The ibis is white.", "An ibis is white.");
    std::fs::rename(project.path("d"), project.path("away")).unwrap();
    assert!(!is_flagged(&project));
    assert!(!project.run(&["memory", "--corpus", "away"]).contains("OUT OF DATE"));
    std::fs::rename(project.path("away"), project.path("d")).unwrap();
    std::fs::remove_file(project.path("d/a.md")).unwrap();
    assert_mentions(project.run(&["memory", "--changed"]), &["An ibis", "OUT OF DATE", "d/a.md"]);
    assert_mentions(&call(&project, "booboo_remember", json!({"text": "An ibis is white"}))["warnings"], &["is gone"]);
    assert!(!is_flagged(&project));
}

#[test]
fn a_confirmation_survives_compaction_and_a_merge_in_any_order() {
    let project = project_with("d/a.md", "The ibis is white.", "An ibis is pale.");
    assert!(is_flagged(project.write("d/a.md", "The ibis is cream.")));
    call(&project, "booboo_remember", json!({"text": "An  ibis is pale", "pin": true, "about": ["d/a.md"]}));
    let journal = std::fs::read_to_string(project.path("boop.journal.jsonl")).unwrap();
    project
        .write("boop.journal.jsonl", journal.split_inclusive('\n').rev().collect::<String>().repeat(2))
        .run(&["compact"]);
    let entries = &call(&project, "recall", json!({}))["entries"];
    assert_eq!(
        (&entries[0]["pinned"], &entries[0]["about"], &entries[0]["changed"]),
        (&json!(true), &json!(["d/a.md"]), &Value::Null)
    );
    assert!(is_flagged(project.write("d/a.md", "The ibis is scarlet.")));

    project.run(&["memory", "forget", entries[0]["id"].as_str().unwrap()]);
    project.run(&["compact"]);
    assert!(!std::fs::read_to_string(project.path("boop.journal.jsonl")).unwrap().contains("a.md"));
}

#[test]
fn documents_are_named_by_id_path_or_link_and_bring_their_memories() {
    let project = Project::new();
    project.write("d/sub/a.md", "The ibis wades.").write("d/b.md", "The egret wades.");
    let mut server = project.serve(&["--corpus", "d"]);
    for (text, about) in [
        ("Wades, one.", json!(["sub/a.md"])),
        ("Wades, two.", json!([project.path("d/sub/a.md")])),
        ("Wades: [[d/sub/a.md]] [[nothing]]", Value::Null),
    ] {
        assert_eq!(
            server.call("booboo_remember", json!({"text": text, "about": about}))["about"][0]["id"],
            "d/sub/a.md"
        );
    }
    let found = server.call("get_context", json!({"query": "ibis"}));
    assert_eq!(
        (ids(&found["documents"]).len(), &found["documents"][1]["via"], &found["links"]),
        (4, &json!("d/sub/a.md"), &Value::Null)
    );
    assert_mentions(
        server.refusal("booboo_remember", json!({"text": "x", "about": ["d/sub/b.md"]})),
        &["`about`", "d/sub/a.md"],
    );
    assert_eq!(server.status()["memories"], 3);
}
