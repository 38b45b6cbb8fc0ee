//! Memories follow the code that they rest on, and come when it does.

use serde_json::{Value, json};

use crate::{checkout::Tree, support::*};

const LIMITS: &str = "MAX_GUESTS = 8\n\n\ndef split_bill(total):\n    return total // 2\n";
const OPS: &str = "# Ops\n\nTell the team first. Restart the primary before the replicas. Then write it down.\n";

/// A new server, whose index has every edit so far.
fn entry(tree: &Tree, id: &str) -> Value {
    tree.serve().live_entries().into_iter().find(|entry| entry["id"] == id).unwrap()
}

fn hook(tree: &Tree, event: Value) -> String {
    let file = std::fs::File::open(tree.project.write("event", event.to_string()).path("event")).unwrap();
    succeeded(tree.command(&["hook"]).stdin(file))
}

#[test]
fn a_move_is_followed_but_an_old_copy_is_no_move() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("limits.py", LIMITS), ("old.py", "MAX_GUESTS = 8\n"), ("ops.md", OPS)]);
    let mut server = tree.serve();
    let [guests, bill, restart] = [
        ("MAX_GUESTS is the fire officer's.", "limits.py"),
        ("split_bill rounds down.", "limits.py"),
        ("The primary is restarted before the replicas.", "ops.md"),
    ]
    .map(|(text, file)| server.save(json!({"text": text, "about": [file]})));
    tree.write("limits.py", "from till import split_bill\nMAX_GUESTS = 9\n")
        .write("ops.md", "# Ops\n\nSee the runbook.\n");
    tree.write("till.py", "def split_bill(total):\n    return total // 2  # Down.\n\n\nokapi = 1\n");
    tree.write("runbook.md", "- Restart the primary\n  before the replicas.\n");

    assert_eq!(
        entry(&tree, &guests)["changes"],
        json!([{"id": "limits.py", "lines": [2, 2], "text": "MAX_GUESTS = 9"}])
    );
    let mut server = tree.serve();
    for (id, file) in [(&bill, "till.py"), (&restart, "runbook.md")] {
        let moved = entry(&tree, id);
        assert_eq!((&moved["about"], &moved["changed"]), (&json!([file]), &Value::Null));
        assert_eq!(ids(&server.call("recall", json!({"about": file}))["entries"]), [id.as_str()]);
        assert_eq!(ids(&server.call("read", json!({"id": file}))["memories"]), [id.as_str()]);
    }
    assert_eq!(ids(&server.call("recall", json!({"about": "limits.py"}))["entries"]), [guests]);
    assert_eq!(server.find("okapi"), ["till.py", &bill]);

    let corrected = server.save(json!({"text": "split_bill floors.", "supersedes": bill}));
    tree.write("till.py", "okapi = 1\n");
    assert_eq!(entry(&tree, &corrected)["changes"], json!([{"id": "till.py", "gone": true}]));
}

#[test]
fn only_a_judgement_clears_a_flag_and_the_memory_then_holds_on_both_branches() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("limits.py", LIMITS)]);
    let text = "split_bill rounds down.";
    let id = tree.serve().save(json!({"text": text, "about": ["limits.py"]}));
    let is_flagged_with =
        |divisor: &str| !entry(tree.write("limits.py", LIMITS.replace('2', divisor)), &id)["changed"].is_null();
    assert!(is_flagged_with("3"));
    tree.serve().save(json!({"text": text, "pin": true}));
    for arguments in [&["memory", "pin", &id][..], &["memory", "pin", "--off", &id], &["memory", "pin", &id]] {
        tree.run(arguments);
    }
    assert!(is_flagged_with("3") && entry(&tree, &id)["pinned"] == true);
    assert_eq!(tree.serve().save(json!({"text": text, "supersedes": id})), id);
    assert_eq!(["3", "2", "4"].map(is_flagged_with), [false, false, true]);
    tree.run(&["memory", "edit", &id, "--title", "Rounding"]);
    assert_eq!(tree.serve().live_entries()[0]["changed"], json!(["limits.py"]));
}

