//! The search page: a query's hits, beside the payload that an agent would get for it.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::{
    entry_parts::{badges, heading},
    memories::{FLAGGED, Recalled},
    payload::{BUDGET, Payload},
};
use crate::{
    contracts::{CallError, ContextDocument, Kind, Retrieved},
    document::is_code,
    site::{
        address::{PageAddress, link_to},
        filters::{Field, Input, SINCE, UNTIL, query_form, why_nothing, with_filters},
        frame::Page,
        pager::Pager,
        parts::{counted, empty, near_words, number, problem, warnings},
        visit::Visit,
    },
    support::text::stretch_around,
    tools::{PAGED_HITS, Status, client::citation},
};

const KINDS: [[&str; 2]; 5] = [
    ["document", "Documents"],
    ["memory", "Memories"],
    ["report", "Reports"],
    ["node", "Graph nodes"],
    ["commit", "Commits"],
];
const FILTERS: [Field; 6] = [
    Field { name: "kind", label: "Kind", input: Input::Choice(&KINDS) },
    Field { name: "path", label: "Folder or file", input: Input::Text("docs/ops") },
    Field { name: "category", label: "Category", input: Input::Text("") },
    Field { name: "agent", label: "As the agent", input: Input::Text("its id") },
    SINCE,
    UNTIL,
];
const FIRST_HITS: usize = 10;
/// The list grows up to what one call gives, and only then turns pages.
const MOST_HITS: usize = 100;
const SHOWN_BYTES: usize = 480;

#[derive(Deserialize)]
struct Hit {
    #[serde(flatten)]
    document: ContextDocument,
    #[serde(default)]
    matches: Vec<[usize; 2]>,
}

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let address = &visit.address;
    let content = if address.has("q") { results(visit) } else { welcome(visit) };
    let body = html! {
        h1.unseen { "Search" }
        (query_form(address, "Ask as an agent would", FILTERS.iter().chain([&BUDGET])))
        (content.unwrap_or_else(problem))
    };
    Ok(Page::new(if address.has("q") { address.get("q") } else { "Search" }, body))
}

fn welcome(visit: &Visit) -> Result<Markup, CallError> {
    let status: Status = visit.call("status", json!({}))?;
    let nodes = if visit.has_snapshot() { status.nodes } else { 0 };
    let flagged = visit.call::<Recalled>("recall", json!({"changed": true, "limit": 1})).map_or(0, |found| found.total);
    let is_empty = status.documents + nodes + status.journal.entries == 0 && !status.is_building();
    Ok(html! {
        @for message in &status.problems { (problem(message)) }
        @if is_empty {
            (empty("There is nothing to search yet", "Start boop with a folder, as in `boop view --corpus docs`, or run `boop init` in your project."))
        } @else {
            .empty {
                h2 { "See what your agents see" }
                p { "Type a question. Its hits appear beside the payload that an agent would be given." }
                p.meta {
                    @if status.is_building() { a href="health" { "Still indexing" } } @else { a href=(PageAddress::document(".")) { (counted(status.documents, "document")) } }
                    @if nodes > 0 { a href="graph" { (counted(nodes, "graph node")) } }
                    @if status.memories > 0 { a href="memory" { (counted(status.memories, "memory")) } }
                    @if flagged > 0 { a.badge.warning href=(FLAGGED) { (number(flagged)) " may be out of date" } }
                }
            }
        }
    })
}

