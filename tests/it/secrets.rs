//! Secrets in a folder reach no answer and no cache. Every one here is made up.

use std::fs;

use serde_json::json;

use crate::support::*;

const SECRET: &str = "u3Kd8Wq1Zr6Ym4Nb9Hx2Tc7Vf5Lp0Gs8Je4A";

fn with_secrets() -> Project {
    let project = Project::new();
    let key = format!("-----BEGIN PRIVATE KEY-----\n{SECRET}\n{SECRET}\n-----END PRIVATE KEY-----");
    project.write("docs/notes.md", format!("{key}\n\n# Birds\n\nThe heron waits.\n"));
    project.write("docs/app.yml", format!("pool: wombat\npassword: {SECRET}\n"));
    project.write(
        "docs/page.html",
        format!("<!doctype html><html><body><p>A tapir pushes with ghp_{SECRET}</p></body></html>"),
    );
    project.write("docs/prod.env.bak", format!("ANYTHING={SECRET}")).write("docs/deploy", key);
    project
}

#[test]
fn secrets_are_masked_and_lines_keep_their_numbers() {
    let project = with_secrets();
    project.run(&["index", "--corpus", "docs"]);
    let mut server = project.serve(&["--corpus", "docs"]);
    assert_eq!(server.find(SECRET), [""; 0]);
    let mut hit = |word: &str| server.call("search", json!({"query": word}))["results"][0].clone();
    let [heron, wombat, tapir] = ["heron", "wombat", "tapir"].map(&mut hit);
    assert!(heron["lines"] == json!([6, 8]) && heron["masked"].is_null(), "{heron}");
    assert!(wombat["text"] == "pool: wombat\npassword: [secret]" && wombat["masked"] == true, "{wombat}");
    assert!(tapir["text"] == "A tapir pushes with [secret]" && tapir["masked"] == true, "{tapir}");
    let mut page =
        |from_line| server.call("read", json!({"id": "docs/notes.md", "from_line": from_line}))["masked"] == true;
    assert_eq!([page(1), page(6)], [true, false]);

    let status = project.run(&["status", "--corpus", "docs", "--files"]);
    assert_eq!(status.matches("\nmasked ").count(), 3, "{status}");
    assert_mentions(status, &["2 likely secrets", "app.yml", "page.html"]);
    for file in project.cache_files() {
        let content = String::from_utf8_lossy(&fs::read(&file).unwrap()).to_lowercase();
        assert!(!content.contains(&SECRET.to_lowercase()), "{}", file.display());
    }
}

#[test]
fn only_a_config_file_that_is_named_may_keep_them() {
    let project = with_secrets();
    project.run(&["index", "--corpus", "docs"]);
    project.write_json("boop.json", json!({"corpus": [{"path": "docs", "secrets": "keep"}]}));
    assert_mentions(project.fail(&["status"]), &["secrets", "--config"]);
    project.run(&["index", "--config", "boop.json"]);
    assert_eq!(project.serve(&["--config", "boop.json"]).holders_of(SECRET).len(), 5);
}

#[test]
fn a_new_secret_is_no_change_to_a_memory_about_its_line() {
    let project = with_secrets();
    let mut server = project.serve(&["--corpus", "docs"]);
    server.call("booboo_remember", json!({"text": "The password is set here.", "about": ["docs/app.yml"]}));
    let mut changed = || server.call("recall", json!({"changed": true}))["total"].clone();
    project.write("docs/app.yml", "pool: wombat\npassword: sesame\n");
    assert_eq!(changed(), 0);
    project.write("docs/app.yml", "pool: wombat\n");
    assert_eq!(changed(), 1);
}
