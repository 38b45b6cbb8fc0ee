//! The small pieces that several pages share.

use std::collections::BTreeMap;

use maud::{Markup, html};
use serde_json::Value;

use super::address::PageAddress;
use crate::{
    contracts::{Excerpt, Kind},
    document::folders_of,
    support::{json::scalar_text, text::inflected},
};

/// Renders one of boop's messages as a sentence, with the text in backticks set as code.
pub fn prose(message: &str) -> Markup {
    let first_word = message.split(' ').next().unwrap_or_default();
    // A message may start with a name, which must stay as it is.
    let is_plain_word = first_word.bytes().all(|byte| byte.is_ascii_lowercase()) && first_word != "boop";
    let (initial, rest) = message.split_at(usize::from(is_plain_word && !first_word.is_empty()));
    html! {
        (initial.to_uppercase())
        @for (place, part) in rest.split('`').enumerate() {
            @if place % 2 == 1 { code { (part) } } @else { (part) }
        }
        @if !message.ends_with(['.', '?']) { "." }
    }
}

pub fn warnings(messages: &[String]) -> Markup {
    html! { @for message in messages { p.notice.warning { (prose(message)) } } }
}

pub fn problem(message: impl ToString) -> Markup {
    html! { p.notice.problem role="alert" { (prose(&message.to_string())) } }
}

/// Renders an empty state: why there is nothing to show, and what to do about it.
pub fn empty(heading: &str, advice: &str) -> Markup {
    html! { .empty { h2 { (heading) } p { (prose(advice)) } } }
}

/// Formats a count with commas between thousands.
pub fn number(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", number(count / 1000), count % 1000) }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {}", number(count), inflected(count, noun))
}

/// Returns a JSON string, number or boolean as text, and any other value as "".
pub fn text_of(value: &Value) -> String {
    scalar_text(value).unwrap_or_default().into_owned()
}

/// Renders links to the words that may have been meant, each of which takes an unmatched word's place in the query.
pub fn near_words(address: &PageAddress, near: &BTreeMap<String, String>) -> Markup {
    html! {
        @for (written, meant) in near {
            p.notice { "Did you mean " a href=(address.with("q", address.get("q").replace(written, meant))) { (meant) } "?" }
        }
    }
}

pub fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Document => "document",
        Kind::Memory => "memory",
        Kind::Report => "report",
        Kind::Node => "node",
        Kind::Commit => "commit",
    }
}

/// Renders arbitrary JSON, with objects as tables and arrays as lists.
pub fn data(value: &Value) -> Markup {
    html! {
        @match value {
            Value::Object(members) => dl.data {
                @for (key, member) in members.iter().filter(|(_, member)| !member.is_null()) { dt { (key) } dd { (data(member)) } }
            },
            Value::Array(members) => ul.data { @for member in members { li { (data(member)) } } },
            other => span.text { (text_of(other)) },
        }
    }
}

pub fn link_lists(document: &Excerpt) -> Markup {
    let outgoing =
        if matches!(document.kind, Kind::Memory | Kind::Report) { "Links to, or replaces" } else { "Links to" };
    html! {
        @for (heading, ids) in [(outgoing, &document.links), ("Linked from", &document.backlinks)] {
            @if !ids.is_empty() {
                h2.overline { (heading) }
                ul.plain.ids { @for id in ids { li { a href=(PageAddress::document(id)) { (id) } } } }
            }
        }
    }
}

pub fn all_links_button(document: &Excerpt) -> Markup {
    html! { @if document.next_link_offset.is_some() { a.button href=(PageAddress::of("links").with("id", &document.id)) { "All links" } } }
}

/// Renders the id of a file or folder, with a link to each folder above it.
pub fn breadcrumbs(id: &str) -> Markup {
    let last_name = |path| str::rsplit(path, '/').next().unwrap_or_default();
    html! { code { @for folder in folders_of(id) { a href=(PageAddress::document(folder)) { (last_name(folder)) } "/" } (last_name(id)) } }
}
