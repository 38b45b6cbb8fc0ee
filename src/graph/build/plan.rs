//! Booboo's YAML build file. An unknown key is an error, so that a mistyped wall cannot leak.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::parts::each_string;
use crate::{
    config::{Expander, Trust, typed},
    support::{files, json},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a build file with `root` and `sources`")]
pub struct Plan {
    #[serde(skip)]
    pub file: PathBuf,
    pub title: Option<String>,
    pub root: Root,
    #[serde(default)]
    pub layers: Vec<Layer>,
    #[serde(default)]
    pub walls: Vec<String>,
    #[serde(default)]
    pub wikilinks: bool,
    pub sources: Vec<Input>,
    #[serde(default)]
    pub output: Output,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Root {
    pub id: String,
    #[serde(rename = "type")]
    pub node_type: Option<String>,
    pub label: Option<String>,
    pub layer: Option<String>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "adapter", rename_all = "lowercase", deny_unknown_fields)]
pub enum Input {
    Json { path: PathBuf },
    Corpus { path: PathBuf, layer: Option<String> },
    Postgres(Database),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Database {
    pub url: String,
    #[serde(default)]
    pub nodes: Vec<NodeTable>,
    #[serde(default)]
    pub links: Vec<LinkTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeTable {
    // SQL fragments, which go into the query as written.
    pub table: String,
    #[serde(rename = "where")]
    pub condition: Option<String>,
    // Names of columns.
    pub id: String,
    pub label: Option<String>,
    pub cluster: Option<String>,
    pub icon: Option<String>,
    pub color: Option<String>,
    pub weight_from: Option<String>,
    pub wall_field: Option<String>,
    pub data: Option<Vec<String>>,
    // Values that are the same for every node of the table.
    pub layer: String,
    #[serde(rename = "type")]
    pub node_type: Option<String>,
    pub prefix: Option<String>,
    pub parent: Option<String>,
    pub weight: Option<f64>,
    pub tier: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkTable {
    pub table: String,
    #[serde(rename = "where")]
    pub condition: Option<String>,
    pub source: String,
    pub target: String,
    #[serde(rename = "type")]
    pub link_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Output {
    pub snapshot: PathBuf,
}

impl Default for Output {
    fn default() -> Self {
        Self { snapshot: "brain.json".into() }
    }
}

impl Plan {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(&path.into())?, path).with_context(|| path.display().to_string())
    }

    fn parse(yaml: &str, path: &Path) -> Result<Self> {
        let mut written = json::parse_yaml(yaml).map_err(|error| anyhow!("not valid YAML: {error}"))?;
        if let Value::Object(keys) = &mut written {
            keys.retain(|_, value| !value.is_null());
        }
        // Validate before variables are expanded, so that no error message can show a secret.
        typed::<Self>(written.clone())?;
        let expander = Expander::new(path, Trust::Named);
        let mut failure = None;
        each_string(&mut written, &mut |text| match expander.text(text) {
            Ok(expanded) => *text = expanded,
            Err(error) => failure = Some(error),
        });
        let mut plan: Self = failure.map_or_else(|| typed(written), Err)?;

        plan.file = path.to_owned();
        plan.output.snapshot = expander.locate(&plan.output.snapshot);
        for source in &mut plan.sources {
            if let Input::Json { path } | Input::Corpus { path, .. } = source {
                *path = expander.locate(path);
                ensure!(
                    files::resolve(path) != files::resolve(&plan.output.snapshot),
                    "`output.snapshot` would overwrite the source {}",
                    path.display()
                );
            }
        }
        Ok(plan)
    }
}
