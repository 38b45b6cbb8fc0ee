//! The journal loses nothing that was acknowledged.

use std::{
    fs,
    io::Write,
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering},
};

use serde_json::json;

use crate::support::*;

const JOURNAL: [&str; 2] = ["--journal", "j.jsonl"];
const COMPACT: [&str; 3] = ["compact", "--journal", "j.jsonl"];

fn append(project: &Project, bytes: &str) {
    fs::OpenOptions::new().append(true).open(project.path("j.jsonl")).unwrap().write_all(bytes.as_bytes()).unwrap();
}

#[test]
fn memory_needs_no_set_up_and_projects_do_not_share_it() {
    let project = Project::new();
    project.write("a/x.txt", "x").write("b/x.txt", "x");
    let (mut writer, mut reader) = (project.serve(&["--corpus", "a"]), project.serve(&["--corpus", "a"]));
    assert!(reader.find("ibis core").is_empty() && !project.path(".local").exists());
    let id = writer.remember(&format!("{} The ibis nests here.", "Padding. ".repeat(20)));
    assert_eq!(reader.search(json!({"query": "ibis", "kind": "memory", "category": "context"})), [id]);
    assert!(project.serve(&["--corpus", "b"]).find("ibis").is_empty());
    assert_mentions(
        project.run(&["status", "--corpus", "a", "--journal", "other.jsonl"]),
        &["has entries, but is not in use"],
    );
}

#[test]
fn a_superseded_memory_stays_gone_after_its_successor_is_forgotten_and_compacted() {
    let project = Project::new();
    let mut server = project.serve(&JOURNAL);
    let (old, new) = (server.remember("The ibis is white."), server.remember("The ibis is scarlet."));
    assert_eq!(
        server.call("booboo_remember", json!({"text": " The ibis is scarlet.", "supersedes": old}))["node"]["id"],
        new
    );
    assert_eq!(server.find("ibis"), [&*new]);
    assert_eq!(server.call("read", json!({"id": old}))["backlinks"], json!([new]));
    server.call("forget", json!({"id": new}));
    assert_mentions(server.refusal("read", json!({"id": new})), &["no document"]);
    assert_mentions(project.run(&COMPACT), &["removed 1"]);
    assert!(!fs::read_to_string(project.path("j.jsonl")).unwrap().contains("scarlet"));
    assert!(server.find("ibis").is_empty());
    assert_eq!(server.call("read", json!({"id": old}))["text"], "The ibis is white.");
    assert_ne!(server.remember("The ibis is white."), old);
}

#[test]
fn a_snapshots_observation_can_be_superseded_but_not_forgotten() {
    let project = Project::new();
    let mut server = project.serve(&["--config", EXAMPLE_CONFIG, "--journal", "j.jsonl"]);
    let line = server.call(
        "booboo_remember",
        json!({"text": "The lag of [[Orders database]] is cured.", "supersedes": "obs:lag", "agent": "payments"}),
    );
    assert_eq!([&line["node"]["parent"], &line["links"][0]["target"]], ["agent:payments", "db:orders"]);
    assert_eq!(server.search(json!({"query": "lag", "kind": "memory"})), [line["node"]["id"].clone()]);
    assert_mentions(server.refusal("forget", json!({"id": "obs:lag"})), &["journal has no entry"]);
    assert_mentions(server.refusal("booboo_remember", json!({"text": "x", "supersedes": "shop"})), &["`supersedes`"]);
    assert_mentions(server.refusal("booboo_remember", json!({"text": "x".repeat(70_000)})), &["64 KiB"]);
}

