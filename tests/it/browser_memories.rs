//! Judging and changing memories in `boop view`.

use serde_json::{Value, json};

use crate::{browser::open, site::Site, support::*};

fn live(server: &mut Server) -> Vec<Value> {
    server.call("recall", json!({}))["entries"].as_array().unwrap().clone()
}

#[test]
#[ignore = "needs Chromium"]
fn reviewing_a_memory_shows_in_another_process() {
    let project = Project::new();
    let flags = ["--corpus", "d"];
    let mut server = project.write("d/client.md", "The client stops after 20 redirects.").serve(&flags);
    server.call("booboo_remember", json!({"text": "The client stops after 20 redirects.", "about": ["d/client.md"]}));
    let mut latest = || server.call("recall", json!({}))["entries"][0].clone();
    project.write("d/client.md", "The client stops after 10 redirects.");
    eventually(|| latest()["changed"].is_array());

    let site = Site::of(&project, &flags);
    let browser = open(&site);
    browser.follow("nav a", "Memory");
    browser.follow("a", "may be out of date");
    browser.follow(".flagged a", "Correct");
    browser.fill("textarea", "The client stops after 10 redirects.");
    browser.follow("button", "Save");
    assert_eq!(
        (latest()["text"].take(), latest()["changed"].is_null()),
        (json!("The client stops after 10 redirects."), true)
    );

    assert_mentions(browser.text_of("main"), &["Saved", "10 redirects"]);
    browser.follow("nav a", "Memory");
    browser.follow("button", "Pin");
    assert_eq!(latest()["pinned"], true);
    project.write("d/client.md", "The client gives up after 10 redirects.");
    eventually(|| latest()["changed"].is_array() && site.page("memory").contains("which has changed"));
    browser.follow("nav a", "Memory");
    browser.follow("button.primary", "Confirm");
    assert!(latest()["changed"].is_null() && latest()["pinned"] == true);

    let read_only = Site::of(&project, &["--corpus", "d", "--no-write"]);
    let id = latest()["id"].as_str().unwrap().to_owned();
    for page in ["forget", "unpin"] {
        assert_eq!(read_only.post(page, &[], &[("id", &id)]).status, 403);
    }
    browser.follow("a", "Forget");
    assert!(latest().is_object());
    browser.assert_kept_to(&site.address);

    browser.open(&format!("{}memory", read_only.address));
    assert_mentions(browser.text_of("article"), &["10 redirects"]);
    assert_eq!(browser.text_of("article button, article .button"), "");
    browser.assert_kept_to(&read_only.address);

    browser.open(&format!("{}forget?id={id}", site.address));
    browser.follow("button", "Forget it");
    assert!(latest().is_null());
    browser.assert_kept_to(&site.address);
}

#[test]
#[ignore = "needs Chromium"]
fn a_flag_leads_to_the_changed_lines_and_outlasts_a_pin() {
    let project = Project::new();
    let source = |limit: u32| format!("{}def follow():\n    redirect_limit = {limit}\n", "# Filler.\n\n".repeat(200));
    let mut server = project.write("d/client.py", source(20)).serve(&["--corpus", "d"]);
    let memory = json!({"text": "`follow` has a redirect_limit of 20.", "about": ["d/client.py"], "kind": "decision", "title": "Twenty"});
    server.call("booboo_remember", memory);
    project.write("d/client.py", source(10));
    eventually(|| live(&mut server)[0]["changed"].is_array());

    let site = Site::of(&project, &["--corpus", "d"]);
    let browser = open(&site);
    browser.follow("nav a", "Memory");
    assert_mentions(browser.text_of(".change"), &["redirect_limit = 10"]);
    browser.follow(".change a", "d/client.py, line");
    assert!(browser.text_of(".cited").contains("redirect_limit = 10") && browser.shows(".cited"));

    browser.follow("aside button", "Pin");
    assert_mentions(browser.text_of("aside .flagged"), &["pinned", "may be out of date"]);
    assert!(live(&mut server)[0]["changed"].is_array());

    browser.follow("aside a", "Correct");
    browser.fill("textarea", "`follow` has a redirect_limit of 10.");
    browser.follow("button", "Save");
    assert_mentions(browser.text_of("aside article"), &["decision", "pinned", "About", "d/client.py"]);
    let corrected = &live(&mut server)[0];
    assert!(corrected["changed"].is_null() && !corrected.to_string().contains("Twenty"), "{corrected}");
}

#[test]
#[ignore = "needs Chromium"]
fn a_double_click_is_one_success() {
    let project = Project::new();
    let mut server = project.serve(&[]);
    server.call("booboo_report", json!({"text": "Deployed."}));
    let site = Site::of(&project, &[]);
    let browser = open(&site);
    browser.follow("nav a", "Memory");
    browser.follow("a", "Correct");
    browser.fill("textarea", "Deployed twice.");
    browser.double_click("Save");
    assert_mentions(browser.text_of("[role=status]"), &["Saved"]);
    assert_eq!(live(&mut server).len(), 1);

    browser.follow("a", "Forget");
    browser.double_click("Forget it");
    assert_mentions(browser.text_of("[role=status]"), &["Forgotten"]);
    assert_eq!((browser.count("[role=alert]"), live(&mut server).len()), (0, 0));
}

#[test]
#[ignore = "needs Chromium"]
fn forgetting_a_superseded_memory_says_that_its_correction_stays() {
    let project = Project::new();
    let mut server = project.serve(&[]);
    let old = server.remember("Egrets fly north.");
    server.call("booboo_remember", json!({"text": "Egrets fly south.", "supersedes": old}));
    let site = Site::of(&project, &[]);
    let browser = open(&site);
    browser.open(&format!("{}entry?id={old}", site.address));
    browser.follow("a", "Forget");
    assert_mentions(browser.text_of("main"), &["What replaced it stays"]);
    browser.follow("button", "Forget it");
    assert_mentions(browser.text_of("main"), &["The older text is forgotten", "Egrets fly south."]);
    assert_eq!((live(&mut server).len(), site.get(&format!("entry?id={old}")).status), (1, 404));
}
