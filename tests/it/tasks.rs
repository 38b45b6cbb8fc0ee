//! From a report, a stack trace or a name to the code, with no filler.

use serde_json::{Value, json};

use crate::support::*;

fn padding(name: &str, count: usize) -> String {
    (0..count).map(|number| format!("def {name}_{number}(order):\n    return order + {number}\n\n\n")).collect()
}

fn serve(project: &Project, files: &[(&str, &str)]) -> Server {
    project.checkout("shop", files).run(&["index"]);
    project.tree("shop").serve()
}

fn headings(server: &mut Server, query: &str) -> Vec<String> {
    let payload = server.call("get_context", json!({"query": query}));
    let heading = |document: &Value| document["heading"].as_str().unwrap_or_default().to_owned();
    payload["documents"].as_array().unwrap().iter().map(heading).collect()
}

#[test]
fn a_trace_brings_its_frames_innermost_first_wherever_they_have_moved() {
    let project = Project::new();
    let till =
        format!("def weigh(order):\n    return 1\n\n\n{}def settle(order):\n    return 0\n", padding("till", 30));
    let desk = padding("desk", 30) + "def close(order):\n    return pay(order)\n";
    let mut server = serve(
        &project,
        &[
            ("src/shop/till.py", &till),
            ("src/shop/desk.py", &desk),
            ("tools/till.py", &till),
            ("src/shop/json/decoder.py", &padding("decode", 3)),
            ("index.js", "function main() {}\n"),
            ("web/cart.ts", "export function add() {\n  return 1;\n}\n\nexport function total() {\n  return 2;\n}\n"),
        ],
    );
    let python = r#"Traceback (most recent call last):
  File "C:\venv\shop\till.py", line 2, in weigh
  File "C:\venv\shop\desk.py", line 9999, in close
  File "C:\venv\shop\till.py", line 20, in settle
  File "C:\python\lib\json\decoder.py", line 2, in raw_scan
ValueError: no order"#;
    assert_eq!(headings(&mut server, python), ["settle", "close", "weigh"]);
    assert_eq!(server.find(python)[0], "src/shop/till.py");
    let node =
        "TypeError: no order\n    at total (\u{1b}[36m/srv/web/cart.js\u{1b}[39m:1:9)\n    at node:internal/main:7:1";
    assert_eq!(headings(&mut server, node), ["total"]);
    assert_eq!(headings(&mut server, "shop/desk.py:6"), ["desk_1"]);
    assert_eq!(headings(&mut server, "why does desk.py:6 return an order and nothing else?")[0], "desk_1");
    assert_eq!(
        server.call("get_context", json!({"query": "shop/desk.py:6-10"}))["documents"][0]["lines"],
        json!([5, 10])
    );
    let library = format!(
        "Error: no\n{}    at main (/srv/index.js:1:1)",
        Vec::from_iter((0..60).map(|line| format!("    at run (/srv/node_modules/koa/web/cart.js:{line}:1)\n")))
            .concat()
    );
    assert_eq!(headings(&mut server, &library), ["main"]);
    assert_eq!(server.find("shop.desk")[0], "src/shop/desk.py");
    assert_eq!(headings(&mut server, "close nowhere/gone.py:7")[0], "close");
}

