//! Budgets hold in the tokens of a real tokenizer, o200k_base.

use std::path::Path;

use serde_json::json;

use crate::support::*;

const BUDGET: usize = 2000;

/// The tokens of a tool's answer, over its budget.
fn fill(server: &mut Server, tool: &str, mut arguments: serde_json::Value) -> f32 {
    arguments["max_tokens"] = BUDGET.into();
    let answer = server.try_call(tool, arguments).unwrap();
    assert!(answer.len() <= BUDGET * 4);
    tiktoken_rs::o200k_base_singleton().encode_ordinary(&answer).len() as f32 / BUDGET as f32
}

#[test]
fn dense_text_stays_near_its_budget() {
    let scattered = |row: u64| row.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let sentences = [
        "仓库每天清晨盘点库存，",
        "發現差異就立即通知值班經理。",
        "冷藏车的温度必须低于四度，",
        "否則整批貨物將被退回。",
    ];
    let kinds: [(&str, &dyn Fn(u64) -> String); 4] = [
        ("sales.csv", &|row| {
            format!("okapi,{},{}.{:02},{}\n", row % 997, scattered(row) % 99, row % 100, scattered(row) % 99_999)
        }),
        ("table.md", &|row| format!("| okapi | {:6} | -{}.5 | {} |\n", row, scattered(row) % 999, scattered(row) % 9)),
        ("log.txt", &|row| {
            format!(
                "2026-03-{:02}T10:{:02}:07Z WARN okapi id={:x} 10.0.{}.1\n",
                row % 28,
                row % 60,
                scattered(row),
                row % 255
            )
        }),
        ("zh.md", &|row| {
            format!("okapi {}{}\n", sentences[scattered(row) as usize % 4], sentences.concat())
                .repeat(1 + row as usize % 3)
                + &format!("第{row}条\n\n")
        }),
    ];
    let project = Project::new();
    for (name, row) in kinds {
        project.write(&format!("d/{name}"), (1..600).map(row).collect::<String>());
    }
    let mut server = project.serve(&["--corpus", "d"]);
    for id in kinds.map(|(name, _)| format!("d/{name}")) {
        for (tool, arguments) in [
            ("get_context", json!({"query": "okapi", "path": id})),
            ("read", json!({"id": id})),
            ("usages", json!({"symbol": "okapi", "path": id})),
        ] {
            let fill = fill(&mut server, tool, arguments);
            assert!((0.6..=1.2).contains(&fill), "{tool} of {id}: {fill}");
        }
    }
}

#[test]
fn prose_and_code_still_fill_theirs() {
    let project = Project::new();
    for (folder, query) in
        [("docs", "where the memories of a project are kept"), ("src/router", "pack the best passage within budget")]
    {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let mut server = project.serve(&["--corpus", folder.to_str().unwrap()]);
        let fill = fill(&mut server, "get_context", json!({"query": query}));
        assert!((0.8..=1.2).contains(&fill), "{query}: {fill}");
    }
}
