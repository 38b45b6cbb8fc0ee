//! Each long list of `boop view` pages to its end.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{browser::open, site::Site, support::*, webdriver::Browser};

/// Follows "Next" within `section` from `page` on, and checks that `count` rows come, none of them twice.
#[track_caller]
fn assert_pages_through(browser: &Browser, site: &Site, page: &str, [section, row]: [&str; 2], count: usize) {
    browser.open(&format!("{}{page}", site.address));
    let next = format!("{section} [rel=next]");
    let mut pages = vec![browser.text_of(&format!("{section} {row}"))];
    while browser.count(&next) > 0 {
        browser.follow(&next, "Next");
        pages.push(browser.text_of(&format!("{section} {row}")));
    }
    let rows: Vec<_> = pages.iter().flat_map(|page| page.lines()).collect();
    assert_eq!((rows.len(), BTreeSet::from_iter(&rows).len()), (count, count), "{page}");
    assert!(pages.len() > 1, "{page}");
}

#[test]
#[ignore = "needs Chromium"]
fn of_files() {
    let project = Project::new();
    project
        .write("d/hub.md", "# Start")
        .write("d/calls.py", format!("def wade(): pass\n{}", "wade(number)\n".repeat(2000)));
    for number in 0..520 {
        project.write(
            &format!("d/notes/{number}.md"),
            format!("Egret {number} is a bird of the marsh, says [this](../hub.md)."),
        );
        project.write(&format!("d/{number}.bin"), [0; 9]);
    }
    project.run(&["index", "--corpus", "d"]);
    let site = Site::of(&project, &["--corpus", "d"]);
    let browser = open(&site);
    assert_pages_through(&browser, &site, "health?files=yes", ["main", ".rows code"], 520);
    assert_pages_through(&browser, &site, "document?id=d/notes", ["main", ".map dt"], 520);
    assert_pages_through(&browser, &site, "search?q=egret&hits=100&path=d/notes", ["#hits", ".meta > code"], 520);
    assert_pages_through(&browser, &site, "usages?q=wade", ["main", "a.line span"], 2000);
    assert_pages_through(&browser, &site, "links?id=d/hub.md", ["main", ".ids li"], 520);
    browser.open(&format!("{}document?id=d/hub.md", site.address));
    browser.follow("a", "All links");
    assert_eq!(browser.count(".ids li"), 100);
}

#[test]
#[ignore = "needs Chromium"]
fn of_nodes() {
    let project = Project::new();
    let node = |number: usize| json!({"id": format!("n{number}"), "label": format!("Egret {number}"), "parent": if number % 2 == 1 { "n0" } else { "n1" }});
    let link = |number: usize| json!({"source": "n0", "target": format!("n{number}")});
    let [nodes, links]: [Value; 2] = [(0..=2200).map(node).collect(), (1..=2200).map(link).collect()];
    project.write_json("g.json", json!({"meta": {"root": "n0"}, "nodes": nodes, "links": links}));
    let site = Site::of(&project, &["--snapshot", "g.json"]);
    let browser = open(&site);
    assert_pages_through(&browser, &site, "graph", ["#neighbors", "li a"], 2200 - 20);
    assert_pages_through(&browser, &site, "graph?q=egret+2", ["main", "li a"], 1 + 10 + 100 + 201);
    assert_pages_through(&browser, &site, "graph?id=n1", ["#children", "li a"], 1101);
    assert_mentions(browser.text_of("#children"), &["1,101 NODES UNDER IT"]);
}
