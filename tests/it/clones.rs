//! Memories in a git checkout: the clone's journal, shared files, and personal memories.

use std::fs;

use serde_json::json;

use crate::{checkout::Tree, support::*};

fn shared_text(tree: &Tree) -> String {
    tree.shared_files().into_iter().map(|(path, text)| format!("{}\n{text}", path.display())).collect()
}

#[test]
fn without_a_config_file_nothing_is_added_to_the_working_tree() {
    let project = Project::new();
    let repo = project.checkout("repo", &[("src/a.py", "okapi = 1\n")]);
    let mut server = repo.within("src").serve();
    let early = server.remember("Early.");
    assert_eq!(repo.git("status --short --ignored"), "");
    assert_mentions(failed(&mut repo.command(&["memory", "share"])), &["boop init"]);

    repo.run(&["init"]);
    server.remember("Late, and with an 'ünusual' /name.");
    let [(file, text)] = &repo.shared_files()[..] else { panic!("{}", shared_text(&repo)) };
    assert_mentions(file.display(), &["-late-and-with-an-unusual-name-"]);
    assert!(text.starts_with("{\n  \"node\": {\n"), "{text}");
    assert_eq!(server.status()["journal"]["unshared"], 0);
    repo.run(&["memory", "share", &early]);
    repo.commit();
    assert_eq!(repo.clone_to("other").serve().live_texts(), ["Early.", "Late, and with an 'ünusual' /name."]);
}

#[test]
fn files_that_git_has_removed_return_only_when_asked_for() {
    let project = Project::new();
    let repo = project.team_checkout("repo");
    let mut server = repo.serve();
    let first = server.remember("Limit 1.");
    repo.commit();
    let second = server.save(json!({"text": "Limit 2.", "supersedes": first}));
    server.save(json!({"text": "Limit 3.", "supersedes": second, "about": ["app.py"]}));
    server.save(json!({"text": "Limit 3.", "pin": true}));
    server.call("booboo_report", json!({"text": "Done."}));
    repo.git("clean -fdx");
    assert_eq!(server.live_texts(), ["Done.", "Limit 3."]);
    assert_eq!((server.status()["journal"]["unshared"].as_u64(), repo.git("status --short")), (Some(3), "".into()));

    repo.run(&["memory", "share"]);
    assert!(server.status()["journal"]["unshared"] == 0 && !shared_text(&repo).contains("Limit 2"));
    repo.commit();
    let [entry] = &repo.clone_to("other").serve().live_entries()[..] else { panic!() };
    assert_eq!(
        [&entry["text"], &entry["pinned"], &entry["about"]],
        [&json!("Limit 3."), &json!(true), &json!(["app.py"])]
    );
}

#[test]
fn a_teammates_memories_go_with_their_branch_but_not_their_corrections() {
    let project = Project::new();
    let repo = project.team_checkout("repo");
    let mut teammate = repo.serve();
    let [wrong, retracted] = ["Wrong.", "Retracted."].map(|text| teammate.remember(text));
    repo.commit();
    teammate.save(json!({"text": "Right.", "supersedes": wrong}));
    teammate.call("forget", json!({"id": retracted}));
    teammate.remember("Only on the branch.");
    teammate.remember("Said again here.");
    repo.commit();

    let other = repo.clone_to("other");
    let mut server = other.serve();
    server.remember("Said again here.");
    assert_eq!(other.git("status --short"), "");
    other.git("checkout --detach HEAD~1");
    assert_eq!(server.live_texts(), ["Right.", "Said again here."]);
    assert_eq!(other.serve().live_texts(), ["Right.", "Said again here."]);
}

#[test]
fn two_memories_that_supersede_each_other_leave_the_later() {
    let project = Project::new();
    let ours = project.team_checkout("ours");
    let [tabs, spaces] = ["Use tabs.", "Use spaces."].map(|text| ours.serve().remember(text));
    ours.commit();
    let theirs = ours.clone_to("theirs");
    ours.serve().save(json!({"text": "Use tabs.", "supersedes": spaces}));
    theirs.serve().save(json!({"text": "Use spaces.", "supersedes": tabs}));
    theirs.commit();
    ours.git("pull --no-rebase ../theirs main");
    let mut server = ours.serve();
    assert_eq!(server.live_texts(), ["Use spaces."]);
    server.call("forget", json!({"id": tabs}));
    ours.run(&["compact"]);
    assert_eq!(server.live_texts(), ["Use spaces."]);
}

