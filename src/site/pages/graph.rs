//! The graph page: a node and its neighbours.

use foldhash::HashMap;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    links,
    nodes::{NODE_HINT, figure_of, layers, listed, named, path_form, step_to},
};
use crate::{
    contracts::CallError,
    site::{
        address::PageAddress,
        drawing::{self, Legend, MAX_DRAWN, Step},
        frame::Page,
        parts::{counted, data, empty, number, problem, query_form, superseded_notice, text_of},
        visit::Visit,
    },
    support::text::{quoted, shorten},
    tools::client::{Entry, is_for_want_of_a_source},
};

const FIRST_LISTED: usize = 50;
/// The most neighbours that `booboo_neighbors` returns.
const MOST_LISTED: usize = 2000;

#[derive(Deserialize)]
struct Neighborhood {
    center: Value,
    nodes: Vec<Value>,
    links: Vec<Value>,
    #[serde(default)]
    total: usize,
    #[serde(default)]
    layers: Vec<String>,
    #[serde(default)]
    stale: bool,
}

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let address = &visit.address;
    if !visit.has_snapshot() {
        return links::show(visit);
    }
    let form = query_form(address, NODE_HINT, &[], html! {});
    if address.has("q") {
        let found = matching(visit).unwrap_or_else(problem);
        return Ok(Page::new(address.get("q"), html! { h1.unseen { "Nodes" } (form) (found) }));
    }
    let wanted = address.has("id").then(|| address.get("id"));
    let limit = address.number("listed").unwrap_or(FIRST_LISTED).clamp(MAX_DRAWN, MOST_LISTED);
    let arguments = json!({"id": wanted, "ranked": true, "limit": limit, "max_tokens": 4000 + 300 * limit});
    let around: Neighborhood = visit.call("booboo_neighbors", arguments)?;
    if around.center.is_null() {
        // A document need not be a node to have links.
        let unknown = CallError::Invalid(format!("no node or document has the id {}", quoted(address.get("id"))));
        return links::show(visit).map_err(|error| if is_for_want_of_a_source(&error) { error } else { unknown });
    }
    let id = &text_of(&around.center["id"]);
    let center = figure_of(&around.center);
    let steps = steps(&around);
    let drawn = &steps[..steps.len().min(MAX_DRAWN)];
    let legend = Legend::new(&around.layers, [&center].into_iter().chain(steps.iter().map(|step| &step.shape)));
    let body = html! {
        (form)
        h1 { (shorten(&center.label, 300)) }
        p.meta {
            @if around.center["type"].is_string() { span.badge.node { (text_of(&around.center["type"])) } }
            code { (id) }
            span { (counted(around.total, "neighbour", "neighbours")) }
            @if around.stale { a.badge.warning href="health" { "an older copy" } }
        }
        @if let Ok(Entry(entry)) = Entry::read(visit.host, id) { (superseded_notice(&entry)) }
        (drawing::neighborhood(&center, drawn, around.total.saturating_sub(drawn.len()), &legend))
        .columns {
            section { (facts(visit, &around.center)) }
            section {
                h2.overline { "A path from here" }
                (path_form(&PageAddress::default().with("from", id)))
                @if around.total > drawn.len() {
                    h2.overline #neighbors { "Further neighbours" }
                    (listed(&steps[drawn.len()..], &legend))
                    @if around.total > steps.len() {
                        @let more = number(around.total - steps.len());
                        @if limit < MOST_LISTED {
                            a.button href={ (PageAddress::node(id).with("listed", (limit * 5).min(MOST_LISTED))) "#neighbors" } { (more) " more" }
                        } @else {
                            p.meta { "To reach the other " (more) ", find them by name." }
                        }
                    }
                }
            }
        }
    };
    Ok(Page::new(&center.label, body))
}

fn steps(around: &Neighborhood) -> Vec<Step> {
    let center = text_of(&around.center["id"]);
    let mut links = HashMap::<String, Vec<&Value>>::default();
    for link in &around.links {
        let other = if text_of(&link["source"]) == center { "target" } else { "source" };
        links.entry(text_of(&link[other])).or_default().push(link);
    }
    around.nodes.iter().map(|node| step_to(node, links.get(&text_of(&node["id"])).map_or(&[], Vec::as_slice))).collect()
}

fn facts(visit: &Visit, node: &Value) -> Markup {
    let id = text_of(&node["id"]);
    let parent = text_of(&node["parent"]);
    let has_data = node["data"].as_object().is_some_and(|data| !data.is_empty());
    html! {
        h2.overline { "About it" }
        .card {
            @if has_data { (data(&node["data"])) } @else { p.meta { "It has no data." } }
            p.meta {
                @if !parent.is_empty() { span { "Under " a href=(PageAddress::node(&parent)) { (parent) } } }
                @if node["cluster"].is_string() { span { "In the cluster " (text_of(&node["cluster"])) } }
                @if node["truncated"] == true { a href=(PageAddress::document(&id)) { "Read all of its text" } }
                @else if has_data { a href=(PageAddress::document(&id)) { "Read its text" } }
                @if node["type"] == "agent" && visit.has_org() {
                    a href=(PageAddress::agent(id.strip_prefix("agent:").unwrap_or(&id))) { "Find it in the org" }
                }
            }
        }
    }
}

fn matching(visit: &Visit) -> Result<Markup, CallError> {
    let nodes = named(visit, visit.address.get("q"), 50)?;
    let described = |node: &Value| Step { link_type: text_of(&node["type"]), ..step_to(node, &[]) };
    let steps: Vec<_> = nodes.iter().map(described).collect();
    let legend = Legend::new(&layers(visit)?, steps.iter().map(|step| &step.shape));
    Ok(html! {
        @if steps.is_empty() { (empty("No node has that in its label or id", "Search looks in their text too.")) }
        (listed(&steps, &legend))
    })
}
