//! Keeps out requests from other web sites and from other users of the machine.

use axum::http::{HeaderMap, HeaderName, Method, header, request::Parts, uri::Authority};
use subtle::ConstantTimeEq;

use crate::support::net::is_loopback;

/// Security headers for every response. Should HTML escaping ever fail, no script runs and nothing external loads.
pub const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Returns the request's path after the secret, or `None` if the request must be refused.
pub fn admit<'a>(request: &'a Parts, secret: &str) -> Option<&'a str> {
    let (given, rest) = request.uri.path().strip_prefix('/')?.split_at_checked(secret.len())?;
    let has_secret: bool = given.as_bytes().ct_eq(secret.as_bytes()).into();
    (has_secret && is_from_here(&request.headers, &request.method)).then_some(rest)
}

fn is_from_here(headers: &HeaderMap, method: &Method) -> bool {
    let value = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    // Any port will do, as an SSH tunnel may change it.
    let is_own = |host: &Authority| is_loopback(host.host());
    let Some(host) = value("host").and_then(|host| host.parse().ok()).filter(is_own) else { return false };
    let site = value("sec-fetch-site");
    match value("origin") {
        // Under `Referrer-Policy: no-referrer`, a browser sends `Origin: null` for the site's own forms.
        Some("null") => site == Some("same-origin"),
        Some(origin) => origin == format!("http://{host}"),
        None => method.is_safe() || site.is_none_or(|site| site == "same-origin"),
    }
}
