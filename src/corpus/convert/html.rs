//! Converts whole HTML pages to Markdown. Fragments and templates are source code, and are not converted.

use std::borrow::Cow;

use encoding_rs::Encoding;
use htmd::{
    Element, HtmlToMarkdown,
    element_handler::{HandlerResult, Handlers},
    node::{Node, Tree},
    options::{BulletListMarker, Options},
};
use pulldown_cmark::{Event, Parser, Tag};

use super::{
    html_depth::flattened,
    html_table::{is_hidden, table},
    outcome::{Converted, Refusal},
};
use crate::support::{
    files,
    text::{first_chars, single_spaced},
};

/// How many leading bytes of a page are searched for its opening tag and its encoding.
const OPENING_BYTES: usize = 8192;
const UNSEEN: [&str; 8] = ["head", "script", "style", "noscript", "template", "svg", "iframe", "nav"];
/// The elements that are checked for an attribute that hides them.
const HIDEABLE: &str = "div section article aside header footer main form dialog details ul ol li dl p span a button table h1 h2 h3 h4 h5 h6";
const TEMPLATE_TAGS: [(&str, &str); 4] = [("{{", "}}"), ("{%", "%}"), ("<%", "%>"), ("<?", "?>")];

pub fn is_whole_page(bytes: &[u8]) -> bool {
    let opening = opening(bytes);
    // Only comments, declarations and template tags may come before the doctype or the `<html>` tag.
    let first_tag =
        opening.split('<').skip(1).find(|tag| tag.starts_with(char::is_alphabetic) || tag.starts_with("!doctype"));
    first_tag.is_some_and(|tag| ["!doctype html", "html"].iter().any(|name| tag.starts_with(name)))
        && opening.trim_start().starts_with('<')
}

pub fn is_fragment(bytes: &[u8]) -> bool {
    opening(bytes).trim_start().strip_prefix('<').is_some_and(|tag| tag.starts_with(char::is_alphabetic))
}

fn opening(bytes: &[u8]) -> String {
    files::decode(&bytes[..bytes.len().min(OPENING_BYTES)]).0.to_ascii_lowercase()
}

/// Returns the encoding named by the page's `meta` tag or XML declaration. A byte-order mark overrides it.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let opening = opening(bytes);
    let mut tags = opening.split('<').filter(|tag| tag.starts_with("meta") || tag.starts_with("?xml"));
    let (_, value) =
        tags.find_map(|tag| ["charset=", "encoding="].iter().find_map(|key| tag.split('>').next()?.split_once(key)))?;
    let label = value.trim_start_matches(['"', '\'']).split(['"', '\'', ' ', '/', ';']).next()?;
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

fn converter() -> HtmlToMarkdown {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    // Of two handlers for one tag, the later is asked first.
    HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(UNSEEN.into())
        .add_handler(vec!["a"], link)
        .add_handler(vec!["img"], image)
        .add_handler(vec!["table"], table)
        .add_handler(vec!["sup", "s", "del"], marked)
        .add_handler(HIDEABLE.split(' ').collect(), unless_hidden)
        .build()
}

pub fn fragment(html: &str) -> String {
    with_plain_underscores(&converter().convert(flattened(html)).unwrap_or_default())
}

/// Unescapes underscores. htmd escapes every underscore outside code, which would split identifiers.
fn with_plain_underscores(markdown: &str) -> String {
    let mut text = String::new();
    let mut done = 0;
    for (event, code) in Parser::new(markdown).into_offset_iter() {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) && code.start >= done {
            text += &markdown[done..code.start].replace(r"\_", "_");
            text += &markdown[code.clone()];
            done = code.end;
        }
    }
    text + &markdown[done..].replace(r"\_", "_")
}

/// The flag is true if some bytes are in no encoding, and were replaced.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    // An editor that saves a page as UTF-8 leaves its old declaration in place.
    match declared_encoding(bytes).filter(|_| str::from_utf8(bytes).is_err()) {
        Some(encoding) => {
            let (html, _, is_damaged) = encoding.decode(bytes);
            (html, is_damaged)
        }
        None => files::decode_any(bytes),
    }
}