#[test]
fn clones_that_have_both_compacted_still_merge_and_the_text_stays_erased() {
    let project = Project::new();
    let ours = project.team_checkout("ours");
    let mistake = ours.serve().remember("The walrus limit is 5.");
    ours.commit();
    let theirs = ours.clone_to("theirs");
    for (tree, text) in [(&ours, "The heron limit is 5."), (&theirs, "The egret limit is 5.")] {
        tree.run(&["memory", "forget", &mistake]);
        assert_mentions(tree.run(&["compact"]), &[".boop", "removed 1", "history", "other clones"]);
        tree.serve().remember(text);
        tree.commit();
    }
    ours.git("pull --no-rebase --no-edit ../theirs main");
    assert_eq!(ours.serve().live_texts(), ["The egret limit is 5.", "The heron limit is 5."]);
    assert!(!shared_text(&ours).contains("walrus"));

    ours.git("checkout --detach HEAD~2");
    assert_eq!(ours.serve().live_texts(), ["The heron limit is 5."]);
    assert!(!fs::read_to_string(ours.path(".git/boop/project.journal.jsonl")).unwrap().contains("walrus"));
}

#[test]
fn personal_memories_and_all_that_amends_them_reach_no_repository() {
    let project = Project::new();
    let repo = project.team_checkout("repo");
    let mut server = repo.serve();
    let habit = server.save(json!({"text": "Be terse.", "personal": true}));
    let corrected = server.save(json!({"text": "Be very terse.", "supersedes": habit}));
    server.save(json!({"text": "Be very terse.", "supersedes": corrected, "pin": true}));
    let passing = server.save(json!({"text": "A whim.", "personal": true}));
    server.call("forget", json!({"id": passing}));
    assert_mentions(failed(&mut repo.command(&["memory", "share", &corrected])), &["personal"]);
    assert_mentions(server.refusal("booboo_report", json!({"text": "x", "supersedes": corrected})), &["personal"]);
    repo.run(&["compact"]);
    assert_eq!(repo.git("status --short"), "");
    assert!(!repo.path(".git/boop/project.journal.jsonl").exists());
    assert!(!fs::read_to_string(project.path(".local/share/boop/personal.journal.jsonl")).unwrap().contains("whim"));

    let [entry] = &project.tree("elsewhere").serve().live_entries()[..] else { panic!() };
    assert!(entry["id"] == corrected && entry["personal"] == true && entry["pinned"] == true);
    assert_ne!(server.remember("Be very terse."), corrected);
}

#[test]
fn a_personal_memory_cannot_retire_the_teams() {
    let project = Project::new();
    let mut server = project.team_checkout("repo").serve();
    let shared = server.remember("We use tabs.");
    let own = json!({"text": "I like spaces.", "personal": true, "supersedes": shared});
    assert_mentions(server.refusal("booboo_remember", own), &["the project's", "forget"]);
    assert_eq!(server.live_texts(), ["We use tabs."]);
}

#[test]
fn a_credential_stays_in_the_clone() {
    let project = Project::new();
    let repo = project.team_checkout("repo");
    let mut server = repo.serve();
    let old = server.remember("Log in as admin.");
    let answer = server
        .call("booboo_remember", json!({"text": "Log in.", "title": "postgres://app:sesame@db", "supersedes": old}));
    assert_mentions(&answer["warnings"], &["credential", "not shared"]);
    repo.run(&["memory", "share"]);
    repo.commit();
    assert!(!shared_text(&repo).contains("sesame"));
    assert_eq!(repo.clone_to("other").serve().live_texts(), [""; 0]);
}

#[test]
fn each_project_of_a_monorepo_has_its_own_memories() {
    let project = Project::new();
    let repo = project.checkout("repo", &[("web/boop.json", "{}"), ("api/boop.json", "{}")]);
    repo.within("web/src").serve().remember("Of the web.");
    repo.serve().remember("Of the whole.");
    repo.git("clean -fdx");
    let texts = |folder: &str| repo.within(folder).serve().live_texts().concat();
    assert_eq!(["web", "api", "."].map(texts), ["Of the web.", "", "Of the whole."]);
}