fn results(visit: &Visit) -> Result<Markup, CallError> {
    let address = &visit.address;
    let pager = Pager::new(address, "offset", address.number("hits").unwrap_or(FIRST_HITS).clamp(1, MOST_HITS));
    let search = |address: &PageAddress, offset: Option<usize>, count: usize| {
        let arguments = json!({"query": address.get("q"), "offset": offset, "top_k": count, "matches": true});
        visit.call::<Retrieved<Hit>>("search", with_filters(arguments, address, &FILTERS))
    };
    let is_paged = pager.size == MOST_HITS || pager.offset > 0;
    let found = search(address, is_paged.then_some(pager.offset), pager.size)?;
    let payload = Payload::of(visit);
    Ok(html! {
        (warnings(&found.gaps))
        .columns {
            section #hits aria-labelledby="hits-heading" {
                h2.overline #hits-heading { "Hits" }
                @if !found.unmatched.is_empty() { p.notice { "Words that no text has: " (found.unmatched.join(", ")) } }
                (near_words(address, &found.did_you_mean))
                @let name = address.get("q").trim();
                @if found.results.iter().any(|hit| is_code(&hit.document.id) && hit.document.heading.ends_with(name)) {
                    p { a.button href=(PageAddress::of("usages").with("q", name)) { "Callers and other usages of " (name) } }
                }
                @match found.undated {
                    Some(1) => p.notice { "1 match has no date, so the dates leave it out." },
                    Some(undated @ 2..) => p.notice { (number(undated)) " matches have no date, so the dates leave them out." },
                    _ => {}
                }
                @if found.results.is_empty() && pager.offset == 0 {
                    (why_nothing(address, &FILTERS, |wider| search(wider, None, 1).is_ok_and(|found| !found.results.is_empty())))
                }
                ol.plain {
                    @for (rank, hit) in (1..).zip(&found.results) { li.card id={ "hit-" (rank) } { (card(hit, payload.as_ref().ok())) } }
                }
                @if pager.offset + found.results.len() >= PAGED_HITS {
                    p.notice { "Only the best " (number(PAGED_HITS)) " are ranked. More words or a filter bring up the others." }
                }
                @if is_paged { (pager.open_ended(found.results.len())) } @else if found.results.len() == pager.size {
                    a.button href={ (address.with("hits", (pager.size * 3).min(MOST_HITS))) "#hit-" (pager.size) } { "More hits" }
                }
            }
            aside #payload aria-labelledby="payload-heading" {
                h2.overline #payload-heading { "What an agent gets" }
                (payload.as_ref().map_or_else(problem, |payload| payload.card(address)))
            }
        }
    })
}

fn card(Hit { document, matches }: &Hit, payload: Option<&Payload>) -> Markup {
    let is_entry = matches!(document.kind, Kind::Memory | Kind::Report);
    let title = match &*document.title {
        _ if is_entry => heading(document),
        "" => &document.id,
        title => title,
    };
    let focus = densest(matches);
    html! {
        h3 {
            a href=(link_to(document, focus)) { (title) }
            @if !document.heading.is_empty() && document.heading != title { span.heading { " › " (document.heading) } }
        }
        p.meta {
            @if is_entry { (badges(document)) } @else {
                @if document.kind == Kind::Node { span.badge.node { "node" } }
                code { (citation(document)) }
            }
            @if let Some(via) = &document.via { span { "linked from " code { (via) } } }
            @if let Some(payload) = payload { (payload.badge_for(document)) }
            span.score title="Scores compare only within one answer" { "score " (document.score) }
        }
        @let is_indented = document.text.lines().any(|line| line.starts_with("    ") || line.starts_with('\t'));
        @if !document.text.is_empty() { p.passage.indented[is_indented] { (marked(&document.text, focus, matches)) } }
    }
}

/// The start of the match that has the most others near it.
fn densest(matches: &[[usize; 2]]) -> usize {
    let near = |at: usize| matches.iter().filter(|[start, _]| start.abs_diff(at) < SHOWN_BYTES / 2).count();
    matches.iter().take(200).rev().map(|&[start, _]| start).max_by_key(|&start| near(start)).unwrap_or(0)
}

/// The stretch of `text` around `focus`, with its `matches` marked.
fn marked(text: &str, focus: usize, matches: &[[usize; 2]]) -> Markup {
    let shown = stretch_around(text, focus, |part| part.len() <= SHOWN_BYTES);
    let mut done = shown.start;
    let mut parts = Vec::new();
    for &[start, end] in matches.iter().filter(|&&[_, end]| end <= shown.end) {
        if let Some(part) = text.get(done..start).zip(text.get(start..end)) {
            parts.push(part);
            done = end;
        }
    }
    html! {
        @if shown.start > 0 { "… " }
        @for (before, word) in parts { (before) mark { (word) } }
        (text[done..shown.end].trim_end())
        @if shown.end < text.len() { " …" }
    }
}
