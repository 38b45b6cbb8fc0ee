//! The graph page when there is no snapshot: documents, and the links between them.

use maud::{Markup, html};
use serde_json::json;

use super::nodes::{NODE_HINT, listed};
use crate::{
    contracts::{CallError, ContextDocument, Excerpt, Kind, Retrieved},
    site::{
        address::PageAddress,
        drawing::{self, Figure, Legend, MAX_DRAWN, Step},
        filters::query_form,
        frame::Page,
        pager::Pager,
        parts::{all_links_button, counted, empty, kind_name, problem},
        visit::Visit,
    },
};

/// A query that finds likely index pages: their usual names, and the extensions of files that may have links.
const FRONT_PAGES: &str = "readme index summary overview contents md mdx rst html";
const CANDIDATES: usize = 6;
const PAGE_DOCUMENTS: usize = 50;
const NO_LINKS: &str = "A drawing shows Markdown links, `[[wikilinks]]` and mentions of titles between documents. \
    For a graph of your system, make a snapshot with `boop build` and name it with `--snapshot`.";

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let address = &visit.address;
    let hint = if visit.has_snapshot() { NODE_HINT } else { "Find a document" };
    let form = query_form(address, hint, []);
    if address.has("q") {
        let found = matching(visit).unwrap_or_else(problem);
        return Ok(Page::new(address.get("q"), html! { h1.unseen { "Documents" } (form) (found) }));
    }
    let start = if address.has("id") { Some(visit.opening_of(address.get("id"))?) } else { front_page(visit)? };
    let Some(document) = start else {
        return Ok(Page::new(
            "Graph",
            html! { h1.unseen { "Graph" } (form) (empty("No links to start from", NO_LINKS)) },
        ));
    };
    let center = figure_of(&document.id, &document.title, document.kind);
    let mut ids: Vec<_> =
        document.links.iter().chain(document.backlinks.iter().filter(|id| !document.links.contains(id))).collect();
    // Documents linked in both directions are the most closely related, so they come first.
    ids.sort_by_key(|id| !(document.links.contains(id) && document.backlinks.contains(id)));
    let step = |(place, id): (usize, &&String)| {
        // A file's id is a readable label. A record's or a memory's id is not, so fetch the title.
        let other: Excerpt =
            (place < MAX_DRAWN && !id.contains('/')).then(|| visit.opening_of(id).ok()).flatten().unwrap_or_default();
        let [is_target, is_source] = [&document.links, &document.backlinks].map(|ids| ids.contains(id));
        Step { shape: figure_of(id, &other.title, other.kind), link_type: String::new(), is_target, is_source }
    };
    let steps: Vec<_> = ids.iter().enumerate().map(step).collect();
    let (drawn, further) = steps.split_at(steps.len().min(MAX_DRAWN));
    let legend = Legend::new(&[], [&center].into_iter().chain(steps.iter().map(|step| &step.shape)));
    let body = html! {
        (form)
        h1 { (center.label) }
        p.meta {
            code { (document.id) }
            span {
                @if document.next_link_offset.is_some() { "At least " }
                (counted(document.links.len(), "link")) " out, " (document.backlinks.len()) " in"
            }
            a href=(PageAddress::document(&document.id)) { "Read it" }
        }
        @if steps.is_empty() { (empty("It has no links", NO_LINKS)) } @else {
            (drawing::neighborhood(&center, drawn, further.len(), &legend))
        }
        @if !further.is_empty() { h2.overline #neighbors { "Further links" } (listed(further, &legend)) }
        (all_links_button(&document))
    };
    Ok(Page::new(&center.label, body))
}

/// Returns the figure for a document. A file's folder serves as its layer.
fn figure_of(id: &str, title: &str, kind: Kind) -> Figure {
    let (layer, name) = id.rsplit_once('/').filter(|_| kind == Kind::Document).unwrap_or((kind_name(kind), id));
    Figure {
        label: if title.is_empty() { name } else { title }.to_owned(),
        layer: layer.to_owned(),
        address: PageAddress::node(id),
    }
}

fn documents_for(
    visit: &Visit,
    query: &str,
    offset: Option<usize>,
    count: usize,
) -> Result<Vec<ContextDocument>, CallError> {
    let found: Retrieved<_> =
        visit.call("search", json!({"query": query, "kind": "document", "offset": offset, "top_k": count}))?;
    Ok(found.results)
}

/// Returns the document with the most links among a few likely index pages.
fn front_page(visit: &Visit) -> Result<Option<Excerpt>, CallError> {
    let candidates = documents_for(visit, FRONT_PAGES, None, CANDIDATES)?;
    let link_count = |document: &Excerpt| document.links.len() + document.backlinks.len();
    let documents = candidates.iter().rev().filter_map(|candidate| visit.opening_of(&candidate.id).ok());
    Ok(documents.max_by_key(link_count).filter(|document| link_count(document) > 0))
}

fn matching(visit: &Visit) -> Result<Markup, CallError> {
    let step = |document: &ContextDocument| {
        let shape = figure_of(&document.id, &document.title, document.kind);
        Step { link_type: shape.layer.clone(), shape, is_target: false, is_source: false }
    };
    let pager = Pager::new(&visit.address, "offset", PAGE_DOCUMENTS);
    let steps: Vec<_> =
        documents_for(visit, visit.address.get("q"), Some(pager.offset), pager.size)?.iter().map(step).collect();
    Ok(html! {
        @if steps.is_empty() && pager.offset == 0 { (empty("No document matches", "Try other words.")) }
        (listed(&steps, &Legend::new(&[], steps.iter().map(|step| &step.shape))))
        (pager.open_ended(steps.len()))
    })
}
