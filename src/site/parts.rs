//! The small pieces that several pages share.

use maud::{Markup, html};
use serde_json::Value;

use super::address::PageAddress;
use crate::{
    contracts::{ContextDocument, Excerpt, Kind},
    support::{
        json::scalar_text,
        text::{first_chars, shorten},
    },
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

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", number(count), if count == 1 { one } else { many })
}

/// Returns a JSON string, number or boolean as text, and any other value as "".
pub fn text_of(value: &Value) -> String {
    scalar_text(value).unwrap_or_default().into_owned()
}

/// Renders a labelled input, prefilled from the URL's parameter `name`.
pub fn field(address: &PageAddress, label: &str, name: &str, input_type: &str, example: &str) -> Markup {
    html! { label { span { (label) } input type=(input_type) name=(name) value=(address.get(name)) placeholder=(example); } }
}

/// Renders a drop-down list: "Any", then `choices`, each of which is a value and its label.
pub fn choice(address: &PageAddress, label: &str, name: &str, choices: &[[&str; 2]]) -> Markup {
    html! {
        label {
            span { (label) }
            select name=(name) {
                option value="" { "Any" }
                @for [value, shown] in choices { option value=(value) selected[address.get(name) == *value] { (shown) } }
            }
        }
    }
}

/// Renders a search form. `filters` are collapsed unless the URL sets one of the parameters in `names`.
pub fn query_form(address: &PageAddress, hint: &str, names: &[&str], filters: Markup) -> Markup {
    let page = if address.page.is_empty() { "search" } else { &address.page };
    html! {
        form.query action=(page) role="search" {
            .row {
                input type="search" name="q" value=(address.get("q")) placeholder=(hint) aria-label=(hint) accesskey="/"
                    autofocus[page == "search" && !address.has("q")];
                button.primary { "Search" }
            }
            @if !names.is_empty() {
                details open[names.iter().any(|name| address.has(name))] { summary { "Filters" } .fields { (filters) } }
            }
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

/// Renders the badges of a memory or report (kind, status and flags), its author and its date.
pub fn badges(entry: &ContextDocument) -> Markup {
    html! {
        span.badge.(kind_name(entry.kind)) { (shorten(if entry.category.is_empty() { kind_name(entry.kind) } else { &entry.category }, 40)) }
        @if !entry.status.is_empty() { span.badge.warning[entry.status != "ok"] { (shorten(&entry.status, 40)) } }
        @if entry.pinned { span.badge.pinned { "pinned" } }
        @if entry.personal { span.badge { "personal" } }
        @if !entry.changed.is_empty() { span.badge.warning { "may be out of date" } }
        @if !entry.author.is_empty() { a href=(PageAddress::of("memory").with("author", &entry.author)) { (entry.author) } }
        @if !entry.date.is_empty() { span { (first_chars(&entry.date, 10)) } }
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

pub fn superseded_notice(entry: &Excerpt) -> Markup {
    html! {
        @if entry.superseded {
            p.notice.warning {
                "Agents no longer get this. "
                @match &entry.superseded_by {
                    Some(successor) => { "See " a href=(PageAddress::entry(successor)) { "what has replaced it" } "." }
                    None => "What replaced it has been forgotten.",
                }
            }
        }
    }
}

pub fn rests_on(entry: &ContextDocument) -> Markup {
    html! {
        @if !entry.about.is_empty() {
            p.meta {
                "About"
                @for id in &entry.about {
                    span { a href=(PageAddress::document(id)) { (id) } @if entry.changed.contains(id) { ", which has changed" } }
                }
            }
        }
        @for change in &entry.changes {
            @match change.lines {
                Some([first, _]) => { p.meta { "Line " (first) " of " (change.id) " now says" } pre { (change.text) } }
                None => p.meta { "What it rested on in " (change.id) " is gone." },
            }
        }
        @if !entry.conflicts.is_empty() {
            p.meta {
                "Another correction of the same memory:"
                @for id in &entry.conflicts { span { a href=(PageAddress::document(id)) { (id) } } }
            }
        }
    }
}
