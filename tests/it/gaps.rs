//! An answer says what it could not see, and a failure that passes leaves no trace.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn snapshot(label: &str) -> Value {
    json!({"meta": {"root": "top"}, "nodes": [{"id": "top", "type": "root", "label": label}]})
}

fn search(server: &mut Server, query: &str) -> Value {
    server.call("search", json!({"query": query}))
}

#[test]
fn a_source_that_never_parsed_is_named_in_every_answer() {
    let project = Project::new();
    project.write("good.jsonl", many_records("ibis", 1)).write("bad.json", "[{").write("g.json", "{");
    let mut server = project.serve(&["--corpus", "good.jsonl", "--corpus", "bad.json", "--snapshot", "g.json"]);
    for query in ["ibis", "dodo"] {
        assert_mentions(&search(&mut server, query)["gaps"], &["bad.json could not", "g.json could not", "EOF"]);
    }
    let smallest = server.try_call("get_context", json!({"query": "ibis", "max_tokens": 200})).unwrap();
    assert!(smallest.len() <= 800);
    assert_mentions(smallest, &["bad.json could not", "number0"]);
    assert_eq!(ids(&server.call("search_writeups", json!({"query": "ibis"}))), ["r0"]);
    assert_mentions(server.refusal("search_writeups", json!({"query": "dodo"})), &["bad.json"]);
    assert_mentions(server.refusal("read", json!({"id": "dodo"})), &["bad.json"]);
    assert_mentions(
        project.serve(&["--corpus", "bad.json"]).refusal("search", json!({"query": "ibis"})),
        &["bad.json"],
    );

    project.write("bad.json", "[]").write_json("g.json", snapshot("Top"));
    assert_eq!(search(&mut server, "dodo"), json!({"results": [], "unmatched": ["dodo"]}));
}

