use proptest::prelude::*;

use super::{Language::*, *};
use crate::document::{DefinitionKind, Document, MAX_CHARS};

/// Asserts that `expected` lists the kind and qualified name of each definition in `source`, in order.
#[track_caller]
fn assert_defines(language: Language, source: &str, expected: &str) {
    let definitions = outline(language, source).unwrap().definitions;
    let describe = |definition: &crate::document::Definition| {
        assert!(source[definition.offset..].starts_with(&definition.name));
        let kind = match definition.kind {
            DefinitionKind::Type => "type",
            DefinitionKind::Function => "fn",
            DefinitionKind::Constant => "const",
            DefinitionKind::Declaration => "declared",
        };
        let dot = if definition.owner.is_empty() { "" } else { "." };
        format!("{kind} {}{dot}{}", definition.owner, definition.name)
    };
    assert_eq!(definitions.iter().map(describe).collect::<Vec<_>>().join(", "), expected);
}

/// The heading and the text of each passage.
fn passages(language: Language, source: &str) -> Vec<(String, &str)> {
    let document = Document { text: source.to_owned(), ..Document::default() };
    let spans = document.outlined(outline(language, source).unwrap_or_default(), MAX_CHARS).passages;
    spans.into_iter().map(|span| (span.heading, &source[span.range])).collect()
}

const BASICS: &str = "const LIMIT, type Client, fn Client.send, fn connect";

#[test]
fn rust() {
    let source = "
const LIMIT: usize = 3;
pub struct Client<T>(T);
impl<T> Client<T> {
    pub fn send(&self) { let local = 1; }
}
fn connect() {}
";
    assert_defines(Rust, source, BASICS);
    let source =
        "trait Job {\n    fn run();\n}\nimpl Job for &a::Task {\n    fn run() {}\n}\nmacro_rules! go { () => {} }";
    assert_defines(Rust, source, "type Job, declared Job.run, fn Task.run, fn go");
}

#[test]
fn macros_before_declarations_hide_no_definition() {
    let source = "
LIB_BEGIN_NAMESPACE
class LIB_API Client : public Base {
  LIB_CONSTEXPR auto send() -> int { return 1; }
};
LIB_INLINE DWORD_PTR connect() { return 0; }
LIB_END_NAMESPACE
";
    assert_defines(Cpp, source, "type Client, fn Client.send, fn connect");
}

#[test]
fn python() {
    let source = "
LIMIT = 3
class Client:
    timeout = 5
    @retry
    async def send(self):
        local = 1
def connect(): pass
";
    assert_defines(Python, source, BASICS);
}

#[test]
fn javascript() {
    let source = "
const http = require('http');
export const LIMIT = 3;
class Client {
  send() { const local = 1; }
}
function connect() {}
";
    assert_defines(JavaScript, source, BASICS);
    let source = "Pool.prototype.take = function () {};\nexports.open = () => {};\nconst close = () => {};";
    assert_defines(JavaScript, source, "fn Pool.take, fn open, fn close");
}

#[test]
fn typescript() {
    let source = "
export const LIMIT: number = 3;
export abstract class Client<T> {
  private send(body: T): void {}
}
export function connect(): void {}
";
    assert_defines(TypeScript, source, BASICS);
    assert_defines(
        Tsx,
        "interface Props {}\ntype Id = string;\nconst Page = () => <p />;",
        "type Props, type Id, fn Page",
    );
}

#[test]
fn go() {
    let source = "package net
const LIMIT = 3
type Client struct{ port int }
func (c *Client) send() { var local = 1 }
func connect() {}
";
    assert_defines(Go, source, BASICS);
}

const MEMBERS: &str = "type Client, const Client.LIMIT, fn Client.send, fn Client.connect";

#[test]
fn java() {
    let source = "package net;
public class Client {
  static final int LIMIT = 3;
  private int port = 80;
  @Override public void send() { final int local = 1; }
  static Client connect() { return null; }
}
";
    assert_defines(Java, source, MEMBERS);
}

#[test]
fn c_sharp() {
    let source = "namespace Net {
  public class Client {
    const int LIMIT = 3;
    private int port = 80;
    public void send<T>(T body) { var local = 1; }
    static Client connect() => null;
  }
}
";
    assert_defines(CSharp, source, MEMBERS);
}

#[test]
fn c() {
    let source = "#define LIMIT 3
struct client { int port; };
typedef struct client client_t;
enum { OPEN };
int close(client_t *c);
static char *connect(struct client *c) { int local = 1; return 0; }
";
    assert_defines(C, source, "const LIMIT, type client, type client_t, const OPEN, declared close, fn connect");
}

#[test]
fn cpp() {
    let source = "namespace net {
constexpr int LIMIT = 3;
template <typename T> class Client {
  void send() { int local = 1; }
  void stop();
};
void connect() {}
template <typename T> void Client<T>::stop() {}
}
";
    let expected = "const LIMIT, type Client, fn Client.send, declared Client.stop, fn connect, fn Client.stop";
    assert_defines(Cpp, source, expected);
}

#[test]
fn ruby() {
    let source = "
LIMIT = 3
class Client < Base
  def send(body)
    local = 1
  end
end
def connect; end
";
    assert_defines(Ruby, source, BASICS);
}

