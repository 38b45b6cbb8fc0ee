//! One server for many clients.

mod guard;
mod refusal;
mod routes;

use std::{net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use anyhow::{Result, anyhow, ensure};
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch,
    time::{sleep, timeout},
};

use self::guard::Guard;
pub use self::guard::Options;
use super::limits::{CALL_LIMIT, IDLE_LIMIT};
use crate::contracts::{Health, McpHost};

/// A connection is asked to close after this long, which is what ends one whose client has stopped reading.
const CONNECTION_LIMIT: Duration = Duration::from_secs(600);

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
        host: Arc<dyn McpHost>,
        health: impl Fn() -> Health + Send + Sync + 'static,
        on_ready: impl FnOnce(),
    ) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let router = routes::router(host, Arc::new(health), self.guard);
        self.socket.set_nonblocking(true)?;
        let outcome = runtime.block_on(async {
            let (listener, mut stop) = (TcpListener::from_std(self.socket)?, pin!(stop_signal()?));
            let (stopping, _) = watch::channel(());
            on_ready();
            loop {
                tokio::select! {
                    () = &mut stop => break,
                    accepted = listener.accept() => match accepted {
                        Ok((stream, _)) => drop(tokio::spawn(converse(stream, router.clone(), stopping.subscribe()))),
                        // Out of file descriptors, most likely, until some connection closes.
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

async fn converse(stream: TcpStream, router: Router, mut stopping: watch::Receiver<()>) {
    stream.set_nodelay(true).ok();
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_LIMIT);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)));
    tokio::select! {
        // A request that has already arrived is read first.
        biased;
        _ = connection.as_mut() => return,
        _ = stopping.changed() => {}
        () = sleep(CONNECTION_LIMIT) => {}
    }
    connection.as_mut().graceful_shutdown();
    timeout(CALL_LIMIT, connection).await.ok();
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
