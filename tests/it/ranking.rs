//! Each part of the ranking, on the smallest corpus that shows it.

use serde_json::{Value, json};

use crate::support::*;

fn serve(project: &Project, records: Value) -> Server {
    project.write_json("c.json", records).serve(&["--corpus", "c.json"])
}

fn with_via(server: &mut Server, query: &str) -> Vec<String> {
    let describe =
        |hit: &Value| [&hit["id"], &hit["via"]].iter().filter_map(|id| id.as_str()).collect::<Vec<_>>().join(" via ");
    server.call("search", json!({"query": query, "top_k": 20}))["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[test]
fn words_together_beat_words_apart() {
    let project = Project::new();
    let gap = "one two three four five six seven eight nine";
    let records = json!([{"id": "a", "text": format!("river {gap} bank")}, {"id": "b", "text": format!("bank river {gap}")}, {"id": "c", "text": format!("river bank {gap}")}]);
    assert_eq!(serve(&project, records).find("river bank"), ["c", "b", "a"]);
}

#[test]
fn a_mention_of_a_name_is_a_link_and_an_everyday_word_is_not() {
    let project = Project::new();
    let mut server = serve(
        &project,
        json!([
            {"id": "boat", "title": "Marsh Queen", "text": "The ferry was built at the Reed Point Yard. An overview is below."},
            {"id": "yard", "title": "Reed Point Yard (company)", "category": "firms", "text": "Founded in 1920."},
            {"id": "point", "title": "Reed Point", "text": "A headland."},
            {"id": "overview", "title": "Overview", "text": "Of everything."},
        ]),
    );
    assert_eq!(with_via(&mut server, "who made the ferry"), ["boat", "yard via boat"]);
    assert!(server.search(json!({"query": "ferry", "category": "firms"})).is_empty());
    assert_eq!(server.call("read", json!({"id": "boat"}))["links"], json!(["yard"]));
    assert_eq!(server.call("read", json!({"id": "yard"}))["backlinks"], json!(["boat"]));
}

#[test]
fn links_are_followed_however_they_are_written() {
    let project = Project::new();
    project.write("d/a/start.md", "The egret: [1](../b/my%20page.md#top), [2](/b), [[deep|3]], [[Nickname]], [5](https://example.org/x.md) and `[[code]]`, in a sentence that is long enough not to be just a list of links.");
    project.write("d/b/my page.md", "One.").write("d/b/README.md", "Two.").write("d/c/d/Deep.md", "Three.");
    project.write("d/four.md", "---\naliases: [nickname]\n---\nFour.").write("d/code.md", "No.").write("d/x.md", "No.");
    let mut server = project.serve(&["--corpus", "d"]);
    let linked = ["d/b/my page.md", "d/b/README.md", "d/c/d/Deep.md", "d/four.md"];
    assert_eq!(server.call("read", json!({"id": "d/a/start.md"}))["links"], json!(linked));
    assert_eq!(server.find("egret").len(), 5);
    for id in linked {
        assert_eq!(server.call("read", json!({"id": id}))["backlinks"], json!(["d/a/start.md"]));
    }
}

#[test]
fn hub_pages_do_not_crowd_out_the_answer() {
    let project = Project::new();
    let index: String = (0..12).map(|number| format!("- [Egret feeding {number}](p{number}.md)\n")).collect();
    project.write("d/index.md", format!("# Overview\n\n{index}"));
    for number in 0..12 {
        let body = if number < 3 {
            "The egret does its feeding at dawn, in the shallows by the old mill."
        } else {
            "Other things."
        };
        project.write(
            &format!("d/p{number}.md"),
            format!("# Page {number}\n\n{body} Back to the [Overview](index.md).\n"),
        );
    }
    assert_eq!(project.serve(&["--corpus", "d"]).find("egret feeding")[..3], ["d/p0.md", "d/p1.md", "d/p2.md"]);
}

#[test]
fn a_memorys_authored_link_brings_in_its_node() {
    let project = Project::new();
    let mut server = project.serve(&["--config", EXAMPLE_CONFIG, "--journal", "j.jsonl"]);
    let id = server.remember("An egret pecked at [[agent:web]].");
    assert_eq!(with_via(&mut server, "egret"), [id.clone(), format!("agent:web via {id}")]);
    assert_eq!(server.call("read", json!({"id": "agent:web"}))["backlinks"], json!([id]));
    assert_eq!(with_via(&mut server, "spring sale")[..2], ["obs:lag", "db:orders via obs:lag"]);
}

#[test]
fn the_reply_to_a_matching_turn_is_found_and_dates_match_by_name() {
    let project = Project::new();
    let mut server = serve(
        &project,
        json!([
            {"id": "other", "parent": "monday", "date": "2026-03-02", "text": "Goodbye."},
            {"id": "ask", "parent": "tuesday", "text": "Where does the egret nest?"},
            {"id": "reply", "parent": "tuesday", "text": "In the reeds."},
        ]),
    );
    assert_eq!(with_via(&mut server, "egret nest"), ["ask", "reply via ask"]);
    assert_eq!(server.find("March 2026"), ["other"]);
}

#[test]
fn the_language_selects_stemmer_and_stopwords() {
    let project = Project::new();
    project.write("a.txt", "Die Häuser").write("b.txt", "Die Katze");
    let mut server = project
        .write_json("boop.json", json!({"corpus": ["a.txt", "b.txt"], "retrieval": {"language": "German"}}))
        .serve(&[]);
    assert_eq!(server.find("die Haus"), ["a.txt"]);
    assert_mentions(
        project.write_json("boop.json", json!({"retrieval": {"language": "elvish"}})).fail(&["status"]),
        &["retrieval.language", "german"],
    );
}

#[test]
fn eval_scores_the_users_own_labels() {
    let project = Project::new();
    project.write("c.jsonl", "{\"_id\": \"a\", \"text\": \"egret\"}\n{\"_id\": \"b b\", \"text\": \"egret and ibis\"}");
    project.write(
        "q.jsonl",
        "{\"_id\": 1, \"text\": \"egret\"}\n{\"_id\": 2, \"text\": \"ibis\"}\n{\"_id\": 3, \"text\": \"unlabelled\"}",
    );
    project.write("r.tsv", "query-id\tcorpus-id\tscore\n1\tb b\t1\n2\tb b\t1\n2\ta\t0\n");
    let eval = ["eval", "--corpus", "c.jsonl", "--queries", "q.jsonl", "--qrels", "r.tsv"];
    assert_mentions(project.run(&eval), &["2 queries: nDCG@10 0.815, recall@5 1.000, MRR 0.750", "0.631  1  egret"]);
    let report: Value =
        serde_json::from_str(&project.run(&[&eval[..], &["--json", "-k", "1", "--run", "out"]].concat())).unwrap();
    assert_eq!((&report["recall@1"], ids(&report["worst"])), (&json!(0.5), vec!["1".into()]));
    assert_eq!(std::fs::read_to_string(project.path("out")).unwrap().lines().nth(1), Some("1 Q0 b%20b 2 1 boop"));
    assert_mentions(project.write("r.tsv", "1\ta\t1\n2,a,1\n").fail(&eval), &["r.tsv, line 2", "tabs"]);
}

#[test]
fn read_pages_through_links_that_are_many_or_late_in_a_long_document() {
    let project = Project::new();
    let name = |number: usize| format!("a-note-with-a-name-of-some-length-{number}.md");
    let sections = (0..250).map(|number| format!("# Part {number}\n\nReeds.\n\n"));
    let links = (0..130).map(|number| format!("[this]({})\n\n", name(number)));
    project.write("d/hub.md", sections.chain(links).collect::<String>());
    for number in 0..60 {
        project.write(&format!("d/{}", name(number)), "Back to [the hub](hub.md).");
    }
    for number in 60..130 {
        project.write(&format!("d/{}", name(number)), "Egrets.");
    }
    let mut server = project.serve(&["--corpus", "d"]);
    let mut offset = server.call("read", json!({"id": "d/hub.md"}))["next_link_offset"].clone();
    let mut found = [Vec::new(), Vec::new()];
    while !offset.is_null() {
        let page = server.call("read", json!({"id": "d/hub.md", "link_offset": offset, "max_tokens": 1000}));
        for (all, key) in found.iter_mut().zip(["links", "backlinks"]) {
            all.extend(page[key].as_array().into_iter().flatten().map(|id| id.to_string()));
        }
        offset = page["next_link_offset"].clone();
    }
    let counts = found.map(|ids| (ids.len(), std::collections::BTreeSet::from_iter(ids).len()));
    assert_eq!(counts, [(130, 130), (60, 60)]);
}
