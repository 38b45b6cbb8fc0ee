//! The search page: a query's hits, beside the payload that an agent would get for it.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use super::payload;
use crate::{
    contracts::{CallError, ContextDocument, Kind, Retrieved},
    memory::is_own_title,
    site::{
        address::link_to,
        frame::Page,
        parts::{badges, choice, counted, empty, field, problem, query_form, warnings},
        visit::Visit,
    },
    support::text::stretch_around,
    tools::{Status, client::citation},
};

const FILTERS: [&str; 7] = ["kind", "path", "category", "agent", "since", "until", "budget"];
const FIRST_HITS: usize = 10;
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
    let kinds = [["document", "Documents"], ["memory", "Memories"], ["report", "Reports"], ["node", "Graph nodes"]];
    let filters = html! {
        (choice(address, "Kind", "kind", &kinds))
        (field(address, "Folder or file", "path", "text", "docs/ops"))
        (field(address, "Category", "category", "text", ""))
        (field(address, "As the agent", "agent", "text", "its id"))
        (field(address, "Since", "since", "date", ""))
        (field(address, "Until", "until", "date", ""))
        (field(address, "Budget in tokens", "budget", "number", "2000"))
    };
    let content = if address.has("q") { results(visit) } else { welcome(visit) };
    let body = html! {
        h1.unseen { "Search" }
        (query_form(address, "Ask as an agent would", &FILTERS, filters))
        (content.unwrap_or_else(problem))
    };
    Ok(Page::new(if address.has("q") { address.get("q") } else { "Search" }, body))
}

fn welcome(visit: &Visit) -> Result<Markup, CallError> {
    let status: Status = visit.call("status", json!({}))?;
    let nodes = if visit.has_snapshot() { status.nodes } else { 0 };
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
                    a href="health" { @if status.is_building() { "Still indexing" } @else { (counted(status.documents, "document", "documents")) } }
                    @if nodes > 0 { a href="graph" { (counted(nodes, "graph node", "graph nodes")) } }
                    @if status.memories > 0 { a href="memory" { (counted(status.memories, "memory", "memories")) } }
                }
            }
        }
    })
}

fn results(visit: &Visit) -> Result<Markup, CallError> {
    let address = &visit.address;
    let wanted = address.number("hits").unwrap_or(FIRST_HITS);
    let mut arguments = json!({"query": address.get("q"), "top_k": wanted, "matches": true});
    for name in ["kind", "path", "category", "agent", "since", "until"] {
        arguments[name] = Value::from(address.get(name));
    }
    let found: Retrieved<Hit> = visit.call("search", arguments)?;
    Ok(html! {
        (warnings(&found.gaps))
        .columns {
            section #hits aria-labelledby="hits-heading" {
                h2.overline #hits-heading { "Hits" }
                @if !found.unmatched.is_empty() { p.notice { "Words that no text has: " (found.unmatched.join(", ")) } }
                @if found.results.is_empty() { (empty("No hits", "Try the words that the answer would use, or fewer filters.")) }
                ol.plain { @for (rank, hit) in (1..).zip(&found.results) { li.card id={ "hit-" (rank) } { (card(hit)) } } }
                @if found.results.len() == wanted && wanted < MOST_HITS {
                    a.button href={ (address.with("hits", (wanted * 3).min(MOST_HITS))) "#hit-" (wanted) } { "More hits" }
                }
            }
            aside #payload aria-labelledby="payload-heading" {
                h2.overline #payload-heading { "What an agent gets" }
                (payload::show(visit).unwrap_or_else(problem))
            }
        }
    })
}

fn card(Hit { document, matches }: &Hit) -> Markup {
    let is_entry = matches!(document.kind, Kind::Memory | Kind::Report);
    let title = match &document.title {
        title if is_entry && !is_own_title(title, &document.text) => {
            if document.kind == Kind::Memory {
                "A memory"
            } else {
                "A report"
            }
        }
        title if title.is_empty() => &document.id,
        title => title,
    };
    html! {
        h3 {
            a href=(link_to(document)) { (title) }
            @if !document.heading.is_empty() && document.heading != title { span.heading { " › " (document.heading) } }
        }
        p.meta {
            @if is_entry { (badges(document)) } @else {
                @if document.kind == Kind::Node { span.badge.node { "node" } }
                code { (citation(document)) }
            }
            @if let Some(via) = &document.via { span { "linked from " code { (via) } } }
            span.score title="Scores compare only within one answer" { "score " (document.score) }
        }
        @let is_indented = document.text.lines().any(|line| line.starts_with("    ") || line.starts_with('\t'));
        @if !document.text.is_empty() { p.passage.indented[is_indented] { (marked(&document.text, matches)) } }
    }
}

/// The stretch of `text` that has the most `matches`, with those marked.
fn marked(text: &str, matches: &[[usize; 2]]) -> Markup {
    let near = |at: usize| matches.iter().filter(|[start, _]| start.abs_diff(at) < SHOWN_BYTES / 2).count();
    let focus = matches.iter().take(200).rev().map(|&[start, _]| start).max_by_key(|&start| near(start)).unwrap_or(0);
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
