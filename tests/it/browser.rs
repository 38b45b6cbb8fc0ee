//! `boop view` as a person uses it.

use serde_json::json;

use crate::{
    site::Site,
    support::*,
    webdriver::{Browser, ENTER},
};

pub fn open(site: &Site) -> Browser {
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

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Chromium"]
fn the_browser_is_started_on_a_private_page_that_leads_to_the_site() {
    use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

    let project = Project::new();
    project.write("bin/xdg-open", format!("#!/bin/sh\necho \"$@\" > '{}'\n", project.path("opened").display()));
    fs::set_permissions(project.path("bin/xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = project.command(&["view"]);
    command.env("PATH", project.path("bin")).stdout(Stdio::null()).stderr(Stdio::null());
    let _site = Running(command.spawn().unwrap());
    let opened = || fs::read_to_string(project.path("opened")).unwrap_or_default();
    eventually(|| opened().ends_with('\n'));
    assert_eq!(fs::metadata(opened().trim()).unwrap().permissions().mode() & 0o777, 0o600);

    let browser = Browser::start();
    browser.open(&format!("file://{}", opened().trim()));
    eventually(|| browser.text_of("main").contains("There is nothing to search yet"));
}

#[test]
#[ignore = "needs Chromium"]
fn after_back_the_form_matches_the_results() {
    let project = Project::new();
    let site = Site::of(&project, &["--config", EXAMPLE_CONFIG]);
    let browser = open(&site);
    browser.fill("[name=q]", &format!("charge{ENTER}"));
    browser.click("summary", "Filters");
    browser.fill("[name=path]", "handbook");
    browser.choose("[name=kind]", "Documents");
    browser.fill("[name=q]", &format!("ledger{ENTER}"));
    browser.back();
    eventually(|| browser.text_of("#hits").contains("charge.rs"));
    assert_eq!(["q", "path", "kind"].map(|name| browser.value_of(&format!("[name={name}]"))), ["charge", "", ""]);
}

#[test]
#[ignore = "needs Chromium"]
fn an_empty_list_of_hits_says_why() {
    let project = Project::new();
    project.write("d/birds/a.md", "Egrets wade.").write("d/birds/b.md", "Egrets nest.");
    let site = Site::of(&project, &["--corpus", "d"]);
    let browser = open(&site);
    let says = |page: &str, parts: &[&str]| {
        browser.open(&format!("{}{page}", site.address));
        assert_mentions(browser.text_of("main"), parts);
    };
    says("search?q=egrets&path=d/brids", &["no document is at or below", "Did you mean \"d/birds\""]);
    says("search?q=egrets&since=2020-01-01", &["2 matches have no date"]);
    says("search?q=egrest", &["Nothing matches", "Did you mean Egrets?"]);
    says("search?q=egrets&category=fish&kind=document", &["Search without “Category: fish”"]);
    assert!(!browser.text_of("#hits").contains("Kind"));
    browser.follow("a", "Search without");
    assert_eq!(browser.count("#hits li"), 2);
}

#[test]
#[ignore = "needs Chromium"]
fn a_lower_budget_leaves_out_more_and_a_bad_one_is_refused() {
    let project = Project::new();
    let site = Site::of(project.write("r.jsonl", many_records("egret", 300)), &["--corpus", "r.jsonl"]);
    let browser = open(&site);
    browser.open(&format!("{}search?q=egret&budget=2000", site.address));
    let [more, less] = ["8,000", "200"].map(|budget| {
        browser.fill("[name=budget]", &format!("{budget}{ENTER}"));
        let omitted: u32 = browser.text_of("#omitted").replace(|c: char| !c.is_ascii_digit(), "").parse().unwrap();
        let sent = browser.text_of("#hits .sent").lines().filter(|badge| *badge == "in the payload").count();
        (omitted, sent, browser.count(".packed li"))
    });
    assert!(more.0 < less.0, "{more:?} {less:?}");
    assert_eq!((more.1, less.1 as u64), (10, less.2));
    assert_mentions(browser.text_of("#hits"), &["not in the payload"]);
    for bad in ["50", "2k", "-1", "99999"] {
        browser.fill("[name=budget]", &format!("{bad}{ENTER}"));
        assert_mentions(browser.text_of("#payload [role=alert]"), &["from 200 to 25,000", bad]);
        assert_eq!((browser.value_of("[name=budget]"), browser.count("#hits li")), (json!(bad), 10));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_health_page_names_a_broken_source_and_counts_rightly() {
    let project = Project::new();
    project.write("d/a.md", "Egrets.").write("d/a.bin", [0; 99]).write("r.json", r#"[{"text": "Ibises."}]"#);
    let site = Site::of(&project, &["--corpus", "d", "--corpus", "r.json"]);
    let browser = open(&site);
    browser.follow("nav a", "Health");
    assert_mentions(browser.text_of(".card .meta"), &["1 document\n", "1 passage\n", "left out: 1 binary file\n"]);
    std::fs::remove_file(project.path("d/a.bin")).unwrap();
    project.write("r.json", "[{");
    eventually(|| site.page("health").contains("Not healthy"));
    browser.follow("a", "List the files");
    assert_mentions(browser.text_of("#left-out ~ *"), &["Not searched in full: r.json", "r.json"]);
    assert!(!browser.text_of("main").contains("Every file is searched"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_path_between_namesakes_offers_a_choice() {
    let project = Project::new();
    let nodes = [("eu-db", "Orders"), ("us-db", "Orders"), ("shop", "Shop"), ("old", "Shop front")];
    let nodes = nodes.map(|(id, label)| json!({"id": id, "label": label, "type": "system"}));
    let links = json!([{"source": "shop", "target": "eu-db"}, {"source": "eu-db", "target": "us-db"}]);
    project.write_json("g.json", json!({"meta": {"root": "shop"}, "nodes": nodes, "links": links}));
    let site = Site::of(&project, &["--snapshot", "g.json"]);
    let browser = open(&site);
    browser.open(&format!("{}path?from=Shop&to=orders", site.address));
    assert_mentions(browser.text_of("#choice"), &["eu-db", "us-db"]);
    assert_eq!(browser.count(".chain"), 0);
    browser.follow("#choice li:last-child a", "Orders");
    assert_mentions(browser.text_of("main"), &["2 links"]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_org_leads_to_its_nodes_and_an_observation_is_labelled() {
    let project = Project::new();
    let nodes = json!([
        {"id": "agent:lead", "label": "The lead"},
        {"id": "bucket:birds", "label": "All birds"},
        {"id": "o", "type": "observation", "data": {"kind": "sighting", "text": "An egret came."}},
    ]);
    project.write_json("g.json", json!({"meta": {"root": "agent:lead"}, "nodes": nodes, "links": []}));
    project.write_json("o.json", json!({"root": "lead", "agents": [{"id": "lead", "buckets": ["birds", "fish"]}]}));
    let site = Site::of(&project, &["--snapshot", "g.json", "--org", "o.json"]);
    let browser = open(&site);
    for (link, label) in [("Show in the graph", "The lead"), ("birds", "All birds")] {
        browser.follow("nav a", "Org");
        assert!(!browser.text_of("#agent a").contains("fish"));
        browser.follow("#agent a", link);
        assert_eq!(browser.text_of("h1"), label);
    }
    for page in ["memory", "search?q=egret", "entry?id=o"] {
        browser.open(&format!("{}{page}", site.address));
        assert_mentions(browser.text_of(".badge"), &["observation\nsighting"]);
    }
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
    let pages = [
        "search?q=ibis",
        "document?id=d/a.md",
        "org",
        "memory",
        "path?from=ibis&to=n3",
        "graph?q=ibis",
        "usages?q=ibis",
    ];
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
    let pages = ["document?id=payments/charge.rs", "document?id=.", "usages?q=MAX_ATTEMPTS", "graph?id=agent:payments"];
    for page in pages.into_iter().chain(["org", "memory", "health", "search?q=charge+ledger+database+refund"]) {
        browser.open(&format!("{}{page}", site.address));
        assert_eq!(
            browser.evaluate("innerWidth == 380 && document.documentElement.scrollWidth <= 380"),
            true,
            "{page}"
        );
    }
    assert!(browser.shows("#payload") && browser.shows("#hits li"));
}
