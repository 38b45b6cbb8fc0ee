//! Notes, records and settings as editors and other programs write them.

use serde_json::json;

use crate::support::*;

#[test]
fn front_matter_keeps_its_keys_and_numbers_as_typed() {
    let project = Project::new();
    project
        .write("d/hugo.md", "+++\ntitle = 'Paddle'\ndate = 2026-03-09\nweight = 3\n[[params]]\nv = 1.10\n+++\nResin.");
    project.write(
        "d/typed.md",
        "---\nTitle: 2.0\nCategory: 007\nTags: [boats]\nDraft: false\nratio: 0.5\nzip: 01234\n---\nResin.",
    );
    project.write("d/broken.md", "+++\ntitle = 'a'\nb = \n+++\nResin.");
    let mut server = project.serve(&["--corpus", "d"]);
    let hugo = server.call("read", json!({"id": "d/hugo.md"}));
    assert_eq!(
        (&hugo["title"], &hugo["metadata"]),
        (&json!("Paddle"), &json!({"date": "2026-03-09", "weight": 3, "params": [{"v": "1.10"}]}))
    );
    let typed = server.call("read", json!({"id": "d/typed.md"}));
    assert_eq!(typed["title"], "2.0");
    assert_eq!(
        typed["metadata"],
        json!({"Category": "007", "Tags": ["boats"], "Draft": false, "ratio": 0.5, "zip": "01234"})
    );
    assert_eq!(server.search(json!({"query": "resin", "category": "007", "where": {"tags": "boats"}})), ["d/typed.md"]);
    assert_mentions(&server.status()["warnings"], &["broken.md", "line 3"]);
}

#[test]
fn tags_embeds_and_bare_file_names_count() {
    let project = Project::new();
    let note = "---\nsee: \"[[Oars]]\"\nup: [[index]]\n---\nResin #boat_care/wood, not #12, a#b, `#code` or #ffcc00.\n\n![[packing]] [map](Route%20map.md)\n\n    #indented";
    project.write("d/note.md", note);
    for name in ["Oars", "index", "packing", "Route map"] {
        project.write(&format!("d/deep/{name}.md"), "Text.");
    }
    let mut server = project.serve(&["--corpus", "d"]);
    let mut has_tag = |tag| !server.search(json!({"query": "resin", "where": {"tags": tag}})).is_empty();
    assert_eq!(
        ["Boat_care", "12", "b", "code", "ffcc00", "indented"].map(&mut has_tag),
        [true, false, false, false, false, false]
    );
    let links = &server.call("read", json!({"id": "d/note.md"}))["links"];
    assert_eq!(links, &json!(["d/deep/Oars.md", "d/deep/index.md", "d/deep/packing.md", "d/deep/Route map.md"]));
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_differ_stay_two_documents_and_accents_match_in_either_form() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let project = Project::new();
    project
        .write("d/Cafe\u{301}/menu.md", "apart")
        .write("d/\u{e9}.md", "composed")
        .write("d/e\u{301}.md", "decomposed");
    for name in [b"caf\xe8.md", b"caf\xe9.md"] {
        std::fs::write(project.path("d").join(OsStr::from_bytes(name)), "latin").unwrap();
    }
    let mut server = project.serve(&["--corpus", "d"]);
    assert_eq!(server.find("latin"), [r"d/caf\xe8.md", r"d/caf\xe9.md"]);
    assert_eq!(server.search(json!({"query": "apart", "path": "d/Caf\u{e9}"})), ["d/Cafe\u{301}/menu.md"]);
    for (id, text) in [("d/Caf\u{e9}/menu.md", "apart"), ("d/\u{e9}.md", "composed"), ("d/e\u{301}.md", "decomposed")] {
        assert_eq!(server.call("read", json!({"id": id}))["text"], text);
    }
}

#[test]
#[cfg(unix)]
fn links_are_followed_once_and_only_for_a_named_config() {
    let project = Project::new();
    project.write("d/real/a.md", "rope").write("far/b.md", "rope").write("lone.md", "rope").write("prod.env", "rope");
    for (link, target) in [
        ("d/alias", "real"),
        ("d/far", "../far"),
        ("far/back", "../d"),
        ("d/lone.md", "../lone.md"),
        ("d/harmless.md", "../prod.env"),
        ("d/gone", "nowhere"),
    ] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    project.write_json("boop.json", json!({"corpus": [{"path": "d", "follow_links": true}]}));
    assert_mentions(project.fail(&["status"]), &["follow_links", "--config"]);
    let mut server = project.serve(&["--config", "boop.json"]);
    let mut found = server.find("rope");
    found.sort();
    assert_eq!(found, ["d/far/b.md", "d/lone.md", "d/real/a.md"]);
    project.write("far/c.md", "ladder").write("lone.md", "ladder");
    eventually(|| server.find("ladder").len() == 2);
}

#[test]
fn records_are_read_as_other_programs_export_them() {
    let project = Project::new();
    project.write("a.json", r#"{"meta": {"n": [1]}, "docs": [{"id": 123456789012345678901234, "body": "walrus \ud83d", "x": NaN, "y": -Infinity, "z": [0.5, 0.12345678901234567890123]}]}"#);
    project
        .write("b.jsonl", "{\"id\": \"cr\", \"content\": \"walrus\"}\r{\"id\": \"lf\", \"contents\": \"walrus\"}\r\n");
    project.write(
        "boop.json",
        "{\n  \"$schema\": \"s\",\n  // Exports.\n  \"corpus\": [\"a.json\", \"b.jsonl\",], /* End. */\n}",
    );
    let mut server = project.serve(&[]);
    assert_eq!(server.find("walrus").len(), 3);
    let long = server.call("read", json!({"id": "123456789012345678901234"}));
    assert_eq!(
        (&long["text"], &long["metadata"]),
        (&json!("walrus \u{fffd}"), &json!({"z": [0.5, "0.12345678901234567890123"]}))
    );

    project.write(
        "deep.json",
        format!(r#"[{{"text": "a", "x": {}1{}}}, {{"text": "b"}}]"#, "[".repeat(300), "]".repeat(300)),
    );
    assert_mentions(project.run(&["status", "--corpus", "deep.json"]), &["1 document,", "record 1", "128 levels"]);
    project.write("c.json", r#"[{"question": "a", "answer": "b"}]"#).write("d.json", r#"{"nodes": [], "links": []}"#);
    assert_mentions(project.fail(&["status", "--corpus", "c.json"]), &["c.json", r#""question", "answer""#, "`text`"]);
    assert_mentions(project.fail(&["status", "--corpus", "d.json"]), &[r#""nodes" and "links""#]);
}

#[test]
fn a_snapshot_with_edges_is_warned_of() {
    let project = Project::new();
    project.write_json(
        "s.json",
        json!({"meta": {"root": "a"}, "nodes": [{"id": "a"}], "edges": [{"source": "a", "target": "a"}]}),
    );
    assert_mentions(project.run(&["status", "--snapshot", "s.json"]), &["`edges`", "`links`"]);
}
