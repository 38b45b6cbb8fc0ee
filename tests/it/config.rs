use serde_json::json;

use crate::support::*;

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let project = Project::new();
    project.write("file.txt", "tern").write("variable.txt", "tern").write("flag.txt", "tern");
    project.write("boop.json", "\u{feff}{\r\n\"corpus\": [\"file.txt\"]\r\n}");
    let with_variable = |arguments| succeeded(project.command(arguments).env("CTF_RAG_CORPUS_PATH", "variable.txt"));
    assert_mentions(project.run(&["search", "tern"]), &["file.txt"]);
    assert_mentions(with_variable(&["search", "tern"]), &["variable.txt"]);
    assert_mentions(with_variable(&["search", "tern", "--corpus", "flag.txt"]), &["flag.txt"]);
}

#[test]
fn paths_are_relative_to_the_file_and_expand() {
    let project = Project::new();
    project.write("etc/a.txt", "tern").write("b.txt", "tern").write("etc/c.txt", "tern");
    project.write_json("etc/my.json", json!({"corpus": ["a.txt", "~/b.txt", "${THIRD}.txt"]}));
    let mut server = Server::start(project.command(&["mcp"]).env("BOOP_CONFIG", "etc/my.json").env("THIRD", "c"));
    assert_eq!(server.find("tern"), ["a.txt", "b.txt", "c.txt"]);
    assert_mentions(
        project.fail(&["status", "--config", "etc/my.json"]),
        &["my.json", "corpus[2]", "THIRD", "not set"],
    );
}

#[test]
fn mistakes_are_named() {
    let project = Project::new();
    for (content, expected) in [
        (r#"{"corpsu": []}"#, ["corpsu", "corpus"]),
        (r#"{"corpus": [{"path": "a", "includes": []}]}"#, ["corpus[0]", "includes"]),
        (r#"{"corpus": [{"path": "a", "include": ["["]}]}"#, ["include", "glob"]),
        (r#"{"corpus": ["a/docs", "b/docs"]}"#, ["two sources", "`name`"]),
        ("{\n\"corpus\": []\n,,}", ["boop.json", "line 3"]),
    ] {
        assert_mentions(project.write("boop.json", content).fail(&["status"]), &expected);
    }
}

#[test]
#[cfg(unix)]
fn a_file_that_was_only_found_stays_in_its_folder() {
    let project = Project::new();
    project.write("private/notes.txt", "tern").write("repo/readme.txt", "tern");
    std::os::unix::fs::symlink(project.path("private"), project.path("repo/link")).unwrap();
    for path in ["../private", "link", "~/private", "${HOME}/private", project.path("private").to_str().unwrap()] {
        project.write_json("repo/boop.json", json!({"corpus": [path]}));
        assert_mentions(failed(project.command(&["search", "tern"]).current_dir(project.path("repo"))), &["--config"]);
        assert_mentions(project.run(&["search", "tern", "--config", "repo/boop.json"]), &["notes.txt"]);
    }
}

#[test]
fn boop_never_writes_to_a_source() {
    let project = Project::new();
    project.write("c.jsonl", many_records("tern", 1)).write("a.md", "tern");
    assert_mentions(
        project.fail(&["status", "--corpus", "c.jsonl", "--journal", "./c.jsonl"]),
        &["journal", "a file of its own"],
    );
    project.write_json("boop.json", json!({"corpus": ".", "telemetry": {"adapter": "jsonl", "path": "a.md"}}));
    assert_mentions(project.fail(&["search", "tern"]), &["a.md", "--config"]);
}

#[test]
fn the_docker_images_corpus_gives_way_to_any_other_source() {
    let project = Project::new();
    project.write("d/a.txt", "ibis").write_json("my.json", json!({"corpus": "d"}));
    project.write_json("g.json", json!({"meta": {"root": "r"}, "nodes": [{"id": "r"}]}));
    let seen = |flags: &[&str]| {
        let status = Server::start(project.command(flags).env("BOOP_USUAL_CORPUS", "corpus.json")).status();
        json!([status["ok"], status["documents"]])
    };
    assert_eq!([seen(&[]), seen(&["--snapshot", "g.json"])], [json!([false, 0]), json!([true, 0])]);
    project.write_json("corpus.json", json!([{"text": "One."}, {"text": "Two."}]));
    assert_eq!([seen(&["--snapshot", "g.json"]), seen(&["--config", "my.json"])], [json!([true, 2]), json!([true, 1])]);
}
