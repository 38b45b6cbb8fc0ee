//! The timeline of memories and reports.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::{
    editing::{anchor, buttons, outcome},
    entry_parts::{badges, rests_on},
};
use crate::{
    contracts::{CallError, ContextDocument, MAX_TOKENS},
    memory::is_own_title,
    site::{
        address::PageAddress,
        filters::{Field, Input, SINCE, UNTIL, query_form, why_nothing, with_filters},
        frame::Page,
        pager::Pager,
        parts::{counted, empty, problem, warnings},
        visit::Visit,
    },
    support::text::{first_chars, shorten},
};

const FILTERS: [Field; 8] = [
    Field { name: "kind", label: "Kind", input: Input::Choice(&[["memory", "Memories"], ["report", "Reports"]]) },
    Field {
        name: "changed",
        label: "Their documents",
        input: Input::Choice(&[["true", "Have changed"], ["false", "Have not changed"]]),
    },
    Field { name: "author", label: "Written by", input: Input::Text("an agent's id") },
    Field { name: "status", label: "Report status", input: Input::Text("fail") },
    Field { name: "about", label: "About", input: Input::Text("a document's id") },
    Field { name: "agent", label: "Seen by", input: Input::Text("an agent's id") },
    SINCE,
    UNTIL,
];
/// The address of all the memories that may be out of date.
pub const FLAGGED: &str = "memory?changed=true";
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
    let body = html! {
        .single {
            h1.unseen { "Memory" }
            (query_form(address, "Search memories", &FILTERS))
            (outcome(address))
            (timeline(visit).unwrap_or_else(problem))
        }
    };
    Ok(Page::new("Memory", body))
}

fn timeline(visit: &Visit) -> Result<Markup, CallError> {
    let address = visit.address.with("done", "");
    let pager = Pager::new(&address, "offset", PAGE_ENTRIES);
    let recall = |address: &PageAddress, offset: usize, limit: usize| {
        let arguments = json!({"query": address.get("q"), "offset": offset, "limit": limit, "max_tokens": MAX_TOKENS});
        visit.call::<Recalled>("recall", with_filters(arguments, address, &FILTERS))
    };
    let Recalled { mut entries, total, gaps } = recall(&address, pager.offset, pager.size)?;
    // Long entries fill an answer before they fill the page.
    while (1..pager.size.min(total.saturating_sub(pager.offset))).contains(&entries.len()) {
        let more = recall(&address, pager.offset + entries.len(), pager.size - entries.len())?.entries;
        if more.is_empty() {
            break;
        }
        entries.extend(more);
    }
    let is_filtered = address.has("q") || FILTERS.iter().any(|filter| address.has(filter.name));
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
                span { (counted(total, "entry")) }
                @if !visit.can_write() { span.badge { "read-only" } }
                @if is_filtered { a href="memory" { "Show all" } }
                @if !address.has("changed") { a href=(address.with("offset", "").with("changed", true)) { "Only those that may be out of date" } }
            }
            @if total == 0 && address.to_string() == FLAGGED {
                (empty("None is flagged", "What these memories rest on has not changed."))
            } @else if total == 0 { (why_nothing(&address, &FILTERS, |wider| recall(wider, 0, 1).is_ok_and(|found| found.total > 0))) }
        }
        @for group in entries.chunk_by(|a, b| group_of(a) == group_of(b)) {
            h2.overline { (group_of(&group[0])) }
            @for entry in group { (entry_card(visit, entry)) }
        }
        (pager.of_total(entries.len(), total))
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
