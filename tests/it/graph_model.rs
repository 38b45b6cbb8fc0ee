//! Random graphs, with journal entries on top, against the plainest implementation there is.

use std::collections::{BTreeMap, HashMap};

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

type Keep = fn(&Value) -> bool;

#[derive(Default)]
struct Model {
    nodes: Vec<Value>,
    links: Vec<Value>,
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Model {
    fn has(&self, id: &Value) -> bool {
        self.nodes.iter().any(|node| node["id"] == *id)
    }

    fn whole_links(&self) -> impl Iterator<Item = (usize, &Value)> {
        self.links.iter().enumerate().filter(|(_, link)| self.has(&link["source"]) && self.has(&link["target"]))
    }

    fn edges(&self, id: &str) -> Vec<(usize, String)> {
        let touching = self.whole_links().filter(|(_, link)| link["source"] == id || link["target"] == id);
        touching
            .map(|(number, link)| (number, text(&link[if link["source"] == id { "target" } else { "source" }])))
            .collect()
    }

    fn search(&self, query: &str, limit: usize) -> Vec<&Value> {
        let query = query.trim().to_lowercase();
        let score = |node: &Value| {
            let names = [text(&node["label"]).to_lowercase(), text(&node["id"]).to_lowercase()];
            let tests: [fn(&str, &str) -> bool; 3] = [
                |name, query| name == query,
                |name, query| name.starts_with(query),
                |name, query| name.contains(query),
            ];
            let closeness = tests.iter().position(|test| names.iter().any(|name| test(name, &query)))?;
            Some(closeness as f64 * 10.0 - node["weight"].as_f64().unwrap_or(0.0).min(0.9))
        };
        let mut found: Vec<_> = self.nodes.iter().filter(|node| !query.is_empty() && score(node).is_some()).collect();
        found.sort_by(|a, b| score(a).partial_cmp(&score(b)).unwrap());
        found.truncate(limit);
        found
    }

    /// Breadth first: each node with its distance, and the links met.
    fn walk(&self, id: &str, depth: usize, limit: usize) -> (Vec<(String, usize)>, Vec<&Value>) {
        let (mut reached, mut met, mut next) = (vec![(id.to_owned(), 0)], Vec::new(), 0);
        while let Some((here, distance)) = reached.get(next).cloned().filter(|(_, distance)| *distance < depth) {
            for (link, other) in self.edges(&here) {
                if reached.len() <= limit && !met.contains(&link) {
                    met.push(link);
                    if reached.iter().all(|(known, _)| *known != other) {
                        reached.push((other, distance + 1));
                    }
                }
            }
            next += 1;
        }
        (reached, met.into_iter().map(|link| &self.links[link]).collect())
    }

    fn count(&self, keep: impl Fn(&Value) -> bool, group_by: &str) -> BTreeMap<String, u64> {
        let mut groups = BTreeMap::new();
        for node in self.nodes.iter().filter(|node| keep(node)) {
            let value = group_by.split('.').fold(node, |value, key| &value[key]);
            *groups.entry(if value.is_null() { "—".into() } else { text(value) }).or_default() += 1;
        }
        groups
    }
}

fn nodes() -> impl Strategy<Value = Vec<Value>> {
    let weight = prop::option::of(prop::sample::select(vec![-1.0, 0.0, 0.2, 0.5, 0.9, 0.95, 7.0]));
    let sort = prop::sample::select(vec!["memory", "observation", "thing"]);
    let node = ("[aAbÉ ]{1,4}", weight, sort, prop::option::of("[xy]"), prop::option::of(1..4u8), 0..2usize);
    prop::collection::vec(node, 1..25).prop_map(|nodes| {
        let json = |(number, (label, weight, sort, cluster, day, long)): (usize, (_, _, _, _, Option<u8>, usize))| {
            // A long value keeps `note` from having a column, so both ways of counting are used.
            let data = json!({"date": day.map(|day| format!("2026-01-0{day}T12:00:00Z")), "day": day, "note": "n".repeat(long * 100)});
            json!({"id": format!("a{number}"), "label": label, "weight": weight, "type": sort, "cluster": cluster, "data": data})
        };
        nodes.into_iter().enumerate().map(json).collect()
    })
}

fn apply_writes(server: &mut Server, model: &mut Model, writes: Vec<(u8, String, usize)>) {
    let mut written: Vec<Value> = Vec::new();
    for (number, (action, title, pick)) in writes.into_iter().enumerate() {
        let earlier = written.get(pick % written.len().max(1)).cloned();
        if let (0, Some(id)) = (action, &earlier) {
            server.call("forget", json!({"id": id}));
            model.nodes.retain(|node| node["id"] != *id);
            written.retain(|other| other != id);
            continue;
        }
        let supersedes = earlier.filter(|_| action == 1);
        let linked = &model.nodes[pick % model.nodes.len()]["id"];
        let arguments = json!({"text": format!("{number} [[{}]]", text(linked)), "title": title, "agent": format!("a{pick}"), "supersedes": supersedes});
        let line = server.call("booboo_remember", arguments);
        let id = line["node"]["id"].clone();
        model.links.extend([line["link"].clone(), json!({"source": id, "target": linked, "type": "authored"})]);
        model.links.extend(supersedes.map(|old| json!({"source": id, "target": old, "type": "supersedes"})));
        model.nodes.push(line["node"].clone());
        written.push(id);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn answers_agree_with_a_plain_model(
        nodes in nodes(),
        ends in prop::collection::vec((0..25usize, 0..25usize), 0..60),
        writes in prop::collection::vec((0..4u8, "[aAb]{1,3}", 0..30usize), 0..10),
        asks in prop::collection::vec(("[aAbé 1]{0,3}", 1..9usize, 0..40usize, 0..40usize, 1..5usize), 12),
        compact: bool,
    ) {
        let links = ends.iter().map(|(a, b)| json!({"source": format!("a{a}"), "target": format!("a{b}"), "type": "x"})).collect();
        let (project, mut model) = (Project::new(), Model { nodes, links });
        project.write_json("g.json", json!({"meta": {"root": "a0"}, "nodes": model.nodes, "links": model.links}));
        let mut server = project.serve(&["--snapshot", "g.json"]);
        apply_writes(&mut server, &mut model, writes);
        if compact {
            project.run(&["compact", "--snapshot", "g.json"]);
        }

        let stats = server.call("booboo_stats", json!({}));
        prop_assert_eq!([&stats["nodes"], &stats["links"]], [model.nodes.len(), model.whole_links().count()]);
        let supersessions = model.links.iter().filter(|link| link["type"] == "supersedes");
        let superseded: Vec<_> = supersessions.map(|link| link["target"].clone()).collect();
        model.nodes.retain(|node| !superseded.contains(&node["id"]));
        for (query, limit, from, to, depth) in asks {
            let [from, to] = [from, to].map(|pick| text(&model.nodes[pick % model.nodes.len()]["id"]));
            prop_assert_eq!(server.call("booboo_search", json!({"query": query, "limit": limit})), json!(model.search(&query, limit)));

            let around = server.call("booboo_neighbors", json!({"id": from, "depth": depth, "limit": limit}));
            let (reached, met) = model.walk(&from, depth, limit);
            prop_assert_eq!(ids(&around["nodes"]), reached[1..].iter().map(|(id, _)| id.clone()).collect::<Vec<_>>());
            prop_assert_eq!(&around["links"], &json!(met));

            let path = server.call("booboo_path", json!({"from": from, "to": to, "maxHops": depth}));
            let distances: HashMap<_, _> = model.walk(&from, depth, usize::MAX).0.into_iter().collect();
            prop_assert_eq!(path.as_array().map(|steps| steps.len() - 1), distances.get(&to).copied());
            if !path.is_null() {
                let steps = ids(&path);
                prop_assert_eq!([&steps[0], steps.last().unwrap()], [&from, &to]);
                prop_assert!(steps.windows(2).all(|pair| model.edges(&pair[0]).iter().any(|(_, other)| *other == pair[1])));
            }

            let group_by = ["cluster", "data.note", "data.day", "absent"][depth - 1];
            let filters: [(Value, Keep); 4] = [
                (json!({"type": "memory"}), |node| node["type"] != "thing"),
                (json!({"where": {"data.day": "2"}, "cluster": "x"}), |node| node["data"]["day"] == 2 && node["cluster"] == "x"),
                (json!({"since": "2026-01-01T12:00:01Z", "until": "2026-01-02"}), |node| node["data"]["day"] == 2),
                (json!({"where": {"data.note": ""}}), |node| node["data"]["note"] == ""),
            ];
            let (mut arguments, keep) = filters[limit % 4].clone();
            arguments["groupBy"] = group_by.into();
            let (counted, expected) = (server.call("booboo_count", arguments), model.count(keep, group_by));
            let groups = counted["groups"].as_array().unwrap().iter().map(|group| (text(&group["key"]), group["count"].as_u64().unwrap()));
            prop_assert_eq!(&counted["total"], expected.values().sum::<u64>());
            prop_assert_eq!(groups.collect::<BTreeMap<_, _>>(), expected);

            let (mut arguments, keep) = filters[[0, 3][limit % 2]].clone();
            arguments["until"] = "2026-01-01".into();
            let undated = model.count(|node| keep(node) && node["data"]["date"].is_null(), "absent");
            prop_assert_eq!(&server.call("booboo_count", arguments)["undated"], undated.values().sum::<u64>());
        }
    }
}