#[test]
fn torn_and_edited_lines_cost_no_other_entry() {
    let project = Project::new();
    let mut server = project.serve(&JOURNAL);
    server.remember("ibis one");
    append(&project, r#"{"node":{"id":"torn"#);
    server.remember("ibis two");
    append(&project, r#"{"node":{"id":"to{"node":{"id":"stuck","type":"memory","data":{"text":"ibis three"}}}"#);
    assert_eq!(server.find("ibis").len(), 3);
    assert_mentions(&server.status()["warnings"], &["j.jsonl, line 2"]);
    let edited = fs::read_to_string(project.path("j.jsonl"))
        .unwrap()
        .replace("ibis two", "egret number two")
        .replace('\n', "\r\n");
    project.write("j.jsonl", format!("\u{feff}{edited}"));
    assert_eq!((server.find("ibis").len(), server.find("egret").len()), (2, 1));
}

#[test]
#[cfg(unix)]
fn a_write_that_the_disk_cuts_short_is_an_error_and_leaves_no_trace() {
    let project = Project::new();
    let limited = format!("trap '' XFSZ; ulimit -f 4; exec '{BOOP}' mcp --journal j.jsonl");
    let mut server = Server::start(&mut project.command_of("sh", &["-c", &limited]));
    let first = server.remember("ibis before");
    let before = fs::read(project.path("j.jsonl")).unwrap();
    assert_mentions(
        server.refusal("booboo_remember", json!({"text": "ibis refused ".repeat(1000)})),
        &["nothing was saved", "j.jsonl"],
    );
    assert_eq!(fs::read(project.path("j.jsonl")).unwrap(), before);
    let second = server.remember("ibis after that");
    assert_eq!(server.find("ibis before refused"), [first, second]);
}

#[test]
fn read_only_refuses_every_write() {
    let project = Project::new();
    let mut server = project.serve(&["--journal", "j.jsonl", "--no-write"]);
    assert_mentions(server.refusal("booboo_report", json!({"text": "x"})), &["read-only"]);
    assert_mentions(server.refusal("get_context", json!({"query": "x", "requested_tool": "forget"})), &["read-only"]);
    assert_mentions(failed(project.command(&COMPACT).env("BOOBOO_READONLY", "1")), &["read-only"]);
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 0);
}

#[test]
fn compaction_beside_live_writers_loses_nothing() {
    let (project, done) = (Project::new(), AtomicBool::new(false));
    let write = |name: &str| {
        let mut server = project.serve(&JOURNAL);
        let keep_one = |number| {
            let doomed = server.remember(&format!("doomed {name} {number}"));
            server.call("forget", json!({"id": doomed}));
            server.remember(&format!("kept {name} {number}"))
        };
        (0..25).map(keep_one).collect::<Vec<_>>()
    };
    let kept = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                project.run(&COMPACT);
            }
        });
        let writers = ["a", "b", "c"].map(|name| scope.spawn(move || write(name))).map(|writer| writer.join());
        done.store(true, Ordering::Relaxed);
        writers.map(Result::unwrap).concat()
    });
    let mut server = project.serve(&JOURNAL);
    assert_eq!(server.status()["memories"], kept.len());
    assert!(kept.iter().all(|id| server.try_call("read", json!({"id": id})).is_ok()));
}

#[test]
fn compaction_killed_midway_loses_nothing() {
    let project = Project::new();
    let entry = |number| {
        format!(
            "{}\n",
            json!({"node": {"id": format!("m{number}"), "type": "memory", "data": {"text": "words ".repeat(50)}}})
        )
    };
    let original = (0..5000).map(entry).collect::<String>() + "{\"forget\":\"m0\"}\n";
    let has_draft = || {
        fs::read_dir(project.path(""))
            .unwrap()
            .any(|entry| entry.unwrap().file_name().to_str().unwrap().contains("draft"))
    };
    let was_killed_midway = || {
        let mut compactor =
            Running(project.write("j.jsonl", &original).command(&COMPACT).stdout(Stdio::null()).spawn().unwrap());
        eventually(|| has_draft() || compactor.0.try_wait().unwrap().is_some());
        drop(compactor);
        has_draft()
    };
    eventually(was_killed_midway);
    assert!(fs::read_to_string(project.path("j.jsonl")).unwrap() == original);
    project.serve(&JOURNAL).remember("after the kill");
    assert_mentions(project.run(&COMPACT), &["removed 1", "5000 entries left"]);
    assert!(!has_draft());
}

#[test]
fn a_long_journals_cache_is_used_only_while_it_fits_the_journal() {
    let project = Project::new();
    let entry = |number| {
        format!(
            "{}\n",
            json!({"node": {"id": format!("m{number}"), "type": "memory", "data": {"text": format!("ibis{number}")}}})
        )
    };
    let journal: String = (0..1200).map(entry).collect();
    project.write("j.jsonl", &journal).run(&["index", "--journal", "j.jsonl"]);
    assert_eq!(project.cache_files().len(), 1);
    let mut server = project.serve(&JOURNAL);
    let new = server.remember("A new egret.");
    assert_eq!((server.find("1199"), server.find("egret")), (vec!["m1199".into()], vec![new]));
    assert_eq!(project.write("j.jsonl", journal.replacen("ibis7", "stork", 1)).serve(&JOURNAL).find("stork"), ["m7"]);
    project.run(&COMPACT);
    assert!(project.cache_files().is_empty());
}

