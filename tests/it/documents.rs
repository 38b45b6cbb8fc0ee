//! What is read, what is left out, and how it is found.

use serde_json::json;

use crate::support::*;

#[test]
fn a_bad_record_is_a_warning_that_names_its_place() {
    let project = Project::new();
    let deep = format!("{{\"text\": \"ibis\", \"x\": {}{}}}", "[".repeat(200), "]".repeat(200));
    project.write(
        "a.jsonl",
        format!("{{\"id\": 1, \"text\": \"ibis\"}}\n\n{{broken\n{deep}\n{{\"id\": 1.0, \"text\": \"ibis\"}}"),
    );
    project.write("b.json", format!("[3, {deep}, {{\"text\": \"ibis\"}}]"));
    let mut server = project.serve(&["--corpus", "a.jsonl", "--corpus", "b.json"]);
    assert_eq!(server.find("ibis"), ["1", "1~2", "b.json#3"]);
    assert_mentions(
        &server.status()["warnings"],
        &["a.jsonl, line 3", "a.jsonl, line 4", "line 5: the id", "b.json, record 2"],
    );
}

#[test]
fn ids_stay_distinct_when_one_of_two_files_changes() {
    let project = Project::new();
    project.write_json("a.json", json!([{"id": "x", "text": "ibis"}])).write_json("b.json", json!([]));
    let mut server = project.serve(&["--corpus", "a.json", "--corpus", "b.json"]);
    assert_eq!(server.find("ibis"), ["x"]);
    project.write_json("b.json", json!([{"id": "x", "text": "ibis"}]));
    assert_eq!(server.find("ibis"), ["x", "x~2"]);
}

#[test]
fn a_broken_file_leaves_its_last_good_copy_even_across_a_restart() {
    let project = Project::new();
    project.write_json("c.json", json!([{"id": "old", "text": "ibis"}])).run(&["index", "--corpus", "c.json"]);
    project.write("c.json", r#"[{"id": "new", "text": "ibis"}, {"te"#);
    let mut server = project.serve(&["--corpus", "c.json"]);
    assert_eq!(server.find("ibis"), ["old"]);
    assert_mentions(&server.status()["problems"], &["c.json", "last good copy"]);
    std::fs::remove_file(project.path("c.json")).unwrap();
    assert_eq!((server.find("ibis"), &server.status()["ok"]), (vec!["old".into()], &json!(false)));
    project.write_json("c.json", json!([{"id": "new", "text": "egret"}]));
    assert_eq!(server.call("search", json!({"query": "ibis"})), json!({"results": [], "unmatched": ["ibis"]}));
    assert_eq!(server.status()["ok"], true);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let project = Project::new();
    let page = "---\ntitle: Café\ntags: [a, b]\n---\n\n## Menu\n\nThe ibis special.\n";
    let utf16: Vec<u8> = format!("\u{feff}{page}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    project
        .write("d/1.md", page)
        .write("d/2.md", format!("\u{feff}{}", page.replace('\n', "\r\n")))
        .write("d/3.MD", utf16);
    let found = project.serve(&["--corpus", "d"]).call("search", json!({"query": "ibis", "where": {"tags": "b"}}));
    assert_eq!(ids(&found["results"]).len(), 3);
    for hit in found["results"].as_array().unwrap() {
        assert_eq!(
            json!([hit["title"], hit["text"], hit["lines"]]),
            json!(["Café", "## Menu\n\nThe ibis special.", [6, 8]])
        );
    }
}

#[test]
fn a_folder_leaves_out_secrets_and_boops_own_files() {
    let project = Project::new();
    for name in ["kept.txt", "drafts/a.txt", "gone.log", "prod.env", "id_rsa", "old.journal.jsonl", ".hidden/a.txt"] {
        project.write(&format!("d/{name}"), "ibis");
    }
    project
        .write("d/deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\nibis")
        .write("d/.boopignore", "*.log")
        .write("d/a.bin", "ibis\0");
    project.write_json("d/ibis.json", json!({"corpus": [{"path": ".", "name": "n", "exclude": ["drafts/**"]}]}));
    let mut server = project.serve(&["--config", "d/ibis.json", "--index-dir", "d/index"]);
    assert_eq!(server.find("ibis"), ["n/kept.txt"]);
    assert_eq!(
        server.status()["sources"][0]["skipped"],
        json!({"symlinks": 0, "binary": 1, "too_large": 0, "secrets": 3, "unconvertible": 0})
    );
    project.write("d/.boopignore", "kept.txt");
    eventually(|| server.find("ibis") == ["n/gone.log"]);
    project.write(".gitignore", "*.log");
    eventually(|| server.find("ibis").is_empty());
}

#[test]
fn an_identifier_matches_whole_before_its_parts() {
    let project = Project::new();
    let records = json!([{"id": "parts", "text": "open max files"}, {"id": "whole", "text": "Raise max_open_files on each host."}, {"id": "stop", "text": "To be or not to be"}]);
    let mut server = project.write_json("c.json", records).serve(&["--corpus", "c.json"]);
    assert_eq!(server.find("maxOpenFiles"), ["whole", "parts"]);
    assert_eq!(server.find("not to be"), ["stop"]);
    assert_eq!(server.find("how to open?"), ["parts", "whole"]);
    assert!(server.find("*** (").is_empty());
}

#[test]
fn filters_apply_before_the_cut() {
    let project = Project::new();
    let rare =
        json!({"id": "rare", "category": "Birds", "year": 1999, "text": format!("ibis {}", "padding ".repeat(100))});
    let mut server =
        project.write("c.jsonl", format!("{}{rare}", many_records("ibis", 500))).serve(&["--corpus", "c.jsonl"]);
    assert_eq!(server.search(json!({"query": "ibis", "category": "birds", "top_k": 1})), ["rare"]);
    assert_eq!(server.search(json!({"query": "ibis", "where": {"year": [1998, "1999"]}})), ["rare"]);
    assert_eq!(server.search(json!({"query": "ibis", "top_k": 100})).len(), 100);
}

#[test]
fn a_page_deep_in_a_vast_file_is_found_and_read() {
    let project = Project::new();
    let filler = "The ibis walks along the bank.\n\n".repeat(10_000);
    project
        .write("d/vast.txt", format!("{filler}The egret and the ibis nest here.\n\n{filler}"))
        .write("d/small.txt", "ibis");
    let mut server = project.serve(&["--corpus", "d"]);
    let found = server.call("search", json!({"query": "egret ibis"}));
    assert_eq!(ids(&found["results"]), ["d/vast.txt", "d/small.txt"]);
    assert_mentions(&found["results"][0]["text"], &["egret"]);
    let page = server.call("read", json!({"id": "d/vast.txt", "from_line": 20_001, "to_line": 20_001}));
    assert_eq!(page["text"], "The egret and the ibis nest here.");
    assert_mentions(server.refusal("read", json!({"id": "d/vast.md"})), &["Did you mean \"d/vast.txt\""]);
}
