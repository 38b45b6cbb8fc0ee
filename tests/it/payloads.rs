//! A payload holds whole thoughts, and little else.

use serde_json::{Value, json};

use crate::support::*;

const FOLDER: [&str; 2] = ["--corpus", "d"];

fn documents(server: &mut Server, arguments: Value) -> Vec<Value> {
    server.call("get_context", arguments)["documents"].as_array().unwrap().clone()
}

fn text_for(server: &mut Server, arguments: Value) -> String {
    documents(server, arguments).iter().map(|document| document["text"].as_str().unwrap()).collect()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn unrelated_sections() -> String {
    lines(20, |number| format!("\n## Part {number}\n\nOther matters, number {number}."))
}

#[test]
fn what_a_passage_introduces_comes_with_it_up_to_a_third_of_the_budget() {
    let project = Project::new();
    let steps = lines(60, |number| format!("- Step {number} is to turn the wheel once more, and wait."));
    let opening = "Some background. ".repeat(70);
    project.write("d/a.md", format!("{opening}To ring an ibis, do this:\n\n{steps}{}", unrelated_sections()));
    let mut server = project.serve(&FOLDER);
    assert_mentions(text_for(&mut server, json!({"query": "ring ibis", "max_tokens": 4000})), &["Step 0", "Step 59"]);
    let short = text_for(&mut server, json!({"query": "ring ibis", "max_tokens": 1200}));
    assert!(short.contains("Step 0") && !short.contains("Step 59"));
    assert_mentions(text_for(&mut server, json!({"query": "ring ibis", "max_tokens": 550})), &["do this:\n\n- Step 0"]);
}

#[test]
fn a_long_function_comes_whole_and_as_one_result() {
    let project = Project::new();
    let function = format!("func Weigh() {{\n{}}}", lines(100, |number| format!("\ttotal += part({number})")));
    project.write("d/a.go", format!("{function}\n{}", lines(20, |number| format!("\nfunc other{number}() {{}}"))));
    assert_eq!(documents(&mut project.serve(&FOLDER), json!({"query": "Weigh"}))[0]["text"], function);
}

#[test]
fn a_row_is_shown_with_its_columns() {
    let project = Project::new();
    let rows = lines(300, |number| format!("| bird{number} | {number} |"));
    project.write("d/a.md", format!("| Bird | Wingspan |\n|---|---|\n{rows}| ibis | 97 |\n"));
    project.write(
        "d/b.csv",
        format!("\u{feff}Census,\r\nbird,nests\r\n{}egret,4\r\n", lines(400, |number| format!("b{number},1\r"))),
    );
    let mut server = project.serve(&FOLDER);
    for (query, row, columns) in
        [("wingspan of the ibis", "| ibis | 97 |", "| Bird | Wingspan |"), ("egret nests", "egret,4", "bird,nests")]
    {
        let hit = &server.call("search", json!({"query": query}))["results"][0];
        assert_mentions(&hit["text"], &[row]);
        assert_eq!(hit["columns"], columns);
    }
}

#[test]
fn each_strong_document_is_heard_before_one_says_more() {
    let project = Project::new();
    for name in ["a", "b", "c"] {
        let section = |number| format!("## {name}{number}\n\nThe ibis of {name}{number}. {}\n", "Filler ".repeat(60));
        project.write(&format!("d/{name}.md"), lines(12, section));
    }
    let payload = documents(&mut project.serve(&FOLDER), json!({"query": "ibis", "max_tokens": 600, "tools": "none"}));
    assert_eq!(ids(&payload.into()), ["d/a.md", "d/b.md", "d/c.md"]);
}

#[test]
fn far_weaker_hits_do_not_fill_the_budget() {
    let project = Project::new();
    for number in 0..20 {
        project.write(&format!("d/{number}.md"), format!("A bird, number {number}."));
    }
    let mut server = project.write("d/ibis.md", "The scarlet ibis is a bird.").serve(&FOLDER);
    assert_eq!(ids(&documents(&mut server, json!({"query": "scarlet ibis bird"})).into()), ["d/ibis.md"]);
}

#[test]
fn base64_matches_nothing_and_is_never_sent() {
    let project = Project::new();
    let image = "iVBORw0KGgo/egret+AAAANSUhEUg".repeat(100);
    let mut server =
        project.write("d/a.md", format!("An ibis: ![](data:image/png;base64,{image}) wading.")).serve(&FOLDER);
    assert!(server.find("egret").is_empty());
    assert_eq!(text_for(&mut server, json!({"query": "ibis wading"})), "An ibis: ![](data:image/png;base64,) wading.");
    assert_mentions(&server.call("read", json!({"id": "d/a.md"}))["text"], &[&image]);
}

#[test]
fn a_copy_is_dropped_only_if_it_says_the_same() {
    let project = Project::new();
    project.write("d/a.md", "# One\n\nFeed the ibis with -f.").write("d/b.md", "# Two\n\nfeed the ibis with -f");
    project.write("d/c.md", "Never feed the ibis with -f.").write("d/d.md", "Feed the ibis with -F.");
    let mut sent = ids(&documents(&mut project.serve(&FOLDER), json!({"query": "feed ibis"})).into());
    sent.sort();
    assert_eq!(sent, ["d/a.md", "d/c.md", "d/d.md"]);
}

#[test]
fn a_payload_can_be_narrowed_by_path_and_kind() {
    let project = Project::new();
    let mut server = project.write("d/x/a.md", "One ibis.").write("d/y/a.md", "Another ibis.").serve(&FOLDER);
    server.remember("A remembered ibis.");
    assert_eq!(text_for(&mut server, json!({"query": "ibis", "path": "d/y"})), "Another ibis.");
    assert_eq!(text_for(&mut server, json!({"query": "ibis", "kind": "memory"})), "A remembered ibis.");
}
