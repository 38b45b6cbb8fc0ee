//! Getting the default model, and running it.

use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::{mock::mock_server, support::*};

const SNAPSHOT: &str = "hub/models--Xenova--all-MiniLM-L6-v2/snapshots/751bff37182d3f1213fa05d7196b954e230abad9";

fn project() -> Project {
    let project = Project::new();
    project
        .write("d/leave.md", "Employees get twenty-five days of paid vacation.")
        .write("d/soup.md", "Lunch is soup.");
    project
}

#[test]
fn a_bad_download_leaves_no_file_and_offline_it_says_what_to_put_where() {
    let project = project();
    let endpoint = mock_server(|_, _, _| r#"{"version": "#.into_response());
    for (variable, value, expected) in [("HF_ENDPOINT", &*endpoint, "checksum"), ("HF_HUB_OFFLINE", "1", "OFFLINE")] {
        let command = |arguments: &[&str]| {
            let mut command = project.command(arguments);
            command.args(["--corpus", "d", "--semantic"]).env("HF_HOME", project.path("hf")).env(variable, value);
            command
        };
        assert_mentions(failed(&mut command(&["index"])), &[expected, "onnx/model_quantized.onnx", SNAPSHOT]);
        assert!(!project.path("hf").exists());
        assert_mentions(succeeded(&mut command(&["search", "soup", "--json"])), &["d/soup.md", "Only words"]);
    }
}

#[test]
fn a_found_config_file_may_only_use_the_model_that_is_there() {
    let project = project();
    let with = |embeddings: Value| project.write_json("boop.json", json!({"corpus": "d", "embeddings": embeddings}));
    assert_mentions(with(json!({"adapter": "local"})).fail(&["index"]), &["may not download", "--semantic"]);
    assert_mentions(with(json!({"adapter": "local", "path": "d"})).fail(&["index"]), &["--config"]);
    assert_mentions(project.fail(&["index", "--config", "boop.json"]), &["has no model.onnx"]);
    project.write("d/model.onnx", "junk").write("d/tokenizer.json", "junk");
    assert_mentions(project.fail(&["index", "--config", "boop.json"]), &["tokenizer.json"]);
    let server = json!({"adapter": "openai", "url": "http://127.0.0.1:1", "model": "m"});
    assert_mentions(with(server).fail(&["index"]), &["open connections"]);
}

#[test]
#[ignore = "downloads the model"]
fn init_gets_the_model_which_then_also_runs_from_a_folder() {
    let project = project();
    project.write("boop.json", "{\n  // Ours.\n  \"corpus\": \"d\"\n}\n");
    let network =
        std::env::vars().filter(|(name, _)| name.starts_with("SSL_") || name.to_uppercase().ends_with("_PROXY"));
    succeeded(project.command(&["init", "--semantic"]).envs(network));
    assert_mentions(std::fs::read_to_string(project.path("boop.json")).unwrap(), &["// Ours.", "embeddings"]);
    // A server answers while it embeds, and reports a gap until it is done.
    let embedded = |flags: &[&str]| {
        let mut server = project.serve(flags);
        eventually(|| server.call("search", json!({"query": "lunch"}))["gaps"].is_null());
        server
    };
    assert_eq!(embedded(&[]).find("how much holiday can staff take"), ["d/leave.md"]);

    let path = format!(".cache/huggingface/{SNAPSHOT}");
    let permissions = |path: &str| project.path(path).metadata().unwrap().permissions();
    assert_eq!(permissions(&format!("{path}/tokenizer.json")), permissions("d/soup.md"));
    project.write_json("my.json", json!({"corpus": "d", "embeddings": {"adapter": "local", "path": path}}));
    let mut server = embedded(&["--config", "my.json"]);
    assert_eq!(server.find("what is there to eat at noon"), ["d/soup.md"]);
    assert!(server.find("igneous basalt geology").is_empty() && server.find("\u{0}?").is_empty());

    let kinds_of_vectors = || {
        let caches = project.path(".cache/boop").read_dir().unwrap();
        caches.filter(|cache| cache.as_ref().unwrap().file_name().to_string_lossy().starts_with("vectors-")).count()
    };
    let before = kinds_of_vectors();
    project.write_json(&format!("{path}/1_Pooling/config.json"), json!({"pooling_mode": "cls"}));
    project.run(&["index", "--config", "my.json"]);
    assert_eq!(kinds_of_vectors(), before + 1);
}
