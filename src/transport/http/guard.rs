//! The middleware that every request passes: it checks `Host`, `Origin`, the token and the body's size.

use std::{net::IpAddr, sync::Arc};

use axum::{
    body::{Body, HttpBody},
    extract::{Request, State},
    http::{HeaderMap, StatusCode, Uri, header, uri::Authority},
    middleware::Next,
    response::Response,
};
use subtle::ConstantTimeEq;
use tokio::time::timeout;

use super::{connections::Connection, refusal::Refusal};
use crate::{
    support::net::is_loopback,
    transport::{
        limits::{CALL_LIMIT, IDLE_LIMIT},
        protocol::MESSAGE_LIMIT,
    },
};

pub struct Options {
    pub host: String,
    pub port: u16,
    pub token: Option<String>,
    pub allow_anonymous: bool,
    pub allowed_hosts: Vec<String>,
}

pub struct Guard {
    token: Option<String>,
    /// The names that are accepted in `Host` and `Origin`, besides the loopback names.
    own_names: Vec<String>,
    is_on_loopback: bool,
}

impl Guard {
    pub fn new(options: Options, address: IpAddr) -> Self {
        let without_port =
            |name: String| name.parse::<Authority>().map_or(name, |authority| authority.host().to_owned());
        let own_names = options
            .allowed_hosts
            .into_iter()
            .chain((!address.is_unspecified()).then_some(options.host))
            .map(without_port)
            .collect();
        Self { token: options.token, own_names, is_on_loopback: address.is_loopback() }
    }

    fn is_own(&self, name: &str) -> bool {
        is_loopback(name) || self.own_names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Checks `Host` and `Origin`, since a web page can make a browser call any address, and can use DNS rebinding.
    fn check_names(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let forbid = |what| {
            Err(Refusal(
                StatusCode::FORBIDDEN,
                format!("this {what} is not allowed. The server's --allow-host adds names"),
            ))
        };
        let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        if self.is_on_loopback && !host.is_some_and(|host| self.is_own(host.host())) {
            return forbid("Host");
        }
        let is_own_origin = |origin: &[u8]| {
            Uri::try_from(origin).is_ok_and(|uri| uri.scheme().and(uri.host()).is_some_and(|name| self.is_own(name)))
        };
        if headers.get_all(header::ORIGIN).iter().all(|origin| is_own_origin(origin.as_bytes())) {
            Ok(())
        } else {
            forbid("Origin")
        }
    }

    fn check_token(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let Some(token) = &self.token else { return Ok(()) };
        let written =
            headers.get(header::AUTHORIZATION).and_then(|value| str::from_utf8(value.as_bytes()).ok()?.split_once(' '));
        match written {
            Some((scheme, given))
                if scheme.eq_ignore_ascii_case("bearer") && given.trim().as_bytes().ct_eq(token.as_bytes()).into() =>
            {
                Ok(())
            }
            _ => Err(Refusal(
                StatusCode::UNAUTHORIZED,
                "this needs `Authorization: Bearer` with the server's BOOP_TOKEN".into(),
            )),
        }
    }
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Result<Response, Refusal> {
    guard.check_names(request.headers())?;
    if request.uri().path() == "/health" {
        return Ok(next.run(request).await);
    }
    guard.check_token(request.headers())?;

    // A connection counts as idle until the request's body has arrived, so that a slow sender can be evicted.
    let (head, body) = request.into_parts();
    let too_large =
        || Refusal(StatusCode::PAYLOAD_TOO_LARGE, "the body is over the limit of 4 MiB, or was cut short".into());
    if body.size_hint().lower() > MESSAGE_LIMIT as u64 {
        return Err(too_large());
    }
    let arrival = timeout(IDLE_LIMIT, axum::body::to_bytes(body, MESSAGE_LIMIT)).await;
    let bytes = arrival
        .map_err(|_| Refusal(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive".into()))?
        .map_err(|_| too_large())?;

    let _busy = head.extensions.get().cloned().map(Connection::begin_call);
    timeout(CALL_LIMIT, next.run(Request::from_parts(head, Body::from(bytes)))).await.map_err(|_| {
        let message = "the server is too busy to answer in time. A write may yet take effect";
        Refusal(StatusCode::SERVICE_UNAVAILABLE, message.into())
    })
}
