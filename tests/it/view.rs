//! What `boop view` answers, without a browser.

use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    http::Http,
    samples,
    site::{Site, request},
    support::*,
};

const DOCS: [&str; 2] = ["--corpus", "d"];

fn live_texts(server: &mut Server) -> Vec<Value> {
    server.call("recall", json!({}))["entries"].as_array().unwrap().iter().map(|entry| entry["text"].clone()).collect()
}

#[test]
fn only_this_machines_browser_with_the_secret_gets_in() {
    let project = Project::new();
    let mut server = project.serve(&[]);
    let id = server.remember("Keep me.");
    let site = Site::of(&project, &[]);
    let origin = site.address.rsplitn(3, '/').last().unwrap();
    let status = |url: &str, headers| request(Method::GET, url, headers, String::new()).status;
    for path in ["/", "/memory", "/style.css", "/00000000000000000000000000000000/memory"] {
        assert_eq!(status(&format!("{origin}{path}"), &[]), 403);
    }
    assert_eq!(status(site.address.trim_end_matches('/'), &[]), 303);
    assert_eq!(status(&site.address, &[("host", "127.0.0.1.evil.test")]), 403);
    for headers in [
        &[("origin", "https://evil.test")][..],
        &[("origin", "http://127.0.0.1:1")],
        &[("origin", "null")],
        &[("origin", "null"), ("sec-fetch-site", "same-site")],
        &[("sec-fetch-site", "cross-site")],
    ] {
        assert_eq!(site.post("forget", headers, &[("id", &id)]).status, 403, "{headers:?}");
    }
    assert_mentions(site.page(&format!("forget?id={id}")), &["Forget this?"]);
    assert_eq!(live_texts(&mut server), ["Keep me."]);

    let reply = site.post("forget", &[("origin", origin)], &[("id", &id), ("back", "https://evil.test/memory")]);
    assert_eq!((reply.status, reply.headers["location"].to_str().unwrap()), (303, "memory?done=forget"));
    assert_mentions(format!("{:?}", reply.headers), &["default-src 'none'", "no-referrer"]);
    assert_ne!(Site::of(&project, &[]).address.split('/').nth(3), site.address.split('/').nth(3));
}

#[test]
fn an_empty_page_says_how_to_fill_it_and_a_failure_says_why() {
    let project = Project::new();
    let site = Site::of(&project, &[]);
    for (page, advice) in
        [("", "--corpus"), ("graph", "--snapshot"), ("org", "--org"), ("memory", "boop init"), ("health", "--corpus")]
    {
        assert_mentions(site.page(page), &[advice]);
    }
    let site = Site::of(&project, &["--config", EXAMPLE_CONFIG]);
    for page in [
        "document?id=gone",
        "entry?id=gone",
        "graph?id=gone",
        "org?id=gone",
        "path?from=shop&to=gone",
        "correct?id=gone",
    ] {
        assert_mentions(site.get(page).text, &["role=\"alert\"", "gone"]);
    }
    assert_mentions(site.page("search?q=a&since=soon"), &["role=\"alert\"", "value=\"soon\""]);
    assert_mentions(site.page("document?id=handbook/ledger.md&first=900"), &["ends at line", "Open it at the start"]);

    project.write("g.json", "{");
    let site = Site::of(&project, &["--snapshot", "g.json"]);
    assert_mentions(site.get("graph").text + &site.page("health"), &["cannot answer", "g.json", "Not healthy"]);
}

#[test]
fn it_shows_a_teams_server_and_says_when_that_is_down() {
    let project = Project::new();
    let server = Http::on(&project, &["--config", EXAMPLE_CONFIG, "--no-write"]);
    let site = Site::of(&project, &["--url", &format!("http://{}", server.address)]);
    assert_mentions(site.page("search?q=promote"), &["<mark>Promote</mark>", "of 2,000 tokens"]);
    assert_mentions(site.page("org?id=payments"), &["Never edit a ledger entry.", "Write down why"]);
    drop(server);
    for page in ["", "search?q=promote", "graph", "org", "memory", "health", "document?id=a"] {
        assert_mentions(site.get(page).text, &["o answer from the boop server"]);
    }
}

#[test]
fn a_server_that_does_not_answer_is_an_error_at_the_start() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    assert_mentions(
        Project::new().fail(&["view", "--no-open", "--url", &url]),
        &["no answer from the boop server", &url],
    );
}

