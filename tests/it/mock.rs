//! Stands in for another program's HTTP server.

use std::{net::TcpListener, sync::Arc};

use axum::{
    http::{HeaderMap, Uri},
    response::Response,
};

/// Serves `respond(path, headers, body)` until the tests end, and gives its URL. `respond` may block.
pub fn mock_server(respond: impl Fn(&str, &HeaderMap, &str) -> Response + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    listener.set_nonblocking(true).unwrap();
    let respond = Arc::new(respond);
    let router = axum::Router::new().fallback(async move |uri: Uri, headers: HeaderMap, body: String| {
        tokio::task::spawn_blocking(move || respond(uri.path(), &headers, &body)).await.unwrap()
    });
    let serve = async { axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), router).await };
    std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(serve));
    url
}
