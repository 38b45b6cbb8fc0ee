//! Keeps walled clusters out of a snapshot.

use foldhash::HashSet;
use serde_json::Value;

use super::parts::{Object, each_text, text};
use crate::{
    document::wikilinks,
    support::{
        json::{self, scalar_text},
        text::quoted,
    },
};

/// A key in a node's `data`. Its value is matched against the walls, as the node's `cluster` is.
pub const MARK: &str = "__wall";

/// Removes the walled nodes, and every `parent` or `[[wikilink]]` that names one. Returns how many were removed.
pub fn apply(walls: &[String], nodes: &mut Vec<Object>, warnings: &mut Vec<String>) -> usize {
    let mut unused: Vec<_> = walls.iter().collect();
    let mut is_walled = |node: &mut Object| {
        let mark = node.get_mut("data").and_then(|data| data.as_object_mut()?.shift_remove(MARK));
        let values = node.get("cluster").into_iter().chain(&mark);
        let members = values.flat_map(json::members);
        let clusters: Vec<_> = members.filter_map(scalar_text).collect();
        let applies = |wall: &String| clusters.iter().any(|cluster| cluster.trim().eq_ignore_ascii_case(wall.trim()));
        unused.retain(|wall| !applies(wall));
        walls.iter().any(applies)
    };
    let walled: Vec<_> = nodes.extract_if(.., &mut is_walled).collect();
    warnings.extend(unused.iter().map(|wall| format!("the wall {} matches no node. Check its spelling", quoted(wall))));

    let ids = |nodes: &[Object]| nodes.iter().filter_map(|node| text(node, "id")).collect::<HashSet<_>>();
    if !walled.is_empty() {
        let hidden_ids = &ids(&walled) - &ids(nodes);
        let hidden_names = &spellings(&walled) - &spellings(nodes);
        for node in nodes {
            if text(node, "parent").is_some_and(|parent| hidden_ids.contains(&parent)) {
                node["parent"] = Value::Null;
            }
            each_text(node, &mut |text| {
                let spans: Vec<_> = wikilinks(text)
                    .filter(|(_, name)| {
                        [name, name.split('#').next().unwrap_or(name)]
                            .iter()
                            .any(|name| hidden_names.contains(&spelling(name)))
                    })
                    .map(|(span, _)| span)
                    .collect();
                for span in spans.into_iter().rev() {
                    text.replace_range(span, "[…]");
                }
            });
        }
    }
    walled.len()
}

/// Normalizes a wikilink's name: lowercase, and without `.md`.
fn spelling(name: &str) -> String {
    name.trim_end_matches(".md").to_lowercase()
}

/// Returns every name by which a wikilink could refer to one of `nodes`: its label, its id, or its file name.
fn spellings(nodes: &[Object]) -> HashSet<String> {
    let names = |node: &Object| {
        let file_name = text(node, "id").and_then(|id| Some(id.rsplit_once('/')?.1.to_owned()));
        [text(node, "id"), text(node, "label"), file_name].into_iter().flatten()
    };
    nodes.iter().flat_map(names).map(|name| spelling(&name)).collect()
}
