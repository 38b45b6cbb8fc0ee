//! Sends requests to an OpenSearch cluster. Every request that boop makes is safe to retry.

use std::{
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use reqwest::{Certificate, Method, StatusCode, header};
use serde_json::Value;

use crate::{
    config,
    contracts::CallError,
    support::{
        deadline::Deadline,
        net::{self, Remote},
        text::shorten,
    },
};

/// The retry policy and time limits for a request.
#[derive(Clone)]
pub struct Effort {
    attempts: u32,
    /// The timeout of each attempt.
    time_limit: Duration,
    deadline: Deadline,
}

impl Effort {
    /// Makes few, short attempts, since a client is waiting.
    pub fn for_search(deadline: Deadline) -> Self {
        Self { attempts: 4, time_limit: Duration::from_secs(15), deadline }
    }

    /// Makes many attempts, since a busy cluster may reject requests for most of a minute.
    pub fn for_loading() -> Self {
        Self { attempts: 10, time_limit: Duration::from_secs(120), deadline: Deadline::default() }
    }

    /// Yields each attempt's number, sleeping with exponential backoff between attempts until the deadline.
    pub fn attempts(&self) -> impl Iterator<Item = u32> {
        (0..self.attempts).take_while(|&attempt| {
            let pause = Duration::from_millis(if attempt == 0 { 0 } else { 50 << attempt });
            let has_time = pause <= self.deadline.remaining();
            if has_time {
                std::thread::sleep(pause);
            }
            has_time
        })
    }

    /// Returns the next attempt's timeout. It is at least 250 ms, even if the deadline has passed.
    fn time_for_attempt(&self) -> Duration {
        self.deadline.remaining().clamp(Duration::from_millis(250), self.time_limit)
    }
}

pub enum Body<'a> {
    None,
    Json(Value),
    Lines(&'a str),
}

pub struct ClusterClient {
    nodes: Vec<Remote>,
    /// The index of the node to try next, modulo the number of nodes. It advances whenever a node fails.
    preferred: AtomicUsize,
    login: Option<(String, Option<String>)>,
}

impl ClusterClient {
    pub fn new(settings: &config::OpenSearch) -> Result<Self> {
        let authorities = settings.ca_file.as_deref().map(authorities_in).transpose()?.unwrap_or_default();
        let node = |url: &String| Remote::trusting(url, Duration::from_secs(50), authorities.clone());
        let nodes = settings.urls.iter().map(node).collect::<Result<_>>();
        Ok(Self {
            nodes: nodes.context("`retrieval.url`")?,
            preferred: AtomicUsize::new(0),
            login: settings.login.clone(),
        })
    }

    pub fn url(&self) -> String {
        self.nodes[self.preferred.load(Ordering::Relaxed) % self.nodes.len()].to_string()
    }

    pub fn failure(&self, what: impl std::fmt::Display) -> anyhow::Error {
        let message = shorten(&what.to_string(), 400);
        let secret = self.login.as_ref().and_then(|login| login.1.as_deref()).filter(|password| !password.is_empty());
        CallError::Unavailable(format!(
            "OpenSearch at {} {}",
            self.url(),
            secret.map_or_else(|| message.clone(), |secret| message.replace(secret, "***"))
        ))
        .into()
    }

    /// Sends a request, with retries, and returns the JSON answer, or `None` for a 404.
    pub fn send(&self, method: &Method, path: &[&str], body: &Body, effort: &Effort) -> Result<Option<Value>> {
        let mut last = String::new();
        for attempt in effort.attempts() {
            let node = self.preferred.load(Ordering::Relaxed);
            let mut request =
                self.nodes[node % self.nodes.len()].request(method.clone(), path).timeout(effort.time_for_attempt());
            if let Some((name, password)) = &self.login {
                request = request.basic_auth(name, password.as_ref());
            }
            request = match body {
                Body::None => request,
                Body::Json(json) => request.header(header::CONTENT_TYPE, "application/json").body(json.to_string()),
                Body::Lines(lines) => {
                    request.header(header::CONTENT_TYPE, "application/x-ndjson").body(lines.to_string())
                }
            };
            match net::block_on(net::exchange(request)) {
                Ok((StatusCode::UNAUTHORIZED, _)) => {
                    return Err(self.failure("refused the login. Check `retrieval.username` and `password`"));
                }
                Ok((StatusCode::NOT_FOUND, _)) => return Ok(None),
                Ok((status, text)) => {
                    let json = crate::support::json::parse::<Value>(&text);
                    if status.is_success() {
                        return json
                            .map(Some)
                            .map_err(|_| self.failure("did not answer with JSON. Check `retrieval.url`"));
                    }
                    let json = json.unwrap_or_default();
                    // A gateway in front of the cluster, such as AWS's, puts its error under another JSON key.
                    let error =
                        ["error", "Message", "message"].iter().find_map(|key| json.get(key)).unwrap_or(&Value::Null);
                    last = format!("answered {status}: {}", reason(error));
                    if !may_pass(status.as_u16().into(), error) {
                        break;
                    }
                }
                Err(error) => {
                    let is_hopeless = (error.is_timeout() || error.is_connect() && attempt >= 3)
                        && attempt as usize + 1 >= self.nodes.len();
                    last = format!("gave no answer: {}", net::cause(error));
                    let is_distrusted = last.contains("certificate");
                    if is_distrusted {
                        last += ". If it has an authority of its own, name that in `retrieval.ca_file`";
                    }
                    if is_hopeless || is_distrusted && attempt as usize + 1 >= self.nodes.len() {
                        break;
                    }
                }
            }
            self.preferred.store(node + 1, Ordering::Relaxed);
        }
        Err(self.failure(last))
    }

    /// Runs searches on `index` together. An answer from only some shards is an error, never a short result.
    /// Returns `None` if the index does not exist.
    pub fn search(&self, index: &str, searches: &[Value], effort: &Effort) -> Result<Option<Vec<Value>>> {
        let line = |search: &Value| {
            // Ranking needs the term statistics of all shards, not of each alone.
            let head =
                if search.get("track_scores").is_some() { r#"{"search_type":"dfs_query_then_fetch"}"# } else { "{}" };
            format!("{head}\n{search}\n")
        };
        let lines: String = searches.iter().map(line).collect();
        let mut last = String::new();
        for _ in effort.attempts() {
            let Some(mut answer) = self.send(&Method::POST, &[index, "_msearch"], &Body::Lines(&lines), effort)? else {
                return Ok(None);
            };
            let responses =
                answer.get_mut("responses").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
            if responses.iter().any(|response| response["error"]["type"] == "index_not_found_exception") {
                return Ok(None);
            }
            last = match responses.iter().find_map(shortfall) {
                None if responses.len() == searches.len() => return Ok(Some(responses)),
                None => return Err(self.failure("did not answer as OpenSearch does. Check `retrieval.url`")),
                Some(shortfall) => shortfall,
            };
            let is_final = |response: &Value| {
                response.get("error").is_some_and(|error| !may_pass(response["status"].as_u64().unwrap_or(0), error))
            };
            if responses.iter().any(is_final) {
                break;
            }
        }
        Err(self.failure(last))
    }
}

fn authorities_in(file: &Path) -> Result<Vec<Certificate>> {
    let read = || {
        let certificates = Certificate::from_pem_bundle(&std::fs::read(file)?)?;
        ensure!(!certificates.is_empty(), "it holds no certificate in PEM form");
        Ok(certificates)
    };
    read().with_context(|| format!("`retrieval.ca_file`: cannot use {}", file.display()))
}

/// Whether a retry may help. A 429 for a cluster block, such as a full disk causes, is not retried.
pub fn may_pass(status: u64, error: &Value) -> bool {
    let is_lasting = error["type"] == "cluster_block_exception" && status == 429;
    net::is_retryable(status as u16) && !is_lasting
}

pub fn reason(error: &Value) -> &str {
    [&error["root_cause"][0]["reason"], &error["reason"], error]
        .into_iter()
        .find_map(Value::as_str)
        .unwrap_or("no reason given")
}

fn shortfall(response: &Value) -> Option<String> {
    let shards = &response["_shards"];
    if response.get("error").is_some() {
        Some(format!("could not search: {}", reason(&response["error"])))
    } else if response["timed_out"] == true {
        Some("timed out before all shards had answered".into())
    } else if shards["successful"] != shards["total"] || shards["failed"] != 0 {
        Some(format!(
            "answered from only {} of {} shards. Check the cluster's health",
            shards["successful"], shards["total"]
        ))
    } else {
        None
    }
}
