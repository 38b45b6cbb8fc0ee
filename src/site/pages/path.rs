//! The shortest path between two nodes.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::nodes::{described, figure_of, layers, listed, named, path_form, step_to, with_id};
use crate::{
    contracts::{CallError, MAX_TOKENS},
    site::{
        drawing::{self, Legend},
        frame::Page,
        pager::Pager,
        parts::{counted, empty, problem, text_of},
        visit::Visit,
    },
    support::text::quoted,
};

const PAGE_CHOICES: usize = 50;

enum End {
    Node(Value),
    /// Several nodes fit the name, and this lists them.
    Choice(Markup),
}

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
    let (from, to) = match (end(visit, "from")?, end(visit, "to")?) {
        (End::Node(from), End::Node(to)) => (from, to),
        (End::Choice(choice), _) | (_, End::Choice(choice)) => return Ok(choice),
    };
    let arguments = json!({"from": from["id"], "to": to["id"], "links": true, "max_tokens": MAX_TOKENS});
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
        p.meta { (counted(steps.len(), "link")) ", followed in either direction" }
        (drawing::chain(&start, &steps, &legend))
    })
}

/// What the URL's `parameter` names: the node with that id, the only one with that label, or the only one that fits.
fn end(visit: &Visit, parameter: &str) -> Result<End, CallError> {
    let address = &visit.address;
    let name = address.get(parameter).trim();
    if let Some(node) = with_id(visit, name)? {
        return Ok(End::Node(node));
    }
    let pager = Pager::new(address, if parameter == "from" { "from-choices" } else { "to-choices" }, PAGE_CHOICES);
    let nodes = named(visit, name, &pager)?;
    let labelled: Vec<_> =
        nodes.iter().filter(|node| figure_of(node).label.to_lowercase() == name.to_lowercase()).collect();
    match (&nodes[..], &labelled[..], pager.offset) {
        ([], _, 0) => return Err(CallError::Invalid(format!("no node has {} in its label or id", quoted(name)))),
        ([only], _, 0) | (_, &[only], 0) => return Ok(End::Node(only.clone())),
        _ => {}
    }
    let choice = |node: &Value| {
        let mut step = described(node);
        step.shape.address = address.with(parameter, text_of(&node["id"]));
        step
    };
    let steps: Vec<_> = nodes.iter().map(choice).collect();
    let legend = Legend::new(&layers(visit)?, steps.iter().map(|step| &step.shape));
    Ok(End::Choice(html! {
        section #choice {
            h2.overline { "Which " (quoted(name)) " is meant?" }
            (listed(&steps, &legend))
            (pager.open_ended(steps.len()))
        }
    }))
}
