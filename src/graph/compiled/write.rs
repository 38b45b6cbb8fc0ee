//! Validates a snapshot, and writes its compiled form.

use std::{borrow::Cow, io::Write};

use anyhow::{Context, Result, bail, ensure};

use super::{
    columns::ColumnsBuilder,
    file::{ArrayWriter, Strings, StringsBuilder},
    layout::{Contents, NONE, Summary, id_slot},
    notes::NotesBuilder,
};
use crate::{
    graph::{
        Snapshot,
        node::{Link, Node},
    },
    support::{
        cache::{self, Stamp},
        json::scalar_text,
        text::quoted,
        warnings::Warnings,
    },
};

struct Nodes<'a> {
    ids: StringsBuilder,
    id_table: Vec<u32>,
    labels: Vec<Cow<'a, str>>,
    parents: Vec<Option<Cow<'a, str>>>,
    importances: Vec<f64>,
    columns: ColumnsBuilder,
    notes: NotesBuilder,
}

#[derive(Default)]
struct Links<'a> {
    json: Vec<&'a str>,
    ends: Vec<[u32; 2]>,
}

/// An invalid snapshot is an error before anything is written.
pub fn compile(snapshot: &Snapshot, stamp: Stamp, out: &mut dyn Write) -> Result<Summary> {
    let meta = snapshot.meta()?;
    let root =
        scalar_text(&meta["root"]).context("it has no `meta.root`. Set it to the id of the root node")?.into_owned();
    let layer_names = meta["layers"].as_array().into_iter().flatten().filter_map(|layer| scalar_text(&layer["name"]));
    let layers: Vec<_> = layer_names.map(Cow::into_owned).collect();
    let mut warnings = Warnings::default();
    if snapshot.has_only_edges() {
        warnings.push("it has `edges`, which are ignored, and no `links`. Rename the key to `links`".into());
    }
    let nodes = read_nodes(&snapshot.nodes, &layers, &mut warnings)?;
    ensure!(nodes.find(&root).is_some(), "`meta.root` is {}, but no node has that id", quoted(&root));
    let count = nodes.labels.len();
    let links = read_links(&snapshot.links, &nodes, &mut warnings);
    let (edge_starts, edges) = adjacency(count, &links.ends);
    let (ranked, names, sorted_names) = nodes.names();
    let parents: Vec<_> =
        nodes.parents.iter().map(|id| id.as_ref().and_then(|id| nodes.find(id)).unwrap_or(NONE)).collect();

    let summary = Summary {
        stamp,
        root,
        layers,
        nodes: count as u32,
        links: links.ends.len() as u32,
        warnings: warnings.to_vec("and"),
    };
    let mut writer = ArrayWriter::new(out);
    let contents = Contents {
        version: cache::FORMAT.into(),
        summary,
        nodes: writer.json_strings(&snapshot.nodes)?,
        links: writer.json_strings(&links.json)?,
        ids: writer.strings(nodes.ids)?,
        id_table: writer.array(&nodes.id_table)?,
        edge_starts: writer.array(&edge_starts)?,
        edges: writer.array(&edges)?,
        parents: writer.array(&parents)?,
        importances: writer.array(&nodes.importances)?,
        ranked: writer.array(&ranked)?,
        sorted_names: writer.array(&sorted_names)?,
        names: writer.strings(names)?,
        columns: nodes.columns.write(count, &mut writer)?,
        notes: nodes.notes.write(&mut writer)?,
    };
    writer.finish(&contents)?;
    Ok(contents.summary)
}

impl Nodes<'_> {
    /// The nodes as search prefers them, their names in that order, and the names in alphabetical order.
    fn names(&self) -> (Vec<u32>, StringsBuilder, Vec<u32>) {
        let mut ranked: Vec<_> =
            self.importances.iter().zip(0..).map(|(importance, node)| (-importance, node)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ranked: Vec<u32> = ranked.into_iter().map(|(_, node)| node).collect();
        let mut names = StringsBuilder::default();
        for &node in &ranked {
            names.push(&self.labels[node as usize].to_lowercase());
            names.push(&self.ids.as_strings().get(node).to_lowercase());
        }
        let sorted = alphabetical(names.as_strings());
        (ranked, names, sorted)
    }

    fn find(&self, id: &str) -> Option<u32> {
        Some(self.id_table[id_slot(&self.id_table, self.ids.as_strings(), id)]).filter(|&node| node != NONE)
    }
}

