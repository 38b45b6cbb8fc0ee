//! One server for many clients.

mod connections;
mod guard;
mod refusal;
mod routes;

use std::{net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use anyhow::{Result, anyhow, ensure};
use axum::Router;
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch,
    time::{sleep, timeout},
};

pub use self::guard::Options;
use self::{
    connections::{Connection, Connections},
    guard::Guard,
};
use super::limits::{CALL_LIMIT, IDLE_LIMIT};
use crate::contracts::{CancellableHost, Health};

/// A connection is asked to close after this long, which is what ends one whose client has stopped reading.
const CONNECTION_LIMIT: Duration = Duration::from_secs(600);
/// The most that a connection buffers, and so the most that a request's headers may take.
const BUFFER_BYTES: usize = 64 << 10;

/// A socket that is open, and safe to serve on.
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

    /// Serves until SIGTERM or Ctrl-C, then lets calls finish. `on_ready` runs once those signals are being caught.
    pub fn serve(
        self,
        host: Arc<dyn CancellableHost>,
        health: impl Fn() -> Health + Send + Sync + 'static,
        on_ready: impl FnOnce(),
    ) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let router = routes::router(host, Arc::new(health), self.guard);
        self.socket.set_nonblocking(true)?;
        let outcome = runtime.block_on(async {
            let listener = TcpListener::from_std(self.socket)?;
            let mut stop = pin!(stop_signal()?);
            let mut connections = Connections::new();
            let (stopping, _) = watch::channel(());
            on_ready();
            loop {
                let accept = async { std::io::Result::Ok((listener.accept().await?.0, connections.admit().await)) };
                tokio::select! {
                    () = &mut stop => break,
                    accepted = accept => match accepted {
                        Ok((stream, state)) => {
                            tokio::spawn(converse(stream, state, router.clone(), stopping.subscribe()));
                        }
                        // Out of file descriptors, most likely, until something closes.
                        Err(_) => sleep(Duration::from_millis(50)).await,
                    },
                }
            }
            drop(listener);
            stopping.send_replace(());
            stopping.closed().await;
            Ok(())
        });
        runtime.shutdown_background();
        outcome
    }
}

async fn converse(stream: TcpStream, state: Arc<Connection>, router: Router, mut stopping: watch::Receiver<()>) {
    stream.set_nodelay(true).ok();
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_LIMIT).max_buf_size(BUFFER_BYTES);
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: hyper::Request<_>| {
        request.extensions_mut().insert(state.clone());
        router.call(request)
    });
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        // A request that has already arrived is read first.
        biased;
        _ = connection.as_mut() => return,
        () = state.evicted.cancelled() => return,
        _ = stopping.changed() => {}
        () = sleep(CONNECTION_LIMIT) => {}
    }
    connection.as_mut().graceful_shutdown();
    state.evicted.run_until_cancelled(timeout(CALL_LIMIT, connection)).await;
}

fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(not(unix))]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        }
    })
}
