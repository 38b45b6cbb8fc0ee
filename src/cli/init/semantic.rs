//! `init --semantic`: turns on semantic search.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::{edits::merge_json, project::rewrite};
use crate::{
    cli::output::{showing, tell},
    retrieval::meaning::default_model,
    support::{cache::Progress, json::parse_commented},
};

/// Adds `embeddings` to the config file unless it names an adapter, and downloads the default model if it is used.
pub fn turn_on(config_file: &Path) -> Result<()> {
    let usual = json!({"adapter": "local"});
    let mut key = usual.clone();
    let add_key = |text: &str| {
        let known = parse_commented(text).unwrap_or_default()["embeddings"].clone();
        if known.get("adapter").is_none() {
            return merge_json(text, &json!({"embeddings": usual}));
        }
        key = known;
        Ok(text.to_owned())
    };
    rewrite(&config_file.into(), add_key).with_context(|| format!("cannot change {}", config_file.display()))?;
    if key["adapter"] == "local" && key["path"].is_null() {
        let progress = Progress::default();
        showing(|| Some(("Downloading the model", progress.percent()?)), || default_model(true, &progress))?;
    }
    tell("Search by meaning is on. A server embeds in the background; `boop index` does it now, on every core.\n");
    Ok(())
}
