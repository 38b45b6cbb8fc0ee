//! Booboo's questions about the graph.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json, value::RawValue};

use super::{
    schema::{IdArgument, NoArguments, default},
    tool::{Call, MaybeStale, Tool},
};
use crate::{
    config::Settings,
    contracts::BYTES_PER_TOKEN,
    graph::{CountQuery, Neighborhood, Reach},
    support::{date, json::scalar_text, text::quoted},
};

pub fn tools(settings: &Settings) -> Vec<Tool> {
    if settings.snapshot.is_none() {
        return Vec::new();
    }
    vec![
        Tool::new("booboo_stats", "Count the graph's nodes and links, by layer.", stats),
        Tool::new(
            "booboo_count",
            "Count or group graph nodes by field and date. Use it for \"how many\" and \"which most\".",
            count,
        ),
        Tool::new(
            "booboo_search",
            "Find graph nodes by a part of their label or id. To match words in their text, use search.",
            search,
        ),
        Tool::new("booboo_node", "Get one graph node by its exact id.", node),
        Tool::new(
            "booboo_neighbors",
            "List the nodes and links around a graph node: what it depends on, and what is connected to it.",
            neighbors,
        ),
        Tool::new("booboo_path", "Find the shortest chain of links between two graph nodes.", path),
    ]
}

/// Whether the graph that this call sees is older than the snapshot on disk.
fn is_stale(call: &Call) -> bool {
    call.view.loaded_snapshot().is_some_and(|snapshot| snapshot.is_stale())
}

