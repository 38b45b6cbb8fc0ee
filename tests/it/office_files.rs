//! What PDF, Office, HTML and notebook files read as.

use serde_json::{Value, json};

use crate::{samples::*, support::*};

fn indexed(project: &Project) -> Server {
    project.run(&["index", "--corpus", "d"]);
    project.serve(&["--corpus", "d"])
}

fn first_hit(server: &mut Server, query: &str) -> Value {
    server.call("search", json!({"query": query}))["results"][0].clone()
}

#[test]
fn a_pdf_is_cited_and_read_by_page() {
    let project = Project::new();
    project
        .write("d/atlas.pdf", pdf(&["The heron wades.", "", "Bird|Weight|Range\nHeron|1,500|Europe\nIbis|900|Africa"]));
    let mut server = indexed(&project);
    let hit = first_hit(&mut server, "ibis");
    assert_eq!((&hit["page"], &hit["converted"], &hit["title"]), (&json!(3), &json!(true), &json!("atlas.pdf")));
    assert_mentions(hit["text"].as_str().unwrap(), &["Ibis 900 Africa"]);

    let payload = server.call("get_context", json!({"query": "heron"}));
    let mut pages: Vec<_> = payload["documents"].as_array().unwrap().iter().map(|hit| hit["page"].as_u64()).collect();
    pages.sort_unstable();
    assert_eq!(pages, [Some(1), Some(3)]);

    let page = server.call("read", json!({"id": "d/atlas.pdf", "page": 3}));
    assert_eq!((&page["text"], &page["lines"], &page["converted"]), (&hit["text"], &hit["lines"], &json!(true)));
    assert_mentions(server.refusal("read", json!({"id": "d/atlas.pdf", "page": 2})), &["no text on page 2"]);
}

