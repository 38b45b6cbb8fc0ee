//! The document page: the text as agents get it, with its links and the memories about it.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::{
    editing::outcome,
    memories::{Recalled, entry_card},
};
use crate::{
    contracts::{CallError, Excerpt, Kind},
    site::{
        address::PageAddress,
        frame::{Page, Reply},
        parts::{data, number, problem, warnings},
        visit::Visit,
    },
};

/// How many lines are shown above those that are cited.
const LEAD_LINES: usize = 30;
const WINDOW_LINES: usize = 400;
const WINDOW_TOKENS: usize = 25_000;
const MAX_MEMORIES: usize = 20;
/// The most links that `read` lists in each direction.
pub const MOST_LINKS: usize = 100;

pub fn show(visit: &Visit) -> Result<Reply, CallError> {
    let address = &visit.address;
    let id = address.get("id");
    let cited = address.number("first").map(|first| first..=address.number("last").unwrap_or(first));
    let (excerpt, failure) = match window(visit) {
        Ok(excerpt) => (excerpt, None),
        // The document may have become shorter, or the page may be blank.
        Err(error @ CallError::Invalid(_)) => (visit.call("read", json!({"id": id, "to_line": 1}))?, Some(error)),
        Err(error) => return Err(error),
    };
    if matches!(excerpt.kind, Kind::Memory | Kind::Report) {
        return Ok(Reply::Redirect(PageAddress::entry(id).to_string()));
    }
    let memories = visit.call("recall", json!({"about": id, "limit": MAX_MEMORIES, "max_tokens": 25_000}));
    let memories = memories.unwrap_or_else(|error| Recalled { gaps: vec![error.to_string()], ..Recalled::default() });
    let title = if excerpt.title.is_empty() { id } else { &excerpt.title };
    let is_cited = |line: usize| cited.as_ref().is_some_and(|cited| cited.contains(&line));
    let body = html! {
        (outcome(address))
        h1 { (title) }
        p.meta {
            code title=(excerpt.path) { (id) }
            @if excerpt.converted { span.badge { "converted to text" } }
            @if excerpt.stale { span.badge.warning { "an older copy" } }
            @if excerpt.kind == Kind::Node || !excerpt.links.is_empty() || !excerpt.backlinks.is_empty() {
                a href=(PageAddress::node(id)) { "Show in the graph" }
            }
        }
        .columns.reading {
            section aria-label="Text" {
                (pager(address, &excerpt, failure.is_none()))
                @if let Some(error) = &failure { (problem(error)) } @else {
                    .card.lines {
                        @for (line, text) in (excerpt.lines[0]..).zip(excerpt.text.split('\n')) {
                            div.cited[is_cited(line)] id=[(Some(line) == address.number("first")).then_some("cited")] data-line=(line) {
                                span { (text.trim_end_matches('\r')) }
                            }
                        }
                    }
                    (pager(address, &excerpt, true))
                }
            }
            aside {
                h2.overline { "Memories about it" }
                (warnings(&memories.gaps))
                @if memories.entries.is_empty() && memories.gaps.is_empty() { p.meta { "None yet. An agent ties a memory to a file by naming it in “about”." } }
                @for entry in &memories.entries { (entry_card(visit, entry)) }
                @if memories.total > memories.entries.len() {
                    a.button href=(PageAddress::of("memory").with("about", id)) { "All " (number(memories.total)) }
                }
                (linked("Links to", &excerpt.links))
                (linked("Linked from", &excerpt.backlinks))
                @if !excerpt.metadata.is_empty() { h2.overline { "Metadata" } (data(&Value::Object(excerpt.metadata.clone()))) }
            }
        }
    };
    Ok(Reply::Page(Page::new(title, body)))
}

/// Reads the PDF page, or else the range of lines, that the URL asks for.
fn window(visit: &Visit) -> Result<Excerpt, CallError> {
    let address = &visit.address;
    let read = |page: Option<usize>, from: usize, column: usize| {
        let arguments = json!({
            "id": address.get("id"), "page": page, "from_line": from, "from_column": column,
            "to_line": page.is_none().then_some(from + WINDOW_LINES), "max_tokens": WINDOW_TOKENS,
        });
        let mut excerpt: Excerpt = visit.call("read", arguments)?;
        // One extra line was requested, only to learn whether more follow. Drop it.
        if page.is_none() && excerpt.lines[1] == from + WINDOW_LINES {
            excerpt.text.truncate(excerpt.text.rfind('\n').unwrap_or(0));
            excerpt.next_line = Some(excerpt.lines[1]);
            excerpt.lines[1] -= 1;
        }
        Ok(excerpt)
    };
    let page = address.number("page");
    if let Some(from) = address.number("from") {
        return read(page, from, address.number("column").unwrap_or(1));
    }
    let first = address.number("first").unwrap_or(1);
    let excerpt = read(page, if page.is_some() { 1 } else { first.saturating_sub(LEAD_LINES).max(1) }, 1)?;
    match (page, excerpt.page) {
        // Long lines used up the token budget before the cited line, so start at that line.
        _ if excerpt.next_line.is_some_and(|next| next <= first) && first > 1 => read(page, first, 1),
        (None, Some(page)) if first == 1 => read(Some(page as usize), 1, 1),
        _ => Ok(excerpt),
    }
}

fn pager(address: &PageAddress, excerpt: &Excerpt, is_shown: bool) -> Markup {
    let start = PageAddress::document(&excerpt.id);
    let [first, last] = excerpt.lines;
    let here = address.with("column", "");
    let further =
        excerpt.next_line.map(|line| here.with("from", line).with("column", excerpt.next_column.unwrap_or(1)));
    html! {
        @if let Some(pages) = excerpt.pages {
            @let page = address.number("page").or(excerpt.page.map(|page| page as usize)).unwrap_or(1);
            form.pager action="document" {
                input type="hidden" name="id" value=(excerpt.id);
                @if page > 1 { a.button href=(start.with("page", (page - 1).min(pages as usize))) rel="prev" { "Previous" } }
                label { "Page " input type="number" name="page" min="1" max=(pages) value=(page); " of " (pages) }
                @if let Some(further) = further.filter(|_| is_shown) { a.button href=(further.with("page", page)) { "More of this page" } }
                @if page < pages as usize { a.button href=(start.with("page", page + 1)) rel="next" { "Next" } }
            }
        } @else if !is_shown {
            p.pager { a.button href=(start) { "Open it at the start" } }
        } @else if first > 1 || further.is_some() {
            p.pager {
                @if first > 1 { a.button href=(here.with("from", first.saturating_sub(WINDOW_LINES).max(1))) rel="prev" { "Earlier" } }
                span { "Lines " (number(first)) " to " (number(last)) }
                @if let Some(further) = further { a.button href=(further) rel="next" { "Later" } }
            }
        }
    }
}

pub fn linked(heading: &str, ids: &[String]) -> Markup {
    html! {
        @if !ids.is_empty() {
            h2.overline { (heading) }
            ul.plain.ids { @for id in ids { li { a href=(PageAddress::document(id)) { (id) } } } }
            @if ids.len() >= MOST_LINKS { p.meta { "Only the first " (MOST_LINKS) " are listed." } }
        }
    }
}