#[test]
fn a_folder_or_a_file_that_is_left_out_need_only_be_there() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("till/a.py", LIMITS), (".gitignore", "dump.sql\n"), ("dump.sql", "a")]);
    let mut server = tree.serve();
    let id = server.save(json!({"text": "The till is seeded from the dump.", "about": ["till/", "dump.sql"]}));
    project.write("outside.txt", "a");
    for nothing in ["../outside.txt", "till/b.py"] {
        assert_mentions(server.refusal("booboo_remember", json!({"text": "No.", "about": [nothing]})), &["`about`"]);
    }
    assert_eq!(ids(&server.call("read", json!({"id": "till/a.py"}))["memories"]), [id.as_str()]);
    assert_eq!(entry(tree.write("dump.sql", "b"), &id)["changed"], Value::Null);
    std::fs::remove_file(tree.path("dump.sql")).unwrap();
    let flagged = entry(&tree, &id);
    assert_eq!((&flagged["about"], &flagged["changed"]), (&json!(["till", "dump.sql"]), &json!(["dump.sql"])));
}

#[test]
fn a_correction_keeps_what_it_does_not_give_but_no_title() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("limits.py", LIMITS), ("ops.md", OPS)]);
    tree.git("config user.name Tester");
    let arguments =
        json!({"text": "MAX_GUESTS is  7", "title": "Seven", "kind": "decision", "pin": true, "about": ["limits.py"]});
    let mut id = tree.serve().save(arguments);
    let mut edit = |arguments: &[&str]| {
        tree.run(&[&["memory", "edit", &id], arguments].concat());
        let [live] = &tree.serve().live_entries()[..] else { panic!("one memory is live") };
        id = live["id"].as_str().unwrap().to_owned();
        json!(["text", "title", "category", "pinned", "about", "author"].map(|key| &live[key]))
    };
    let text = "MAX_GUESTS is 7";
    assert_eq!(edit(&[text]), json!([text, text, "decision", true, ["limits.py"], "Tester"]));
    assert_eq!(
        edit(&["--title", "Guests", "--about", "ops.md"]),
        json!([text, "Guests", "decision", true, ["ops.md"], "Tester"])
    );
}

#[test]
fn a_superseded_entry_leaves_the_graph_and_two_successors_come_together() {
    let project = Project::new();
    let old =
        json!({"id": "old", "type": "memory", "label": "Okapi limit", "parent": "core", "data": {"text": "It is 5."}});
    let nodes = [json!({"id": "core", "type": "root", "label": "Core"}), old];
    project.write_json(
        "g.json",
        json!({"meta": {"root": "core"}, "nodes": nodes, "links": [{"source": "core", "target": "old"}]}),
    );
    let mut server = project.serve(&["--snapshot", "g.json"]);
    let [one, other] = ["Okapi limit of 10.", "Keep it at twenty."]
        .map(|text| server.save(json!({"text": text, "supersedes": "old"})));
    let found = server.call("search", json!({"query": "okapi"}))["results"].clone();
    let conflicts =
        Vec::from_iter(found.as_array().unwrap().iter().map(|hit| (hit["id"].clone(), hit["conflicts"].clone())));
    assert!(
        conflicts.contains(&(json!(one), json!([other]))) && conflicts.contains(&(json!(other), json!([one]))),
        "{found}"
    );

    assert_eq!(ids(&server.call("recall", json!({"query": "twenty"}))["entries"]), [&*other, &one]);

    let settled = server.save(json!({"text": "Okapi limit of 15.", "supersedes": format!("{one}, {other}")}));
    assert_eq!(server.live_entries()[0]["conflicts"], Value::Null);
    assert_eq!(ids(&server.call("booboo_search", json!({"query": "okapi"}))), [&*settled]);
    assert_eq!(ids(&server.call("booboo_neighbors", json!({"id": "core", "depth": 3}))["nodes"]), [settled]);
    assert_eq!(server.call("booboo_count", json!({"type": "memory"}))["total"], 1);
    for id in ["old", &one] {
        assert_eq!(server.call("booboo_path", json!({"from": "core", "to": id})), Value::Null);
        assert_eq!(server.call("booboo_node", json!({"id": id}))["superseded"], true);
    }
}

