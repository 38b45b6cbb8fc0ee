//! Helpers that the graph pages share: finding nodes, and turning them into figures to draw.

use maud::{Markup, html};
use serde_json::{Value, json};

use crate::{
    contracts::{CallError, MAX_TOKENS},
    site::{
        address::PageAddress,
        drawing::{Figure, Legend, Step},
        filters::{Field, Input},
        pager::Pager,
        parts::text_of,
        visit::Visit,
    },
    support::text::shorten,
};

pub const NODE_HINT: &str = "Find a node";

/// Returns the layers that the snapshot declares.
pub fn layers(visit: &Visit) -> Result<Vec<String>, CallError> {
    let around: Value =
        visit.call("booboo_neighbors", json!({"ranked": true, "limit": 1, "max_tokens": MAX_TOKENS}))?;
    Ok(around["layers"].as_array().into_iter().flatten().map(text_of).collect())
}

pub fn figure_of(node: &Value) -> Figure {
    let id = text_of(&node["id"]);
    let label = Some(text_of(&node["label"])).filter(|label| !label.trim().is_empty());
    Figure { address: PageAddress::node(&id), layer: text_of(&node["layer"]), label: label.unwrap_or(id) }
}

/// Returns the step to `node`. `links` are the links between it and the previous node.
pub fn step_to(node: &Value, links: &[&Value]) -> Step {
    let is_end = |end: &str| links.iter().any(|link| text_of(&link[end]) == text_of(&node["id"]));
    let mut types: Vec<_> = links.iter().map(|link| text_of(&link["type"])).filter(|name| !name.is_empty()).collect();
    types.sort();
    types.dedup();
    Step {
        shape: figure_of(node),
        link_type: types.join(", "),
        is_target: is_end("target"),
        is_source: is_end("source"),
    }
}

/// The node that has exactly this id.
pub fn with_id(visit: &Visit, id: &str) -> Result<Option<Value>, CallError> {
    visit.call("booboo_node", json!({"id": id}))
}

/// One page of the nodes whose label or id has `name` in it, the closest first.
pub fn named(visit: &Visit, name: &str, pager: &Pager) -> Result<Vec<Value>, CallError> {
    let arguments =
        json!({"query": name, "offset": pager.offset, "limit": pager.size, "max_tokens": 500 * pager.size + 2000});
    visit.call("booboo_search", arguments)
}

/// Returns a list's row for `node`, with its type and id to tell it from its namesakes.
pub fn described(node: &Value) -> Step {
    let parts = [text_of(&node["type"]), text_of(&node["id"])];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    Step { link_type: parts.join(" · "), ..step_to(node, &[]) }
}

pub fn path_form(address: &PageAddress) -> Markup {
    html! {
        form.fields action="path" autocomplete="off" {
            @for (name, label) in [("from", "From"), ("to", "To")] {
                (Field { name, label, input: Input::Text("a label or id") }.filled(address))
            }
            button { "Find the path" }
        }
    }
}

pub fn listed(steps: &[Step], legend: &Legend) -> Markup {
    html! {
        ul.plain.rows {
            @for Step { shape, link_type, .. } in steps {
                li {
                    span.dot.(legend.class_of(&shape.layer)) title=(shape.layer) {}
                    a href=(shape.address) { (shorten(&shape.label, 200)) }
                    span.score { (shorten(link_type, 120)) }
                }
            }
        }
    }
}
