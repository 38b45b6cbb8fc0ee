//! Snapshots and org files: good, bad and changing.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const GRAPH: [&str; 2] = ["--snapshot", "g.json"];

fn snapshot(label: &str) -> Value {
    json!({"meta": {"root": "r"}, "nodes": [{"id": "r", "type": "root", "label": label, "data": {"about": ["An ibis."]}}]})
}

#[test]
fn an_invalid_snapshot_or_org_names_the_culprit() {
    let project = Project::new();
    let agents = |agents: Value| json!({"root": "a", "agents": agents});
    for (flag, content, expected) in [
        ("--snapshot", json!({"nodes": []}), "meta.root"),
        ("--snapshot", json!({"meta": {"root": "top"}, "nodes": []}), "\"top\""),
        (
            "--snapshot",
            json!({"meta": {"root": "r"}, "nodes": [{"id": "r"}, {"label": "Lost"}]}),
            "node 2 (label \"Lost\")",
        ),
        (
            "--snapshot",
            json!({"meta": {"root": "r"}, "nodes": [{"id": "r"}, {"id": "r"}]}),
            "nodes 1 and 2 both have the id \"r\"",
        ),
        ("--org", agents(json!([{"id": "a"}, {"id": "a"}])), "the id \"a\""),
        ("--org", agents(json!([{"id": "a"}, {"id": "b", "parent": "z"}])), "agent \"b\" is \"z\""),
        ("--org", agents(json!([{"id": "a"}, {"id": "b", "parent": "b"}])), "agent \"b\" is its own ancestor"),
    ] {
        assert_mentions(project.write_json("f.json", content).fail(&["status", flag, "f.json"]), &["f.json", expected]);
    }
    project.write_json("f.json", json!({"meta": {"root": "r"}, "nodes": [{"id": "r", "layer": "odd"}], "links": [{"source": "r", "target": "z"}]}));
    assert_mentions(
        project.run(&["status", "--snapshot", "f.json"]),
        &["no `type`", "no `label`", "\"odd\"", "link 1 is ignored"],
    );
}

#[test]
fn changes_show_in_the_next_call_and_a_broken_file_keeps_its_last_good_copy() {
    let project = Project::new();
    let org = |rule: &str| json!({"root": "a", "agents": [{"id": "a", "rules": [rule]}]});
    project.write_json("g.json", snapshot("One")).write_json("o.json", org("One"));
    let mut server = project.serve(&["--snapshot", "g.json", "--org", "o.json"]);
    let seen = |server: &mut Server| {
        [
            server.call("booboo_node", json!({"id": "r"}))["label"].take(),
            server.call("booboo_boot", json!({"agent": "a"}))["rules"][0].take(),
        ]
    };
    assert_eq!(seen(&mut server), ["One", "One"]);
    project.write("g.json", format!("\u{feff}{:#}", snapshot("Two"))).write_json("o.json", org("Two"));
    assert_eq!(seen(&mut server), ["Two", "Two"]);
    assert_eq!(server.find("two"), ["r"]);
    project.write("g.json", "{").write("o.json", "{");
    assert_eq!(seen(&mut server), ["Two", "Two"]);
    assert_mentions(&server.status()["problems"], &["g.json", "o.json"]);
    assert_eq!(project.serve(&GRAPH).find("two"), ["r"]);
}

#[test]
fn a_truncated_compiled_graph_is_rebuilt() {
    let project = Project::new();
    project.write_json("g.json", snapshot("One")).run(&["index", "--snapshot", "g.json"]);
    let compiled =
        project.cache_files().into_iter().find(|file| file.extension() == Some("compiled".as_ref())).unwrap();
    fs::write(&compiled, &fs::read(&compiled).unwrap()[..100]).unwrap();
    assert_eq!(project.serve(&GRAPH).call("booboo_stats", json!({}))["nodes"], 1);
}

#[test]
fn a_document_and_a_node_with_one_id_are_one_result() {
    let project = Project::new();
    project
        .write_json("g.json", snapshot("One"))
        .write_json("c.json", json!([{"id": "r", "text": "The ibis document."}]));
    assert_eq!(project.serve(&GRAPH).call("read", json!({"id": "r"}))["text"], "An ibis.");
    let found = project.serve(&["--snapshot", "g.json", "--corpus", "c.json"]).call("search", json!({"query": "ibis"}));
    assert_eq!((ids(&found["results"]), &found["results"][0]["kind"]), (vec!["r".into()], &json!("document")));
}

