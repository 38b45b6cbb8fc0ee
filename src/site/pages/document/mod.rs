//! The document page: the text as agents get it, with its outline, its links and the memories about it.

mod outline;
mod text;
mod window;

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use self::{outline::Outline, window::Window};
use super::{
    editing::outcome,
    folder,
    memories::{Recalled, entry_card},
};
use crate::{
    contracts::{CallError, Excerpt, Kind, MAX_TOKENS},
    site::{
        address::PageAddress,
        frame::{Page, Reply},
        parts::{all_links_button, breadcrumbs, data, link_lists, number, problem, warnings},
        visit::Visit,
    },
};

const MAX_MEMORIES: usize = 20;

/// What `read` gives for an id that may be a folder's.
#[derive(Deserialize)]
struct Opened {
    map: Option<Value>,
    #[serde(flatten)]
    start: Excerpt,
}

pub fn show(visit: &Visit) -> Result<Reply, CallError> {
    let address = &visit.address;
    let Opened { map, start } = visit.opening_of(address.get("id"))?;
    if map.is_some() {
        return folder::show(visit).map(Reply::Page);
    }
    let id = &start.id;
    if matches!(start.kind, Kind::Memory | Kind::Report) {
        return Ok(Reply::Redirect(PageAddress::entry(id).to_string()));
    }
    if address.has("symbol") {
        let arguments = json!({"id": id, "symbol": address.get("symbol"), "max_tokens": MAX_TOKENS});
        let lines = visit.call::<Excerpt>("read", arguments).ok().map(|definition| definition.lines);
        return Ok(Reply::Redirect(PageAddress::document(id).citing(lines)));
    }
    let window = Window::of(visit, start.pages.is_some());
    let outline = window.as_ref().map(|window| Outline::of(visit, &window.excerpt)).unwrap_or_default();
    let text = match window {
        Ok(window) => html! {
            (text::pager(address, &window))
            (text::lines(address, &window, &outline))
            #end { (text::pager(address, &window)) }
        },
        // The document may have become shorter, or the page may be blank.
        Err(error @ CallError::Invalid(_)) => html! { (text::way_out(address, &start)) (problem(error)) },
        Err(error) => return Err(error),
    };
    let title = if start.title.is_empty() { id } else { &start.title };
    let body = html! {
        (outcome(address))
        h1 { (title) }
        p.meta.file title=(start.path) {
            @if start.path.is_empty() { code { (id) } } @else { (breadcrumbs(id)) }
            @if start.converted { span.badge { "converted to text" } }
            @if start.stale { span.badge.warning { "an older copy" } }
            @if start.kind == Kind::Node || !start.links.is_empty() || !start.backlinks.is_empty() {
                a href=(PageAddress::node(id)) { "Show in the graph" }
            }
            a.when-narrow href="#beside" { "Outline and memories" }
        }
        .columns.reading {
            section aria-label="Text" { (text) }
            aside #beside {
                (memories(visit, id))
                (outline.list())
                (link_lists(&start))
                (all_links_button(&start))
                @if !start.metadata.is_empty() { h2.overline { "Metadata" } (data(&Value::Object(start.metadata.clone()))) }
            }
        }
    };
    Ok(Reply::Page(Page::new(title, body)))
}

fn memories(visit: &Visit, id: &str) -> Markup {
    let recalled = visit.call("recall", json!({"about": id, "limit": MAX_MEMORIES, "max_tokens": MAX_TOKENS}));
    let Recalled { entries, total, gaps } =
        recalled.unwrap_or_else(|error| Recalled { gaps: vec![error.to_string()], ..Recalled::default() });
    html! {
        h2.overline { "Memories about it" }
        (warnings(&gaps))
        @if entries.is_empty() && gaps.is_empty() { p.meta { "None yet. An agent ties a memory to a file by naming it in “about”." } }
        @for entry in &entries { (entry_card(visit, entry)) }
        @if total > entries.len() { a.button href=(PageAddress::of("memory").with("about", id)) { "All " (number(total)) } }
    }
}