fn read_nodes<'a>(written: &[&'a str], layers: &[String], warnings: &mut Warnings) -> Result<Nodes<'a>> {
    let mut nodes = Nodes {
        ids: StringsBuilder::default(),
        id_table: vec![NONE; (written.len() * 2).next_power_of_two()],
        labels: Vec::with_capacity(written.len()),
        parents: Vec::with_capacity(written.len()),
        importances: Vec::with_capacity(written.len()),
        columns: ColumnsBuilder::default(),
        notes: NotesBuilder::default(),
    };
    let mut layers: foldhash::HashSet<Cow<str>> = layers.iter().map(Cow::from).collect();
    for (row, json) in written.iter().enumerate() {
        let node = Node::parse(json).with_context(|| format!("node {} is not an object", row + 1))?;
        let id =
            node.id().with_context(|| format!("node {} (label {}) has no `id`", row + 1, quoted(&node.label())))?;
        let slot = id_slot(&nodes.id_table, nodes.ids.as_strings(), &id);
        if nodes.id_table[slot] != NONE {
            bail!(
                "nodes {} and {} both have the id {}. Rename or remove one",
                nodes.id_table[slot] + 1,
                row + 1,
                quoted(&id)
            );
        }
        for key in ["type", "label"].into_iter().filter(|key| node.field(key).is_none()) {
            warnings.push(format!("node {} has no `{key}`", quoted(&id)));
        }
        if let Some(layer) = node.field("layer").filter(|layer| layers.insert(layer.clone())) {
            warnings.push(format!("the layer {} of node {} is not in `meta.layers`", quoted(&layer), quoted(&id)));
        }
        nodes.id_table[slot] = row as u32;
        nodes.ids.push(&id);
        nodes.labels.push(node.label());
        nodes.parents.push(node.field("parent"));
        nodes.importances.push(node.importance());
        nodes.columns.add(row, &node);
        nodes.notes.add(row, &node);
    }
    Ok(nodes)
}

fn read_links<'a>(written: &[&'a str], nodes: &Nodes, warnings: &mut Warnings) -> Links<'a> {
    let mut links = Links::default();
    for (number, &json) in (1..).zip(written) {
        let Some(link) = Link::parse(json) else {
            warnings.push(format!("link {number} is ignored: it needs a `source` and a `target`"));
            continue;
        };
        match [nodes.find(&link.source), nodes.find(&link.target)] {
            [Some(source), Some(target)] => {
                links.ends.push([source, target]);
                links.json.push(json);
            }
            [source, _] => {
                let missing = if source.is_none() { &link.source } else { &link.target };
                warnings.push(format!("link {number} is ignored: no node has the id {}", quoted(missing)));
            }
        }
    }
    links
}

/// Each link is an edge at both of its ends.
fn adjacency(nodes: usize, ends: &[[u32; 2]]) -> (Vec<u32>, Vec<[u32; 2]>) {
    let mut starts = vec![0; nodes + 1];
    for &node in ends.as_flattened().iter() {
        starts[node as usize + 1] += 1;
    }
    for node in 0..nodes {
        starts[node + 1] += starts[node];
    }
    let mut next = starts.clone();
    let mut edges = vec![[0; 2]; ends.len() * 2];
    for (link, &[source, target]) in (0..).zip(ends) {
        for (node, other) in [(source, target), (target, source)] {
            edges[next[node as usize] as usize] = [other, link];
            next[node as usize] += 1;
        }
    }
    (starts, edges)
}

/// The numbers of `names` in alphabetical order.
fn alphabetical(names: Strings) -> Vec<u32> {
    // A copy of each name's first bytes settles most comparisons, without a cache miss in the text.
    let with_prefix = |number| {
        let mut bytes = names.bytes(number).iter().copied();
        (u128::from_be_bytes(std::array::from_fn(|_| bytes.next().unwrap_or(0))), number)
    };
    let mut order: Vec<_> = (0..names.ends.len() as u32).map(with_prefix).collect();
    order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| names.bytes(a.1).cmp(names.bytes(b.1))));
    order.into_iter().map(|(_, number)| number).collect()
}
