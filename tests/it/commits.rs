//! git's history is a source of its own, and lifts the files that it changed.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{checkout::Tree, support::*};

impl Tree<'_> {
    /// Commits `files`, and returns the id that boop gives the commit.
    fn commit_as(&self, message: &str, files: &[(&str, &str)]) -> String {
        for (name, text) in files {
            self.write(name, text);
        }
        self.project.write("message", message);
        self.git("add -A");
        self.git(&format!("commit --allow-empty -F {}", self.project.path("message").display()));
        self.head_id()
    }

    fn head_id(&self) -> String {
        format!("commit:{}", &self.git("rev-parse HEAD")[..12])
    }
}

fn commits(server: &mut Server, query: &str) -> Vec<String> {
    let mut found = server.search(json!({"query": query, "kind": "commit", "top_k": 100}));
    found.sort();
    found
}

#[test]
fn a_commit_is_found_only_by_its_kind_and_can_be_read() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("till/a.py", "a = 1\n"), ("desk/b.py", "b = 1\n")]);
    let of_till = tree.commit_as("Round the okapi down\n\nGuests were overcharged.", &[("till/a.py", "a = 2\n")]);
    let of_desk = tree.commit_as("Greet the okapi", &[("desk/b.py", "b = 2\n")]);
    let mut server = tree.serve();

    let hit = &server.call("search", json!({"query": "overcharged", "kind": "commit"}))["results"][0];
    assert_eq!((&hit["id"], &hit["author"], &hit["files"]), (&json!(of_till), &json!("Test"), &json!(["till/a.py"])));
    assert!(hit["date"].as_str().unwrap().starts_with("20"));
    for path in ["desk", "desk/b.py", "b.*"] {
        assert_eq!(server.search(json!({"query": "okapi", "kind": "commit", "path": path})), [&*of_desk], "{path}");
    }
    let payload = server.call("get_context", json!({"query": "greet", "kind": "commit"}));
    assert_eq!(payload["documents"][0]["files"], json!(["desk/b.py"]));
    for id in [&of_till[..14], &of_till, &format!("commit:{}", tree.git("rev-parse HEAD~1").trim())] {
        assert_mentions(server.call("read", json!({"id": id})), &["Guests were overcharged.", "till/a.py"]);
    }
    assert_mentions(server.refusal("read", json!({"id": "commit:000000000000"})), &["no document"]);

    let lifted = server.call("search", json!({"query": "overcharged guests"}))["results"].clone();
    assert_eq!((ids(&lifted), &lifted[0]["via"]), (vec!["till/a.py".to_owned()], &json!(of_till)));
}

#[test]
fn matching_commits_decide_between_files_that_match_alike() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("a.py", "invoice = 1\n"), ("b.py", "invoice = 1\n")]);
    tree.commit_as("Keep the invoice steady", &[("b.py", "invoice = 2\n")]);
    tree.commit_as("Keep the invoice narrow", &[("a.py", "invoice = 2\n")]);
    tree.run(&["index"]);
    let mut server = tree.serve();
    eventually(|| server.find("steady invoice") == ["b.py", "a.py"]);
    assert_eq!(server.find("narrow invoice"), ["a.py", "b.py"]);
    assert_eq!(server.search(json!({"query": "steady invoice", "path": "a.py"})), ["a.py"]);
}

#[test]
fn a_commit_tells_no_secret_and_names_no_file_that_is_left_out() {
    let project = Project::new();
    let tree = project.checkout("shop", &[(".boopignore", "takeover/\n"), ("app.py", "a = 1\n")]);
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let files = [("app.py", "a = 2\n"), ("takeover/plan.md", "Buy them.\n"), (".env", "KEY=1\n")];
    let id = tree.commit_as(&format!("Rotate the okapi token {token}"), &files);
    let mut server = tree.serve();
    let search = server.call("search", json!({"query": "okapi", "kind": "commit"}));
    assert_eq!(search["results"][0]["files"], json!(["app.py"]));
    for answer in [search, server.call("read", json!({"id": id}))].map(|answer| answer.to_string()) {
        assert!(answer.contains("[secret]"), "{answer}");
        assert!([&*token, "takeover", ".env"].iter().all(|secret| !answer.contains(secret)), "{answer}");
    }
    assert!(commits(&mut server, &token).is_empty() && commits(&mut server, "takeover plan").is_empty());
    server.refusal("search", json!({"query": "okapi", "kind": "commit", "path": "takeover"}));
}

