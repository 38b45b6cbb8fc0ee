//! `boop build`: makes a snapshot file from JSON, documents and PostgreSQL. Independent of the server.

mod assemble;
mod documents;
mod parts;
mod plan;
mod postgres;
mod walls;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};

use self::{
    assemble::Dropped,
    parts::{GraphParts, text},
    plan::{Input, Plan},
};
use crate::{
    graph,
    support::{cache::Stamp, files},
};

pub struct Built {
    pub snapshot: PathBuf,
    pub nodes: u32,
    pub links: u32,
    pub dropped: Dropped,
    pub warnings: Vec<String>,
}

/// Builds the snapshot that `build_file` describes. A failure leaves the old snapshot as it was.
pub fn build(build_file: &Path) -> Result<Built> {
    let plan = Plan::load(build_file)?;
    let mut parts = GraphParts::default();
    let mut warnings = Vec::new();
    for (number, source) in plan.sources.iter().enumerate() {
        let more = match source {
            Input::Json { path } => read_json(path),
            Input::Corpus { path, layer } => documents::read(path, layer.as_deref(), &plan, &mut warnings),
            Input::Postgres(database) => postgres::read(database, &mut warnings),
        };
        parts.append(more.with_context(|| format!("{}: sources[{number}]", build_file.display()))?);
    }
    let (snapshot, dropped) = assemble::assemble(&plan, parts, &mut warnings);
    let json = snapshot.to_string() + "\n";
    let summary = graph::compile(&graph::Snapshot::parse(&json)?, Stamp::default(), &mut io::sink())
        .context("the sources do not make a valid snapshot")?;
    warnings.extend(summary.warnings);

    let path = plan.output.snapshot;
    write(&files::resolve(&path), &json).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Built { snapshot: path, nodes: summary.nodes, links: summary.links, dropped, warnings })
}

fn read_json(path: &Path) -> Result<GraphParts> {
    let json = files::read_text(&path.into())?;
    let parts: GraphParts =
        crate::support::json::parse(&json).map_err(|error| anyhow!("{}: {error}", path.display()))?;
    ensure!(
        json.contains("\"nodes\"") || json.contains("\"links\""),
        "{} has neither `nodes` nor `links`",
        path.display()
    );
    match parts.nodes.iter().position(|node| text(node, "id").is_none_or(|id| id.is_empty())) {
        Some(place) => Err(anyhow!("{}: node {} has no `id`", path.display(), place + 1)),
        None => Ok(parts),
    }
}

fn write(path: &Path, json: &str) -> io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    files::replace_users_file(&path.into(), |mut file| file.write_all(json.as_bytes()))
}