#[test]
fn a_source_that_is_read_only_in_part_is_a_gap_but_no_problem() {
    let project = Project::new();
    project.write("c.jsonl", many_records("ibis", 1) + r#"{"text": "cut sh"#).write("blob.txt", "\0");
    project.write("j.jsonl", "{\"forget\": \"m\",}\n").write("torn.jsonl", "{\"node\":{\"id\n=======\n");
    let mut server = project.serve(&["--corpus", "c.jsonl", "--corpus", "blob.txt", "--journal", "j.jsonl"]);
    assert_mentions(&search(&mut server, "cut")["gaps"], &["1 of its records", "blob.txt", "j.jsonl"]);
    assert_eq!(server.status()["ok"], true);
    assert_eq!(search(&mut project.serve(&["--journal", "torn.jsonl"]), "ibis").get("gaps"), None);
}

#[test]
fn a_last_good_copy_is_marked_stale_and_other_sources_are_not() {
    let project = Project::new();
    project.write("d/a.md", "egret").write("c.jsonl", many_records("ibis", 1)).write_json("g.json", snapshot("Top"));
    project.write_json("o.json", json!({"root": "lead", "agents": [{"id": "lead"}]}));
    let mut server =
        project.serve(&["--corpus", "d", "--corpus", "c.jsonl", "--snapshot", "g.json", "--org", "o.json"]);
    let memory = server.remember("A stork.");
    let calls = [
        ("search", json!({"query": "ibis"})),
        ("read", json!({"id": "r0"})),
        ("read", json!({"id": "top"})),
        ("booboo_stats", json!({})),
        ("booboo_count", json!({})),
        ("booboo_neighbors", json!({"id": "top"})),
        ("booboo_boot", json!({"agent": "lead"})),
    ];
    for (tool, arguments) in &calls {
        assert_eq!(server.call(tool, arguments.clone()).get("stale"), None, "{tool}");
    }
    project.write("c.jsonl", "{").write("g.json", "{").write("o.json", "{");
    for (tool, arguments) in &calls {
        assert_eq!(server.call(tool, arguments.clone())["stale"], true, "{tool}");
    }
    for id in ["d/a.md", &memory] {
        assert_eq!(server.call("read", json!({"id": id})).get("stale"), None, "{id}");
    }
    let found = server.call("search", json!({"query": "ibis", "agent": "lead"}));
    assert_mentions(&found["gaps"], &["c.jsonl is served from an older copy", "g.json", "o.json"]);
}

#[test]
fn a_call_that_outwaits_the_index_answers_from_the_previous_one() {
    let project = Project::new();
    let flags = ["--corpus", "c.jsonl", "--snapshot", "g.json"];
    project
        .write("c.jsonl", many_records("ibis", 1))
        .write_json("g.json", snapshot("Old"))
        .run(&[&["index"], &flags[..]].concat());
    let locks = project.lock_indexes();
    let mut server =
        project.write("c.jsonl", many_records("egret", 1)).write_json("g.json", snapshot("New")).serve(&flags);
    let payload = server.call("get_context", json!({"query": "ibis", "requested_tool": "booboo_stats"}));
    assert_eq!(ids(&payload["documents"]), ["r0"]);
    assert_eq!([&payload["stale"], &payload["tool_result"]["value"]["stale"]], [true; 2]);
    assert_mentions(&payload["gaps"], &["c.jsonl", "g.json", "being indexed"]);
    drop(locks);
    let found = search(&mut server, "egret new");
    assert_eq!((found["results"].as_array().unwrap().len(), found.get("gaps")), (2, None));
}

#[test]
#[cfg(unix)]
fn what_cannot_be_read_is_a_gap_until_it_can() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new();
    project.write("d/open.md", "ibis").write("d/shut.md", "ibis").write("d/sub/a.md", "ibis");
    project.write("shut/c.jsonl", many_records("ibis", 1)).write("j.jsonl", "");
    let mut command = project.unprivileged(&["--corpus", "d", "--corpus", "shut/c.jsonl", "--journal", "j.jsonl"]);
    let set_mode = |mode| {
        for name in ["d/shut.md", "d/sub", "shut", "j.jsonl"] {
            fs::set_permissions(project.path(name), fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    set_mode(0o000);
    let mut server = Server::start(&mut command);
    let found = search(&mut server, "ibis");
    assert_eq!(ids(&found["results"]), ["d/open.md"]);
    assert_mentions(&found["gaps"], &["d/shut.md", "d/sub", "c.jsonl", "j.jsonl", "Permission denied"]);
    set_mode(0o755);
    eventually(|| server.find("ibis").len() == 4);
    assert_eq!(search(&mut server, "ibis").get("gaps"), None);
}

#[test]
#[cfg(target_os = "linux")]
fn indexes_that_met_a_full_disk_are_built_once_there_is_room() {
    let project = Project::new();
    project.write("c.jsonl", many_records("ibis", 200)).write_json("g.json", snapshot(&"Top ".repeat(2000)));
    let limited = format!("trap '' XFSZ; ulimit -S -f 4; exec '{BOOP}' mcp --corpus c.jsonl --snapshot g.json");
    let mut server = Server::start(&mut project.command_of("sh", &["-c", &limited]));
    assert_mentions(server.refusal("booboo_stats", json!({})), &["g.json", "too large"]);
    assert_mentions(server.refusal("search", json!({"query": "ibis"})), &["cannot update the index"]);
    let memory = server.remember("Saved all the same.");

    let unlimited = Some((rlimit::INFINITY, rlimit::INFINITY));
    rlimit::prlimit(server.process.0.id() as i32, rlimit::Resource::FSIZE, unlimited, None).unwrap();
    eventually(|| server.status()["ok"] == true);
    assert_eq!(server.find("number7")[0], "r7");
    let around = server.call("booboo_neighbors", json!({"id": "top"}));
    assert_eq!(ids(&around["nodes"]), [memory]);
    assert_eq!([&around["nodes"][0]["parent"], &around["links"][0]["source"]], ["top"; 2]);
}

#[test]
fn a_change_that_raises_no_event_is_found_all_the_same() {
    let project = Project::new();
    project.write("d/a.md", "ibis");
    fs::hard_link(project.path("d/a.md"), project.path("elsewhere.md")).unwrap();
    let mut server = project.serve(&["--corpus", "d"]);
    assert_eq!(server.find("ibis"), ["d/a.md"]);
    project.write("elsewhere.md", "egret");
    eventually(|| server.find("egret") == ["d/a.md"]);
}

#[test]
fn a_busy_file_that_falls_behind_is_named_and_holds_up_no_call() {
    let project = Project::new();
    let mut server = project.write("d/busy.log", "start").serve(&["--corpus", "d"]);
    for round in 0..8 {
        project.write("d/busy.log", format!("round {round}"));
        eventually(|| server.find(&round.to_string()) == ["d/busy.log"]);
    }
    let locks = project.lock_indexes();
    project.write("d/busy.log", "egret");
    eventually(|| search(&mut server, "round")["gaps"].to_string().contains("d/busy.log is served from an older copy"));
    drop(locks);
    eventually(|| search(&mut server, "egret")["results"][0]["id"] == "d/busy.log");
}

#[test]
fn ignore_files_above_a_checkout_do_not_apply_to_it() {
    let project = Project::new();
    project.write(".gitignore", "*").write(".ignore", "*").write("clone/.git/info/exclude", "b.md");
    project.write("clone/.gitignore", "c.md").write("clone/d/inner/.git", "gitdir: elsewhere");
    for name in ["a.md", "b.md", "c.md", "inner/c.md"] {
        project.write(&format!("clone/d/{name}"), "ibis");
    }
    assert_eq!(project.serve(&["--corpus", "clone/d"]).find("ibis"), ["d/a.md", "d/inner/c.md"]);
}
