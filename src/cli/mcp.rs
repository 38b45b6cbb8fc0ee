use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};

use crate::{
    Boop,
    config::{self, Flags, Project},
    tools::{Registry, bridge::Bridge},
    transport::stdio,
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
        return stdio::serve(Arc::new(Boop::new(&with_clients_project(flags)?, RunMode::Server)?), None);
    };
    let watched = bridge.clone();
    stdio::serve(bridge, Some(Arc::new(move || watched.has_new_list())))
}

/// Returns a bridge to the server that `url` or `CTF_RAG_URL` names, or `None` if neither names one.
pub fn bridge_to(url: Option<&str>, flags: &Flags) -> Result<Option<Bridge>> {
    ensure!(url.is_none() || !flags.names_a_source(), "with --url the sources are the server's, so name none here");
    let url = url.map(str::to_owned).or_else(|| config::variable("CTF_RAG_URL").filter(|_| !flags.names_a_source()));
    let bridge = |url: String| {
        Bridge::new(&url, config::token(), flags.read_only()?.unwrap_or(false), Registry::usual_definitions())
    };
    url.map(bridge).transpose()
}

/// Some clients start a project's server in another folder, and name the project's folder in `CLAUDE_PROJECT_DIR`.
fn with_clients_project(flags: &Flags) -> Result<Flags> {
    let found = Project::find(flags)?;
    let leads_to_nothing =
        found.config_file.is_none() && found.checkout.is_none() && !flags.names_something_to_search();
    let named = config::variable("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    Ok(Flags { clients_project: named.filter(|folder| leads_to_nothing && folder.is_dir()), ..flags.clone() })
}
