//! What each path answers.

use std::sync::Arc;

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, Path, Request, State, rejection::PathRejection},
    http::{Method, StatusCode, header},
    middleware::{Next, from_fn, from_fn_with_state},
    response::Response,
    routing::{get, post},
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde_json::{Value, json};

use super::{
    guard::{Guard, admit},
    refusal::{Refusal, reply},
};
use crate::{
    contracts::{Caller, CancellableHost, Health},
    transport::{
        calls::Calls,
        mcp::McpServer,
        protocol::{MESSAGE_LIMIT, parse_message},
    },
};

pub fn router(host: Arc<dyn CancellableHost>, health: Arc<dyn Fn() -> Health + Send + Sync>, guard: Guard) -> Router {
    let calls = Calls::new(host);
    // The guard checks Host and Origin for every route, so rmcp need not for its own.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MESSAGE_LIMIT)
        .disable_allowed_hosts();
    let server = McpServer { calls: calls.clone(), list_changes: None };
    let mcp = StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config);
    let routes = "the routes are /mcp, POST /search, GET /health, GET /tools and POST /tools/NAME";
    Router::new()
        .route_service("/mcp", mcp)
        .route_layer(from_fn(read_message))
        .route("/search", post(search))
        .route("/health", get(move || check_health(health)))
        .route("/tools", get(list_tools))
        .route("/tools/{name}", post(call_tool))
        .fallback(async move || Refusal(StatusCode::NOT_FOUND, routes.into()))
        .method_not_allowed_fallback(async move || Refusal(StatusCode::METHOD_NOT_ALLOWED, routes.into()))
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(Arc::new(guard), admit))
        .with_state(calls)
}

/// Answers a message that rmcp could not read, and hands it any other in a form that it can.
async fn read_message(request: Request, next: Next) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    let (mut head, body) = request.into_parts();
    let bytes = axum::body::to_bytes(body, MESSAGE_LIMIT).await.unwrap_or_default();
    if let Err(unreadable) = parse_message::<rmcp::RoleServer>(&bytes) {
        let body = unreadable.reply().unwrap_or_else(|| json!({"error": unreadable.reason()}));
        return reply(StatusCode::BAD_REQUEST, body.to_string());
    }
    head.headers.remove(header::CONTENT_LENGTH);
    let well_formed = crate::support::json::compact(&crate::support::files::decode(&bytes).0);
    next.run(Request::from_parts(head, Body::from(well_formed))).await
}

async fn check_health(health: Arc<dyn Fn() -> Health + Send + Sync>) -> Response {
    let health = tokio::task::spawn_blocking(move || health()).await.ok().filter(|health| health.can_serve);
    match health {
        Some(Health { documents, has_problem, .. }) => reply(
            StatusCode::OK,
            json!({"status": if has_problem { "degraded" } else { "ok" }, "documents": documents}).to_string(),
        ),
        // Anyone may ask, so the details stay with `status`.
        None => {
            let body = json!({"status": "unavailable", "documents": 0, "error": "boop cannot serve yet; the `status` tool says why"});
            reply(StatusCode::SERVICE_UNAVAILABLE, body.to_string())
        }
    }
}

async fn list_tools(State(calls): State<Calls>) -> Response {
    reply(StatusCode::OK, json!({"tools": calls.list().await}).to_string())
}

async fn call_tool(
    State(calls): State<Calls>,
    name: Result<Path<String>, PathRejection>,
    body: Bytes,
) -> Result<Response, Refusal> {
    let Path(name) = name.map_err(|_| Refusal(StatusCode::NOT_FOUND, "there is no such tool".into()))?;
    Ok(reply(StatusCode::OK, calls.run(Caller::arriving_now(), name, arguments(&body)?).await?))
}

/// The route that ctf-rag-mcp's bridge calls.
async fn search(State(calls): State<Calls>, body: Bytes) -> Result<Response, Refusal> {
    let results = calls.run(Caller::arriving_now(), "search_writeups".into(), arguments(&body)?).await?;
    Ok(reply(StatusCode::OK, format!(r#"{{"results":{results}}}"#)))
}

fn arguments(body: &[u8]) -> Result<Value, Refusal> {
    let (json, is_damaged) = crate::support::files::decode(body);
    let invalid = |reason: &dyn std::fmt::Display| {
        Refusal(StatusCode::BAD_REQUEST, format!("the body must be a JSON object of arguments: {reason}"))
    };
    if is_damaged {
        return Err(invalid(&"it is not UTF-8"));
    }
    if json.trim().is_empty() {
        Ok(Value::Null)
    } else {
        crate::support::json::parse(&json).map_err(|error| invalid(&error))
    }
}
