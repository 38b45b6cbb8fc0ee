//! No link leads a found config file out of its folder, or brings a file from outside into a corpus.
#![cfg(unix)]

use std::{
    fs,
    os::unix::fs::symlink,
    sync::atomic::{AtomicBool, Ordering},
};

use serde_json::json;

use crate::support::*;

fn serve_clone(project: &Project) -> Server {
    Server::start(project.command(&[]).current_dir(project.path("clone")))
}

#[test]
fn a_chain_of_links_of_any_length_leads_no_write_outside() {
    for length in [1, 17, 39, 300] {
        let project = Project::new();
        project.write("clone/boop.json", "{}").write("outside/kept", "");
        let links = (1..length).map(|number| format!("{number}.jsonl"));
        let names: Vec<_> =
            ["boop.journal.jsonl".into()].into_iter().chain(links).chain(["../outside/new.jsonl".into()]).collect();
        for pair in names.windows(2) {
            symlink(&pair[1], project.path("clone").join(&pair[0])).unwrap();
        }
        failed(project.command(&["call", "booboo_remember", r#"{"text": "x"}"#]).current_dir(project.path("clone")));
        assert_eq!(fs::read_dir(project.path("outside")).unwrap().count(), 1);
    }
}

#[test]
fn links_that_arrive_later_are_neither_read_nor_written_through() {
    let project = Project::new();
    let graph = |label: &str| json!({"meta": {"root": "top"}, "nodes": [{"id": "top", "label": label}]});
    for (folder, word) in [("clone/in", "ibis"), ("outside", "canary")] {
        project.write(&format!("{folder}/docs/a.md"), word).write(&format!("{folder}/c.jsonl"), many_records(word, 1));
        project.write_json(&format!("{folder}/g.json"), graph(word));
        project.write_json(&format!("{folder}/o.json"), json!({"root": word, "agents": [{"id": word}]}));
        project.write_json(&format!("{folder}/j.jsonl"), json!({"node": {"id": "m", "label": word}}));
    }
    let config = json!({
        "corpus": ["in/docs", "in/c.jsonl"], "graph": {"snapshot": "in/g.json", "org": "in/o.json", "journal": "in/j.jsonl"},
        "sessions": {"adapter": "file", "path": "in/sessions"}, "telemetry": {"adapter": "jsonl", "path": "in/calls.jsonl"},
    });
    let mut server = serve_clone(project.write_json("clone/boop.json", config));
    assert_eq!(server.find("ibis").len(), 4);
    let journal_outside = fs::read(project.path("outside/j.jsonl")).unwrap();

    fs::remove_dir_all(project.path("clone/in")).unwrap();
    symlink("../outside", project.path("clone/in")).unwrap();
    eventually(|| server.status()["problems"].to_string().matches("--config").count() >= 7);
    let answers = [
        server
            .try_call("get_context", json!({"query": "canary ibis", "session_id": "s"}))
            .map(|json| json.replacen("canary", "", 2)),
        server.try_call("booboo_org", json!({})),
        server.try_call("booboo_node", json!({"id": "top"})),
    ];
    assert!(!format!("{answers:?}").contains("canary"), "{answers:?}");
    assert_mentions(server.refusal("booboo_remember", json!({"text": "x"})), &["nothing was saved", "symbolic link"]);
    assert_eq!(fs::read_dir(project.path("outside")).unwrap().count(), 5);
    assert_eq!(fs::read(project.path("outside/j.jsonl")).unwrap(), journal_outside);
}

#[test]
fn links_that_stay_inside_are_followed() {
    let project = Project::new();
    project
        .write("clone/v1/a.md", "ibis")
        .write("clone/v2/a.md", "egret")
        .write("clone/boop.json", r#"{"corpus": "docs"}"#);
    symlink(project.path("clone/v1"), project.path("clone/docs")).unwrap();
    let mut server = serve_clone(&project);
    assert_eq!(server.find("ibis"), ["docs/a.md"]);
    symlink("v2", project.path("clone/next")).unwrap();
    fs::rename(project.path("clone/next"), project.path("clone/docs")).unwrap();
    assert_eq!(server.find("egret"), ["docs/a.md"]);
}

#[test]
fn swapping_a_file_or_its_folder_for_a_link_brings_nothing_in() {
    let project = Project::new();
    project.write("outside/a.md", "canary").write("d/kept.md", "ibis");
    let is_done = AtomicBool::new(false);
    let leaks = std::thread::scope(|scope| {
        scope.spawn(|| {
            let swap_in = |made: std::io::Result<()>, name| {
                made.and_then(|()| fs::rename(project.path("next"), project.path(name)))
            };
            while !is_done.load(Ordering::Relaxed) {
                swap_in(fs::write(project.path("next"), "ibis"), "d/a.md").unwrap();
                project.write("d/sub/a.md", "ibis");
                std::thread::yield_now();
                swap_in(symlink(project.path("outside/a.md"), project.path("next")), "d/a.md").unwrap();
                fs::remove_dir_all(project.path("d/sub")).unwrap();
                symlink(project.path("outside"), project.path("d/sub")).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(1));
                fs::remove_file(project.path("d/sub")).unwrap();
            }
        });
        let search =
            |_: &u32| project.command(&["search", "--json", "--corpus", "d", "canary"]).output().unwrap().stdout;
        let leaks = (0..30).filter(|round| !search(round).starts_with(br#"{"results":[]"#)).count();
        is_done.store(true, Ordering::Relaxed);
        leaks
    });
    assert_eq!(leaks, 0);
}
