//! Finding the project, its paths, and what is left out of it.

use std::fs;

use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn a_checkout_is_served_from_any_folder_in_it() {
    let project = Project::new();
    let files = [
        ("src/app.py", "okapi = 1\n"),
        ("tests/app.py", "okapi = 1\n"),
        ("docs/a.md", "See [b](/b.md)."),
        ("b.md", "b"),
    ];
    let repo = project.checkout("repo", &files);
    let mut server = repo.within("src/deep").serve();
    assert_eq!(server.find("okapi"), ["src/app.py", "tests/app.py"]);
    assert_eq!(server.call("read", json!({"id": "docs/a.md"}))["links"], json!(["b.md"]));

    let from_elsewhere =
        |variable| Server::start(project.command(&["mcp"]).env(variable, repo.path(""))).find("okapi").len();
    assert_eq!(["BOOP_PROJECT_DIR", "CLAUDE_PROJECT_DIR"].map(from_elsewhere), [2, 2]);
    let other = project.checkout("other", &[("a.md", "okapi")]);
    assert_eq!(Server::start(other.command(&["mcp"]).env("CLAUDE_PROJECT_DIR", repo.path(""))).find("okapi"), ["a.md"]);
    assert_mentions(
        failed(project.command(&["status"]).env("BOOP_PROJECT_DIR", "nowhere")),
        &["nowhere", "BOOP_PROJECT_DIR"],
    );
}

