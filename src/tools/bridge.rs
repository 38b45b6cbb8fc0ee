//! A host whose tools are those of a `boop serve`, or of ctf-rag-mcp's server, somewhere else.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder, StatusCode, header};
use rmcp::model::Tool;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::arguments::Checker;
use crate::{
    contracts::{CallError, Caller, CancellableHost, Effect, McpHost, ToolDefinition},
    support::{
        json,
        net::{self, Remote},
        text::{quoted, shorten},
    },
    transport::{
        limits::{CALL_LIMIT, IDLE_LIMIT},
        protocol::definition_of,
    },
};

const LIST_LIMIT: Duration = Duration::from_secs(5);
/// The one tool of ctf-rag-mcp's server.
const WRITEUPS: &str = "search_writeups";

pub struct Bridge {
    remote: Remote,
    token: Option<header::HeaderValue>,
    read_only: bool,
    usual_tools: Vec<Arc<ToolDefinition>>,
    /// The server's last list of tools. Until the server has given one, this is `usual_tools`.
    known: Mutex<Vec<Arc<ToolDefinition>>>,
    /// The client's list of tools was a guess, because the server could not be reached when the client asked.
    is_list_doubtful: AtomicBool,
}

impl Bridge {
    /// Opens no connection, so it starts while the server is down.
    pub fn new(
        url: &str,
        token: Option<String>,
        read_only: bool,
        usual_tools: Vec<Arc<ToolDefinition>>,
    ) -> Result<Self> {
        let remote =
            Remote::new(url.trim().trim_end_matches('/').trim_end_matches("/mcp"), IDLE_LIMIT / 2).context("--url")?;
        let mut token = token
            .map(|token| header::HeaderValue::try_from(format!("Bearer {token}")))
            .transpose()
            .context("BOOP_TOKEN")?;
        if let Some(token) = &mut token {
            token.set_sensitive(true);
        }
        Ok(Self {
            remote,
            token,
            read_only,
            known: Mutex::new(usual_tools.clone()),
            usual_tools,
            is_list_doubtful: AtomicBool::new(false),
        })
    }

    /// Sends once, and never again: a write whose answer was lost may have happened.
    fn send(&self, mut request: RequestBuilder, limit: Duration, caller: &Caller) -> Result<String, CallError> {
        if let Some(token) = &self.token {
            request = request.header(header::AUTHORIZATION, token);
        }
        let url = &self.remote;
        // Hanging up is how the server learns of a cancellation.
        let exchange = net::block_on(caller.cancellation.run_until_cancelled(net::exchange(request.timeout(limit))));
        let (status, body) =
            exchange.ok_or_else(|| CallError::Unavailable("the call was cancelled".into()))?.map_err(|error| {
                let doubt = if error.is_connect() { "" } else { " If this was a write, it may have been saved." };
                CallError::Unavailable(format!(
                    "no answer from the boop server at {url}: {}.{doubt}",
                    net::cause(error)
                ))
            })?;
        if status.is_success() && serde_json::from_str::<serde::de::IgnoredAny>(&body).is_ok() {
            return Ok(body);
        }
        let message =
            serde_json::from_str::<Value>(&body).ok().and_then(|json| Some(json["error"].as_str()?.to_owned()));
        Err(match (status, message) {
            (StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE, Some(message)) => CallError::Invalid(message),
            (StatusCode::NOT_FOUND, Some(message)) if message.starts_with("there is no") => {
                CallError::UnknownTool(message)
            }
            (StatusCode::NOT_FOUND, Some(message)) if message == "not found" => CallError::UnknownTool(format!(
                "the server at {url} seems to be ctf-rag-mcp's, which has only {WRITEUPS}"
            )),
            (_, Some(message)) => CallError::Unavailable(format!(
                "the boop server at {url} answered {status}: {}",
                shorten(&message, 1000)
            )),
            (_, None) => CallError::Unavailable(format!("{url} answered {status}, but not as a boop server does")),
        })
    }

