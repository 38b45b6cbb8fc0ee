use std::{
    env, fs, io,
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow};
use tempfile::TempPath;

use super::{mcp::bridge_to, output};
use crate::{Boop, config::Flags, contracts::McpHost, site, transport::http, workspace::RunMode};

/// How long a browser may take to start.
const BROWSER_START: Duration = Duration::from_secs(60);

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
    let secret = uuid::Uuid::new_v4().simple().to_string();
    let address = format!("http://{}/{secret}/", socket.local_addr()?);
    let mut redirect = None;
    http::serve(socket, site::router(host, secret), || {
        output::line(&address).ok();
        output::tell(
            "Whoever has this address sees what boop holds. If no browser opens, open it yourself. Ctrl-C stops it.",
        );
        redirect = (!no_open).then(|| open_in_browser(&address));
    })
}

/// Other users can read a command line, so the browser is given a private page that leads to `address`.
fn open_in_browser(address: &str) -> io::Result<TempPath> {
    // A browser that is a snap can read neither the temporary files nor hidden folders.
    let folder = env::home_dir().unwrap_or_else(env::temp_dir);
    let page = tempfile::Builder::new().prefix("boop-view-").suffix(".html").tempfile_in(folder)?.into_temp_path();
    fs::write(&page, format!(r#"<!DOCTYPE html><meta http-equiv="refresh" content="0; url={address}">"#))?;
    open::that_detached(&page)?;
    let path = page.to_path_buf();
    thread::spawn(move || {
        thread::sleep(BROWSER_START);
        fs::remove_file(path).ok();
    });
    Ok(page)
}
