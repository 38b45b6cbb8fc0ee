//! `boop hook` helps, and never gets in the way.

use axum::{http::StatusCode, response::IntoResponse};
use serde_json::{Value, json};

use crate::{mock::mock_server, support::*};

fn hook(project: &Project, input: impl ToString, flags: &[&str]) -> String {
    let file = std::fs::File::open(project.write("event", input.to_string()).path("event")).unwrap();
    succeeded(project.command(&["hook"]).args(flags).env("CLAUDE_PROJECT_DIR", project.path("p")).stdin(file))
}

fn event(name: &str, key: &str, value: &str) -> Value {
    json!({"hook_event_name": name, "session_id": "s", "cwd": "/", key: value})
}

/// On a busy machine the hook may run out of time, which uses up nothing.
fn first_answer(project: &Project, event: &Value) -> String {
    let mut text = String::new();
    eventually(|| {
        text = hook(project, event, &[]);
        !text.is_empty()
    });
    text
}

#[test]
fn it_says_each_thing_once_until_the_session_is_cleared() {
    let project = Project::new();
    project
        .write("p/boop.json", r#"{"corpus": ["d"]}"#)
        .write("p/d/a.md", "Promote the quokka replica.\u{1b}[2J")
        .write("p/d/b.md", "Yes, go ahead. The limit is 20.");
    let mut server = project.serve(&["--config", "p/boop.json"]);
    server.call("booboo_remember", json!({"text": "Ask first. ".repeat(500), "pin": true}));
    server.call("booboo_remember", json!({"text": "The limit is 20.", "about": ["d/b.md"]}));
    server.call("booboo_report", json!({"text": "Stopped at step 4."}));
    server.remember("Lunch is at noon.");
    project.write("p/d/b.md", "Yes, go ahead. The limit is 10.").run(&["index", "--config", "p/boop.json"]);

    let start = first_answer(&project, &event("SessionStart", "source", "startup"));
    assert_mentions(&start, &["Reference material", "Ask first.", "step 4", "OUT OF DATE"]);
    assert!(start.len() <= 3200 && !start.contains("Lunch"));
    assert_eq!(hook(&project, event("SessionStart", "source", "resume"), &[]), "");
    let question = event("UserPromptSubmit", "prompt", "How do I promote the quokka?");
    let answer = first_answer(&project, &question);
    assert!(answer.contains("d/a.md:1-1") && !answer.contains('\u{1b}'));
    for silent in [
        question,
        event("UserPromptSubmit", "prompt", "yes, go ahead"),
        event("UserPromptSubmit", "prompt", "rename the replica variable in my parser"),
    ] {
        assert_eq!(hook(&project, silent, &[]), "");
    }
    assert_eq!(first_answer(&project, &event("SessionStart", "source", "clear")), start);
}

#[test]
fn it_offers_what_a_prompt_names_and_is_silent_on_routine() {
    let project = Project::new();
    project
        .write("p/boop.json", r#"{"corpus": ["d"]}"#)
        .write("p/d/till.py", "def settle_order(order):\n    return order.total\n")
        .write("p/d/work.md", "Run the tests, and then commit and push your changes.");
    project.run(&["index", "--config", "p/boop.json"]);
    let prompt = |text| json!({"hook_event_name": "UserPromptSubmit", "prompt": text});
    for naming in
        ["since Tuesday's deploy, settle_order feels sluggish for Danish customers", "what is wrong at d/till.py:2"]
    {
        assert_mentions(first_answer(&project, &prompt(naming)), &["def settle_order"]);
    }
    assert_eq!(hook(&project, prompt("run the tests, then commit and push"), &[]), "");
}

#[test]
fn it_exits_0_whatever_is_wrong() {
    let project = Project::new();
    let start = event("SessionStart", "source", "startup");
    assert_eq!(hook(&project, &start, &[]), "");
    project.write("p/boop.json", "{broken");
    for (input, flags) in [(start.to_string(), &[][..]), (start.to_string(), &["--no-such-flag"]), ("[1".into(), &[])] {
        assert_eq!(hook(&project, input, flags), "");
    }
}

#[test]
fn it_offers_new_text_at_once_and_no_old_conversion() {
    let project = Project::new();
    let page =
        |day: &str| format!("<!doctype html><html><body><p>We review the tapir pipeline on {day}.</p></body></html>");
    project
        .write("p/boop.json", r#"{"corpus": ["d"]}"#)
        .write("p/d/deploy.md", "We deploy the okapi service on Mondays.");
    project.write("p/d/review.html", page("Mondays")).run(&["index", "--config", "p/boop.json"]);
    let prompt = |text| json!({"hook_event_name": "UserPromptSubmit", "prompt": text});
    assert_mentions(first_answer(&project, &prompt("review tapir pipeline")), &["Mondays"]);

    project.write("p/d/deploy.md", "We deploy the okapi service on Fridays.").write("p/d/review.html", page("Fridays"));
    assert_mentions(first_answer(&project, &prompt("deploy okapi service")), &["Fridays"]);
    assert_eq!(hook(&project, prompt("review tapir pipeline"), &[]), "");

    project.write("p/d/deploy.md", "We deploy the okapi service on Sundays.");
    let _busy = project.lock_indexes();
    assert_eq!(hook(&project, prompt("deploy okapi service"), &[]), "");
}

#[test]
fn memories_are_offered_while_opensearch_fails() {
    let project = Project::new();
    let url = mock_server(|_, _, _| StatusCode::FORBIDDEN.into_response());
    let config = json!({"retrieval": {"adapter": "opensearch", "url": url}});
    project.write("p/a.md", "").write_json("my.json", config);
    project.serve(&["--config", "my.json"]).remember("Promote the quokka replica first.");
    let prompt = event("UserPromptSubmit", "prompt", "promote the quokka replica");
    let config = project.path("my.json");
    eventually(|| hook(&project, &prompt, &["--config", config.to_str().unwrap()]).contains("replica first"));
}
