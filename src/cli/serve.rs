use std::sync::Arc;

use anyhow::{Context, Result};

use super::output;
use crate::{
    Boop,
    config::{self, Flags},
    transport::http::{Listener, Options},
    workspace::RunMode,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The address to listen on. Beyond loopback, set BOOP_TOKEN
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// 0 picks a free one [default: $CTF_RAG_HTTP_PORT, else 8090]
    #[arg(long)]
    port: Option<u16>,
    /// Listen beyond loopback without a token
    #[arg(long)]
    allow_anonymous: bool,
    /// A further name to accept in Host and Origin; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { host, port, allow_anonymous, allow_host, flags } = arguments;
    let usual_port = || config::variable("CTF_RAG_HTTP_PORT").map_or(Ok(8090), |port| port.trim().parse());
    let port = port.map_or_else(usual_port, Ok).context("CTF_RAG_HTTP_PORT must be a port number")?;
    let listener =
        Listener::bind(Options { host, port, token: config::token(), allow_anonymous, allowed_hosts: allow_host })?;
    let boop = Arc::new(Boop::new(&Flags { serves_a_team: true, ..flags }, RunMode::Server)?);
    let address = listener.address;
    let watched = boop.clone();
    listener.serve(
        boop,
        move || watched.health(),
        || output::tell(format_args!("boop is listening on http://{address}")),
    )
}
