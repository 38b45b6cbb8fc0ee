//! One suite for every engine.

use serde_json::{Value, json};

use crate::support::*;

/// A corpus that is indexed by one config file, and served by another.
struct Engine {
    project: Project,
    server: Server,
}

impl Engine {
    fn new(retrieval: Value) -> Self {
        let project = Project::new();
        project.write(
            "d/start.md",
            "# Start\n\nThe egret is described in [[Notes]], and was seen from the Marsh Queen at dawn.\n",
        );
        project.write(
            "d/sub/notes.md",
            "---\ncategory: Birds\n---\n# Notes\n\nWhite, with `parseHttpHeader` and 知识图谱.\n",
        );
        project.write("d/vast.txt", format!("{}The bittern booms.\n", "Reeds and more reeds.\n\n".repeat(2000)));
        project.write("d/atlas.pdf", crate::samples::pdf(&["Contents.", "The dunlin."]));
        let records = json!([
            {"id": "boat", "title": "Marsh Queen", "outcome": "failed", "tags": ["x", "y"], "text": "A ferry, and an ibis."},
            {"id": "ask", "parent": "talk", "outcome": "solved", "text": "Where does the ibis nest?"},
            {"id": "reply", "parent": "talk", "text": "Upriver."},
            {"id": "i".repeat(600), "text": "A stork."},
        ]);
        project.write_json("c.json", records).write("many.jsonl", many_records("crane", 300));
        let corpus = json!(["d", "c.json", "many.jsonl"]);
        project.write_json("load.json", json!({"corpus": corpus, "retrieval": retrieval})).run(&[
            "index",
            "--config",
            "load.json",
        ]);
        // A cluster's server has no corpus of its own.
        project.write_json(
            "serve.json",
            json!({"corpus": (retrieval["adapter"] == "tantivy").then_some(corpus), "retrieval": retrieval}),
        );
        Self { server: project.serve(&["--config", "serve.json"]), project }
    }

    fn index(&self, flags: &[&str]) -> String {
        self.project.run(&[&["index", "--config", "load.json"], flags].concat())
    }
}

fn finds_and_filters(Engine { server, .. }: &mut Engine) {
    assert_eq!(
        (server.find("parse header")[0].as_str(), server.find("图谱")[0].as_str()),
        ("d/sub/notes.md", "d/sub/notes.md")
    );
    assert_eq!(server.call("search", json!({"query": "stork dodo"}))["unmatched"], json!(["dodo"]));
    assert_eq!(server.call("search", json!({"query": "dunlin"}))["results"][0]["page"], 2);
    assert_eq!(server.find("crane number7")[0], "r7");
    assert_eq!(server.search(json!({"query": "crane", "top_k": 100})).len(), 100);
    assert_eq!(server.search(json!({"query": "white egret", "category": "birds"})), ["d/sub/notes.md"]);
    assert_eq!(server.search(json!({"query": "white egret", "path": "d/sub"})), ["d/sub/notes.md"]);
    assert_eq!(server.search(json!({"query": "ibis", "where": {"tags": "y"}})), ["boat"]);
    assert_eq!(ids(&server.call("search_writeups", json!({"query": "ibis", "only_solved": true}))), ["ask", "reply"]);
    assert_eq!(server.find(&(0..1500).map(|number| format!("number{} ", number % 400)).collect::<String>()).len(), 5);
    assert_eq!(server.status()["documents"], 308);
}

fn reads_and_follows_links(Engine { server, .. }: &mut Engine) {
    let payload = server.call("get_context", json!({"query": "egret dawn"}));
    assert_eq!(ids(&payload["documents"]), ["d/start.md", "boat", "d/sub/notes.md"]);
    assert_eq!(payload["documents"][1]["via"], "d/start.md");
    assert_eq!(server.call("read", json!({"id": "d/start.md"}))["links"], json!(["d/sub/notes.md", "boat"]));
    assert_eq!(server.call("read", json!({"id": "d/sub/notes.md"}))["backlinks"], json!(["d/start.md"]));
    assert_eq!(server.call("read", json!({"id": "d/vast.txt", "from_line": 4001}))["text"], "The bittern booms.");
    assert_eq!(server.call("read", json!({"id": "i".repeat(600)}))["text"], "A stork.");
    assert_mentions(server.refusal("read", json!({"id": "d/strat.md"})), &["Did you mean \"d/start.md\""]);
    let id = server.remember("The bittern is rare.");
    assert_eq!(server.find("bittern rare"), [&id, "d/vast.txt"]);
}

fn finds_every_line_and_near_words(Engine { server, .. }: &mut Engine) {
    assert_eq!(server.call("usages", json!({"symbol": "crane"}))["counts"]["mentions"], 300);
    assert_eq!(server.call("usages", json!({"symbol": "ittern boom"}))["mentions"]["d/vast.txt"][0][0], 4001);
    assert_eq!(server.call("search", json!({"query": "bitetrn"}))["did_you_mean"], json!({"bitetrn": "bittern"}));
    assert_mentions(server.call("read", json!({"id": "d"})), &["d/sub/notes.md", "d/start.md"]);
}

fn follows_changes(engine: &mut Engine) {
    engine.project.write("d/vast.txt", "Now short, with a heron.").write("many.jsonl", many_records("crane", 299));
    let printed = engine.index(&[]);
    assert!(!printed.contains("OpenSearch") || printed.contains("sent 1 block, and deleted 4"), "{printed}");
    eventually(|| engine.server.find("heron bittern 299") == ["d/vast.txt"]);
    assert_eq!(engine.server.call("read", json!({"id": "d/vast.txt"}))["text"], "Now short, with a heron.");

    let Engine { project, server } = engine;
    let mut rebuild = Running(
        project
            .command(&["index", "--rebuild", "--config", "load.json"])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap(),
    );
    eventually(|| {
        assert_eq!(
            server.find("heron number298")[..2]
                .iter()
                .filter(|id| ["d/vast.txt", "r298"].contains(&id.as_str()))
                .count(),
            2
        );
        rebuild.0.try_wait().unwrap().inspect(|status| assert!(status.success())).is_some()
    });
    assert_mentions(project.write("c.json", "[{").fail(&["index", "--config", "load.json"]), &["c.json"]);
    assert_eq!(server.find("ferry"), ["boat"]);
}

macro_rules! suite {
    ($($(#[$attribute:meta])* $engine:ident: $retrieval:expr;)*) => {$(
        mod $engine {
            use super::*;
            suite!(@cases [$(#[$attribute])*] $retrieval; finds_and_filters reads_and_follows_links finds_every_line_and_near_words follows_changes);
        }
    )*};
    (@cases $attributes:tt $retrieval:expr; $($case:ident)*) => {$(suite!(@case $attributes $retrieval; $case);)*};
    (@case [$($attribute:tt)*] $retrieval:expr; $case:ident) => {
        #[test]
        $($attribute)*
        fn $case() {
            super::$case(&mut Engine::new($retrieval));
        }
    };
}

suite! {
    tantivy: json!({"adapter": "tantivy"});
    #[ignore = "needs OpenSearch"]
    opensearch: json!({
        "adapter": "opensearch", "shards": 3, "index": format!("test-{}", uuid::Uuid::new_v4()),
        "url": std::env::var("BOOP_TEST_OPENSEARCH").expect("set BOOP_TEST_OPENSEARCH"),
    });
}