fn stats(call: &Call, _: NoArguments) -> Result<MaybeStale<Value>> {
    let mut query = CountQuery::default();
    query.group_by = Some("layer".into());
    query.counts_superseded = true;
    let graph = call.view.graph()?;
    let counts = query.run(graph);
    let nodes = counts.total;
    let by_layer: Map<_, _> = counts.groups().into_iter().map(|(layer, count)| (layer, count.into())).collect();
    Ok(MaybeStale {
        answer: json!({"nodes": nodes, "links": graph.link_count(), "byLayer": by_layer}),
        stale: is_stale(call),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct CountArguments {
    layer: Option<String>,
    #[serde(rename = "type")]
    node_type: Option<String>,
    cluster: Option<String>,
    /// Field values that must match, such as {"data.kind":"incident"}.
    #[serde(rename = "where")]
    fields: Option<Map<String, Value>>,
    /// ISO date or time, inclusive.
    since: Option<String>,
    until: Option<String>,
    #[serde(default = "default_date_field")]
    date_field: String,
    /// A node's key, or data.KEY.
    group_by: Option<String>,
    #[serde(default = "default::<20>")]
    #[schemars(range(min = 1, max = 200))]
    limit: usize,
}

fn default_date_field() -> String {
    "data.date".into()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Count {
    total: u64,
    groups: Vec<Value>,
    group_by: Option<String>,
    /// How many nodes were left out only because they have no date. It is given only with a date bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    undated: Option<u64>,
}

fn count(call: &Call, arguments: CountArguments) -> Result<MaybeStale<Count>> {
    let mut query = CountQuery::default();
    query.group_by = arguments.group_by.clone();
    for (field, wanted) in [("layer", arguments.layer), ("type", arguments.node_type), ("cluster", arguments.cluster)] {
        match wanted {
            Some(wanted) if field == "type" && wanted == "memory" => {
                query.require(field, vec![Some(wanted), Some("observation".into())])
            }
            Some(wanted) => query.require(field, vec![Some(wanted)]),
            None => {}
        }
    }
    let fields = arguments.fields.unwrap_or_default();
    anyhow::ensure!(fields.len() <= 100, "`where` is limited to 100 fields");
    for (field, wanted) in &fields {
        let text = scalar_text(wanted).map(String::from);
        anyhow::ensure!(
            text.is_some() || wanted.is_null(),
            "`where` takes a string, number, boolean or null for {}",
            quoted(field)
        );
        query.require(field, vec![text]);
    }
    let period = date::period(arguments.since.as_deref(), arguments.until.as_deref())?;
    if let Some(period) = period.clone() {
        query.require_date(&arguments.date_field, period);
    }
    let counts = query.run(call.view.graph()?);
    let total = counts.total;
    let undated = period.map(|_| counts.undated);
    let shown = if arguments.group_by.is_some() { arguments.limit } else { 0 };
    let groups =
        counts.groups().into_iter().take(shown).map(|(key, count)| json!({"key": key, "count": count})).collect();
    Ok(MaybeStale { answer: Count { total, groups, group_by: arguments.group_by, undated }, stale: is_stale(call) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SearchArguments {
    query: String,
    #[serde(default = "default::<20>")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
    offset: Option<u32>,
    #[schemars(range(min = 200, max = 1_000_000))]
    max_tokens: Option<usize>,
}

fn budget(max_tokens: Option<usize>) -> usize {
    max_tokens.map_or(usize::MAX, |tokens| tokens * BYTES_PER_TOKEN)
}

fn search(call: &Call, arguments: SearchArguments) -> Result<Vec<Box<RawValue>>> {
    let SearchArguments { query, limit, offset, max_tokens } = arguments;
    let offset = offset.unwrap_or(0) as usize;
    crate::retrieval::check_query_size(&query)?;
    let graph = call.view.graph()?;
    graph.nodes(graph.search(&query, offset + limit).get(offset..).unwrap_or_default(), budget(max_tokens))
}

fn node(call: &Call, IdArgument { id }: IdArgument) -> Result<Option<Box<RawValue>>> {
    let graph = call.view.graph()?;
    Ok(graph.find(&id).map(|node| graph.node(node)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NeighborsArguments {
    /// Default: the root.
    id: Option<String>,
    #[serde(default = "default::<1>")]
    #[schemars(range(min = 1, max = 6))]
    depth: usize,
    #[serde(default = "default::<200>")]
    #[schemars(range(min = 1, max = 2000))]
    limit: usize,
    offset: Option<u32>,
    /// Weightiest first; adds `total`.
    ranked: Option<bool>,
    /// Follows `parent`, not links.
    children: Option<bool>,
    /// Cuts long data to fit. Give it, as nodes can be large.
    #[schemars(range(min = 200, max = 1_000_000))]
    max_tokens: Option<usize>,
}

fn neighbors(call: &Call, arguments: NeighborsArguments) -> Result<MaybeStale<Neighborhood>> {
    let NeighborsArguments { id, depth, limit, offset, ranked, children, max_tokens } = arguments;
    let offset = offset.unwrap_or(0) as usize;
    let stale = is_stale(call);
    let reserved = if stale { r#","stale":true"#.len() } else { 0 };
    let reach = Reach {
        depth,
        offset,
        limit,
        is_ranked: ranked == Some(true),
        is_of_children: children == Some(true),
        budget: budget(max_tokens),
        reserved,
    };
    Ok(MaybeStale { answer: call.view.graph()?.neighbors(id.as_deref(), &reach)?, stale })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct PathArguments {
    from: String,
    to: String,
    #[serde(default = "default::<64>")]
    #[schemars(range(min = 1, max = 10_000))]
    max_hops: usize,
    /// Adds each step's link.
    links: Option<bool>,
    #[serde(rename = "max_tokens")]
    #[schemars(range(min = 200, max = 1_000_000))]
    max_tokens: Option<usize>,
}

fn path(call: &Call, arguments: PathArguments) -> Result<Option<Vec<Box<RawValue>>>> {
    let PathArguments { from, to, max_hops, links, max_tokens } = arguments;
    let graph = call.view.graph()?;
    graph.path(&from, &to, max_hops).map(|path| graph.steps(&path, links == Some(true), budget(max_tokens))).transpose()
}
