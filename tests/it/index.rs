//! The index is a cache: whatever happens to it, the server works.

use std::{fs, io::Write, path::PathBuf};

use serde_json::json;

use crate::support::*;

const CORPUS: [&str; 2] = ["--corpus", "c.jsonl"];
const INDEX: [&str; 3] = ["index", "--corpus", "c.jsonl"];

#[test]
#[cfg(unix)]
fn kill_9_at_any_stage_of_indexing_leaves_a_working_server() {
    use std::os::unix::process::ExitStatusExt;
    let project = Project::new();
    let mut round = 0;
    // Each stage of a commit starts with a file of its own kind. Half of the records stay, so that some are deleted.
    for stage in ["blocks", "idx", "term", "del"] {
        let mut was_killed = || {
            round += 1;
            let records = many_records("kept", 1000)
                + &many_records(&format!("round{round}"), 1000).replace("\"id\":\"r", "\"id\":\"n");
            let before = project.write("c.jsonl", records).cache_files();
            let mut indexer = Running(project.command(&INDEX).stdout(std::process::Stdio::null()).spawn().unwrap());
            let is_new = |file: &PathBuf| !before.contains(file) && file.extension().is_some_and(|kind| kind == stage);
            while !project.cache_files().iter().any(is_new) && indexer.0.try_wait().unwrap().is_none() {}
            indexer.0.kill().unwrap();
            indexer.0.wait().unwrap().signal() == Some(9)
        };
        assert!((0..10).any(|_| was_killed()), "the indexer always finished before it could be killed at {stage}");
        let mut server = project.serve(&CORPUS);
        assert_eq!(server.find(&format!("round{round} number999"))[0], "n999");
        assert_eq!(server.status()["documents"], 2000);
    }
}

#[test]
fn a_memory_is_flagged_even_by_the_call_that_meets_damage() {
    let project = Project::new();
    let mut server = project.write("d/a.md", "The ibis is white.").serve(&["--corpus", "d"]);
    server.call("booboo_remember", json!({"text": "The ibis is white.", "about": ["d/a.md"]}));
    project.write("d/a.md", "The ibis is scarlet.");
    eventually(|| server.find("scarlet").contains(&"d/a.md".to_owned()));
    for path in project.cache_files().iter().filter(|file| file.to_str().unwrap().ends_with("blocks")) {
        fs::File::options().write(true).open(path).unwrap().write_all(&[0xff; 8]).unwrap();
    }
    assert_eq!(server.call("recall", json!({}))["entries"][0]["changed"], json!(["d/a.md"]));
}