#[test]
fn a_long_document_opens_at_the_cited_lines_and_a_pdf_at_its_page() {
    let project = Project::new();
    project.write("d/long.txt", (1..=1000).map(|line| format!("Row {line}.\n")).collect::<String>());
    project.write("d/paper.pdf", samples::pdf(&["Herons wade.", "Ibises probe.", "Storks nest."]));
    project.write("d/index.md", "See [the rows](long.txt).").run(&["index", "--corpus", "d"]);
    project.serve(&DOCS).call("booboo_remember", json!({"text": "Row 7 is lucky.", "about": ["d/long.txt"]}));
    let site = Site::of(&project, &DOCS);
    let page = site.page("document?id=d/long.txt&first=500&last=501");
    assert_mentions(&page, &["id=\"cited\" data-line=\"500\"", "Earlier", "Later", "Row 7 is lucky.", "d/index.md"]);
    assert_eq!((page.matches("class=\"cited\"").count(), page.contains("Row 100.")), (2, false));
    assert!(!site.page("document?id=d/long.txt&from=601").contains("Later"));

    assert_mentions(site.page("search?q=ibises"), &["document?id=d%2Fpaper.pdf&amp;page=2"]);
    let page = site.page("document?id=d/paper.pdf&page=2");
    assert!(page.contains("Ibises") && page.contains("of 3") && !page.contains("Storks"));
    assert_mentions(site.page("graph"), &["<svg", "graph?id=d%2Flong.txt"]);
}

#[test]
fn a_page_of_long_entries_is_as_full_as_any() {
    let project = Project::new();
    let mut server = project.serve(&[]);
    for number in 0..35 {
        server.remember(&format!("Note {number}. {}", "The reeds grow by the water. ".repeat(280)));
    }
    assert_mentions(Site::of(&project, &[]).page("memory"), &["1 to 30 of 35"]);
}

#[test]
fn a_hub_shows_its_most_important_neighbours_and_counts_the_rest() {
    let project = Project::new();
    let node = |number: usize| json!({"id": format!("n{number}"), "layer": "birds", "weight": if number == 300 { 0.8 } else { 0.1 }});
    let link = |number: usize| json!({"source": "n0", "target": format!("n{number}"), "type": "feeds"});
    let graph = json!({"meta": {"root": "n0"}, "nodes": Value::from_iter((0..=300).map(node)), "links": Value::from_iter((1..=300).map(link))});
    let site = Site::of(project.write_json("g.json", graph), &["--snapshot", "g.json"]);
    let page = site.page("graph");
    assert_mentions(page.split_once("</figure>").unwrap().0, &[">n300<", "280 more", ">feeds<", "birds"]);
    assert_mentions(site.page("graph?neighbors=200"), &[">n299<", "201 to 280 of 280"]);
}

#[test]
fn the_timeline_pages_and_a_refused_correction_keeps_its_text() {
    let project = Project::new();
    let mut server = project.serve(&[]);
    let ids: Vec<_> = (0..35).map(|number| server.remember(&format!("Fact number{number}!"))).collect();
    let site = Site::of(&project, &[]);
    assert_mentions(site.page("memory"), &["number34!", "1 to 30 of 35", "memory?offset=30"]);
    assert_mentions(site.page("memory?offset=30"), &["number4!", "31 to 35 of 35"]);

    assert_eq!(site.post("correct", &[], &[("id", &ids[0]), ("text", "Two\r\nlines")]).status, 303);
    assert_eq!(live_texts(&mut server)[0], "Two\nlines");
    let reply = site.post("correct", &[], &[("id", &ids[0]), ("text", "Too late.")]);
    assert_mentions(reply.text, &["superseded", ">Too late.</textarea>"]);
    assert_mentions(site.page(&format!("entry?id={}", ids[0])), &["what has replaced it"]);
}

#[test]
fn a_correction_keeps_a_reports_status_and_a_snapshots_entry_is_not_pinned() {
    let project = Project::new();
    let flags = ["--config", EXAMPLE_CONFIG, "--journal", "j.jsonl"];
    let mut server = project.serve(&flags);
    let status = "fail: the deploy timed out waiting for the database";
    let report = server.call("booboo_report", json!({"text": "Deployed.", "status": status}));
    let memory = server.remember("One line. Another line.");
    let site = Site::of(&project, &flags);
    site.post("correct", &[], &[("id", report["node"]["id"].as_str().unwrap()), ("text", "Tried to deploy.")]);
    let latest = server.call("recall", json!({"kind": "report"}))["entries"][0].take();
    assert_eq!((&latest["text"], &latest["status"]), (&json!("Tried to deploy."), &json!(status)));
    site.post("correct", &[], &[("id", &memory), ("text", "One line.\nAnother line.")]);
    assert_eq!(server.call("recall", json!({"kind": "memory"}))["entries"][0]["text"], "One line.\nAnother line.");

    assert!(!site.page("memory?q=replica+lag").contains("formaction=\"pin\""));
    assert_mentions(site.post("pin", &[], &[("id", "obs:lag")]).text, &["can only be corrected"]);
}

#[test]
fn health_lists_the_files_that_are_left_out() {
    let project = Project::new();
    project.write("d/a.md", "Egrets.").write("d/scan.pdf", "%PDF-1.4 and no more").run(&["index", "--corpus", "d"]);
    assert_mentions(Site::of(&project, &DOCS).page("health?files=yes"), &["scan.pdf"]);
}
