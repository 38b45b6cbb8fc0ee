//! The shortest path between two nodes.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::nodes::{figure_of, layers, named, path_form, step_to};
use crate::{
    contracts::CallError,
    site::{
        drawing::{self, Legend},
        frame::Page,
        parts::{counted, empty, problem},
        visit::Visit,
    },
    support::text::quoted,
};

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let address = &visit.address;
    let content = if address.has("from") && address.has("to") {
        find(visit).unwrap_or_else(problem)
    } else {
        empty("Name both ends", "Each may be a node's id, or a part of its label.")
    };
    Ok(Page::new("Path", html! { h1 { "The shortest path" } (path_form(address)) (content) }))
}

fn find(visit: &Visit) -> Result<Markup, CallError> {
    let from = end(visit, visit.address.get("from").trim())?;
    let to = end(visit, visit.address.get("to").trim())?;
    let arguments = json!({"from": from["id"], "to": to["id"], "links": true, "max_tokens": 25_000});
    let path: Option<Vec<Value>> = visit.call("booboo_path", arguments)?;
    let start = figure_of(&from);
    let Some([_, rest @ ..]) = path.as_deref() else {
        let advice =
            format!("No chain of up to 64 links joins {} and {}.", quoted(&start.label), quoted(&figure_of(&to).label));
        return Ok(empty("There is no path", &advice));
    };
    let steps: Vec<_> = rest.iter().map(|node| step_to(node, &[&node["via"]])).collect();
    let legend = Legend::new(&layers(visit)?, [&start].into_iter().chain(steps.iter().map(|step| &step.shape)));
    Ok(html! {
        p.meta { (counted(steps.len(), "link", "links")) ", followed in either direction" }
        (drawing::chain(&start, &steps, &legend))
    })
}

/// The node with this id, or else with the closest name.
fn end(visit: &Visit, name: &str) -> Result<Value, CallError> {
    let nodes = named(visit, name, 20)?;
    let node = nodes.iter().find(|node| node["id"] == name).or(nodes.first()).cloned();
    node.ok_or_else(|| CallError::Invalid(format!("no node has {} in its label or id", quoted(name))))
}