#[test]
fn one_altered_byte_in_any_cache_file_changes_no_answer() {
    let project = Project::new();
    let flags = ["--corpus", "c.jsonl", "--snapshot", "g.json"];
    let nodes = json!([{"id": "top", "label": "Limit 100", "data": {"kind": "ibis"}}, {"id": "leaf"}]);
    project.write("c.jsonl", many_records("ibis", 3));
    project.write_json(
        "g.json",
        json!({"meta": {"root": "top"}, "nodes": nodes, "links": [{"source": "top", "target": "leaf"}]}),
    );
    let answers = |server: &mut Server| {
        [server.call("search", json!({"query": "ibis number1"})), server.call("booboo_neighbors", json!({"id": "top"}))]
    };
    let mut running = project.serve(&flags);
    let expected = answers(&mut running);
    for ending in ["compiled", "idx", "term", "fieldnorm", "fast", "store", "blocks"] {
        for is_restarted in [false, true] {
            for path in project.cache_files().iter().filter(|file| file.to_str().unwrap().ends_with(ending)) {
                let mut bytes = fs::read(path).unwrap();
                bytes[if ending == "compiled" { 27 } else { 3 }] ^= 1;
                fs::File::options().write(true).open(path).unwrap().write_all(&bytes).unwrap();
            }
            if is_restarted {
                running = project.serve(&flags);
            } else {
                // A burst of calls does not look at every file each time.
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            assert_eq!(answers(&mut running), expected, "{ending}");
        }
    }
}

#[test]
fn any_truncated_or_altered_file_is_rebuilt() {
    let project = Project::new();
    project.write("c.jsonl", many_records("ibis", 20)).run(&INDEX);
    for sort in ["blocks", "idx", "term", "fieldnorm", "fast", "store", "meta.json", "notes-0"] {
        let file = project.cache_files().into_iter().find(|file| file.to_str().unwrap().ends_with(sort)).unwrap();
        let bytes = fs::read(&file).unwrap();
        fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
        assert_eq!(project.serve(&CORPUS).find("number7")[0], "r7", "{sort}");
    }
    let blocks =
        project.cache_files().into_iter().find(|file| file.extension().is_some_and(|sort| sort == "blocks")).unwrap();
    let mut bytes = fs::read(&blocks).unwrap();
    let at = bytes.windows(7).position(|window| window == b"number7").unwrap();
    bytes[at] = b'X';
    fs::write(&blocks, bytes).unwrap();
    assert_mentions(project.serve(&CORPUS).call("read", json!({"id": "r7"})), &["ibis number7"]);
}

#[test]
fn merged_segments_answer_as_a_new_index_does() {
    const UPDATES: usize = 12;
    let project = Project::new();
    for update in 0..UPDATES {
        // Each update makes a segment, and deletes a record from the one before.
        let edited = json!({"id": "edited", "text": format!("ibis edition{update}")});
        project.write("c.jsonl", format!("{}\n{edited}\n", many_records("ibis", 3 * (update + 1)))).run(&INDEX);
    }
    let is_blocks = |file: &&PathBuf| file.extension().is_some_and(|sort| sort == "blocks");
    assert!(project.cache_files().iter().filter(is_blocks).count() < UPDATES, "nothing was merged");

    let hits = || project.serve(&CORPUS).call("search", json!({"query": "ibis number4 edition3", "top_k": 50}));
    let merged = hits();
    fs::remove_dir_all(project.path(".cache")).unwrap();
    assert_eq!(merged["results"].as_array().unwrap().len(), 3 * UPDATES + 1);
    assert_eq!(merged, hits());
}

#[test]
fn the_cache_can_be_deleted_under_a_running_server() {
    let project = Project::new();
    let mut server = project.write("c.jsonl", many_records("ibis", 1)).serve(&CORPUS);
    assert_eq!(server.find("ibis"), ["r0"]);
    fs::remove_dir_all(project.path(".cache")).unwrap();
    assert_eq!(server.find("ibis"), ["r0"]);
    project.write("c.jsonl", many_records("egret", 1));
    assert_eq!(server.find("egret"), ["r0"]);
}

#[test]
fn servers_that_start_together_share_one_index() {
    let project = Project::new();
    project.write("c.jsonl", many_records("ibis", 500));
    let mut servers: Vec<_> = (0..4).map(|_| project.serve(&CORPUS)).collect();
    assert!(servers.iter_mut().all(|server| server.find("number499")[0] == "r499"));
    assert_eq!(
        project.cache_files().iter().filter(|file| file.extension().is_some_and(|sort| sort == "blocks")).count(),
        1
    );
}

#[test]
#[cfg(unix)]
fn a_read_only_index_folder_serves_whether_or_not_it_is_current() {
    use std::os::unix::fs::MetadataExt;
    let project = Project::new();
    project.write("c.jsonl", many_records("ibis", 1)).run(&INDEX);
    assert!(project.cache_files().iter().all(|file| file.metadata().unwrap().mode() & 0o077 == 0));

    succeeded(&mut project.command_of("chmod", &["-R", "a=rX", ".cache"]));
    let mut server = Server::start(&mut project.unprivileged(&CORPUS));
    assert_eq!((server.find("ibis"), &server.status()["warnings"]), (vec!["r0".into()], &json!([])));
    project.write("c.jsonl", many_records("egret", 1));
    assert_eq!(server.find("egret"), ["r0"]);
    assert_mentions(&server.status()["warnings"], &["in memory", "--index-dir"]);
    succeeded(&mut project.command_of("chmod", &["-R", "u+w", ".cache"]));
}
