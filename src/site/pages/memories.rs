//! The timeline of memories and reports.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use super::editing::{anchor, buttons, outcome};
use crate::{
    contracts::{CallError, ContextDocument},
    memory::is_own_title,
    site::{
        address::PageAddress,
        frame::Page,
        parts::{badges, choice, counted, empty, field, number, problem, query_form, rests_on, warnings},
        visit::Visit,
    },
    support::text::{first_chars, shorten},
};

const FILTERS: [&str; 8] = ["kind", "changed", "author", "status", "about", "agent", "since", "until"];
const PAGE_ENTRIES: usize = 30;
const SHOWN_CHARS: usize = 600;

#[derive(Default, Deserialize)]
pub struct Recalled {
    pub entries: Vec<ContextDocument>,
    pub total: usize,
    #[serde(default)]
    pub gaps: Vec<String>,
}

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let address = &visit.address;
    let filters = html! {
        (choice(address, "Kind", "kind", &[["memory", "Memories"], ["report", "Reports"]]))
        (choice(address, "Their documents", "changed", &[["true", "Have changed"], ["false", "Have not changed"]]))
        (field(address, "Written by", "author", "text", "an agent's id"))
        (field(address, "Report status", "status", "text", "fail"))
        (field(address, "About", "about", "text", "a document's id"))
        (field(address, "Seen by", "agent", "text", "an agent's id"))
        (field(address, "Since", "since", "date", ""))
        (field(address, "Until", "until", "date", ""))
    };
    let body = html! {
        .single {
            h1.unseen { "Memory" }
            (query_form(address, "Search memories", &FILTERS, filters))
            (outcome(address))
            (timeline(visit).unwrap_or_else(problem))
        }
    };
    Ok(Page::new("Memory", body))
}

fn timeline(visit: &Visit) -> Result<Markup, CallError> {
    let address = visit.address.with("done", "");
    let offset = address.number("offset").unwrap_or(0);
    let mut arguments =
        json!({"query": address.get("q"), "offset": offset, "limit": PAGE_ENTRIES, "max_tokens": 25_000});
    for name in FILTERS {
        arguments[name] = Value::from(address.get(name));
    }
    let Recalled { entries, total, gaps } = visit.call("recall", arguments)?;
    let end = offset + entries.len();
    let is_filtered = address.has("q") || FILTERS.iter().any(|name| address.has(name));
    let group_of = |entry: &ContextDocument| match first_chars(&entry.date, 10) {
        _ if address.has("q") => "Best first".to_owned(),
        _ if entry.pinned => "Pinned".to_owned(),
        "" => "Undated".to_owned(),
        day => day.to_owned(),
    };
    Ok(html! {
        (warnings(&gaps))
        @if total == 0 && !is_filtered {
            (empty("No memories yet", "Agents save them with `booboo_remember`. To connect one, run `boop init --client claude-code --write --hooks`."))
        } @else {
            p.meta {
                span { (counted(total, "entry", "entries")) }
                @if !visit.can_write() { span.badge { "read-only" } }
                @if is_filtered { a href="memory" { "Show all" } }
                @if !address.has("changed") { a href=(address.with("offset", "").with("changed", true)) { "Only those that may be out of date" } }
            }
            @if total == 0 { (empty("Nothing matches", "Try other words, or fewer filters.")) }
        }
        @for group in entries.chunk_by(|a, b| group_of(a) == group_of(b)) {
            h2.overline { (group_of(&group[0])) }
            @for entry in group { (entry_card(visit, entry)) }
        }
        @if offset > 0 || end < total {
            p.pager {
                @if offset > 0 { a.button href=(address.with("offset", offset.saturating_sub(PAGE_ENTRIES))) rel="prev" { "Previous" } }
                @if end > offset { span { (number(offset + 1)) " to " (number(end)) " of " (number(total)) } }
                @if end < total { a.button href=(address.with("offset", end)) rel="next" { "Next" } }
            }
        }
    })
}

pub fn entry_card(visit: &Visit, entry: &ContextDocument) -> Markup {
    html! {
        article.card.entry.flagged[!entry.changed.is_empty()] id=(anchor(&entry.id)) data-id=(entry.id) {
            p.meta { (badges(entry)) }
            a.whole href=(PageAddress::entry(&entry.id)) {
                @if is_own_title(&entry.title, &entry.text) && entry.title != entry.text { strong { (entry.title) } }
                span.text { (shorten(&entry.text, SHOWN_CHARS)) }
            }
            (rests_on(entry))
            @if visit.can_write() { (buttons(&visit.address, entry)) }
        }
    }
}
