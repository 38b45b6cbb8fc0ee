//! The hot paths, through the same registry that a client's calls take, on generated data.

use std::{fs, sync::LazyLock};

use boop::{Boop, contracts::McpHost};
use divan::Bencher;
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DOCUMENTS: usize = 50_000;
const NODES: usize = 100_000;

/// A seeded source of numbers, and of words whose frequencies fall as in real text.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 += 1;
        xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) as usize % bound
    }

    fn phrase(&mut self, words: usize) -> String {
        let word = |_| {
            let rank = (10.0 * 10_000f64.powf(self.below(1 << 20) as f64 / f64::from(1 << 20))) as u32;
            rank.to_string()
                .bytes()
                .flat_map(|digit| [b"bdgklmnprt"[usize::from(digit - b'0')] as char, 'o'])
                .collect::<String>()
        };
        (0..words).map(word).collect::<Vec<_>>().join(" ")
    }
}

/// The data lies beside the index, in Cargo's folder for such things.
fn open(name: &str, config: &Value, content: impl FnOnce(&mut Dice) -> Value) -> Boop {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    fs::remove_file(folder.join("boop.journal.jsonl")).ok();
    fs::write(folder.join("data.json"), content(&mut Dice(0)).to_string()).unwrap();
    fs::write(folder.join("boop.json"), config.to_string()).unwrap();
    let boop = Boop::open(&folder.join("boop.json")).unwrap();
    while !boop.call("status", json!({})).unwrap().contains(r#""state":"ready""#) {}
    boop
}

fn records(dice: &mut Dice, count: usize) -> Value {
    (0..count)
        .map(|id| json!({"id": id, "title": dice.phrase(5), "category": dice.below(6), "text": dice.phrase(150)}))
        .collect()
}

static CORPUS: LazyLock<Boop> =
    LazyLock::new(|| open("corpus", &json!({"corpus": "data.json"}), |dice| records(dice, DOCUMENTS)));

static GRAPH: LazyLock<Boop> = LazyLock::new(|| {
    open("graph", &json!({"graph": {"snapshot": "data.json"}}), |dice| {
        let node = |id| json!({"id": format!("n{id}"), "type": "thing", "label": dice.phrase(3), "cluster": dice.below(99), "data": {"kind": dice.below(5)}});
        let nodes: Value = (0..NODES).map(node).collect();
        let link = |id| json!({"source": format!("n{}", id % NODES), "target": format!("n{}", dice.below(NODES) * dice.below(NODES) / NODES)});
        json!({"meta": {"root": "n0"}, "nodes": nodes, "links": (0..2 * NODES).map(link).collect::<Value>()})
    })
});

/// Every call has new arguments.
fn time(bencher: Bencher, boop: &Boop, tool: &str, mut arguments: impl FnMut(&mut Dice) -> Value) {
    let mut dice = Dice(1 << 40);
    bencher.with_inputs(|| arguments(&mut dice)).bench_local_values(|arguments| boop.call(tool, arguments).unwrap());
}

#[divan::bench(args = [3, 30, 1000])]
fn search(bencher: Bencher, words: usize) {
    time(bencher, &CORPUS, "search", |dice| json!({"query": dice.phrase(words), "top_k": 10}));
}

#[divan::bench]
fn filtered_search(bencher: Bencher) {
    time(bencher, &CORPUS, "search", |dice| json!({"query": dice.phrase(3), "top_k": 10, "category": dice.below(6)}));
}

#[divan::bench]
fn context(bencher: Bencher) {
    time(bencher, &CORPUS, "get_context", |dice| json!({"query": dice.phrase(3)}));
}

#[divan::bench]
fn remember(bencher: Bencher) {
    let boop = open("memory", &json!({}), |_| Value::Null);
    time(bencher, &boop, "booboo_remember", |dice| json!({"text": dice.phrase(25)}));
}

/// Each sample has new records, since one that is indexed already would be passed over.
#[divan::bench(sample_count = 5)]
fn index_10_000_documents(bencher: Bencher) {
    let mut dice = Dice(0);
    bencher
        .with_inputs(|| records(&mut dice, 10_000))
        .bench_local_values(|content| open("indexing", &json!({"corpus": "data.json"}), |_| content));
}

#[divan::bench]
fn graph_search(bencher: Bencher) {
    time(bencher, &GRAPH, "booboo_search", |dice| json!({"query": dice.phrase(1)}));
}

#[divan::bench]
fn graph_path(bencher: Bencher) {
    time(
        bencher,
        &GRAPH,
        "booboo_path",
        |dice| json!({"from": format!("n{}", dice.below(NODES)), "to": format!("n{}", dice.below(NODES))}),
    );
}

#[divan::bench]
fn graph_count(bencher: Bencher) {
    time(bencher, &GRAPH, "booboo_count", |dice| json!({"where": {"data.kind": dice.below(5)}, "groupBy": "cluster"}));
}

#[divan::bench]
fn graph_deep_walk(bencher: Bencher) {
    time(
        bencher,
        &GRAPH,
        "booboo_neighbors",
        |dice| json!({"id": format!("n{}", dice.below(9)), "depth": 6, "limit": 2000}),
    );
}

fn main() {
    divan::main();
}
