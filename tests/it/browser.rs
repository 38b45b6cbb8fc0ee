//! `boop view` as a person uses it.

use serde_json::json;

use crate::{
    site::Site,
    support::*,
    webdriver::{Browser, ENTER},
};

fn open(site: &Site) -> Browser {
    let browser = Browser::start();
    browser.open(&site.address);
    browser
}

#[test]
#[ignore = "needs Chromium"]
fn search_the_graph_and_the_org() {
    let project = Project::new();
    let site = Site::of(&project, &["--config", EXAMPLE_CONFIG]);
    let browser = open(&site);
    browser.fill("[name=q]", &format!("promoting replicas{ENTER}"));
    assert_mentions(browser.text_of("#hits mark"), &["Promote", "replica"]);
    assert_mentions(browser.text_of("#payload"), &["of 2,000 tokens", "handbook/failover.md"]);
    browser.follow("#hits h3 a", "Database failover");
    assert_mentions(browser.text_of(".cited"), &["Fence the old primary"]);
    assert!(!browser.text_of(".cited").contains("unreachable"));
    assert_mentions(browser.text_of("aside"), &["handbook/on-call.md", "handbook/checkout.md"]);
    browser.back();
    assert_eq!(browser.evaluate("document.querySelector('[name=q]').value"), "promoting replicas");

    browser.follow("nav a", "Graph");
    browser.follow("svg a", "Lead");
    browser.follow("svg a", "Payments");
    browser.follow("svg a", "Ledger");
    assert_mentions(browser.text_of("h1"), &["Ledger"]);
    browser.fill("[name=to]", &format!("web{ENTER}"));
    let stops = browser.evaluate("[...document.querySelectorAll('.chain a')].map(stop => stop.ariaLabel)");
    assert!(stops.as_array().unwrap().len() > 2 && stops[0].as_str().unwrap().contains("Ledger"), "{stops}");

    browser.follow("nav a", "Org");
    browser.follow(".tree a", "Payments");
    assert_mentions(browser.text_of("#agent"), &["Never edit a ledger entry.", "Write down why", "from Lead", "sql"]);
    browser.follow("nav a", "Health");
    browser.follow("a", "List the files");
    assert_mentions(browser.text_of("main"), &["Healthy", "Every file is searched"]);
    browser.assert_kept_to(&site.address);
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

    browser.follow("a", "Show all");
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
fn other_peoples_text_stays_text() {
    const ODD: &str = r#"ibis "'></title></textarea></svg><script>document.title = 'taken'</script><img src=http://127.0.0.1:1/a> ![a](http://127.0.0.1:1/b) [a](javascript:alert(1))"#;
    let project = Project::new();
    let id = "javascript:alert(1)//\"><b>";
    let wide =
        |number: usize| json!({"id": format!("n{number}"), "label": "W貘".repeat(200), "layer": format!("l{number}")});
    let mut nodes: Vec<_> = (0..25).map(wide).collect();
    let links: Vec<_> = nodes.iter().map(|node| json!({"source": id, "target": node["id"], "type": ODD})).collect();
    nodes.push(json!({"id": id, "label": ODD, "type": ODD, "layer": ODD, "data": {ODD: ODD}}));
    project.write_json("g.json", json!({"meta": {"root": id}, "nodes": nodes, "links": links}));
    project
        .write_json("o.json", json!({"root": id, "title": ODD, "agents": [{"id": id, "name": ODD, "rules": [ODD]}]}));
    project.write("d/a.md", format!("# {ODD}\n\n{ODD}"));
    let flags = ["--corpus", "d", "--snapshot", "g.json", "--org", "o.json"];
    let memory = json!({"text": ODD, "kind": ODD, "agent": id, "about": ["d/a.md"]});
    let memory = project.serve(&flags).call("booboo_remember", memory)["node"]["id"].take();
    let memory = serde_urlencoded::to_string([("id", memory.as_str())]).unwrap();

    let site = Site::of(&project, &flags);
    let browser = open(&site);
    let of_memory = ["entry", "correct", "forget"].map(|page| format!("{page}?{memory}"));
    let pages = ["search?q=ibis", "document?id=d/a.md", "org", "memory", "path?from=ibis&to=n3", "graph?q=ibis"];
    for page in of_memory.iter().map(String::as_str).chain(pages).chain(["graph"]) {
        browser.open(&format!("{}{page}", site.address));
        assert_mentions(browser.evaluate("document.body.textContent"), &["<script>"]);
        assert_eq!(browser.evaluate("document.querySelectorAll('script, main img').length"), 0, "{page}");
        assert_eq!(browser.evaluate("[...document.links].filter(link => link.origin != location.origin).length"), 0);
        assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true, "{page}");
    }
    let overlaps = "(labels => labels.filter(a => labels.some(b => a != b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length)";
    let labels = "[...document.querySelectorAll('.wide text')].map(label => label.getBoundingClientRect())";
    assert_eq!(
        (browser.evaluate(&format!("{labels}.length")), browser.evaluate(&format!("{overlaps}({labels})"))),
        (json!(41), json!(0))
    );
    browser.assert_kept_to(&site.address);
}

#[test]
#[ignore = "needs Chromium"]
fn no_page_is_wider_than_a_narrow_window() {
    let project = Project::new();
    let site = Site::of(&project, &["--config", EXAMPLE_CONFIG]);
    let browser = open(&site);
    browser.set_width(380);
    for page in
        ["search?q=charge", "document?id=payments/charge.rs", "graph?id=agent:payments", "org", "memory", "health"]
    {
        browser.open(&format!("{}{page}", site.address));
        assert_eq!(
            browser.evaluate("innerWidth == 380 && document.documentElement.scrollWidth <= 380"),
            true,
            "{page}"
        );
    }
}
