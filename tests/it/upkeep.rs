//! The cache folder does not grow for ever.
#![cfg(unix)]

use std::{
    fs,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use crate::{samples::pdf, support::*};

fn entries_of(folder: PathBuf) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn folders(project: &Project, kind: &str) -> Vec<PathBuf> {
    let is_of_kind = |folder: &PathBuf| folder.file_name().unwrap().to_string_lossy().starts_with(kind);
    entries_of(project.path(".cache/boop")).into_iter().filter(is_of_kind).collect()
}

fn conversions(project: &Project) -> Vec<PathBuf> {
    folders(project, "converted-").into_iter().flat_map(entries_of).collect()
}

fn let_days_pass(project: &Project, days: u64) {
    for path in folders(project, "").into_iter().chain(conversions(project)) {
        let modified: SystemTime = path.metadata().unwrap().modified().unwrap();
        fs::File::open(path).unwrap().set_modified(modified - Duration::from_secs(days * 24 * 60 * 60)).unwrap();
    }
}

#[test]
fn what_nobody_has_used_for_a_month_goes_and_nothing_else() {
    let project = Project::new();
    project.write("kept/a.pdf", pdf(&["An okapi."])).write("kept/deleted.pdf", pdf(&["An ibis."]));
    project.write("left/b.pdf", pdf(&["An egret."])).write("other/c.md", "A heron.");
    project.write_json("g.json", json!({"meta": {"root": "n"}, "nodes": [{"id": "n"}]}));
    let others = [".cache/boop/corpus-notes/a", ".cache/boop/photos-0123456789abcdef/a"];
    project.write(others[0], "mine").write(others[1], "mine");
    project.run(&["index", "--corpus", "kept"]);
    project.run(&["index", "--corpus", "left", "--snapshot", "g.json"]);
    fs::remove_file(project.path("kept/deleted.pdf")).unwrap();

    let_days_pass(&project, 20);
    project.run(&["index", "--corpus", "kept"]);
    assert_eq!((folders(&project, "graph-").len(), conversions(&project).len()), (1, 3));

    let_days_pass(&project, 20);
    project.run(&["search", "--corpus", "kept", "okapi"]);
    let_days_pass(&project, 20);
    project.run(&["index", "--corpus", "other"]);
    assert_eq!((folders(&project, "graph-").len(), conversions(&project).len()), (0, 1));
    assert_mentions(project.run(&["status", "--corpus", "kept"]), &["up to date"]);
    assert_mentions(project.run(&["status", "--corpus", "left"]), &["will be built"]);
    assert!(others.iter().all(|file| project.path(file).exists()));
}

#[test]
fn status_gives_the_size_of_the_cache() {
    let project = Project::new();
    project.write("c.jsonl", many_records("ibis", 100));
    assert_mentions(project.run(&["index", "--corpus", "c.jsonl"]), &["cache", " kB"]);
    let status: Value = project.run(&["status", "--json"]).parse().unwrap();
    let bytes: u64 = project.cache_files().iter().map(|file| file.metadata().unwrap().len()).sum();
    assert_eq!(status["index"]["bytes"], bytes);
}