#[test]
fn a_report_leads_to_the_source_and_a_long_question_to_the_docs() {
    let project = Project::new();
    let advice =
        "# Refunds\n\nTo refund a parcel, open the ledger, choose the parcel and confirm. A refund takes a day.\n";
    let mut server = serve(
        &project,
        &[
            ("ledger.py", "def refund(parcel):\n    return parcel.price\n"),
            ("other.py", &padding("other", 5)),
            (
                "tests/test_refund.py",
                "def test_refund_of_parcel_postage():\n    assert refund(parcel) == price + postage\n",
            ),
            ("docs/refunds.md", advice),
            ("docs/printer.md", "# Printer\n\nIf the label printer jams, lift its lid and pull the roll out.\n"),
            ("ISSUE_TEMPLATE.md", "### Expected behaviour\n### Steps to reproduce\n### Version\n"),
        ],
    );
    let report = "The refund of a parcel lacks its postage\n### Steps to reproduce\nRun my test on the latest version.\n\
        ### Expected behaviour\nThe price and the postage.\n### Version\n3.1\n";
    let log: String =
        (0..4000).map(|number| format!("2026-01-02 10:00:00 INFO other order {number} of printer\n")).collect();
    for report in [report.to_owned(), format!("{report}{log}")] {
        assert_eq!(server.find(&report)[0], "ledger.py");
        let payload = server.call("get_context", json!({"query": report}));
        assert_eq!(payload["documents"][0]["id"], "ledger.py");
    }
    let question =
        "How do I refund a parcel?\nA customer rang this morning, and I could not tell her how long a refund takes.";
    assert_eq!(server.find(question)[0], "docs/refunds.md");
    let fault = "The label printer jams\nIt has failed all day, on every order and each parcel, with the roll stuck under the lid.";
    assert_eq!(server.find(fault)[0], "docs/printer.md");
    assert_mentions(server.refusal("search", json!({"query": "parcel ".repeat(40_000)})), &["256 KiB"]);
}

#[test]
fn a_name_gets_its_definition_and_its_users_are_only_listed() {
    let project = Project::new();
    let class = "class Till:\n    def open(self):\n        pass\n\n\ndef unrelated():\n    return 'Till'\n";
    let users = "from till import Till\n\n\ndef morning():\n    return Till()\n\n\ndef evening():\n    return Till()\n";
    let mut server = serve(&project, &[("till.py", class), ("day.py", users), ("notes.md", "Nobody counts the Till.")]);
    let memory = server.remember("The Till opens at nine.");
    let payload = server.call("get_context", json!({"query": "Till"}));
    assert_eq!(ids(&payload["documents"]), ["till.py", &memory]);
    assert_eq!(payload["documents"][0]["lines"], json!([1, 3]));
    let more = payload["more"].as_array().unwrap();
    assert!(
        more.contains(&json!(["day.py", 4, 5, "morning"])) && more.contains(&json!(["notes.md", 1, 1, ""])),
        "{more:?}"
    );
    assert!(more[0][0] == "day.py" && payload["session"]["omitted"].as_u64() >= Some(4));
    assert_eq!(ids(&server.call("get_context", json!({"query": "Till", "path": "day.py"}))["documents"])[0], "day.py");
}

#[test]
fn a_repeated_question_brings_no_filler() {
    let project = Project::new();
    project.write("d/answer.md", "Promote the quokka replica when the primary stalls.");
    for number in 0..30 {
        project.write(&format!("d/{number}.md"), format!("The primary colour number {number} is bright."));
    }
    let mut server = project.serve(&["--corpus", "d"]);
    let question = json!({"query": "promote quokka replica primary", "session_id": "s"});
    assert_eq!(ids(&server.call("get_context", question.clone())["documents"]), ["d/answer.md"]);
    let again = server.call("get_context", question);
    assert_eq!((&again["documents"], &again["session"]["omitted"]), (&json!([]), &json!(30)));
}

#[test]
fn a_smaller_budget_never_omits_less() {
    let project = Project::new();
    for number in 0..120 {
        let text = format!("Heron {number}. ").repeat(1 + number % 7 * 9);
        project.write(&format!("d/{}/{number}.md", number % 2), format!("{text}\n\n# Part {number}\n\n{text} Again."));
    }
    let mut server = project.serve(&["--corpus", "d"]);
    for path in [None, Some("d/1")] {
        let omitted = [25_000, 8000, 2000, 700, 200].map(|budget| {
            let payload = server.call("get_context", json!({"query": "heron", "max_tokens": budget, "path": path}));
            assert!(payload["more"].to_string().len() <= budget * 4 / 10);
            payload["session"]["omitted"].as_u64().unwrap()
        });
        assert!(omitted.is_sorted() && omitted[1] > 0, "{omitted:?}");
    }
    let whole = server.call("get_context", json!({"query": "heron", "path": "d/0/0.md"}));
    assert_eq!((&whole["session"]["omitted"], &whole["more"]), (&json!(0), &Value::Null));
}
