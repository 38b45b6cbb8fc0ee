//! `usages`, outlines, maps and near words.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const POST: &str = "\"\"\"Sends parcels.\"\"\"\n\n\nclass Courier:\n    # Once only.\n    def send(self, parcel):\n        \
    return parcel\n\n    def resend(self, parcel):\n        return self.send(parcel)\n\n\nclass Express(Courier):\n    pass\n";
const ORDERS: &str = "from shop.post import Courier as Hired\n\n\ndef ship(parcel):\n    return Hired().send(parcel)\n\n\n\
    class Radio:\n    def send(self):\n        pass\n";

fn shop() -> (Project, Server) {
    let project = Project::new();
    project.write("d/shop/post.py", POST).write("d/shop/orders.py", ORDERS);
    project.write("d/a_test.py", "from shop.orders import ship\n\n\ndef test_shipping():\n    ship(1)\n");
    project.write(
        "d/README.md",
        "# Shop\n\nIt sells hats.\n\n## Parcels\n\nWe send them.\n\n### Size\n\nSmall.\n\n## Hats\n\nRed.\n",
    );
    let server = project.serve(&["--corpus", "d"]);
    (project, server)
}

/// `id:line` of each row of one of the lists.
fn places(list: &Value) -> Vec<String> {
    let files = list.as_object().unwrap().iter();
    files.flat_map(|(id, rows)| rows.as_array().unwrap().iter().map(move |row| format!("{id}:{}", row[0]))).collect()
}

#[test]
fn uses_come_with_their_functions_and_without_their_namesakes() {
    let (_project, mut server) = shop();
    let expected = json!({
        "definitions": [{"id": "d/shop/post.py", "heading": "Courier.send", "lines": [5, 7]}],
        "uses": {
            "d/shop/post.py": [[10, "Courier.resend", "return self.send(parcel)"]],
            "d/shop/orders.py": [[5, "ship", "return Hired().send(parcel)"]],
        },
        "possible": {},
        "mentions": {"d/README.md": [[7, "Parcels", "We send them."]]},
        "counts": {"uses": 2, "possible": 0, "mentions": 1, "others": 1},
    });
    for symbol in ["Courier.send", "Courier::send()", "post.Courier.send", "Express.send"] {
        assert_eq!(server.call("usages", json!({"symbol": symbol})), expected, "{symbol}");
    }
    assert_eq!(server.call("usages", json!({"symbol": "send", "defined_in": "shop/post.py"})), expected);
    assert_eq!(
        ids(&server.call("usages", json!({"symbol": "send"}))["definitions"]),
        ["d/shop/orders.py", "d/shop/post.py"]
    );
    let within = server.call("usages", json!({"symbol": "Courier.send", "path": "shop/orders.py"}));
    assert_eq!(
        (places(&within["uses"]), &within["definitions"]),
        (vec!["d/shop/orders.py:5".into()], &expected["definitions"])
    );
}

#[test]
fn a_symbol_is_followed_under_its_other_names() {
    let (project, mut server) = shop();
    let uses = places(&server.call("usages", json!({"symbol": "Courier"}))["uses"]);
    assert_eq!(uses, ["d/shop/post.py:13", "d/shop/orders.py:1", "d/shop/orders.py:5"]);
    project.write("d/scale/index.js", "export default function weigh() {}\n");
    project.write("d/app.js", "import heft from './scale';\nheft();\nconst other = heft => heft();\n");
    eventually(|| places(&server.call("usages", json!({"symbol": "weigh"}))["uses"]) == ["d/app.js:1", "d/app.js:2"]);
}

#[test]
fn depth_reaches_the_tests_even_through_files_outside_the_path() {
    let (_project, mut server) = shop();
    let reached = |server: &mut Server, path: Value| {
        server.call("usages", json!({"symbol": "Courier.send", "depth": 2, "path": path}))["reached_by"].take()
    };
    let all =
        json!({"d/shop/orders.py": ["ship"], "d/shop/post.py": ["Courier.resend"], "d/a_test.py": ["test_shipping"]});
    assert_eq!(reached(&mut server, Value::Null), all);
    assert_eq!(reached(&mut server, json!("*_test.py")), json!({"d/a_test.py": ["test_shipping"]}));
}

