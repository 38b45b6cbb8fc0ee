//! A real OpenSearch, set up and treated as people do. `.ci/services` says what the variables hold.

use reqwest::Method;
use serde_json::{Value, json};

use crate::{site::request, support::*};

const CONFIG: [&str; 2] = ["--config", "my.json"];

struct Cluster {
    project: Project,
    index: String,
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("set {name}"))
}

#[track_caller]
fn ask(method: Method, path: &str, body: Value) -> Value {
    let url = format!("{}/{path}", variable("BOOP_TEST_OPENSEARCH"));
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let reply = request(method, &url, &[("content-type", "application/json")], body);
    assert_eq!(reply.status, 200, "{}", reply.text);
    reply.text.parse().unwrap()
}

impl Cluster {
    fn with(mut retrieval: Value) -> Self {
        let index = format!("test-{}", uuid::Uuid::new_v4());
        retrieval["adapter"] = "opensearch".into();
        retrieval["index"] = index.clone().into();
        if retrieval["url"].is_null() {
            retrieval["url"] = variable("BOOP_TEST_OPENSEARCH").into();
        }
        let project = Project::new();
        project
            .write("c.jsonl", many_records("ibis", 3))
            .write_json("my.json", json!({"corpus": "c.jsonl", "retrieval": retrieval}));
        Self { project, index }
    }

    fn run(&self, command: &[&str]) -> String {
        self.project.run(&[command, &CONFIG].concat())
    }

    fn fail(&self, command: &[&str]) -> String {
        self.project.fail(&[command, &CONFIG].concat())
    }

    /// The settings of each index that boop has made for it.
    fn indexes(&self) -> Vec<Value> {
        let found = ask(Method::GET, &format!("{}*/_settings", self.index), Value::Null);
        found.as_object().unwrap().values().map(|index| index["settings"]["index"].clone()).collect()
    }
}

#[test]
#[ignore = "needs OpenSearch"]
fn an_authority_of_its_own_can_be_named() {
    let url = variable("BOOP_TEST_OPENSEARCH_TLS");
    let authority = |name: &str| format!("{}/{name}", variable("BOOP_TEST_CERTIFICATES"));
    assert_mentions(Cluster::with(json!({"url": url})).fail(&["index"]), &["certificate", "ca_file"]);
    assert_mentions(
        Cluster::with(json!({"url": url, "ca_file": authority("other-ca.pem")})).fail(&["index"]),
        &["certificate"],
    );
    assert_mentions(Cluster::with(json!({"url": url, "ca_file": "c.jsonl"})).fail(&["index"]), &["c.jsonl", "PEM"]);
    Cluster::with(json!({"url": url, "ca_file": authority("ca.pem")})).run(&["index"]);
}

/// These settings hold for the tests that run meanwhile too, which must not mind.
#[test]
#[ignore = "needs OpenSearch"]
fn a_cluster_with_three_zones_and_no_expensive_queries() {
    let awareness = json!({"attributes": "zone", "balance": true, "force": {"zone": {"values": "a,b,c"}}});
    let settings = json!({"search.allow_expensive_queries": false, "cluster.routing.allocation.awareness": awareness});
    ask(Method::PUT, "_cluster/settings", json!({"transient": settings}));

    let cluster = Cluster::with(json!({}));
    cluster.run(&["index"]);
    cluster.project.write("c.jsonl", many_records("ibis", 2));
    assert_mentions(cluster.run(&["index"]), &["sent 0 blocks, and deleted 1"]);
    assert_mentions(cluster.fail(&["call", "read", r#"{"id": "r11"}"#]), &["Did you mean \"r1\""]);

    let named = Cluster::with(json!({"replicas": 2}));
    named.run(&["index"]);
    assert_eq!(named.indexes()[0]["number_of_replicas"], "2");
    assert_mentions(Cluster::with(json!({"replicas": 1})).fail(&["index"]), &["awareness"]);
    ask(
        Method::PUT,
        "_cluster/settings",
        json!({"transient": {"search.*": null, "cluster.routing.allocation.awareness.*": null}}),
    );
}

#[test]
#[ignore = "needs OpenSearch"]
fn a_reindexed_copy_is_an_error_until_it_is_loaded_again() {
    let original = Cluster::with(json!({}));
    original.run(&["index"]);
    let copy = Cluster::with(json!({}));
    ask(Method::PUT, &copy.index, json!({"settings": {"number_of_replicas": 2}}));
    ask(
        Method::POST,
        "_reindex?refresh=true",
        json!({"source": {"index": original.index}, "dest": {"index": copy.index}}),
    );
    assert_mentions(copy.fail(&["search", "ibis"]), &["_reindex", "boop index"]);
    copy.run(&["index"]);
    assert_mentions(copy.run(&["search", "number1"]), &["r1"]);
    assert_eq!(copy.indexes().len(), 1);
}

#[test]
#[ignore = "needs OpenSearch"]
fn a_refusal_gives_the_clusters_reason_and_a_failed_load_leaves_no_index() {
    let cluster = Cluster::with(json!({}));
    cluster.run(&["index"]);
    ask(Method::PUT, &format!("{}/_settings", cluster.index), json!({"index.blocks.read_only": true}));
    assert_mentions(cluster.fail(&["index", "--rebuild"]), &["403", "read-only"]);
    assert_eq!(cluster.indexes().len(), 1);
    assert_mentions(cluster.run(&["search", "number1"]), &["r1"]);
}

#[test]
#[ignore = "needs OpenSearch"]
fn a_rebuild_during_a_snapshot_goes_into_service_and_the_old_index_is_deleted_later() {
    let cluster = Cluster::with(json!({}));
    cluster.run(&["index"]);
    let repository = format!("_snapshot/{}", cluster.index);
    let throttled = json!({"location": cluster.index, "max_snapshot_bytes_per_sec": "100b", "chunk_size": "100b"});
    ask(Method::PUT, &repository, json!({"type": "fs", "settings": throttled}));
    ask(Method::PUT, &format!("{repository}/slow"), json!({"indices": cluster.index, "include_global_state": false}));
    cluster.project.write("c.jsonl", many_records("heron", 3));
    cluster.run(&["index", "--rebuild"]);
    assert_mentions(cluster.run(&["search", "heron"]), &["r1"]);
    assert_eq!(cluster.indexes().len(), 2);
    ask(Method::DELETE, &format!("{repository}/slow"), Value::Null);
    cluster.run(&["index"]);
    assert_eq!(cluster.indexes().len(), 1);
}

#[test]
#[ignore = "needs OpenSearch"]
fn a_source_that_has_become_empty_keeps_its_documents_until_a_rebuild() {
    let cluster = Cluster::with(json!({}));
    cluster.run(&["index"]);
    cluster.project.write("c.jsonl", "");
    assert_mentions(cluster.fail(&["index"]), &["c.jsonl", "--rebuild"]);
    assert_mentions(cluster.run(&["search", "number1"]), &["r1"]);
    cluster.run(&["index", "--rebuild"]);
}