#[test]
fn php() {
    let source = "<?php
const LIMIT = 3;
final class Client {
    public function send(): void { $local = 1; }
}
function connect() {}
";
    assert_defines(Php, source, BASICS);
}

#[test]
fn the_other_languages() {
    for (language, source) in [
        (
            Kotlin,
            "const val LIMIT = 3\nclass Client {\n  val port = 1\n  fun send() { val local = 1 }\n}\nfun connect() {}",
        ),
        (
            Swift,
            "let LIMIT = 3\nstruct Client {\n  var port = 1\n  func send() { let local = 1 }\n}\nfunc connect() {}",
        ),
        (
            Scala,
            "val LIMIT = 3\nclass Client {\n  val port = 1\n  def send(): Unit = { val local = 1 }\n}\ndef connect() = 1",
        ),
        (
            Dart,
            "const LIMIT = 3;\nclass Client {\n  int port = 1;\n  void send() { var local = 1; }\n}\nvoid connect() {}",
        ),
        (
            Component,
            "<p>class Html</p>\n<script>\nconst LIMIT = 3\nclass Client { send() {} }\nfunction connect() {}\n</script>",
        ),
    ] {
        assert_defines(language, source, BASICS);
    }
    assert_defines(
        Elixir,
        "defmodule Net.Client do\n  def send(body), do: body\nend",
        "declared Client, fn Client.send",
    );
    assert_defines(Lua, "local LIMIT = 3\nfunction Client:send() local x = 1 end", "const LIMIT, fn Client.send");
    assert_defines(Shell, "LIMIT=3\nconnect() {\n  port=1\n}", "const LIMIT, fn connect");
}

#[test]
fn a_test_is_headed_by_its_title() {
    let found = passages(JavaScript, "setUp();\n\nit('sends a parcel', () => {\n  send();\n});\n");
    assert_eq!(found[1].0, "sends a parcel");
}

#[test]
fn a_file_s_opening_remark_is_neither_its_licence_nor_about_its_first_line() {
    let remark = |language, source: &str| {
        let symbols = Symbols::decode(&outline(language, source).unwrap().symbols.encoded).unwrap();
        symbols.opening_remark(source, "Post").unwrap_or_default()
    };
    assert_eq!(remark(Python, "# Copyright us\n\"\"\"Sends\nparcels.\n\nMore.\"\"\"\nimport os"), "Sends parcels.");
    assert_eq!(remark(Rust, "//! Sends\n//! parcels.\n\nuse std::io;"), "Sends parcels.");
    assert_eq!(remark(Java, "import a.B;\n/**\n * Sends parcels.\n */\nclass Post {}"), "Sends parcels.");
    assert_eq!(remark(Rust, "/// The most parcels.\nconst LIMIT: u8 = 3;"), "");
}

#[test]
fn a_definition_has_its_comments_and_its_qualified_name() {
    let send = "    /// Sends.\n    #[inline]\n    fn send() {}";
    let stop = "    // Stops.\n    fn stop() {}\n}";
    let source = format!("use std::io;\n\nimpl Client {{\n{send}\n\n{stop}\n");
    let expected = [("", "use std::io;"), ("Client", "impl Client {"), ("Client.send", send), ("Client.stop", stop)];
    assert_eq!(passages(Rust, &source), expected.map(|(heading, text)| (heading.to_owned(), text)));
}

#[test]
fn a_long_function_is_cut_between_statements() {
    let source =
        format!("def weigh():\n{}", "    total += scale(\n        parcel,\n        unit,\n    )\n".repeat(100));
    let passages = passages(Python, &source);
    assert!(passages.len() > 2);
    assert!(passages.iter().all(|(heading, text)| heading == "weigh" && text.ends_with(')')));
}

#[test]
fn a_syntax_error_costs_no_other_definition() {
    assert_defines(
        Rust,
        "fn before() {}\nfn broken() { let = @@; }\nfn after() {}\n",
        "fn before, fn broken, fn after",
    );
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn any_text_is_cut_without_loss(
        language in prop::sample::select(&[
            C, Cpp, CSharp, Component, Dart, Elixir, Go, Java, JavaScript, Kotlin, Lua, Php, Python, Ruby, Rust, Scala, Shell,
            Swift, Tsx, TypeScript,
        ]),
        pieces in prop::collection::vec(
            "(<\\?php |(fn|def|func|function|void) é\\(\\)|class A|<script>|import é\\.b|é::|\\.é|const B = 1|// 貘|# c|/\\*|\\*/|end|[{}:;\"(]|\n|\n  | )",
            0..60,
        ),
    ) {
        let source = pieces.concat();
        let kept: String = passages(language, &source).into_iter().map(|(_, text)| text).collect();
        if let Some(symbols) = outline(language, &source).and_then(|outline| Symbols::decode(&outline.symbols.encoded)) {
            prop_assert!(symbols.outlined().all(|defined| defined.signature(&source).len() <= 160));
        }
        prop_assert_eq!(kept.split_whitespace().collect::<String>(), source.split_whitespace().collect::<String>());
    }
}