#[test]
fn only_lists_subtypes_callers_or_tests() {
    let (project, mut server) = shop();
    project.write("d/fast.py", "from shop.post import Express\n\n\nclass Rocket(Express):\n    def send(self): pass\n");
    project.write(
        "d/a.go",
        "package a\ntype Scale interface{ Weigh() }\ntype Spring struct{}\nfunc (Spring) Weigh() {}\n",
    );
    let mut only = |symbol: &str, only: &str| server.call("usages", json!({"symbol": symbol, "only": only}));
    eventually(|| places(&only("Scale", "subtypes")["possible"]) == ["d/a.go:4"]);
    assert_eq!(places(&only("Courier", "subtypes")["uses"]), ["d/shop/post.py:13", "d/fast.py:4"]);
    assert_eq!(places(&only("Courier.send", "subtypes")["possible"]), ["d/fast.py:5"]);
    assert_eq!(only("Courier.send", "tests")["reached_by"], json!({"d/a_test.py": ["test_shipping"]}));
    let callers = only("Courier.send", "callers");
    assert_eq!(callers["reached_by"], json!({"d/shop/orders.py": ["ship"], "d/shop/post.py": ["Courier.resend"]}));
    assert_eq!((&callers["uses"], &callers["unfollowed"]), (&json!({}), &json!({"callers": 2, "possible": 1})));
    let code = only("Courier.send", "code");
    assert_eq!((&code["mentions"], &code["counts"]["mentions"]), (&json!({}), &json!(1)));
}

#[test]
fn a_wrong_symbol_gets_the_right_one() {
    let (_project, mut server) = shop();
    for (wrong, right) in [("resedn", "resend"), ("Curier.resend", "Courier.resend"), ("test_ship", "test_shipping")] {
        assert_eq!(server.call("usages", json!({"symbol": wrong}))["did_you_mean"], json!({wrong: right}));
    }
    assert_mentions(
        server.refusal("usages", json!({"symbol": "ship", "defined_in": "README.md"})),
        &["ship in d/shop/orders.py"],
    );
    assert_mentions(
        server.refusal("usages", json!({"symbol": "ship", "defined_in": "order.py"})),
        &["`defined_in`", "orders.py"],
    );
    assert_mentions(server.refusal("usages", json!({"symbol": " "})), &["blank"]);
}

#[test]
fn a_slip_leads_to_the_word_as_the_documents_spell_it() {
    let project = Project::new();
    project.write("d/a.md", "Kubernetes reads its configuration. See parseHttpHeader and _max_open_files.");
    let mut server = project.serve(&["--corpus", "d"]);
    let slips = [
        ("kuberentes", "Kubernetes"),
        ("configuraton", "configuration"),
        ("parsehttph", "parseHttpHeader"),
        ("max_opne_files", "_max_open_files"),
    ];
    for (wrong, right) in slips {
        for tool in ["search", "get_context"] {
            assert_eq!(server.call(tool, json!({"query": wrong}))["did_you_mean"], json!({wrong: right}));
        }
    }
    assert!(server.call("search", json!({"query": "zeppelin"})).get("did_you_mean").is_none());
}