#[test]
fn the_hook_gives_a_file_s_memories_once_to_each_agent_and_opens_no_index() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("src/limits.py", LIMITS), ("src/other.py", "a = 1\n")]);
    tree.serve().save(json!({"text": "The fire officer set MAX_GUESTS.", "about": ["src/limits.py"]}));
    tree.write("src/limits.py", "from bounds import MAX_GUESTS\n").write("src/bounds.py", LIMITS);
    std::fs::remove_dir_all(project.path(".cache")).unwrap();
    let using = |tool: &str, file: &str, agent: Option<&str>| {
        let input = json!({"file_path": tree.path(file)});
        hook(
            &tree,
            json!({"hook_event_name": "PreToolUse", "session_id": "s", "agent_id": agent, "tool_name": tool, "tool_input": input}),
        )
    };
    for agent in [None, Some("helper")] {
        let mut said = String::new();
        eventually(|| {
            said = using("Read", "src/bounds.py", agent);
            !said.is_empty()
        });
        let output = &serde_json::from_str::<Value>(&said).unwrap()["hookSpecificOutput"];
        assert_eq!(Vec::from_iter(output.as_object().unwrap().keys()), ["hookEventName", "additionalContext"]);
        assert_mentions(&output["additionalContext"], &["fire officer", "about src/bounds.py"]);
        assert_eq!(using("Edit", "src/bounds.py", agent), "");
    }
    assert_eq!(
        [using("Read", "src/limits.py", Some("fourth")), using("Bash", "src/bounds.py", Some("third"))],
        ["", ""]
    );
    assert!(project.cache_files().iter().all(|file| file.extension().is_none_or(|extension| extension != "blocks")));

    assert_mentions(hook(&tree, json!({"hook_event_name": "SubagentStart"})), &["additionalContext", "get_context"]);
    for silent in [
        json!({"hook_event_name": "UserPromptSubmit", "prompt": "fire officer MAX_GUESTS", "source": "system"}),
        json!({"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": [7]}),
        json!({"hook_event_name": "Elsewhere", "more": {}}),
    ] {
        assert_eq!(hook(&tree, silent), "");
    }
}

#[test]
fn a_type_is_watched_with_its_impl_and_a_later_copy_hides_no_edit() {
    let project = Project::new();
    let rust = "pub struct KeepAlive(u32);\n\nimpl KeepAlive {\n    fn new() -> Self {\n        Self(15)\n    }\n}\n";
    let tree = project.checkout("shop", &[("alive.rs", rust)]);
    let id = tree.serve().save(json!({"text": "KeepAlive pings often.", "about": ["alive.rs"]}));
    tree.write("backup.rs", rust).write("alive.rs", rust.replace("15", "45"));
    assert_mentions(&entry(&tree, &id)["changes"], &["alive.rs", "Self(45)"]);
}

#[test]
fn a_definition_that_moves_and_is_edited_shows_its_change_and_holds_on_the_old_branch() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("limits.py", LIMITS), ("a.py", "def main():\n    a()\n")]);
    tree.write("b.py", "def main():\n    b()\n");
    let text = "split_bill rounds down.";
    let id = tree.serve().save(json!({"text": text, "about": ["limits.py"]}));
    let main = tree.serve().save(json!({"text": "`main` runs first.", "about": ["a.py"]}));
    tree.write("limits.py", "").write("a.py", "").write("till.py", LIMITS.replace('2', "3"));
    assert_eq!(entry(&tree, &main)["changes"], json!([{"id": "a.py", "gone": true}]));
    assert_eq!(entry(&tree, &id)["about"], json!(["till.py"]));
    assert_mentions(tree.run(&["memory", "--changed"]), &["a change to till.py:4-5", "|     return total // 3"]);
    assert_eq!(ids(&tree.serve().call("read", json!({"id": "till.py"}))["memories"]), [id.as_str()]);

    tree.serve().save(json!({"text": text, "supersedes": id}));
    assert_eq!(entry(&tree, &id)["changed"], Value::Null);
    std::fs::remove_file(tree.path("till.py")).unwrap();
    let on_old_branch = entry(tree.write("limits.py", LIMITS), &id);
    assert_eq!((&on_old_branch["about"], &on_old_branch["changed"]), (&json!(["limits.py"]), &Value::Null));
}

#[test]
fn the_hook_s_cache_shows_every_write_and_keeps_nothing_that_is_erased() {
    let project = Project::new();
    let tree = project.checkout("shop", &[("src/limits.py", LIMITS)]);
    let is_cached = |text: &str| {
        let holds = |file| String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).contains(text);
        project.cache_files().into_iter().any(holds)
    };
    // Asks until the answer comes from a cache that has `text`.
    let said_from_cache = |text: &str| {
        let input = json!({"file_path": tree.path("src/limits.py")});
        let mut said = String::new();
        eventually(|| {
            let was_cached = is_cached(text);
            said = hook(&tree, json!({"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": input}));
            was_cached && !said.is_empty()
        });
        said
    };
    let old = tree.serve().save(json!({"text": "MAX_GUESTS is the okapi's.", "about": ["src/limits.py"]}));
    tree.serve().save(json!({"text": "The folder is frozen.", "about": ["src"], "pin": true}));
    assert_mentions(said_from_cache("okapi"), &["okapi", "frozen", "pinned"]);

    let [tapir, zebra] = ["MAX_GUESTS is the tapir's.", "MAX_GUESTS is the zebra's."]
        .map(|text| tree.serve().save(json!({"text": text, "supersedes": old})));
    let said = said_from_cache("zebra");
    assert_mentions(&said, &[&format!("IN CONFLICT with {tapir}"), &format!("IN CONFLICT with {zebra}")]);
    assert!(!said.contains("okapi"));

    tree.run(&["memory", "forget", &zebra]);
    tree.run(&["compact"]);
    assert!(!is_cached("zebra") && !said_from_cache("tapir").contains("zebra"));
}

