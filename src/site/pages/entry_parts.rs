//! What is shown of a memory or report, wherever it appears.

use maud::{Markup, html};

use crate::{
    contracts::{Change, ContextDocument, Excerpt, Kind},
    memory::is_own_title,
    site::{address::PageAddress, parts::kind_name},
    support::text::{first_chars, shorten},
};

/// The entry's own title, or else what it is.
pub fn heading(entry: &ContextDocument) -> &str {
    match entry.kind {
        _ if is_own_title(&entry.title, &entry.text) => &entry.title,
        _ if entry.observation => "An observation",
        Kind::Report => "A report",
        _ => "A memory",
    }
}

/// Renders the entry's kind, status and flags, its author and its date.
pub fn badges(entry: &ContextDocument) -> Markup {
    let sort = if entry.observation { "observation" } else { kind_name(entry.kind) };
    html! {
        span.badge.(kind_name(entry.kind)) { (sort) }
        @if !["", sort].contains(&&*entry.category) { span.badge { (shorten(&entry.category, 40)) } }
        @if !entry.status.is_empty() { span.badge.warning[entry.status != "ok"] { (shorten(&entry.status, 40)) } }
        @if entry.pinned { span.badge.pinned { "pinned" } }
        @if entry.personal { span.badge { "personal" } }
        @if !entry.changed.is_empty() { span.badge.warning { "may be out of date" } }
        @if !entry.author.is_empty() { a href=(PageAddress::of("memory").with("author", &entry.author)) { (entry.author) } }
        @if !entry.date.is_empty() { span { (first_chars(&entry.date, 10)) } }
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

/// Renders the documents that the entry is about, how they have changed, and the entries that conflict with it.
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
        @for change in &entry.changes { (what_stands_now(change)) }
        @if !entry.conflicts.is_empty() {
            p.meta {
                "Another correction of the same memory:"
                @for id in &entry.conflicts { span { a href=(PageAddress::entry(id)) { (id) } } }
            }
        }
    }
}

fn what_stands_now(change: &Change) -> Markup {
    let place = match change.lines {
        Some([first, last]) if first < last => format!("{}, lines {first} to {last}", change.id),
        Some([line, _]) => format!("{}, line {line}", change.id),
        None => change.id.clone(),
    };
    html! {
        .change {
            @if change.gone { p.meta { "What it rested on in " (change.id) " is gone." } } @else {
                p.meta { span { "Now in " a href=(PageAddress::document(&change.id).citing(change.lines)) { (place) } ":" } }
                pre { (change.text) }
            }
        }
    }
}