#[test]
fn office_files_keep_headings_sheets_and_tables() {
    let project = Project::new();
    let row = |cells: [&str; 2]| {
        let cells = cells.map(|cell| {
            format!(r#"<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>"#)
        });
        format!("<table:table-row>{}</table:table-row>", cells.concat())
    };
    let sheet = |name: &str, rows: String| format!(r#"<table:table table:name="{name}">{rows}</table:table>"#);
    let sheets = sheet("Waders", row(["Bird", "Count"]) + &row(["Avocet", "12"])) + &sheet("Owls", row(["Tawny", "3"]));
    project.write("d/census.ods", open_document("spreadsheet", &sheets));
    project.write("d/one.ods", open_document("spreadsheet", &sheet("Gulls", row(["Kittiwake", "3"]))));
    project.write("d/plan.docx", docx("Crème brûlée", "Set max_open_files, 知识图谱."));
    project.write("d/letter.doc", r"{\rtf1\ansi A caf\'e9 for the plover.\par}");
    project.write("d/export.xls", "bird\tcount\ncurlew\t4\n");
    let mut server = indexed(&project);

    let sheet = first_hit(&mut server, "avocet");
    assert_eq!((&sheet["title"], &sheet["heading"]), (&json!("census.ods"), &json!("Waders")));
    assert_mentions(&sheet["text"], &["| Avocet | 12 |"]);
    assert_eq!(first_hit(&mut server, "kittiwake")["heading"], "Gulls");
    let plan = first_hit(&mut server, "图谱");
    assert_eq!(plan["title"], "Crème brûlée");
    assert_mentions(&plan["text"], &["max_open_files"]);
    assert_eq!(first_hit(&mut server, "plover")["text"], "A café for the plover.");
    assert_eq!(first_hit(&mut server, "curlew")["converted"], Value::Null);
}

#[test]
fn a_whole_page_is_its_visible_text_and_a_template_is_source() {
    let project = Project::new();
    let page = |body: &str| {
        format!(
            "<!DOCTYPE html>\n<html><head><title>Tides</title><style>.menu {{}}</style></head><body>{body}</body></html>"
        )
    };
    project.write(
        "d/page.html",
        page(r##"<nav>Menu</nav><div role="navigation">Menu</div><script>menu({{}})</script><p hidden>Menu</p>
            <h2>Neap<a href="#neap">¶</a></h2><p>Call tide_table for \frac{{a}}{b}, or <a href="moon.md">look up</a>.</p><pre>{{ sample }}</pre>"##),
    );
    project.write("d/moon.md", "Waxing.");
    project.write("d/base.html", page("<p class=\"jinja\">{{ user }}</p>"));
    project.write("d/part.html", "<p class=\"fragment\">Hello</p>");
    project.write(
        "d/old.htm",
        b"<html><meta http-equiv=Content-Type content=\"text/html; charset=windows-1252\"><p>Cr\xeape",
    );
    let mut server = indexed(&project);

    let read = server.call("read", json!({"id": "d/page.html"}));
    assert_eq!((&read["title"], &read["links"]), (&json!("Tides"), &json!(["d/moon.md"])));
    assert_mentions(read["text"].as_str().unwrap(), &["## Neap\n", "Call tide_table", "{{ sample }}"]);
    assert!(!read["text"].as_str().unwrap().to_lowercase().contains("menu"));
    assert_eq!([&server.find("jinja")[0], &server.find("fragment")[0]], ["d/base.html", "d/part.html"]);
    assert_eq!(first_hit(&mut server, "crepe")["text"], "Crêpe");
}

#[test]
fn a_pages_cells_stay_in_their_columns_and_its_code_stays_as_it_is() {
    let project = Project::new();
    let table = "<tr><th>Region<th>City<th>Sales<tr><th rowspan=2>South<td>Bari<td>10<sup>6</sup><tr><td>Rome<td>2<tr><td colspan=2>Total<td>3";
    project.write(
        "d/a.html",
        format!(r"<html><h2><button>Why?</button></h2><table>{table}</table><pre><code>C:\_x</code></pre>"),
    );
    let read = indexed(&project).call("read", json!({"id": "d/a.html"}));
    assert_mentions(
        read["text"].as_str().unwrap(),
        &["## Why?", "| South | Bari | 10^6 |\n| South | Rome | 2 |\n| Total | | 3 |", r"C:\_x"],
    );
}

#[test]
fn a_notebook_is_its_cells_and_short_outputs() {
    let project = Project::new();
    let outputs = json!([
        {"output_type": "stream", "text": ["10%\r100%\n", "\u{1b}[31mdone\u{1b}[0m\n", "x ".repeat(5000)]},
        {"output_type": "display_data", "data": {"image/png": "iVBORw0K", "text/plain": "<Figure>"}},
    ]);
    let cells = json!([
        {"cell_type": "markdown", "source": ["# Growth\n", "![chart](data:image/png;base64,iVBORw0K)"]},
        {"cell_type": "code", "source": "# no heading\nfit(cohort)", "outputs": outputs},
    ]);
    project.write_json("d/study.ipynb", json!({"cells": cells, "metadata": {"language_info": {"name": "python"}}}));
    let mut server = indexed(&project);
    assert_eq!(first_hit(&mut server, "cohort")["heading"], "Growth");
    let text = server.call("read", json!({"id": "d/study.ipynb"}))["text"].as_str().unwrap().to_owned();
    assert_mentions(&text, &["```python\n# no heading", "```output\n100%\ndone\n"]);
    assert!(text.len() < 1200 && !text.contains("iVBOR") && !text.contains("Figure"), "{text}");
}

#[test]
fn conversion_can_be_turned_off() {
    let project = Project::new();
    project.write("d/a.html", "<html><p class=\"marker\">Hi</p></html>").write("d/b.pdf", pdf(&["marker"]));
    project.write_json("boop.json", json!({"corpus": [{"path": "d", "convert": false}]}));
    let mut server = project.serve(&[]);
    assert_eq!(server.find("marker"), ["d/a.html"]);
    assert_eq!(server.status()["sources"][0]["skipped"]["binary"], 1);
}

#[test]
fn a_snapshot_is_built_from_converted_files_too() {
    let project = Project::new();
    project.write("d/plan.docx", docx("Plan", "Dredge the harbour."));
    project.write("b.yaml", "root: {id: core, label: Port}\nlayers: [{name: knowledge}]\nsources: [{adapter: corpus, path: d}]\noutput: {snapshot: s.json}");
    project.run(&["build", "--config", "b.yaml"]);
    assert_eq!(project.serve(&["--snapshot", "s.json"]).find("dredge"), ["d/plan.docx"]);
}