#[test]
fn a_config_file_above_counts_only_within_the_checkout_and_if_no_source_is_named() {
    let project = Project::new();
    project.write("above/boop.json", "not even JSON");
    let repo = project.checkout("above/repo", &[("a/a.md", "okapi"), ("b/b.md", "okapi")]);
    assert_eq!(repo.within("a").serve().holders_of("okapi"), ["a/a.md", "b/b.md"]);
    repo.write("boop.json", r#"{"corpus": [{"path": "b", "name": "named"}]}"#);
    assert_eq!(repo.within("a").serve().find("okapi"), ["named/b.md"]);
    repo.write("boop.json", "not even JSON").within("a").run(&["search", "--corpus", ".", "okapi"]);
}

#[test]
fn a_checkout_at_the_home_folder_is_no_project() {
    let project = Project::new();
    project.checkout(".", &[("notes/a.md", "okapi")]);
    let answer = project.tree("notes").serve().call("search", json!({"query": "okapi"}));
    assert_eq!(answer["results"], json!([]));
    assert_mentions(&answer["gaps"], &["no documents", "git checkout"]);
}

#[test]
fn paths_and_globs_are_taken_as_people_write_them() {
    let project = Project::new();
    for name in ["src/a.py", "src/web/[id].py", "src/web/c.md", "guide/src/d.py", "guide/caf\u{65}\u{301}.md"] {
        project.write(name, "ibis");
    }
    project.write_json("boop.json", json!({"corpus": [{"path": "src", "name": "code"}, "guide"]}));
    let mut server = project.serve(&[]);
    let absolute = project.path("src/web").display().to_string();
    for (path, expected) in [
        ("code/web", "code/web/[id].py code/web/c.md"),
        (&absolute, "code/web/[id].py code/web/c.md"),
        (".\\web\\", "code/web/[id].py code/web/c.md"),
        ("src", "code/a.py code/web/[id].py code/web/c.md"),
        ("src/web/[id].py", "code/web/[id].py"),
        ("src/*.py", "code/a.py"),
        ("*.py", "code/a.py code/web/[id].py guide/src/d.py"),
        ("guide/*.md", "guide/cafe\u{301}.md"),
        ("**/{web,nothing}", "code/web/[id].py code/web/c.md"),
    ] {
        let mut found = server.search(json!({"query": "ibis", "path": path}));
        found.sort();
        assert_eq!(found.join(" "), expected, "{path}");
    }
    assert_eq!(server.search(json!({"query": "ibis", "path": "."})).len(), 5);
    assert_mentions(server.refusal("get_context", json!({"query": "ibis", "path": "giude"})), &["giude", "\"guide\""]);
    assert_mentions(server.refusal("search", json!({"query": "ibis", "path": "*.rs"})), &["*.rs", "\"code\""]);

    assert_eq!(server.call("read", json!({"id": "./src/a.py"}))["id"], "code/a.py");
    let note = server.call("booboo_remember", json!({"text": "An ibis.", "about": ["src/a.py"]}));
    assert_eq!(server.call("recall", json!({"about": "src\\a.py"}))["entries"][0]["id"], note["node"]["id"]);
}

#[test]
fn a_path_that_starts_with_a_dot_is_from_the_working_folder() {
    let project = Project::new();
    let repo = project.checkout("repo", &[("a.md", "ibis"), ("b.md", "ibis"), ("sub/a.md", "ibis")]);
    let mut server = repo.within("sub").serve();
    for (path, expected) in [("a.md", "a.md"), ("./a.md", "sub/a.md"), (".", "sub/a.md"), ("../b.md", "b.md")] {
        assert_eq!(server.search(json!({"query": "ibis", "path": path})), [expected], "{path}");
    }
    assert_mentions(server.refusal("search", json!({"query": "ibis", "path": "*a".repeat(120_000)})), &["no glob"]);
}

#[test]
fn the_users_deny_rules_count_and_so_do_those_of_the_working_folder() {
    let project = Project::new();
    let repo = project.checkout("repo", &[("a.md", "okapi"), ("sub/b.md", "okapi"), ("sub/c.md", "okapi")]);
    let denying = |rule: &str| json!({"permissions": {"deny": [rule]}}).to_string();
    project.write(".claude/settings.json", denying("Read(a.md)"));
    repo.write("sub/.claude/settings.json", denying("Read(./b.md)"));
    assert_eq!(repo.within("sub").serve().holders_of("okapi"), ["sub/c.md"]);
    repo.write(".claude/settings.json", denying("Read"));
    assert_eq!(repo.serve().holders_of("okapi"), [""; 0]);
}

#[test]
fn a_memory_is_still_about_its_file_when_the_source_loses_its_name() {
    let project = Project::new();
    let repo = project.checkout("repo", &[("a.py", "LIMIT = 1\n")]);
    repo.run(&["call", "--corpus", ".", "booboo_remember", r#"{"text": "LIMIT is 1.", "about": ["repo/a.py"]}"#]);
    assert_eq!(repo.serve().call("recall", json!({"changed": false}))["total"], 1);
    assert_eq!(repo.write("a.py", "LIMIT = 2\n").serve().call("recall", json!({"changed": true}))["total"], 1);
}

#[test]
fn a_named_source_keeps_its_ids_beside_one_without_a_name() {
    let project = Project::new();
    project.write("docs/a.md", "ibis one").write("other/a.md", "ibis two");
    project.write_json("boop.json", json!({"corpus": [{"path": ".", "name": ""}, {"path": "other", "name": "docs"}]}));
    let mut server = project.serve(&[]);
    assert_eq!(server.call("read", json!({"id": "docs/a.md"}))["text"], "ibis two");
    assert_mentions(&server.status()["warnings"], &["another source has its name"]);
}

#[test]
fn hidden_files_are_indexed_if_they_are_tracked_or_included() {
    let project = Project::new();
    let repo = project.checkout("repo", &[(".github/ci.yml", "okapi"), (".boop/notes.md", "okapi")]);
    repo.write(".github/new.yml", "okapi").write(".notes/a.md", "okapi").write(".scratch/a.md", "okapi");
    let mut server = repo.serve();
    assert_eq!(server.holders_of("okapi"), [".github/ci.yml"]);
    repo.git("add .github");
    assert_eq!(server.holders_of("okapi"), [".github/ci.yml", ".github/new.yml"]);
    repo.write("boop.json", r#"{"corpus": [{"path": ".", "name": "", "include": ["**/*.md", ".notes"]}]}"#);
    assert_eq!(repo.serve().holders_of("okapi"), [".notes/a.md"]);
}

#[test]
fn what_an_agent_may_not_read_is_not_served() {
    let project = Project::new();
    let names = "kept.md a.md b.md c.md d.md top.md sub/top.md sub/any.md private/x.md absolute/x.md home/x.md";
    let repo = project.checkout("repo", &Vec::from_iter(names.split(' ').map(|name| (name, "okapi"))));
    repo.write(".cursorignore", "a.md")
        .write(".aiignore", "b.md")
        .write(".aiexclude", "c.md")
        .write(".geminiignore", "d.md");
    repo.write(".boopignore", "!*.md");
    let absolute = format!("Read(/{}/**)", repo.path("absolute").display());
    let deny = ["Read(./top.md)", "Read(any.md)", "Read(/private)", &absolute, "Read(~/repo/home/*)", "Edit(kept.md)"];
    repo.write(".claude/settings.json", json!({"permissions": {"deny": deny, "allow": ["Read(kept.md)"]}}).to_string());
    let mut server = repo.serve();
    assert_eq!(server.holders_of("okapi"), ["kept.md", "sub/top.md"]);
    assert_mentions(repo.run(&["status", "--files"]), &["`Read(/private)` in", ".aiexclude"]);
    assert!(!repo.run(&["search", "--corpus", "private/x.md", "--corpus", "private", "okapi"]).contains("x.md"));

    repo.write(".claude/settings.local.json", r#"{"permissions": {"deny": ["Read(sub/**)" "#);
    assert_eq!(server.holders_of("okapi"), ["kept.md"]);
    assert_mentions(&server.status()["warnings"], &["settings.local.json is not valid JSON"]);
}

#[test]
#[cfg(unix)]
fn a_link_in_a_checkout_brings_in_no_rules_or_settings_from_outside() {
    use std::os::unix::fs::symlink;
    let project = Project::new();
    let repo = project.checkout("repo", &[("a.md", "okapi"), ("b.md", "okapi"), ("rules", "b.md")]);
    symlink("rules", repo.path(".cursorignore")).unwrap();
    symlink(project.write("outside", "a.md").path("outside"), repo.path(".ignore")).unwrap();
    let mut server = repo.serve();
    assert_eq!(server.holders_of("okapi"), ["a.md"]);
    assert_mentions(&server.status()["warnings"], &[".ignore", "outside"]);
    symlink(project.path("outside"), repo.path("boop.json")).unwrap();
    assert_mentions(failed(&mut repo.command(&["status"])), &["outside its folder", "--config"]);
}

#[test]
fn submodules_are_served_and_other_worktrees_are_not() {
    let project = Project::new();
    project.checkout("library", &[(".ci.yml", "okapi"), ("lib.rs", "okapi")]);
    let repo = project.checkout("repo", &[("a.md", "okapi"), (".gitignore", "*.rs")]);
    repo.git("-c protocol.file.allow=always submodule add ../library");
    repo.git("worktree add trees/other");
    assert_eq!(repo.serve().holders_of("okapi"), ["a.md", "library/.ci.yml", "library/lib.rs"]);
    repo.write(".git/info/exclude", "mine.md").write("trees/other/mine.md", "okapi");
    assert_eq!(repo.within("trees/other").serve().holders_of("okapi"), ["a.md"]);
    let mut in_submodule = repo.within("library").serve();
    in_submodule.remember("Of the library.");
    assert_eq!(in_submodule.status()["warnings"], json!([]));
    assert!(repo.path(".git/modules/library/boop/project.journal.jsonl").exists());
}

#[test]
fn an_unusual_or_damaged_repository_gives_what_it_can() {
    let project = Project::new();
    for (name, options) in [("empty", ""), ("sha256", " --object-format=sha256")] {
        let repo = project.tree(name);
        repo.git(&format!("init{options}"));
        assert_eq!(repo.write("a.md", "okapi").write(".b.md", "okapi").serve().holders_of("okapi"), ["a.md"]);
        repo.git("add .");
        repo.git("update-index --split-index --index-version 4");
        assert_eq!(repo.serve().holders_of("okapi"), [".b.md", "a.md"], "{name}");
    }
    let repo = project.checkout("damaged", &[("a.md", "okapi"), (".b.md", "okapi")]);
    let index = fs::read(repo.path(".git/index")).unwrap();
    for damaged in [&index[..40], &[&index[..8], &[0xff; 4], &index[12..]].concat()] {
        let mut server =
            repo.write(".git/index", damaged).write(".git/config", "[core").write(".git/HEAD", "?").serve();
        server.remember("Still saved.");
        assert_eq!(server.holders_of("okapi"), ["a.md"]);
        assert_mentions(&server.status()["warnings"], &["git's index", "git's settings"]);
    }
    let bare = project.tree("bare");
    bare.git("init --bare");
    assert_mentions(&bare.serve().call("search", json!({"query": "okapi"}))["gaps"], &["no documents"]);
}

#[test]
fn a_cache_in_a_source_is_not_indexed_and_a_look_alike_is_not_deleted() {
    let project = Project::new();
    project.write("docs/a.md", "okapi").write("docs/journal-2026031209301500/b.md", "okapi");
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(90 * 86_400);
    fs::File::open(project.path("docs/journal-2026031209301500")).unwrap().set_modified(long_ago).ok();
    project.run(&["index", "--corpus", "docs", "--index-dir", "docs"]);
    assert_eq!(project.serve(&["--corpus", "docs"]).status()["documents"], 2);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn what_is_indexed_is_what_git_does_not_ignore(
        rules in prop::collection::vec((0..4usize, "!?/?(a|B|\\*|\\*\\*|\\{a,b\\}|[ab]\\?|\\[ab\\])(/(a|b|\\*|\\*\\*))?(\\.md|/)?"), 1..6),
        forced in "(a|b)/(a|b)\\.md",
        ignores_case: bool,
    ) {
        let project = Project::new();
        let repo = project.checkout("repo", &[]);
        repo.git(&format!("config core.ignorecase {ignores_case}"));
        for name in "a.md b.md {a,b}.md a/a.md a/b.md a/b/a.md b/a.md b/b.md b/a/b.md".split(' ') {
            repo.write(name, "okapi");
        }
        repo.git(&format!("add {forced}"));
        for (place, file) in ["../.config/git/ignore", ".git/info/exclude", ".gitignore", "a/.gitignore"].iter().enumerate() {
            let own = rules.iter().filter(|(wanted, _)| *wanted == place);
            repo.write(file, own.map(|(_, rule)| format!("{rule}\n")).collect::<String>());
        }
        let listed = repo.git("ls-files --cached --others --exclude-standard");
        let mut expected: Vec<_> = listed.lines().filter(|name| name.ends_with(".md")).collect();
        expected.sort_unstable();
        prop_assert_eq!(repo.serve().holders_of("okapi"), expected);
    }
}