#[test]
fn a_source_has_only_the_commits_that_touch_it_and_may_have_none() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("docs/a.md", "One."), ("docs-old/b.md", "One.")]);
    let inside = tree.commit_as("Okapi within", &[("docs/a.md", "Two.")]);
    tree.commit_as("Okapi beside", &[("docs-old/b.md", "Two.")]);
    assert_eq!(commits(&mut project.serve(&["--corpus", "shop/docs"]), "okapi"), [inside]);

    tree.write("boop.json", json!({"corpus": [{"path": "docs", "history": false}]}).to_string());
    let answer = tree.serve().call("search", json!({"query": "okapi", "kind": "commit"}));
    assert!(answer["results"] == json!([]) && answer["gaps"].to_string().contains("`history` is off"), "{answer}");
}

#[test]
fn a_shallow_or_damaged_repository_gives_what_it_has() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("a.md", "Egret.")]);
    let [_, lost, _, newest] = [1, 2, 3, 4].map(|number| {
        tree.commit_as("Okapi", &[("a.md", &format!("Egret {number}."))]);
        tree.git("rev-parse HEAD").trim().to_owned()
    });
    let newest = format!("commit:{}", &newest[..12]);

    let shallow = project.tree("shallow");
    shallow.git("clone --no-local --depth 2 ../shop .");
    let mut server = shallow.serve();
    assert_eq!(commits(&mut server, "okapi").len(), 2);
    shallow.git("fetch --unshallow");
    eventually(|| commits(&mut server, "okapi").len() == 4);

    let object = tree.path(&format!(".git/objects/{}/{}", &lost[..2], &lost[2..]));
    fs::rename(&object, project.path("lost")).unwrap();
    let mut server = tree.serve();
    let answer = server.call("search", json!({"query": "okapi", "kind": "commit"}));
    assert!(ids(&answer["results"]).contains(&newest) && answer["gaps"].to_string().contains("git fsck"), "{answer}");
    let about_files = server.call("search", json!({"query": "egret"}));
    assert_eq!((ids(&about_files["results"]), &about_files["gaps"]), (vec!["a.md".to_owned()], &Value::Null));

    fs::rename(project.path("lost"), object).unwrap();
    assert_eq!(commits(&mut tree.serve(), "okapi").len(), 4);
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn the_commits_are_those_that_git_lists(steps in prop::collection::vec(0..7usize, 8..14)) {
        let project = Project::new();
        let tree = project.checkout("shop", &[("a.md", "Egret.")]);
        tree.git("branch side");
        let mut server = tree.serve();
        let mut branches = ["main", "side"];
        for (number, step) in steps.into_iter().enumerate() {
            match step {
                0 => { branches.reverse(); tree.git(&format!("switch {}", branches[0])) }
                1 => tree.git(&format!("merge --no-ff -m Okapi {}", branches[1])),
                2 => tree.git(&format!("rebase {}", branches[1])),
                3 => tree.git(&format!("reset --hard {}", branches[1])),
                4 => tree.git("gc"),
                _ => tree.commit_as("Okapi", &[(&format!("{number}.md"), "Egret.")]),
            };
            let log = tree.git("log --no-merges --grep=Okapi --format=commit:%H");
            let mut expected: Vec<_> = log.lines().map(|line| line[.."commit:".len() + 12].to_owned()).collect();
            expected.sort();
            eventually(|| commits(&mut server, "okapi") == expected);
        }
    }
}
