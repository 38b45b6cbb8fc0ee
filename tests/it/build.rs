//! `boop build`.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus_examples");

pub fn snapshot_at(path: impl AsRef<std::path::Path>) -> Value {
    let mut snapshot: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    snapshot["meta"]["generated"].take();
    snapshot
}

pub fn links(snapshot: &Value) -> Vec<String> {
    let describe = |link: &Value| ["source", "type", "target"].map(|key| link[key].as_str().unwrap()).join(" ");
    snapshot["links"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn the_example_snapshot_is_what_its_build_file_gives() {
    let project = Project::new();
    for name in ["booboo.config.yaml", "systems.json"] {
        project.write(name, fs::read(format!("{EXAMPLES}/{name}")).unwrap());
    }
    assert_mentions(project.run(&["build"]), &["1 walled"]);
    assert_eq!(snapshot_at(project.path("brain.json")), snapshot_at(format!("{EXAMPLES}/brain.json")));
}

#[test]
fn sources_are_merged_walled_and_linked() {
    let project = Project::new();
    let nodes = json!([
        {"id": "a", "label": "Ay", "layer": "extra", "parent": "core", "data": {"text": "See [[Bee|it]], [[hush1]] and [[nothing]].", "__wall": "open"}},
        {"id": "b", "label": "Bee", "parent": "hush1", "data": {"dump": "x".repeat(4001)}},
        {"id": "a", "label": "Repeat"},
        {"id": "lone", "parent": "core"},
        {"id": "hush1", "cluster": "private"},
        {"id": "hush2", "data": {"__wall": "private"}},
    ]);
    project.write_json("in.json", json!({"nodes": nodes, "links": [{"source": "a", "target": "hush2", "type": "x"}]}));
    project.write("docs/one.md", "# One\n[two](sub/two.md), [[Two]] and [[hush3]]").write("docs/sub/two.md", "# Two");
    project.write("docs/hush3.md", "---\ncluster: [Private]\n---\nhush");
    let sources = "sources: [{adapter: json, path: in.json}, {adapter: corpus, path: docs}]";
    project.write(
        "booboo.config.yaml",
        format!("root: {{id: core}}\nlayers: [{{name: top}}]\nwalls: [private]\nwikilinks: true\n{sources}"),
    );
    assert_mentions(project.run(&["build"]), &["3 walled", "1 repeated"]);

    let snapshot = snapshot_at(project.path("brain.json"));
    assert!(!snapshot.to_string().contains("hush") && !snapshot.to_string().contains("__wall"), "{snapshot}");
    assert_eq!(ids(&snapshot["nodes"]), ["core", "a", "b", "lone", "docs/one.md", "docs/sub/two.md"]);
    assert_eq!(
        links(&snapshot),
        ["docs/one.md authored docs/sub/two.md", "core spine a", "core spine lone", "a authored b"]
    );
    assert_eq!(snapshot["meta"]["layers"], json!([{"name": "top"}, {"name": "extra"}, {"name": "knowledge"}]));
    assert_eq!(snapshot["meta"]["quality"], json!({"authored": 2, "orphans": 1, "dumps": 1}));

    for broken in [
        "---\ncluster: private\ntitle: [\n---\n",
        "---\ncluster:private\n---\n",
        "\n---\ncluster: private\n---\n",
        "---\ncluster: private\n",
    ] {
        project.write("docs/hush3.md", format!("{broken}hush"));
        assert_mentions(project.fail(&["build"]), &["docs/hush3.md", "may be walled"]);
    }
}

#[test]
fn a_failed_build_names_the_key_and_leaves_the_old_snapshot() {
    let project = Project::new();
    project.write("brain.json", "old").write("bad.json", r#"{"nodes": [{"label": "x"}]}"#);
    for (rest, expected) in [
        ("wall: [private]\nsources: []", "`wall`"),
        ("sources: [{adapter: postgres, url: x, nodes: [{table: t, layer: l, id: i, wall_feild: w}]}]", "wall_feild"),
        ("sources: [{adapter: json, path: bad.json}]", "node 1 has no `id`"),
        ("sources: [{adapter: json, path: brain.json}]", "overwrite"),
        ("sources:\n- adapter: postgres\n  url: ${NO_SUCH_URL}", "NO_SUCH_URL"),
        ("sources:\n- adapter: postgres\n  url: postgres://me:hunter2@127.0.0.1:bad/db", "`url`"),
        ("sources:\n- url: postgres://me:hunter2@127.0.0.1/db: [", "line 3"),
    ] {
        let message = project.write("booboo.config.yaml", format!("root: {{id: core}}\n{rest}")).fail(&["build"]);
        assert_mentions(&message, &["booboo.config.yaml", expected]);
        assert!(!message.contains("hunter2"));
        assert_eq!(fs::read(project.path("brain.json")).unwrap(), b"old");
    }
}

#[test]
fn a_sources_layers_keep_their_order_and_colours() {
    let project = Project::new();
    let layers =
        json!([{"name": "top", "color": "#f00", "label": "Top"}, {"name": "spare"}, {"name": "low", "color": "#00f"}]);
    project.write_json("in.json", json!({"meta": {"layers": layers}, "nodes": [{"id": "a", "layer": "low"}]}));
    for (own, expected) in [("", layers.clone()), ("layers: [{name: mine}]", json!([{"name": "mine"}, layers[2]]))] {
        project
            .write(
                "booboo.config.yaml",
                format!("root: {{id: core}}\nsources: [{{adapter: json, path: in.json}}]\n{own}"),
            )
            .run(&["build"]);
        assert_eq!(snapshot_at(project.path("brain.json"))["meta"]["layers"], expected);
    }
    let nodes = json!([{"id": "a", "layer": "low"}, {"id": "b", "layer": "top", "cluster": "secret"}]);
    project.write_json("in.json", json!({"meta": {"layers": layers}, "nodes": nodes}));
    let plan = "root: {id: core}\nwalls: [secret]\nsources: [{adapter: json, path: in.json}]";
    project.write("booboo.config.yaml", plan).run(&["build"]);
    assert!(!snapshot_at(project.path("brain.json")).to_string().contains("top"));
}

#[test]
#[cfg(unix)]
fn a_new_snapshot_follows_the_umask_and_a_rebuilt_one_keeps_its_permissions() {
    use std::os::unix::fs::MetadataExt;
    for (first, expected) in [("022", 0o644), ("077", 0o600)] {
        let project = Project::new();
        project.write("booboo.config.yaml", "root: {id: core}\nsources: []");
        for umask in [first, "002"] {
            succeeded(&mut project.command_of("sh", &["-c", &format!("umask {umask}; '{BOOP}' build")]));
            assert_eq!(project.path("brain.json").metadata().unwrap().mode() & 0o777, expected);
        }
    }
}