#[test]
fn code_that_is_not_parsed_gives_possible_lines_and_the_index_hides_no_line() {
    let project = Project::new();
    project.write("d/a.pl", "sub weigh {}\n# weigh\n").write("d/b.py", "def weigh(): pass\n");
    project
        .write("d/c.md", "---\nhook: weigh\n---\nText.\n")
        .write("d/d.txt", format!("{}-weigh-x\n", "a".repeat(1497)));
    let answer = project.serve(&["--corpus", "d"]).call("usages", json!({"symbol": "weigh"}));
    assert_eq!(places(&answer["possible"]), ["d/a.pl:1", "d/a.pl:2"]);
    assert_mentions(
        project.run(&["call", "read", r#"{"id": "a.pl", "outline": true}"#, "--corpus", "d"]),
        &["language is not known"],
    );
    assert_eq!(places(&answer["mentions"]), ["d/c.md:2", "d/d.txt:1"]);
    assert!(
        answer["mentions"]["d/d.txt"][0][2].as_str().is_some_and(|text| text.len() <= 160 && text.contains("weigh"))
    );
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn pages_add_up_to_the_lines_that_grep_finds(
        files in prop::collection::vec(prop::collection::vec("(get_id|getId|get|id|x\\.get|Get|貘|é|[-_. \"/(]){0,8}", 1..900), 1..4),
    ) {
        let project = Project::new();
        for (number, lines) in files.iter().enumerate() {
            project.write(&format!("d/{number}.txt"), lines.join("\n") + "\nget get_id getId");
        }
        let mut server = project.serve(&["--corpus", "d"]);
        for (needle, is_word) in [("get", true), ("get_id", true), ("getId", true), ("t.i", false), ("d get g", false), ("(\"", false)] {
            let is_letter = |c: char| c == '_' || c == 'é' || c.is_ascii_alphanumeric();
            let has = |line: &str| line.match_indices(needle).any(|(at, _)| {
                !is_word || !line[..at].ends_with(is_letter) && !line[at + needle.len()..].starts_with(is_letter)
            });
            let mut expected = BTreeSet::new();
            for number in 0..files.len() {
                let text = std::fs::read_to_string(project.path(&format!("d/{number}.txt"))).unwrap();
                expected.extend((1..).zip(text.lines()).filter(|(_, line)| has(line)).map(|(line, _)| format!("d/{number}.txt:{line}")));
            }
            let (mut found, mut offset) = (Vec::new(), json!(0));
            while !offset.is_null() {
                let page = server.try_call("usages", json!({"symbol": needle, "offset": offset, "max_tokens": 500})).unwrap();
                prop_assert!(page.len() <= 2000);
                let mut page: Value = serde_json::from_str(&page).unwrap();
                prop_assert_eq!(&page["counts"]["mentions"], expected.len());
                found.extend(places(&page["mentions"]));
                offset = page["next_offset"].take();
            }
            found.sort();
            prop_assert_eq!(found, Vec::from_iter(expected));
        }
    }
}

#[test]
fn an_outline_loses_its_inner_rows_first() {
    let (project, mut server) = shop();
    let rows = json!([
        [4, 10, "class Courier"],
        [5, 7, "def send(self, parcel)"],
        [9, 10, "def resend(self, parcel)"],
        [13, 14, "class Express(Courier)"]
    ]);
    assert_eq!(server.call("read", json!({"id": "shop/post.py", "outline": true}))["outline"], rows);
    let rows = json!([[1, 15, "Shop"], [5, 11, "Parcels"], [9, 11, "Size"], [13, 15, "Hats"]]);
    assert_eq!(server.call("read", json!({"id": "README.md", "outline": true}))["outline"], rows);

    let methods: String = (0..30).map(|n| format!("    def method{n}(self): pass\n")).collect();
    project.write("d/big.py", format!("class First:\n{methods}class Last:\n{methods}"));
    eventually(|| !server.find("method7").is_empty());
    let short = server.call("read", json!({"id": "big.py", "outline": true, "max_tokens": 200}));
    assert!(short["truncated"] == true && short.to_string().len() <= 800);
    assert_eq!(short["outline"].as_array().unwrap().last().unwrap()[2], "class Last");
    assert_eq!(server.call("read", json!({"id": "big.py", "outline": true, "symbol": "Last"}))["outline"][1][0], 33);
    assert_mentions(
        server.refusal("read", json!({"id": "big.py", "symbol": "method0"})),
        &["First.method0 at 2-2", "Last.method0"],
    );
    assert_eq!(
        server.call("read", json!({"id": "big.py", "symbol": "method0", "from_line": 33}))["lines"],
        json!([33, 33])
    );
}

#[test]
fn a_symbol_is_read_with_its_comment_and_a_section_with_its_subsections() {
    let (_project, mut server) = shop();
    let text =
        |server: &mut Server, id, symbol| server.call("read", json!({"id": id, "symbol": symbol}))["text"].take();
    assert_eq!(
        text(&mut server, "shop/post.py", "send"),
        "    # Once only.\n    def send(self, parcel):\n        return parcel"
    );
    assert_eq!(text(&mut server, "README.md", "parcels"), "## Parcels\n\nWe send them.\n\n### Size\n\nSmall.");
    assert_mentions(
        server.refusal("read", json!({"id": "README.md", "symbol": "Parcel"})),
        &["Did you mean \"Parcels\""],
    );
    assert_mentions(server.refusal("read", json!({"id": "shop", "symbol": "send"})), &["folder", "usages"]);
}

#[test]
fn a_short_map_has_the_source_and_only_counts_the_tests() {
    let (project, mut server) = shop();
    let rows = json!([
        ["d/README.md", "Shop: It sells hats."],
        ["d/a_test.py", "1 definition"],
        ["d/shop", "2 files: orders.py, post.py"],
        ["d/shop/orders.py", "ship, Radio"],
        ["d/shop/post.py", "Sends parcels. (Courier, Express)"],
    ]);
    assert_eq!(server.call("read", json!({"id": "."})), json!({"id": ".", "map": rows}));
    assert_eq!(server.call("read", json!({"id": "./d/shop/"}))["map"].as_array().unwrap().len(), 2);
    for number in 0..100 {
        project.write(&format!("d/tests/check{number}.py"), "def test(): pass\n");
    }
    let short = |server: &mut Server| server.call("read", json!({"id": ".", "max_tokens": 200}));
    eventually(|| short(&mut server).to_string().contains("100 files"));
    let short = short(&mut server);
    assert!(short["truncated"] == true && short.to_string().len() <= 800);
    assert_mentions(short, &["d/shop/post.py", "d/shop/orders.py"]);
}

#[test]
fn a_shell_gets_the_same_answers() {
    let (project, _server) = shop();
    let run = |arguments: &[&str]| project.run(&[arguments, &["--corpus", "d"]].concat());
    let usages = run(&["usages", "Courier.send", "--depth", "2"]);
    assert_mentions(
        usages,
        &["d/shop/post.py:5-7", "  5 ship: return Hired().send(parcel)", "d/a_test.py: test_shipping"],
    );
    assert_mentions(run(&["read", "shop/post.py", "--outline"]), &["\n4-10 class Courier\n  5-7 def send"]);
    assert_mentions(run(&["read", "shop/post.py", "--symbol", "resend"]), &["d/shop/post.py:9-10\n    def resend"]);
    assert_mentions(run(&["read", "."]), &["d/shop/orders.py  ship, Radio"]);
}

#[test]
fn no_instruction_or_description_names_a_tool_that_is_not_listed() {
    let project = Project::new();
    project.write("d/a.md", "Text.");
    let names = |server: &mut Server| {
        let tools = server.request("tools/list", json!({}))["result"]["tools"].take();
        let listed: Vec<_> =
            tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect();
        (listed, format!("{tools} {}", server.instructions))
    };
    let (all, _) = names(&mut project.serve(&["--config", EXAMPLE_CONFIG]));
    for flags in [&["--corpus", "d"][..], &["--corpus", "d", "--no-write"]] {
        let (listed, said) = names(&mut project.serve(flags));
        let unlisted: Vec<_> = all.iter().filter(|name| !listed.contains(name)).collect();
        assert!(!unlisted.is_empty() && unlisted.iter().all(|name| !said.contains(*name)), "{said}");
    }
}

#[test]
fn commonjs_leads_through_exports_and_created_objects_to_the_tests_that_may_reach_it() {
    let project = Project::new();
    project.write("d/types.js", "exports.parse = function (type) {};\nexports.parseAll = function (types) {\n  return types.map(exports.parse);\n};\n");
    project.write(
        "d/reply.js",
        "var types = require('./types');\nvar reply = Object.create(Base.prototype);\n\
         reply.format = function (all) { types.parseAll(all); };\nreply.redirect = function () { this.format([]); };\n",
    );
    project.write(
        "d/test/redirect.js",
        "it('goes on', function () { serve(function (reply) { reply.redirect(); }); });\n",
    );
    project.write("d/run.sh", "parse --all\n");
    let mut server = project.serve(&["--corpus", "d"]);
    let found = server.call("usages", json!({"symbol": "parse", "depth": 3}));
    assert_eq!(
        found["reached_by"],
        json!({"d/types.js": ["parseAll"], "d/reply.js": ["reply.format", "reply.redirect"]})
    );
    assert_eq!((&found["counts"]["possible"], &found["counts"]["mentions"]), (&json!(0), &json!(1)));
    let tests = server.call("usages", json!({"symbol": "parse", "only": "tests"}));
    assert_mentions(&tests["possible"]["d/test/redirect.js"], &["reply.redirect()"]);
}
