//! Nodes and links as plain JSON objects, on their way from the sources to a snapshot.

use serde::Deserialize;
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

/// Nodes and links in the snapshot's JSON format.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with `nodes` and `links`")]
pub struct GraphParts {
    pub nodes: Vec<Object>,
    pub links: Vec<Object>,
    /// Only `meta.layers` is used.
    pub meta: Value,
}

impl GraphParts {
    pub fn append(&mut self, more: Self) {
        self.nodes.extend(more.nodes);
        self.links.extend(more.links);
        let layers = [layers_in(&self.meta), layers_in(&more.meta)].concat();
        self.meta = json!({"layers": layers});
    }
}

pub fn layers_in(meta: &Value) -> &[Value] {
    meta["layers"].as_array().map_or(&[], Vec::as_slice)
}

pub fn text(object: &Object, key: &str) -> Option<String> {
    crate::support::json::scalar_text(object.get(key)?).map(String::from)
}

pub fn object(value: Value) -> Object {
    if let Value::Object(keys) = value { keys } else { Object::new() }
}

/// Visits every string in `value`, however deep.
pub fn each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(members) => {
            for member in members.iter_mut() {
                each_string(member, visit);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                each_string(member, visit);
            }
        }
        _ => {}
    }
}

/// Visits a node's label, and the strings of its `data`.
pub fn each_text(node: &mut Object, visit: &mut dyn FnMut(&mut String)) {
    for (_, value) in node.iter_mut().filter(|(key, _)| matches!(key.as_str(), "label" | "data")) {
        each_string(value, visit);
    }
}
