//! Reading documents and code in `boop view`.

use serde_json::json;

use crate::{
    browser::open,
    samples,
    site::Site,
    support::*,
    webdriver::{Browser, ENTER},
};

/// The first and the last line that are shown.
fn shown_lines(browser: &Browser) -> [u64; 2] {
    let numbers = "[...document.querySelectorAll('[data-line]')].map(line => +line.dataset.line)";
    serde_json::from_value(browser.evaluate(&format!("[{numbers}[0], {numbers}.pop()]"))).unwrap()
}

fn filler(sentences: std::ops::Range<usize>, between: &str) -> String {
    sentences.map(|number| format!("The reeds grow by the water at post {number}.{between}")).collect()
}

#[test]
#[ignore = "needs Chromium"]
fn earlier_shows_the_lines_just_before_and_the_name_stays_in_view() {
    let project = Project::new();
    let line =
        |number: usize| if number == 700 { "A heron.\n".to_owned() } else { filler(0..5 + number % 20, " ") + "\n" };
    let site = Site::of(project.write("d/marsh.txt", (1..=720).map(line).collect::<String>()), &["--corpus", "d"]);
    let browser = open(&site);
    browser.fill("[name=q]", &format!("heron{ENTER}"));
    browser.follow("#hits h3 a", "");
    assert!(browser.shows("#cited") && browser.shows(".file") && !browser.shows("h1"));
    assert_mentions(browser.text_of(".file"), &["marsh.txt"]);
    while let first @ 2.. = shown_lines(&browser)[0] {
        browser.follow("a", "Earlier");
        assert_eq!(shown_lines(&browser)[1], first - 1);
        assert!(browser.shows("#end"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn earlier_shows_the_end_of_a_long_line_and_a_line_of_a_pdf_opens_on_its_page() {
    let project = Project::new();
    project.write("d/long.txt", format!("First.\n{}The end.\nLast.\n", filler(0..5000, " ")));
    project.write("d/pages.pdf", samples::pdf(&["Egrets wade.", "Herons wait.", "Storks nest."]));
    let line =
        project.serve(&["--corpus", "d"]).call("search", json!({"query": "herons"}))["results"][0]["lines"][0].clone();
    let site = Site::of(&project, &["--corpus", "d"]);
    let browser = open(&site);
    browser.open(&format!("{}document?id=d/long.txt&from=3", site.address));
    browser.follow("a", "Earlier");
    assert!(browser.text_of("[data-line]").ends_with("The end."));
    browser.open(&format!("{}document?id=d/pages.pdf&first={line}", site.address));
    assert_eq!((browser.text_of(".lines").trim(), browser.value_of("[name=page]")), ("Herons wait.", json!("2")));
}

#[test]
#[ignore = "needs Chromium"]
fn a_hit_in_a_record_or_in_one_long_line_opens_at_its_passage() {
    let project = Project::new();
    let text = |word: &str, between: &str| {
        format!("{}The {word} waits.{between}{}", filler(0..4000, between), filler(0..300, between))
    };
    project.write("d/line.txt", text("heron", " "));
    project.write_json(
        "r.json",
        json!([{"id": "lines", "text": text("ibis", "\r\n")}, {"id": "one", "text": text("stork", " ")}]),
    );
    let site = Site::of(&project, &["--corpus", "d", "--corpus", "r.json"]);
    let browser = open(&site);
    for word in ["ibis", "heron", "stork"] {
        browser.follow("nav a", "Search");
        browser.fill("[name=q]", &format!("{word}{ENTER}"));
        browser.follow("#hits h3 a", "");
        assert!(browser.text_of(".quoted").contains(word) && browser.shows("#cited"), "{word}");
    }
    let start = browser.evaluate("document.querySelector('[data-line]').textContent.slice(0, 200)");
    browser.follow("a", "Earlier");
    let earlier = browser.text_of("[data-line]");
    assert!(earlier.find(start.as_str().unwrap()).is_some_and(|at| at > 0));
}

#[test]
#[ignore = "needs Chromium"]
fn a_map_leads_to_an_outline_and_a_definition_to_its_callers() {
    let project = Project::new();
    project.write(
        "d/net/client.py",
        "\"\"\"Talks to the shop.\"\"\"\n\nclass Client:\n    # Sends it.\n    def send(self):\n        pass\n",
    );
    project.write("d/net/mail.py", "class Mail:\n    def send(self):\n        pass\n\nMail().send()\n");
    project.write(
        "d/app.py",
        "from net.client import Client\n\ndef checkout():\n    Client().send()\n\ndef main():\n    checkout()\n",
    );
    project.write("d/test_app.py", "import app\n\ndef test_paying():\n    app.main()\n");
    project.write("d/guide.md", "# Guide\n\nText.\n\n## Paying\n\nMore.\n");
    let site = Site::of(&project, &["--corpus", "d"]);
    let browser = open(&site);
    browser.follow("nav a", "Files");
    browser.follow(".map a", "d/net");
    assert_mentions(browser.text_of(".map"), &["client.py", "Talks to the shop."]);
    browser.follow(".map a", "client.py");
    assert_mentions(browser.text_of(".outline"), &["class Client", "def send(self)"]);
    assert_eq!(browser.count("[data-line='5'] .usages"), 1);
    browser.follow(".outline .depth-1 .usages", "");
    browser.follow("a.button", "Tests that reach it");
    browser.follow("#callers a", "test_paying");
    assert_eq!(browser.text_of("#cited").lines().next(), Some("def test_paying():"));
    browser.follow("nav a", "Search");
    browser.fill("[name=q]", &format!("Client.send{ENTER}"));
    browser.follow("a.button", "Callers");
    assert_mentions(browser.text_of("#uses"), &["d/app.py", "Client().send()", "in checkout"]);
    assert!(!browser.text_of("main").contains("mail.py"));
    browser.follow("#uses .score a", "checkout");
    assert_mentions(browser.text_of("#uses"), &["in main"]);
    browser.follow("#uses a.line", "checkout()");
    assert_eq!(browser.text_of(".cited").trim(), "checkout()");

    browser.follow(".file a", "d");
    browser.follow(".map a", "guide.md");
    browser.follow(".outline a", "Paying");
    assert_eq!((browser.text_of(".cited").contains("More."), browser.count(".usages")), (true, 0));
    browser.assert_kept_to(&site.address);
}
