//! The graph page: a node and its neighbours.

use foldhash::HashMap;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    entry_parts::superseded_notice,
    links,
    nodes::{NODE_HINT, described, figure_of, layers, listed, named, path_form, step_to},
};
use crate::{
    contracts::CallError,
    site::{
        address::PageAddress,
        drawing::{self, Legend, MAX_DRAWN, Step},
        filters::query_form,
        frame::Page,
        pager::Pager,
        parts::{counted, data, empty, problem, text_of},
        visit::Visit,
    },
    support::text::{quoted, shorten},
    tools::client::{Entry, is_for_want_of_a_source},
};

const PAGE_NODES: usize = 100;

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

impl Neighborhood {
    /// One page of the nodes that `arguments` ask for, the most important first.
    fn of(visit: &Visit, mut arguments: Value, offset: usize, limit: usize) -> Result<Self, CallError> {
        arguments["ranked"] = true.into();
        arguments["offset"] = offset.into();
        arguments["limit"] = limit.into();
        arguments["max_tokens"] = (10_000 + 300 * limit).into();
        visit.call("booboo_neighbors", arguments)
    }

    fn steps(&self) -> Vec<Step> {
        let center = text_of(&self.center["id"]);
        let mut links = HashMap::<String, Vec<&Value>>::default();
        for link in &self.links {
            let other = if text_of(&link["source"]) == center { "target" } else { "source" };
            links.entry(text_of(&link[other])).or_default().push(link);
        }
        self.nodes
            .iter()
            .map(|node| step_to(node, links.get(&text_of(&node["id"])).map_or(&[], Vec::as_slice)))
            .collect()
    }
}

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let address = &visit.address;
    if !visit.has_snapshot() {
        return links::show(visit);
    }
    let form = query_form(address, NODE_HINT, []);
    if address.has("q") {
        let found = matching(visit).unwrap_or_else(problem);
        return Ok(Page::new(address.get("q"), html! { h1.unseen { "Nodes" } (form) (found) }));
    }
    let wanted = address.has("id").then(|| address.get("id"));
    let around = Neighborhood::of(visit, json!({"id": wanted}), 0, MAX_DRAWN)?;
    if around.center.is_null() {
        // A document need not be a node to have links.
        let unknown = CallError::Invalid(format!("no node or document has the id {}", quoted(address.get("id"))));
        return links::show(visit).map_err(|error| if is_for_want_of_a_source(&error) { error } else { unknown });
    }
    let id = &text_of(&around.center["id"]);
    let center = figure_of(&around.center);
    let drawn = around.steps();
    let undrawn = around.total.saturating_sub(drawn.len());
    let [neighbor_pager, child_pager] = ["neighbors", "children"].map(|name| Pager::new(address, name, PAGE_NODES));
    let further = match undrawn {
        0 => Vec::new(),
        _ => Neighborhood::of(visit, json!({"id": id}), drawn.len() + neighbor_pager.offset, PAGE_NODES)?.steps(),
    };
    let below = Neighborhood::of(visit, json!({"id": id, "children": true}), child_pager.offset, PAGE_NODES)?;
    let children: Vec<_> = below.nodes.iter().map(described).collect();
    let shapes = drawn.iter().chain(&further).chain(&children).map(|step| &step.shape);
    let legend = Legend::new(&around.layers, [&center].into_iter().chain(shapes));
    let body = html! {
        (form)
        h1 { (shorten(&center.label, 300)) }
        p.meta {
            @if around.center["type"].is_string() { span.badge.node { (text_of(&around.center["type"])) } }
            code { (id) }
            span { (counted(around.total, "neighbour")) }
            @if around.stale { a.badge.warning href="health" { "an older copy" } }
        }
        @if let Ok(Entry(entry)) = Entry::read(visit.host, id) { (superseded_notice(&entry)) }
        (drawing::neighborhood(&center, &drawn, undrawn, &legend))
        .columns {
            section {
                (facts(visit, &around.center))
                @if below.total > 0 {
                    section #children {
                        h2.overline { (counted(below.total, "node")) " under it" }
                        (listed(&children, &legend))
                        (child_pager.of_total(children.len(), below.total))
                    }
                }
            }
            section {
                h2.overline { "A path from here" }
                (path_form(&PageAddress::default().with("from", id)))
                @if undrawn > 0 {
                    section #neighbors {
                        h2.overline { "Further neighbours" }
                        (listed(&further, &legend))
                        (neighbor_pager.of_total(further.len(), undrawn))
                    }
                }
            }
        }
    };
    Ok(Page::new(&center.label, body))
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
    let pager = Pager::new(&visit.address, "offset", PAGE_NODES);
    let nodes = named(visit, visit.address.get("q"), &pager)?;
    let steps: Vec<_> = nodes.iter().map(described).collect();
    let legend = Legend::new(&layers(visit)?, steps.iter().map(|step| &step.shape));
    Ok(html! {
        @if steps.is_empty() && pager.offset == 0 { (empty("No node has that in its label or id", "Search looks in their text too.")) }
        (listed(&steps, &legend))
        (pager.open_ended(steps.len()))
    })
}