#[test]
fn a_memory_about_settings_rests_on_its_own_item() {
    let project = Project::new();
    let item = |name: &str, interval: &str| {
        format!("  - ecosystem: {name}\n    folder: /\n    schedule:\n      interval: {interval}\n")
    };
    let settings = |actions, npm| format!("updates:\n{}{}", item("actions", actions), item("npm", npm));
    let tree = project.checkout("shop", &[("bot.yml", &settings("monthly", "monthly"))]);
    let id = tree.serve().save(json!({"text": "The bot checks npm monthly.", "about": ["bot.yml"]}));
    let is_flagged = |actions, npm| !entry(tree.write("bot.yml", settings(actions, npm)), &id)["changed"].is_null();
    assert_eq!([is_flagged("weekly", "monthly"), is_flagged("monthly", "weekly")], [false, true]);
}

#[test]
fn a_memory_rests_on_the_front_matter_that_it_states() {
    let project = Project::new();
    let page =
        |status, day, engine| format!("---\nstatus: {status}\nreviewed: {day}\n---\nOrders are kept in {engine}.\n");
    let tree = project.checkout("shop", &[("adr.md", &page("accepted", "Monday", "Postgres"))]);
    let id = tree.serve().save(json!({"text": "We accepted that orders are kept in Postgres.", "about": ["adr.md"]}));
    let change =
        |status, day, engine| entry(tree.write("adr.md", page(status, day, engine)), &id)["changes"][0].clone();
    assert_eq!(change("accepted", "Friday", "Postgres"), Value::Null);
    assert_eq!(change("rejected", "Monday", "Postgres")["text"], "status: rejected");
    assert_eq!(change("accepted", "Monday", "Redis")["text"], "Orders are kept in Redis.");
}

#[test]
fn a_number_that_is_spelled_out_rests_on_the_line_that_has_its_digits() {
    let project = Project::new();
    let code = |wait: &str| {
        let uses = (0..9).map(|number| format!("def get{number}(timeout=default):\n    pass\n\n")).collect::<String>();
        format!("def idle():\n    return 'in seconds'\n\n{uses}DEFAULT = Timeout(timeout={wait})\n")
    };
    let tree = project.checkout("shop", &[("limits.py", &code("5.0"))]);
    let id = tree.serve().save(json!({"text": "The default timeout is five seconds.", "about": ["limits.py"]}));
    assert_mentions(&entry(tree.write("limits.py", code("10.0")), &id)["changes"], &["timeout=10.0"]);
    let listed = |path| tree.run(&["memory", "--about", path]).contains("five seconds");
    assert_eq!([listed("limits.py"), listed("other.py")], [true, false]);
}

#[test]
fn to_point_a_memory_at_a_namesake_is_no_move() {
    let project = Project::new();
    let limit = |value: u32| format!("def limit():\n    return {value}\n");
    let tree = project.checkout("shop", &[("a.py", &limit(10)), ("b.py", &limit(20))]);
    let id = tree.serve().save(json!({"text": "`limit` is twenty.", "about": ["a.py"]}));
    tree.run(&["memory", "edit", &id, "--about", "b.py"]);
    assert_eq!(entry(tree.write("b.py", limit(10)), &id)["changed"], json!(["b.py"]));
}

#[test]
fn the_hook_follows_a_method_out_of_an_emptied_file_into_another_class() {
    let project = Project::new();
    let class = |name: &str| format!("class {name}:\n    def settle(self):\n        return 7\n");
    let tree = project.checkout("shop", &[("a.py", &class("Till"))]);
    tree.serve().save(json!({"text": "`Till.settle` is the okapi's.", "about": ["a.py"]}));
    tree.write("a.py", "").write("b.py", class("Register"));
    let event =
        json!({"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": tree.path("b.py")}});
    eventually(|| {
        let is_cached =
            project.cache_files().iter().any(|file| file.extension().is_some_and(|ending| ending == "anchored"));
        hook(&tree, event.clone()).contains("okapi") && is_cached
    });
}
