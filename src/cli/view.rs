use std::{
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
};

use anyhow::{Result, anyhow};

use super::{mcp::bridge_to, output};
use crate::{Boop, config::Flags, contracts::McpHost, site, transport::http, workspace::RunMode};

#[derive(clap::Args)]
pub struct Arguments {
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    /// Show the `boop serve` at this URL, sending $BOOP_TOKEN [default: $CTF_RAG_URL]
    #[arg(long, value_name = "SERVER")]
    url: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(Arguments { port, no_open, url, flags }: &Arguments) -> Result<()> {
    let port = port.unwrap_or(0);
    let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| anyhow!("cannot listen on port {port}: {error}. Choose another --port, or none"))?;
    let host: Arc<dyn McpHost> = match bridge_to(url.as_deref(), flags)? {
        Some(bridge) => Arc::new(bridge),
        None => Arc::new(Boop::new(flags, RunMode::Server)?),
    };
    site::check_host(&*host)?;
    let keys = Arc::new(site::Keys::random());
    let origin = format!("http://{}", socket.local_addr()?);
    http::serve(socket, site::router(host, keys.clone()), || {
        output::line(format_args!("{origin}/{}/", keys.secret)).ok();
        output::tell("Whoever has this address sees what boop holds. Ctrl-C stops it.");
        if !no_open && open::that_detached(format!("{origin}/{}", keys.ticket)).is_err() {
            output::tell("No browser could be started, so open the address yourself.");
        }
    })
}
