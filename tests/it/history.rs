//! An index that has been updated answers exactly as a new one does.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const SOURCES: [&str; 6] = ["--corpus", "one.jsonl", "--corpus", "d", "--corpus", "two.jsonl"];
const WORDS: [&str; 5] = ["ibis", "egret", "stork", "crane", "heron"];
/// Few ids, so that records compete for them with each other and with files.
const IDS: [&str; 5] = ["a", "b", "a~2", "d/0.md", "d/1.md"];

#[derive(Clone, Debug)]
enum Edit {
    /// Without a text, the file is deleted.
    File(usize, Option<String>),
    /// Replaces some records of a file, from some place on, with others.
    Records { file: usize, at: prop::sample::Index, removed: usize, added: Vec<Value> },
}

fn text() -> impl Strategy<Value = String> {
    let word = prop_oneof![8 => prop::sample::select(&WORDS[..]), 1 => Just("[[0]]"), 1 => Just("[[a]]")];
    // Some texts are long enough to be several blocks.
    (prop::collection::vec(word, 1..5), prop_oneof![5 => Just(1), 1 => Just(1500)])
        .prop_map(|(words, repeats)| (words.join(" ") + "\n\n").repeat(repeats))
}

fn record() -> impl Strategy<Value = Value> {
    let id = prop::option::of(prop::sample::select(&IDS[..]));
    (id, text(), prop::option::of("[pq]"), "[xy]").prop_map(
        |(id, text, parent, category)| json!({"id": id, "text": text, "parent": parent, "category": category}),
    )
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        (0..3usize, prop::option::of(text())).prop_map(|(name, text)| Edit::File(name, text)),
        (0..2usize, any::<prop::sample::Index>(), 0..6usize, prop::collection::vec(record(), 0..4))
            .prop_map(|(file, at, removed, added)| Edit::Records { file, at, removed, added }),
    ]
}

fn answers(server: &mut Server) -> Vec<Result<String, String>> {
    let mut calls = Vec::new();
    for query in WORDS.into_iter().chain(["ibis egret", "stork crane heron ibis"]) {
        calls.push(("search", json!({"query": query, "top_k": 8})));
        calls.push(("search", json!({"query": query, "top_k": 100, "category": "x"})));
        calls.push(("get_context", json!({"query": query, "max_tokens": 800})));
    }
    calls.extend(IDS.map(|id| ("read", json!({"id": id, "max_tokens": 300}))));
    let status = server.status();
    let summary = Ok(json!([status["sources"], status["warnings"], status["problems"]]).to_string());
    calls.into_iter().map(|(tool, arguments)| server.try_call(tool, arguments)).chain([summary]).collect()
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn any_edits_give_the_answers_of_a_new_index(edits in prop::collection::vec(edit(), 4..14)) {
        let project = Project::new();
        project.write("d/kept.md", "Words.");
        // More equal hits than a search takes candidates, so that ties at the cut matter.
        let mut records: [Vec<_>; 2] =
            [0, 1].map(|file| (0..25).map(|number| json!({"id": format!("tie{file}-{number}"), "text": "ibis"})).collect());
        let save = |file: usize, records: &[Value]| {
            project.write(["one.jsonl", "two.jsonl"][file], records.iter().map(|record| format!("{record}\n")).collect::<String>());
        };
        save(0, &records[0]);
        save(1, &records[1]);
        for edit in edits {
            project.run(&[&["index"], &SOURCES[..]].concat());
            match edit {
                Edit::File(name, Some(text)) => drop(project.write(&format!("d/{name}.md"), text)),
                Edit::File(name, None) => drop(fs::remove_file(project.path(&format!("d/{name}.md")))),
                Edit::Records { file, at, removed, added } => {
                    let records = &mut records[file];
                    let start = at.index(records.len() + 1);
                    records.splice(start..records.len().min(start + removed), added);
                    save(file, records);
                }
            }
        }
        let updated = answers(&mut project.serve(&SOURCES));
        let new = answers(&mut project.serve(&[&SOURCES[..], &["--index-dir", "new"]].concat()));
        for (updated, new) in updated.iter().zip(&new) {
            prop_assert_eq!(updated, new);
        }
    }
}

#[test]
fn a_file_takes_its_id_even_from_the_last_good_copy_of_a_record() {
    let project = Project::new();
    project
        .write("d/other.md", "Words.")
        .write_json("c.json", json!([{"id": "d/a.md", "text": "ibis"}, {"text": "stork"}]));
    let mut server = project.serve(&["--corpus", "c.json", "--corpus", "d"]);
    assert_eq!(server.find("ibis"), ["d/a.md"]);
    project.write("c.json", "[").write("d/a.md", "egret");
    eventually(|| server.find("egret") == ["d/a.md"]);
    assert_eq!(server.call("read", json!({"id": "d/a.md"}))["text"], "egret");
    assert_eq!(server.find("ibis stork"), ["c.json#2"]);
}

#[test]
fn a_filter_holds_for_every_block_of_a_long_record() {
    let project = Project::new();
    let long = |id: &str| json!({"id": id, "team": id, "text": format!("{}The ibis.", "Reeds and more reeds.\n\n".repeat(2000))});
    let mut server = project.write_json("c.json", json!([long("a"), long("b")])).serve(&["--corpus", "c.json"]);
    assert_eq!(server.search(json!({"query": "ibis", "where": {"team": "b"}})), ["b"]);
}

#[test]
fn a_node_is_found_by_the_same_words_in_the_journal_as_in_a_snapshot() {
    let project = Project::new();
    let data = json!({"text": "An ibis.", "tags": ["marsh"], "at": "2025-07-04T00:00:00Z"});
    let node = json!({"id": "m", "type": "memory", "label": "Sighting", "data": data});
    project.write_json("j.jsonl", json!({"node": node}));
    project.write_json("g.json", json!({"meta": {"root": "m"}, "nodes": [node]}));
    let [mut journal, mut snapshot] =
        [["--journal", "j.jsonl"], ["--snapshot", "g.json"]].map(|flags| project.serve(&flags));
    for query in ["ibis", "marsh", "july 2025", "sighting"] {
        let found = journal.call("search", json!({"query": query}));
        assert_eq!(ids(&found["results"]), ["m"]);
        assert_eq!(found, snapshot.call("search", json!({"query": query})));
    }
}