#[test]
fn a_walk_stops_at_its_budget_and_a_bad_date_is_an_error() {
    let project = Project::new();
    let mut server = project.serve(&["--config", EXAMPLE_CONFIG]);
    let around = server.call("booboo_neighbors", json!({"id": "shop", "depth": 6, "max_tokens": 200}));
    assert!(around["truncated"] == true && !ids(&around["nodes"]).is_empty() && around.to_string().len() <= 800);
    assert_mentions(server.refusal("booboo_count", json!({"since": "last week"})), &["`since`", "2026-03-01"]);
    assert_mentions(server.refusal("booboo_boot", json!({"agent": "payment"})), &["Did you mean \"payments\""]);
}

#[test]
fn long_data_is_cut_to_fit_a_budget() {
    let project = Project::new();
    let node = |number: usize| json!({"id": format!("n{number}"), "label": "Page", "data": {"text": "word ".repeat(4000), "tags": ["a"]}});
    let link = |number: usize| json!({"source": "n0", "target": format!("n{number}"), "type": "cites"});
    let (nodes, links) = (Value::from_iter((0..=20).map(node)), Value::from_iter((1..=20).map(link)));
    project.write_json("g.json", json!({"meta": {"root": "n0"}, "nodes": nodes, "links": links}));
    let mut server = project.serve(&GRAPH);
    let mut within = |tool: &str, mut arguments: Value, max_tokens: usize| {
        arguments["max_tokens"] = max_tokens.into();
        let answer = server.call(tool, arguments);
        assert!((max_tokens * 3..=max_tokens * 4).contains(&answer.to_string().len()), "{answer}");
        answer
    };
    let around = within("booboo_neighbors", json!({"id": "n0"}), 2000);
    assert_eq!(
        (ids(&around["nodes"]).len(), &around["truncated"], &around["center"]["truncated"]),
        (20, &json!(false), &json!(true))
    );
    assert_eq!(within("booboo_neighbors", json!({"id": "n0"}), 200)["truncated"], true);
    let found = within("booboo_search", json!({"query": "page"}), 500);
    assert_eq!((&found[0]["truncated"], &found[0]["data"]["tags"]), (&json!(true), &json!(["a"])));
    let path = within("booboo_path", json!({"from": "n1", "to": "n2", "links": true}), 200);
    assert_eq!((ids(&path).len(), &path[2]["via"]), (3, &link(2)));
    assert_eq!(server.call("booboo_neighbors", json!({"id": "n0"}))["center"], node(0));
}

#[test]
fn ranked_neighbours_go_by_weight_and_then_by_links() {
    let project = Project::new();
    let nodes = json!([{"id": "r"}, {"id": "plain"}, {"id": "linked"}, {"id": "heavy", "weight": 0.5}, {"id": "far"}]);
    let link = |[source, target]: [&str; 2]| json!({"source": source, "target": target});
    let links =
        [["r", "plain"], ["r", "linked"], ["heavy", "r"], ["r", "heavy"], ["r", "r"], ["linked", "far"]].map(link);
    project.write_json("g.json", json!({"meta": {"root": "r"}, "nodes": nodes, "links": links}));
    let around = project.serve(&GRAPH).call("booboo_neighbors", json!({"id": "r", "ranked": true, "limit": 2}));
    assert_eq!((ids(&around["nodes"]), &around["total"]), (vec!["heavy".into(), "linked".into()], &json!(3)));
}

#[test]
fn a_long_array_in_the_center_leaves_room_for_its_neighbours() {
    let project = Project::new();
    let nodes =
        json!([{"id": "hub", "data": {"notes": vec!["a note of some length, ".repeat(3); 300]}}, {"id": "leaf"}]);
    let graph = json!({"meta": {"root": "hub"}, "nodes": nodes, "links": [{"source": "hub", "target": "leaf"}]});
    let around = project
        .write_json("g.json", graph)
        .serve(&["--snapshot", "g.json"])
        .call("booboo_neighbors", json!({"max_tokens": 2000}));
    assert_eq!((ids(&around["nodes"]), &around["center"]["truncated"]), (vec!["leaf".to_owned()], &json!(true)));
}