#[test]
fn a_forgotten_entry_stays_gone_whatever_is_merged_in() {
    let project = Project::new();
    let mut server = project.serve(&JOURNAL);
    let gone = server.remember("The ibis password.");
    let kept = server.remember("The ibis nests here.");
    let read = || fs::read_to_string(project.path("j.jsonl")).unwrap();
    let older_copy = read();
    // An attempt that was torn, under another id.
    let torn = older_copy[..older_copy.find("password").unwrap() + 4].replace(&gone, "mem:core:torn");
    append(&project, &format!("{torn}\nsomeone's own note\n"));
    server.call("forget", json!({"id": gone}));
    project.write("j.jsonl", read().split_inclusive('\n').rev().collect::<String>());
    assert_eq!(server.find("ibis"), [&*kept]);

    project.run(&COMPACT);
    assert!(!read().contains("pass") && read().contains("someone's own note"));
    append(&project, &older_copy.replacen('\n', "", 1));
    assert_eq!(server.find("ibis"), [&*kept]);
    assert_eq!(server.status()["links"], 1);
    assert_eq!(server.remember("The ibis nests here."), kept);
    project.run(&COMPACT);
    assert!(!read().contains("pass"));
}

#[test]
fn an_edit_of_the_same_length_shows_even_if_the_journal_has_grown_too() {
    let project = Project::new();
    let mut server = project.serve(&JOURNAL);
    let id = server.remember("The egret is white.");
    server.remember(&"Padding. ".repeat(1000));
    let edited = fs::read_to_string(project.path("j.jsonl")).unwrap().replace("egret", "stork");
    project.write("j.jsonl", edited + "{\"forget\":\"other\"}\n");
    assert_eq!(server.find("stork"), [id]);
}

#[test]
fn naming_a_snapshot_keeps_the_memories_and_hangs_them_from_its_root() {
    let project = Project::new();
    let id = project.write("boop.json", "{}").serve(&[]).remember("An ibis.");
    project.write_json("g.json", json!({"meta": {"root": "top"}, "nodes": [{"id": "top"}]}));
    let mut server = project.write_json("boop.json", json!({"graph": {"snapshot": "g.json"}})).serve(&[]);
    assert_eq!(ids(&server.call("booboo_path", json!({"from": id, "to": "top"}))), [&id, "top"]);
    assert_eq!(server.call("booboo_stats", json!({}))["links"], 1);
    let count =
        server.call("booboo_count", json!({"dateField": "data.at", "since": "2020-01-01", "groupBy": "parent"}));
    assert_eq!(count, json!({"total": 1, "groups": [{"key": "top", "count": 1}], "groupBy": "parent", "undated": 1}));
}

#[test]
fn compaction_keeps_a_damaged_memory_that_only_resembles_a_forgotten_one() {
    let project = Project::new();
    let mut server = project.serve(&JOURNAL);
    let old = server.call("booboo_remember", json!({"text": "Use ibis.", "title": "decision"}))["node"]["id"].clone();
    server.call("booboo_remember", json!({"text": "Use egret.", "title": "decision", "supersedes": old}));
    server.call("forget", json!({"id": old}));
    let read = || fs::read_to_string(project.path("j.jsonl")).unwrap();
    let damaged_copy = read().lines().next().unwrap().replace("0.2,", "0.2,,");
    project.write("j.jsonl", read().replace(r#"egret.""#, r#"egret.","#) + &damaged_copy);
    assert_mentions(project.run(&COMPACT), &["removed 1", "1 unreadable"]);
    assert!(read().contains("Use egret.") && !read().contains("Use ibis."));
}

#[test]
fn two_different_entries_under_one_id_are_reported() {
    let project = Project::new();
    let mut server = project.serve(&JOURNAL);
    server.remember("The ibis is white.");
    append(&project, &fs::read_to_string(project.path("j.jsonl")).unwrap().replace("white", "scarlet"));
    assert_mentions(&server.status()["warnings"], &["line 2", "an earlier entry has its id"]);
}