/// Returns `None` for a template, and for a page that only loads a script: their source is indexed instead.
pub fn convert(bytes: &[u8]) -> Result<Option<Converted>, Refusal> {
    let (html, is_damaged) = decode(bytes);
    let tree = converter().html_to_tree(&flattened(&html)).map_err(Refusal::damaged)?;
    if has_template_syntax(&tree.root()) {
        return Ok(None);
    }
    let warning = is_damaged.then(|| {
        "not UTF-8, nor in an encoding that it declares, so some characters are lost. Save it as UTF-8".into()
    });
    let converted = Converted { warnings: Vec::from_iter(warning), ..text_of(&tree) };
    Ok(converted.text.contains(char::is_alphanumeric).then_some(converted))
}

/// Converts a page or a fragment, whatever is in it.
pub fn page(html: &str) -> Result<Converted, Refusal> {
    Ok(text_of(&converter().html_to_tree(&flattened(html)).map_err(Refusal::damaged)?))
}

fn text_of(tree: &Tree) -> Converted {
    let title = || {
        let root = tree.root();
        let element =
            root.find(|node| node.tag_name() == Some("head"))?.find(|node| node.tag_name() == Some("title"))?;
        Some(single_spaced(&element.first_child()?.text()?))
    };
    let text = with_plain_underscores(&converter().convert(tree).unwrap_or_default());
    Converted { text, title: title(), ..Converted::default() }
}

fn unless_hidden(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let attributes = element.node.attrs();
    let is_unseen =
        is_hidden(element.node) || matches!(attributes.get("role"), Some("navigation" | "search" | "menu" | "menubar"));
    if is_unseen { None } else { handlers.fallback(element) }
}

/// Renders an in-page or `data:` link as its text alone, and drops one with no words, such as a heading's anchor.
fn link(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    if !element.node.attrs().get("href").is_some_and(|target| target.starts_with('#') || target.starts_with("data:")) {
        return handlers.fallback(element);
    }
    Some(handlers.walk_children(element.node, element.context))
        .filter(|words| words.content.contains(char::is_alphanumeric))
}

/// Marks superscript and struck-out text. Otherwise 10⁶ would read as 106, and an old price as the current one.
fn marked(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let words = handlers.walk_children(element.node, element.context).content;
    Some(if element.tag == "sup" { format!("^{words}") } else { format!("~~{words}~~") }.into())
}

fn image(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    element.node.attrs().get("alt").map(|words| words.to_owned().into())
}

/// Whether `node` contains template tags. Code samples, scripts and `data-` attributes are not checked.
fn has_template_syntax(node: &Node) -> bool {
    if matches!(node.tag_name(), Some("pre" | "code" | "samp" | "kbd" | "textarea" | "math" | "script" | "style")) {
        return false;
    }
    node.text().is_some_and(|text| has_template_tag(&text))
        // The HTML parser reads PHP tags as comments.
        || node.comment().is_some_and(|comment| comment.starts_with('?') && !comment.starts_with("?xml"))
        || node.attrs().iter().any(|(name, value)| name.starts_with('{') || !name.starts_with("data-") && has_template_tag(value))
        || node.children().iter().any(|child| has_template_syntax(&child))
}

/// Whether `text` has a closed template tag with a letter in it. LaTeX such as `\frac{{a}}{b}` does not count.
fn has_template_tag(text: &str) -> bool {
    let is_tag = |at: usize, close: &str| {
        let word_before = text[text.floor_char_boundary(at.saturating_sub(100))..at]
            .rsplit(char::is_whitespace)
            .next()
            .unwrap_or_default();
        let inside = first_chars(&text[at..], 300).split_once(close);
        !word_before.contains('\\') && inside.is_some_and(|(inside, _)| inside.contains(char::is_alphabetic))
    };
    TEMPLATE_TAGS.iter().any(|(open, close)| text.match_indices(open).any(|(at, _)| is_tag(at, close)))
}
