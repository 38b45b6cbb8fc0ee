//! The HTTP transport: one server for many clients.

mod connections;
mod guard;
mod refusal;
mod routes;
mod server;

use std::{net::SocketAddr, sync::Arc};

use anyhow::{Result, anyhow, ensure};

use self::guard::Guard;
pub use self::{guard::Options, server::serve};
use crate::contracts::{CancellableHost, Health};

/// A bound socket that is safe to serve on: it is on loopback, has a token, or was explicitly made anonymous.
pub struct Listener {
    socket: std::net::TcpListener,
    guard: Guard,
    pub address: SocketAddr,
}

impl Listener {
    pub fn bind(options: Options) -> Result<Self> {
        let Options { host, port, .. } = &options;
        let socket = std::net::TcpListener::bind((host.trim_matches(['[', ']']), *port))
            .map_err(|error| anyhow!("cannot listen on {host}:{port}: {error}. Choose another --host or --port"))?;
        let address = socket.local_addr()?;
        ensure!(
            address.ip().is_loopback() || options.token.is_some() || options.allow_anonymous,
            "anyone who can reach {address} could read the corpus and write memories. Set BOOP_TOKEN, or pass --allow-anonymous"
        );
        Ok(Self { socket, guard: Guard::new(options, address.ip()), address })
    }

    pub fn serve(
        self,
        host: Arc<dyn CancellableHost>,
        health: impl Fn() -> Health + Send + Sync + 'static,
        on_ready: impl FnOnce(),
    ) -> Result<()> {
        serve(self.socket, routes::router(host, Arc::new(health), self.guard), on_ready)
    }
}
