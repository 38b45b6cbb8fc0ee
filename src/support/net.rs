//! The shared async runtime and HTTP client helpers. Nothing is started until it is first used.

use std::{fmt, net::IpAddr, sync::LazyLock, time::Duration};

use anyhow::{Context, Result};
use reqwest::{Certificate, Client, Method, RequestBuilder, StatusCode, Url};
use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("the system can start a thread")
});

/// Runs `future` on the shared runtime, and blocks until it finishes.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    RUNTIME.block_on(future)
}

pub fn spawn(task: impl Future<Output = ()> + Send + 'static) -> tokio::task::JoinHandle<()> {
    RUNTIME.spawn(task)
}

/// An HTTP service, with a pool of connections to it. It displays as its URL, without any login.
pub struct Remote {
    client: Client,
    base: Url,
}

impl Remote {
    /// Creates a client that closes connections after `idle`, which should be below the service's own idle timeout.
    pub fn new(url: &str, idle: Duration) -> Result<Self> {
        Self::trusting(url, idle, Vec::new())
    }

    /// Like [`Self::new`], but also trusts the certificate `authorities` besides the system's.
    pub fn trusting(url: &str, idle: Duration, authorities: Vec<Certificate>) -> Result<Self> {
        let base = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let base = base.context("a URL must look like http://host:port or https://host")?;
        let builder = Client::builder()
            .connect_timeout(Duration::from_secs(5))
            .pool_idle_timeout(idle)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never());
        // Plain HTTP must not fail, or wait, for want of the system's certificates.
        let builder =
            if base.scheme() == "http" { builder.tls_certs_only([]) } else { builder.tls_certs_merge(authorities) };
        // Loopback bypasses any proxy, which would connect to its own machine instead, and would be sent the token.
        let builder = if base.host_str().is_some_and(|host| is_loopback(host) || host == "0.0.0.0") {
            builder.no_proxy()
        } else {
            builder
        };
        Ok(Self { client: builder.build()?, base })
    }

    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").pop_if_empty().extend(path);
        self.client.request(method, url)
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.base.origin().ascii_serialization(), self.base.path().trim_end_matches('/'))
    }
}

/// Whether a host's name or address is this machine's own.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.trim_end_matches('.').eq_ignore_ascii_case("localhost")
        || address.is_ok_and(|address| address.to_canonical().is_loopback())
}

/// Sends a request, and waits for the whole answer.
pub async fn exchange(request: RequestBuilder) -> reqwest::Result<(StatusCode, String)> {
    let response = request.send().await?;
    Ok((response.status(), response.text().await?))
}

/// Returns the root cause of `error` as a message, without the URL.
pub fn cause(error: reqwest::Error) -> String {
    let cause = anyhow::Error::from(error.without_url()).root_cause().to_string();
    // rustls reports `InvalidContentType` when the server answers in plain HTTP.
    if cause.contains("InvalidContentType") { "it does not speak TLS, so try http://".into() } else { cause }
}

/// Whether an HTTP status says that trying again may help.
pub fn is_retryable(status: u16) -> bool {
    matches!(status, 429 | 502..=504)
}