#[test]
fn a_project_keeps_its_memories_when_git_moves_it_or_takes_its_config_file() {
    let project = Project::new();
    let repo = project.checkout("repo", &[("web/a.md", "A page.")]);
    let web = repo.within("web");
    web.run(&["init"]);
    web.serve().remember("Kept.");
    let wrong = web.serve().remember("Wrong.");
    repo.git("stash -u");
    assert_eq!(web.serve().live_texts(), ["Kept.", "Wrong."]);
    assert_mentions(repo.run(&["status"]), &["project@web.journal.jsonl has entries"]);
    web.serve().call("forget", json!({"id": wrong}));
    repo.git("stash pop");
    assert_eq!(web.serve().live_texts(), ["Kept."]);

    web.serve().call("booboo_report", json!({"text": "Only in this clone."}));
    repo.commit();
    repo.git("mv web site");
    assert_eq!(repo.within("site").serve().live_texts(), ["Kept.", "Only in this clone."]);
}

#[test]
fn earlier_journals_are_read_where_they_lie_and_outlast_git_clean() {
    let project = Project::new();
    let repo = project.tree("repo");
    repo.write("docs/a.md", "okapi").run(&[
        "call",
        "--corpus",
        "docs",
        "booboo_remember",
        r#"{"text": "In the data folder."}"#,
    ]);
    let beside = repo.write("boop.json", r#"{"corpus": ["docs"]}"#).serve().remember("Beside the config file.");
    let journal = fs::read(repo.path("boop.journal.jsonl")).unwrap();
    repo.git("init -b main");
    repo.git("add boop.json docs");
    let mut server = repo.serve();
    server.remember("New.");
    assert_eq!(fs::read(repo.path("boop.journal.jsonl")).unwrap(), journal);
    repo.git("clean -fdx");
    assert_eq!(server.live_texts(), ["Beside the config file.", "In the data folder.", "New."]);

    repo.write("boop.journal.jsonl", journal);
    let early = server.find("data folder").remove(0);
    repo.run(&["memory", "forget", &beside, &early]);
    assert_eq!(repo.run(&["compact"]).matches("removed 1").count(), 3);
    assert!(!fs::read_to_string(repo.path("boop.journal.jsonl")).unwrap().contains("Beside"));
    assert_eq!(server.live_texts(), ["New."]);
}

#[test]
fn the_default_journal_does_not_depend_on_the_order_of_the_sources() {
    let project = Project::new();
    project.write("a/a.md", "x").write("b/b.md", "x");
    project.serve(&["--corpus", "b", "--corpus", "a"]).remember("Kept.");
    assert_eq!(project.serve(&["--corpus", "a", "--corpus", "b"]).live_texts(), ["Kept."]);
}

#[test]
fn a_named_journal_is_the_only_copy_and_is_missed_if_it_loses_entries() {
    let project = Project::new();
    let repo = project.team_checkout("repo");
    let mut server = Server::start(&mut repo.command(&["mcp", "--journal", "notes.jsonl"]));
    server.remember("Committed.");
    repo.commit();
    let forgotten = server.remember("Forgotten.");
    server.call("forget", json!({"id": forgotten}));
    repo.run(&["compact", "--journal", "notes.jsonl"]);
    server.remember("Uncommitted.");
    assert!(server.status()["ok"] == true && repo.git("status --short --ignored") == " M notes.jsonl\n");
    repo.git("stash");
    assert_mentions(&server.call("recall", json!({}))["gaps"], &["notes.jsonl", "1 of its entries have vanished"]);
    assert_mentions(&server.status()["problems"], &["notes.jsonl", "Restore"]);
    repo.git("stash pop");
    assert_eq!(server.status()["ok"], true);
}

#[test]
fn git_clean_during_compaction_loses_no_write() {
    let project = Project::new();
    let repo = project.checkout("repo", &[("notes.jsonl", "")]);
    let mut server = Server::start(&mut repo.command(&["mcp", "--journal", "notes.jsonl"]));
    let mut kept = Vec::new();
    std::thread::scope(|scope| {
        // A compaction whose draft is cleaned away fails, and changes nothing.
        let compactor =
            scope.spawn(|| (0..25).for_each(|_| drop(repo.command(&["compact", "--journal", "notes.jsonl"]).output())));
        scope.spawn(|| {
            (0..100).for_each(|_| drop(project.command_of("git", &["-C", "repo", "clean", "-fdxq"]).output()))
        });
        while !compactor.is_finished() {
            let mistake = server.remember("A mistake.");
            server.call("forget", json!({"id": mistake}));
            kept.push(format!("Fact {:05}.", kept.len()));
            server.remember(kept.last().unwrap());
        }
    });
    assert_eq!(server.live_texts(), kept);
}

#[test]
fn a_bad_shared_file_is_named_and_costs_no_other_memory() {
    let project = Project::new();
    let repo = project.team_checkout("repo");
    let file = |id: &str| format!("{:#}", json!({"node": {"id": id, "type": "memory", "data": {"text": id}}}));
    let folder = repo.within(".boop/memories");
    folder.write("good.json", format!("\u{feff}{}", file("good").replace('\n', "\r\n"))).write("README.md", "Ours.");
    folder.write("cut.json", &file("cut")[..30]).write("empty.json", "").write("other.json", r#"{"a": 1}"#);
    folder.write("conflict.json", format!("<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> x\n", file("ours"), file("theirs")));
    folder.write("huge.json", file("huge") + &" ".repeat(2 << 20)).write("folder.json/inner.json", file("inner"));
    #[cfg(unix)]
    std::os::unix::fs::symlink(
        project.write("outside.json", file("outside")).path("outside.json"),
        folder.path("link.json"),
    )
    .unwrap();

    let mut server = repo.serve();
    assert_eq!(server.live_texts(), ["good"]);
    let warnings = server.status()["warnings"].to_string();
    assert_mentions(
        &warnings,
        &["cut.json", "empty.json", "other.json", "merge conflict", "limit of 1 MiB", "folder.json"],
    );
    assert!(!warnings.contains("README") && (cfg!(windows) || warnings.contains("link.json is a symbolic link")));
    assert_mentions(&server.call("recall", json!({}))["gaps"], &[".boop/memories"]);
    folder.write("conflict.json", file("ours")).write("good.json", file("better"));
    eventually(|| server.live_texts() == ["better", "ours"]);
    assert_eq!(server.holders_of("Ours"), [""; 0]);
}

#[test]
fn a_shared_file_that_a_formatter_has_rewritten_is_the_same_entry() {
    let project = Project::new();
    let repo = project.team_checkout("repo");
    repo.serve().remember("Café.");
    let (file, text) = repo.shared_files().remove(0);
    let mut line: serde_json::Value = serde_json::from_str(&text).unwrap();
    line.sort_all_objects();
    fs::write(&file, line.to_string().replace('é', "\\u00e9")).unwrap();
    assert_eq!(repo.serve().status()["warnings"], json!([]));
    fs::write(&file, text.replace("Café", "Tea")).unwrap();
    let mut server = repo.serve();
    assert_mentions(&server.status()["warnings"], &["says something else"]);
    assert_eq!(server.live_texts(), ["Café."]);
}

#[test]
#[cfg(unix)]
fn nothing_in_a_checkout_leads_a_write_outside_it() {
    use std::os::unix::fs::symlink;
    let project = Project::new();
    let victim = project.checkout("victim", &[]);
    victim.serve().remember("The victim's.");
    let untouched = || fs::read(victim.path(".git/boop/project.journal.jsonl")).unwrap();
    let before = untouched();

    let repo = project.team_checkout("repo");
    symlink(project.tree("outside").path(""), repo.path(".boop")).unwrap();
    assert_mentions(
        &repo.serve().call("booboo_remember", json!({"text": "Saved."}))["warnings"],
        &["saved in this clone", "symbolic link"],
    );
    assert_eq!(project.path("outside").read_dir().unwrap().count(), 0);

    fs::remove_dir_all(repo.path(".git/boop")).unwrap();
    symlink(victim.path(".git/boop"), repo.path(".git/boop")).unwrap();
    assert_mentions(repo.serve().refusal("booboo_remember", json!({"text": "Refused."})), &["nothing was saved"]);

    let gitfile = project.tree("gitfile");
    gitfile.write(".git", "gitdir: ../victim/.git\n");
    let commondir = project.tree("commondir");
    commondir.write(".git/commondir", "../../victim/.git\n");
    for archive in [&gitfile, &commondir] {
        let mut server = archive.serve();
        server.remember("Of the archive.");
        assert_eq!(server.live_texts(), ["Of the archive."]);
    }
    assert_mentions(&gitfile.serve().status()["warnings"], &["does not name this checkout"]);
    assert_eq!(untouched(), before);
}
