use std::sync::Arc;

use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, State, rejection::PathRejection},
    http::StatusCode,
    middleware::from_fn_with_state,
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
    contracts::{Health, McpHost},
    transport::{limits::MESSAGE_LIMIT, mcp::McpServer},
};

pub fn router(host: Arc<dyn McpHost>, health: Arc<dyn Fn() -> Health + Send + Sync>, guard: Guard) -> Router {
    let server = McpServer::new(host);
    // The guard checks Host and Origin for every route, so rmcp need not for its own.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MESSAGE_LIMIT)
        .disable_allowed_hosts();
    let for_mcp = server.clone();
    let mcp = StreamableHttpService::new(move || Ok(for_mcp.clone()), Arc::new(NeverSessionManager::default()), config);
    let routes = "the routes are /mcp, POST /search, GET /health, GET /tools and POST /tools/NAME";
    Router::new()
        .route_service("/mcp", mcp)
        .route("/search", post(search))
        .route("/health", get(move || check_health(health)))
        .route("/tools", get(list_tools))
        .route("/tools/{name}", post(call_tool))
        .fallback(async move || Refusal(StatusCode::NOT_FOUND, routes.into()))
        .method_not_allowed_fallback(async move || Refusal(StatusCode::METHOD_NOT_ALLOWED, routes.into()))
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(Arc::new(guard), admit))
        .with_state(server)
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

async fn list_tools(State(server): State<McpServer>) -> Response {
    reply(StatusCode::OK, json!({"tools": server.listed().await}).to_string())
}

async fn call_tool(
    State(server): State<McpServer>,
    name: Result<Path<String>, PathRejection>,
    body: Bytes,
) -> Result<Response, Refusal> {
    let Path(name) = name.map_err(|_| Refusal(StatusCode::NOT_FOUND, "there is no such tool".into()))?;
    Ok(reply(StatusCode::OK, server.call(name, arguments(&body)?).await?))
}

/// The route that ctf-rag-mcp's bridge calls.
async fn search(State(server): State<McpServer>, body: Bytes) -> Result<Response, Refusal> {
    let results = server.call("search_writeups".into(), arguments(&body)?).await?;
    Ok(reply(StatusCode::OK, format!(r#"{{"results":{results}}}"#)))
}

fn arguments(body: &[u8]) -> Result<Value, Refusal> {
    let (json, is_damaged) = crate::files::decode(body);
    let invalid = |reason: &dyn std::fmt::Display| {
        Refusal(StatusCode::BAD_REQUEST, format!("the body must be a JSON object of arguments: {reason}"))
    };
    if is_damaged {
        return Err(invalid(&"it is not UTF-8"));
    }
    if json.trim().is_empty() { Ok(Value::Null) } else { crate::json::parse(&json).map_err(|error| invalid(&error)) }
}
