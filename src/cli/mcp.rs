use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};

use crate::{
    Boop,
    config::{self, DEFAULT_FILE, Flags},
    tools::Registry,
    transport::{bridge::Bridge, stdio},
    workspace::RunMode,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Relay the tools of the `boop serve` at this URL, sending $BOOP_TOKEN [default: $CTF_RAG_URL]
    #[arg(long)]
    url: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(Arguments { url, flags }: &Arguments) -> Result<()> {
    let Some(bridge) = bridge_to(url.as_deref(), flags)?.map(Arc::new) else {
        enter_project(flags);
        return stdio::serve(Arc::new(Boop::new(flags, RunMode::Server)?), None);
    };
    let watched = bridge.clone();
    stdio::serve(bridge, Some(Arc::new(move || watched.has_new_list())))
}

/// `None` unless `url` or its variable names a server.
pub fn bridge_to(url: Option<&str>, flags: &Flags) -> Result<Option<Bridge>> {
    ensure!(url.is_none() || !flags.names_a_source(), "with --url the sources are the server's, so name none here");
    let url = url.map(str::to_owned).or_else(|| config::variable("CTF_RAG_URL").filter(|_| !flags.names_a_source()));
    let bridge = |url: String| {
        Bridge::new(&url, config::token(), flags.read_only()?.unwrap_or(false), Registry::usual_definitions())
    };
    url.map(bridge).transpose()
}

/// Some clients start a project's server in another folder, and name the project's in a variable.
fn enter_project(flags: &Flags) {
    let has_config = |folder: &str| Path::new(folder).join(DEFAULT_FILE).exists();
    let is_set_up = flags.names_a_source()
        || has_config(".")
        || ["BOOP_CONFIG", "CTF_RAG_CORPUS_PATH"].into_iter().any(|name| config::variable(name).is_some());
    let mut named = ["BOOP_PROJECT_DIR", "CLAUDE_PROJECT_DIR"].into_iter().filter_map(config::variable);
    if let Some(folder) = named.find(|folder| !is_set_up && has_config(folder)) {
        std::env::set_current_dir(folder).ok();
    }
}
