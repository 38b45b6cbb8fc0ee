//! When files are converted, and what one that cannot be costs.

use std::{fs, path::PathBuf};

use serde_json::json;

use crate::{samples::*, support::*};

fn conversions(project: &Project) -> Vec<PathBuf> {
    let is_conversion = |file: &PathBuf| file.parent().unwrap().to_string_lossy().contains("converted-");
    let mut files: Vec<_> = project.cache_files().into_iter().filter(is_conversion).collect();
    files.sort();
    files
}

#[test]
fn each_file_that_cannot_be_converted_is_named_with_its_cause() {
    let project = Project::new();
    project.write("d/good.pdf", pdf(&["An okapi."])).write("d/~$good.docx", "okapi");
    project.write("d/scan.pdf", pdf(&[""])).write("d/cut.docx", &docx("A", "okapi")[..200]);
    project.write("d/font.pdf", pdf_in_a_broken_font("The quick brown okapi jumps over the lazy dog in 2019."));
    project.write("d/pointer.pdf", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n");
    fs::File::create(project.path("d/vast.pdf")).unwrap().set_len(129 << 20).unwrap();
    let report = project.run(&["index", "--corpus", "d"]);
    let causes = [
        ("scan.pdf", "scanned"),
        ("cut.docx", "damaged"),
        ("font.pdf", "fonts"),
        ("pointer.pdf", "LFS"),
        ("vast.pdf", "128 MiB"),
    ];
    for (name, cause) in causes {
        assert!(report.lines().any(|line| line.contains(name) && line.contains(cause)), "{name}: {report}");
    }
    let mut server = project.serve(&["--corpus", "d"]);
    assert_eq!(server.find("okapi 7KH TXLFN"), ["d/good.pdf"]);
    assert_eq!(
        (&server.status()["ok"], &server.status()["sources"][0]["skipped"]["unconvertible"]),
        (&json!(true), &json!(4))
    );
}

#[test]
fn a_content_is_converted_once_whatever_its_name_or_index() {
    let project = Project::new();
    project.write("d/a.pdf", pdf(&["An okapi."])).write("d/scan.pdf", pdf(&[""]));
    project.run(&["status", "--corpus", "d"]);
    assert!(conversions(&project).is_empty());
    project.run(&["index", "--corpus", "d"]);
    let stamps =
        || conversions(&project).iter().map(|file| file.metadata().unwrap().modified().unwrap()).collect::<Vec<_>>();
    let before = stamps();
    assert_eq!(before.len(), 2);

    project.write("e/copy.pdf", pdf(&["An okapi."]));
    project.run(&["index", "--rebuild", "--corpus", "d", "--corpus", "e"]);
    assert_eq!(stamps(), before);

    for file in conversions(&project) {
        fs::write(file, "damaged").unwrap();
    }
    project.run(&["index", "--rebuild", "--corpus", "d"]);
    assert_eq!(project.serve(&["--corpus", "d"]).find("okapi"), ["d/a.pdf"]);
}

#[test]
fn text_is_searchable_while_a_file_is_being_converted() {
    let project = Project::new();
    project.write("d/slow.pdf", pdf(&["An okapi."]));
    project.run(&["index", "--corpus", "d"]);
    let entry = conversions(&project).remove(0);
    fs::remove_dir_all(project.path(".cache")).unwrap();
    // As while another process converts the same content.
    fs::create_dir_all(entry.parent().unwrap()).unwrap();
    let lock = fs::File::create(entry.with_added_extension("lock")).unwrap();
    lock.lock().unwrap();

    project.write("d/note.md", "An okapi.");
    let mut server = project.serve(&["--corpus", "d"]);
    let answer = server.call("search", json!({"query": "okapi"}));
    assert_eq!(ids(&answer["results"]), ["d/note.md"]);
    assert_mentions(&answer["gaps"], &["1 file is still being converted"]);
    assert_eq!(server.status()["index"]["state"], "building");
    project.write("d/later.docx", docx("Later", "A tapir."));
    if std::thread::available_parallelism().unwrap().get() > 1 {
        eventually(|| server.find("tapir") == ["d/later.docx"]);
    }

    drop(lock);
    eventually(|| server.call("search", json!({"query": "okapi"}))["gaps"].is_null());
    assert_eq!(server.find("okapi").len(), 2);
    project.write("d/slow.pdf", pdf(&["A gnu."]));
    eventually(|| server.find("gnu") == ["d/slow.pdf"]);
    assert_eq!(server.find("okapi"), ["d/note.md"]);
}

#[test]
fn a_file_that_crashes_its_converter_costs_a_warning_and_is_tried_again_only_on_rebuild() {
    let project = Project::new();
    // Each end tag seems to close both elements, but HTML ignores it, so they nest deeper than any stack.
    project
        .write("d/deep.html", format!("<html>{}text", "<span><object></span>".repeat(150_000)))
        .write("d/good.pdf", pdf(&["An okapi."]));
    assert_mentions(project.run(&["index", "--corpus", "d"]), &["deep.html", "crashed its converter", "1 document,"]);
    let unfinished = conversions(&project).into_iter().find(|file| file.extension().is_some()).unwrap();
    let stamp = || unfinished.metadata().unwrap().modified().unwrap();
    let before = stamp();
    assert_mentions(project.run(&["index", "--corpus", "d/deep.html"]), &["crashed its converter"]);
    assert_eq!(stamp(), before);
    project.run(&["index", "--rebuild", "--corpus", "d"]);
    assert_ne!(stamp(), before);
}

#[test]
fn status_lists_every_file_that_is_left_out() {
    let project = Project::new();
    project.write("d/.gitignore", "*.log\nbuild/\n").write("d/a.log", "x").write("d/build/b.md", "x");
    project
        .write("d/drafts/c.md", "x")
        .write("d/photo.png", b"\x89PNG\0")
        .write("d/prod.env", "x")
        .write("d/blank.md", "\n");
    project.write("d/new.pdf", pdf(&["x"])).write("d/kept.md", "x");
    project.write_json("boop.json", json!({"corpus": [{"path": "d", "exclude": ["drafts"]}]}));
    let report = project.run(&["status", "--files"]);
    for parts in [
        &["a.log", "`*.log`", ".gitignore"][..],
        &["build", "`build/`"],
        &["drafts", "`exclude`"],
        &["photo.png", "not text"],
        &["prod.env", "secret"],
        &["blank.md", "blank"],
        &["new.pdf", "not been converted"],
    ] {
        assert!(report.lines().any(|line| parts.iter().all(|part| line.contains(part))), "{parts:?}: {report}");
    }
    assert!(!report.contains("kept.md"));
    assert_mentions(project.run(&["status", "--files", "--json"]), &[r#""reason":"it is not text""#]);
}
