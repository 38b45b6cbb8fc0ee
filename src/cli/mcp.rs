use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::{
    Boop,
    config::{self, Flags},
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
    ensure!(url.is_none() || !flags.names_a_source(), "with --url the sources are the server's, so name none here");
    let Some(url) = url.clone().or_else(|| config::variable("CTF_RAG_URL").filter(|_| !flags.names_a_source())) else {
        return stdio::serve(Arc::new(Boop::new(flags, RunMode::Server)?), None);
    };
    let bridge = Arc::new(Bridge::new(
        &url,
        config::token(),
        flags.read_only()?.unwrap_or(false),
        Registry::usual_definitions(),
    )?);
    let watched = bridge.clone();
    stdio::serve(bridge, Some(Arc::new(move || watched.has_new_list())))
}
