//! Assembles the nodes and links of all sources into one snapshot.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::{
    parts::{GraphParts, Object, each_string, each_text, layers_in, object, text},
    plan::{Layer, Plan},
    walls,
};
use crate::{
    document::{Address, AddressBook, LinkTargets, wikilinks},
    graph::Link,
};

const SPINE: &str = "spine";
/// A `data` string longer than this is a dump: a document that should have been split up.
const DUMP_CHARS: usize = 4000;

#[derive(Default)]
pub struct Dropped {
    pub walled: usize,
    pub repeated: usize,
    pub dangling: usize,
}

pub fn assemble(
    plan: &Plan,
    GraphParts { mut nodes, mut links, meta }: GraphParts,
    warnings: &mut Vec<String>,
) -> (Value, Dropped) {
    let root = &plan.root;
    let root_node = json!({
        "id": root.id, "type": root.node_type.as_deref().unwrap_or("root"), "layer": null,
        "label": root.label.as_ref().unwrap_or(&root.id), "weight": 1, "tier": 0,
    });
    nodes.insert(0, object(root_node));

    let layers_before = layers_in_use(&nodes);
    let walled = walls::apply(&plan.walls, &mut nodes, warnings);
    // Even the name of a layer whose nodes are all walled may be a secret.
    let walled_layers = &layers_before - &layers_in_use(&nodes);
    let described = layers_in(&meta).iter().filter_map(layer_of);
    let described: Vec<_> = described.filter(|layer| !walled_layers.contains(&layer.name)).collect();
    let mut layers = if plan.layers.is_empty() { described.clone() } else { plan.layers.clone() };
    let root_layer = root.layer.as_ref().or(layers.first().map(|layer| &layer.name));
    nodes[0]["layer"] = root_layer.map_or("root", |name| name).into();

    let mut ids = HashSet::default();
    let repeated = nodes.extract_if(.., |node| !ids.insert(id(node))).count();
    add_links(
        &mut links,
        SPINE,
        nodes.iter().filter_map(|node| Some((text(node, "parent").filter(|parent| !parent.is_empty())?, id(node)))),
    );
    if plan.wikilinks {
        add_links(&mut links, Link::AUTHORED, authored(&mut nodes).into_iter());
    }
    let dangling = links
        .extract_if(.., |link| {
            ends(link).is_none_or(|(source, target)| !ids.contains(&source) || !ids.contains(&target))
        })
        .count();

    let in_use = layers_in_use(&nodes);
    layers.extend(described.into_iter().filter(|layer| in_use.contains(&layer.name)));
    let mut declared = HashSet::default();
    layers.retain(|layer| declared.insert(layer.name.clone()));
    let undeclared = nodes.iter().filter_map(|node| text(node, "layer")).filter(|name| declared.insert(name.clone()));
    layers.extend(undeclared.map(|name| Layer { name, ..Layer::default() }));
    let mut meta = object(json!({
        "root": root.id, "title": plan.title, "layers": layers, "generated": format!("{:.3}", jiff::Timestamp::now()),
        "counts": {"nodes": nodes.len(), "links": links.len()}, "quality": quality(&mut nodes, &links),
    }));
    meta.retain(|_, value| !value.is_null());
    let mut snapshot = json!({"booboo": "1.0", "meta": meta});
    snapshot["nodes"] = nodes.into();
    snapshot["links"] = links.into();
    (snapshot, Dropped { walled, repeated, dangling })
}

fn layers_in_use(nodes: &[Object]) -> HashSet<String> {
    nodes.iter().filter_map(|node| text(node, "layer")).collect()
}

/// Parses one item of a snapshot's `meta.layers`.
fn layer_of(written: &Value) -> Option<Layer> {
    let field = |key| text(written.as_object()?, key);
    Some(Layer { name: field("name")?, color: field("color"), label: field("label") })
}

fn id(node: &Object) -> String {
    text(node, "id").unwrap_or_default()
}

fn ends(link: &Object) -> Option<(String, String)> {
    text(link, "source").zip(text(link, "target"))
}

fn is_of_type(link: &Object, link_type: &str) -> bool {
    link.get("type").is_some_and(|found| found == link_type)
}

/// Adds a link of `link_type` for each pair that has none yet.
fn add_links(links: &mut Vec<Object>, link_type: &str, pairs: impl Iterator<Item = (String, String)>) {
    let mut known: HashSet<_> = links.iter().filter(|link| is_of_type(link, link_type)).filter_map(ends).collect();
    let new = pairs.filter(|pair| pair.0 != pair.1 && known.insert(pair.clone()));
    links.extend(new.map(|(source, target)| object(json!({"source": source, "target": target, "type": link_type}))));
}

/// Returns the source and target ids of every `[[id]]` or `[[label]]` wikilink in the nodes' texts.
fn authored(nodes: &mut [Object]) -> Vec<(String, String)> {
    let mut book = AddressBook::default();
    for node in nodes.iter() {
        book.add(&id(node), text(node, "label").map(Address::Label));
    }
    let mut pairs = Vec::new();
    for node in nodes {
        let source = id(node);
        each_text(node, &mut |text| {
            let targets = wikilinks(text).filter_map(|(_, name)| book.target_of(&LinkTargets::node_named(name)));
            pairs.extend(targets.map(|target| (source.clone(), target.to_owned())));
        });
    }
    pairs
}

/// Counts authored links, orphan nodes and dumps for `meta.quality`. The first of `nodes` must be the root.
fn quality(nodes: &mut [Object], links: &[Object]) -> Value {
    let chosen = links.iter().filter(|link| !is_of_type(link, SPINE)).filter_map(ends);
    let connected: HashSet<_> = chosen.flat_map(<[String; 2]>::from).collect();
    let orphans = nodes[1..].iter().filter(|node| !connected.contains(&id(node))).count();
    let mut dumps = 0;
    for data in nodes.iter_mut().filter_map(|node| node.get_mut("data")) {
        let mut is_dump = false;
        each_string(data, &mut |text| is_dump |= text.chars().count() > DUMP_CHARS);
        dumps += usize::from(is_dump);
    }
    json!({"authored": links.iter().filter(|link| is_of_type(link, Link::AUTHORED)).count(), "orphans": orphans, "dumps": dumps})
}