    fn refresh(&self) -> Result<(), CallError> {
        #[derive(Deserialize)]
        struct Listed {
            tools: Vec<Tool>,
        }
        let get = |route| self.send(self.remote.request(Method::GET, &[route]), LIST_LIMIT, &Caller::arriving_now());
        let body = match get("tools") {
            Err(CallError::UnknownTool(_)) if get("health").is_ok() => {
                *self.known.lock() = self.usual_tools.iter().filter(|tool| tool.name == WRITEUPS).cloned().collect();
                return Ok(());
            }
            outcome => outcome?,
        };
        let listed: Listed = serde_json::from_str(&body)
            .map_err(|_| CallError::Unavailable(format!("{} is not a boop server", self.remote)))?;
        *self.known.lock() = listed.tools.into_iter().map(|tool| Arc::new(definition_of(tool))).collect();
        Ok(())
    }

    /// Whether the client should ask for the list again, now that the server can give it. Blocks.
    pub fn has_new_list(&self) -> bool {
        self.is_list_doubtful.load(Ordering::Relaxed)
            && self.refresh().is_ok()
            && self.is_list_doubtful.swap(false, Ordering::Relaxed)
    }
}

impl McpHost for Bridge {
    fn tools(&self) -> Vec<Arc<ToolDefinition>> {
        let failure = self.refresh().err();
        if let Some(error) = &failure {
            tracing::warn!("{error}");
        }
        self.is_list_doubtful.store(failure.is_some(), Ordering::Relaxed);
        self.known.lock().iter().filter(|tool| !self.read_only || tool.effect == Effect::Reads).cloned().collect()
    }

    fn tool(&self, name: &str) -> Result<Arc<ToolDefinition>, CallError> {
        self.refresh()?;
        let tool = self.known.lock().iter().find(|tool| tool.name == name).cloned();
        match tool.ok_or_else(|| CallError::UnknownTool(format!("there is no tool {}", quoted(name))))? {
            tool if self.read_only && tool.effect != Effect::Reads => {
                Err(CallError::ReadOnly(format!("{name} writes, and this bridge is read-only")))
            }
            tool => Ok(tool),
        }
    }

    /// The router runs on the server, which does its own choosing.
    fn fitting(&self, _: &str) -> Vec<Arc<ToolDefinition>> {
        self.tools()
    }

    fn call(&self, name: &str, arguments: Value) -> Result<String, CallError> {
        self.call_for(&Caller::arriving_now(), name, arguments)
    }
}

impl CancellableHost for Bridge {
    fn call_for(&self, caller: &Caller, name: &str, arguments: Value) -> Result<String, CallError> {
        // A server that did not list its tools is asked again first, which fails far sooner than a call would.
        if self.read_only || self.is_list_doubtful.load(Ordering::Relaxed) {
            self.tool(name)?;
        }
        let arguments = match self.usual_tools.iter().find(|tool| name == WRITEUPS && tool.name == name) {
            // ctf-rag-mcp's server checks nothing, and would take "false" for true.
            Some(tool) => Checker::default().check(tool, arguments)?,
            None => arguments,
        };
        let post = |route: &[&str]| {
            let request = self.remote.request(Method::POST, route).header(header::CONTENT_TYPE, "application/json");
            // A little longer than the server waits, so that its own explanation arrives.
            self.send(request.body(arguments.to_string()), CALL_LIMIT + LIST_LIMIT, caller)
        };
        if name != WRITEUPS {
            return post(&["tools", name]);
        }
        // This route is the only one that both servers have.
        #[derive(Deserialize)]
        struct Found {
            results: Box<RawValue>,
        }
        let found: Found = serde_json::from_str(&post(&["search"])?)
            .map_err(|_| CallError::Unavailable(format!("{} is not a boop server", self.remote)))?;
        Ok(json::compact(found.results.get()))
    }
}
