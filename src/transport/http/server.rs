//! Accepts connections for a router, until it is told to stop.

use std::{pin::pin, sync::Arc, time::Duration};

use anyhow::Result;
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

use super::connections::{Connection, Connections};
use crate::transport::limits::{CALL_LIMIT, IDLE_LIMIT};

/// A connection is shut down after this long, which also ends one whose client has stopped reading.
const CONNECTION_LIMIT: Duration = Duration::from_secs(600);
/// The most that a connection buffers, and so the most that a request's headers may take.
const BUFFER_BYTES: usize = 64 << 10;

/// Serves until SIGTERM or Ctrl-C, then lets calls finish. `on_ready` runs once those signals are being caught.
pub fn serve(socket: std::net::TcpListener, router: Router, on_ready: impl FnOnce()) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    socket.set_nonblocking(true)?;
    let outcome = runtime.block_on(async {
        let listener = TcpListener::from_std(socket)?;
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
                    // The process is most likely out of file descriptors, so wait for something to close.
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
