//! Queries as people type them.

use serde_json::{Value, json};

use crate::support::*;

fn serve(project: &Project, records: impl IntoIterator<Item = Value>) -> Server {
    project.write_json("c.json", records.into_iter().collect()).serve(&["--corpus", "c.json"])
}

fn record(id: impl ToString, text: impl ToString) -> Value {
    json!({"id": id.to_string(), "text": text.to_string()})
}

#[test]
fn the_only_holder_of_an_identifier_comes_first_however_long_it_is() {
    let project = Project::new();
    let parts = (0..80).map(|number| record(number, "max open files, open files max"));
    let others = (100..400).map(|number| record(number, "something else"));
    let holder = record(
        "holder",
        format!("{} and so on", format!("max_open_files {}\n\n", "and other words ".repeat(600)).repeat(8)),
    );
    let mut server = serve(&project, parts.chain(others).chain([holder]));
    assert_eq!(server.find("max_open_files")[0], "holder");
    assert_eq!(server.find("raising max_open_files on servers")[0], "holder");
}

#[test]
fn names_versions_and_small_words_count() {
    let project = Project::new();
    let texts =
        ["Built on Vue.js.", "Install python3.11.4 first.", "On 3.4.11 or 11.4.3.", "Turn on logs.", "Turn off logs."];
    let mut server = serve(&project, texts.map(|text| record(text, text)));
    for (query, text) in [("vuejs", texts[0]), ("3.11.4", texts[1]), ("turn on", texts[3]), ("turn off", texts[4])] {
        assert_eq!(server.find(query)[0], text);
    }
}

#[test]
fn the_newest_of_many_equal_hits_comes_first() {
    let project = Project::new();
    let dated = (1800..2020).map(|year| json!({"id": year, "text": "An ibis.", "date": format!("{year}-05-08")}));
    let mut server = serve(&project, dated.chain([record("undated", "An ibis.")]));
    let found = server.search(json!({"query": "ibis", "top_k": 2, "since": "1800-01-01"}));
    assert_eq!(found, ["2019", "2018"]);
}

#[test]
fn a_period_goes_by_the_date_in_the_front_matter_or_else_in_the_name() {
    let project = Project::new();
    project.write("d/2024-03-01-a.md", "ibis").write("d/2024-03-02-b.md", "---\ndate: 2020-01-01\n---\nibis");
    project.write("d/c.md", "---\ndate: 2024-03-02T23:30:00Z\n---\nibis").write("d/undated.md", "ibis");
    let mut server = project.serve(&["--corpus", "d"]);
    let mut found = server.search(json!({"query": "ibis", "since": "2024-03-01", "until": "2024-03-02"}));
    found.sort();
    assert_eq!(found, ["d/2024-03-01-a.md", "d/c.md"]);
    assert_mentions(project.run(&["search", "ibis", "--corpus", "d", "--until", "2020-12-31"]), &["02-b.md"]);
    assert_mentions(server.refusal("search", json!({"query": "ibis", "since": "last week"})), &["`since`"]);
}

#[test]
fn a_file_is_found_by_its_name_and_shown_from_its_start() {
    let project = Project::new();
    project.write(
        "d/Release Plan.md",
        format!("First words.\n\n{}## End\n\nThe release plan.", "## Part\n\nMore.\n\n".repeat(9)),
    );
    project.write("d/index.md", "See Release Plan.md, the release plan.");
    let hit = &project.serve(&["--corpus", "d"]).call("search", json!({"query": "Release Plan.md"}))["results"][0];
    assert_eq!((&hit["id"], &hit["text"]), (&json!("d/Release Plan.md"), &json!("First words.")));
}
