//! The config keys that choose the adapters for retrieval, sessions, tools and telemetry.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{embeddings::Embeddings, expand::Expander};
use crate::support::{files::Location, text::quoted};

/// The configured adapters. A field that is `None` selects the built-in default.
#[derive(Clone, Default)]
pub struct Adapters {
    pub opensearch: Option<OpenSearch>,
    pub embeddings: Option<Embeddings>,
    pub sessions_folder: Option<Location>,
    pub telemetry: Option<TelemetryFile>,
    pub servers: Vec<Server>,
    pub allow_writes: bool,
}

#[derive(Clone)]
pub struct OpenSearch {
    pub urls: Vec<String>,
    pub index: String,
    pub login: Option<(String, Option<String>)>,
    pub shards: u32,
    /// If `None`, the replica count follows the number of nodes in the cluster.
    pub replicas: Option<u32>,
    pub ca_file: Option<PathBuf>,
}

#[derive(Clone)]
pub struct TelemetryFile {
    pub file: Location,
    pub content: bool,
}

impl TelemetryFile {
    /// Returns the log file and the path that it is rotated to when it is full.
    pub fn files(&self) -> [Location; 2] {
        [self.file.clone(), self.file.with_added_extension("1")]
    }
}

#[derive(Clone)]
pub struct Server {
    pub name: String,
    pub command: PathBuf,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub folder: PathBuf,
    pub time_limit: Duration,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Engine {
    #[default]
    Tantivy,
    Opensearch,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct WrittenRetrieval {
    adapter: Option<Engine>,
    pub language: Option<String>,
    url: Option<String>,
    index: Option<String>,
    username: Option<String>,
    password: Option<String>,
    shards: Option<std::num::NonZeroU32>,
    replicas: Option<u32>,
    ca_file: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "adapter", rename_all = "lowercase", deny_unknown_fields)]
pub enum WrittenSessions {
    Memory {},
    File { path: String },
}

#[derive(Deserialize)]
#[serde(tag = "adapter", rename_all = "lowercase", deny_unknown_fields)]
pub enum WrittenTelemetry {
    None {},
    Jsonl { path: String, content: Option<bool> },
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct WrittenTools {
    pub allow_writes: Option<bool>,
    servers: Option<BTreeMap<String, WrittenServer>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a `command`")]
struct WrittenServer {
    command: String,
    args: Option<Vec<String>>,
    env: Option<BTreeMap<String, String>>,
    timeout_seconds: Option<std::num::NonZeroU32>,
}

impl WrittenRetrieval {
    pub fn resolve(&self, expander: &Expander) -> Result<Option<OpenSearch>> {
        let text = |written: &Option<String>| written.as_deref().map(|text| expander.text(text)).transpose();
        let Some(Engine::Opensearch) = self.adapter else {
            let is_unused =
                [&self.url, &self.index, &self.username, &self.password, &self.ca_file].iter().all(|key| key.is_none())
                    && self.shards.is_none()
                    && self.replicas.is_none();
            ensure!(
                is_unused,
                "`url`, `index`, `username`, `password`, `ca_file`, `shards` and `replicas` need \"adapter\": \"opensearch\""
            );
            return Ok(None);
        };
        expander.require_trust("open connections")?;
        let urls =
            text(&self.url)?.context("OpenSearch needs a `url`")?.split(',').map(|url| url.trim().to_owned()).collect();
        let index = text(&self.index)?.unwrap_or_else(|| "boop".into());
        // A wildcard or a comma would reach other people's indexes.
        let is_plain = index.starts_with(|c: char| c.is_ascii_alphanumeric())
            && index.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'));
        ensure!(is_plain, "`index` is {}, but may have only lower-case letters, digits, -, _ and .", quoted(&index));
        ensure!(self.username.is_some() || self.password.is_none(), "`password` needs a `username`");
        let password = text(&self.password)?;
        Ok(Some(OpenSearch {
            urls,
            index,
            login: text(&self.username)?.map(|name| (name, password)),
            shards: self.shards.map_or(1, u32::from),
            replicas: self.replicas,
            ca_file: self.ca_file.as_ref().map(|path| expander.path(path)).transpose()?.map(|file| file.path),
        }))
    }
}

impl WrittenSessions {
    pub fn resolve(self, expander: &Expander) -> Result<Option<Location>> {
        let Self::File { path } = self else { return Ok(None) };
        Ok(Some(expander.path(&path)?.pinned()))
    }
}

impl WrittenTelemetry {
    pub fn resolve(self, expander: &Expander) -> Result<Option<TelemetryFile>> {
        let Self::Jsonl { path, content } = self else { return Ok(None) };
        Ok(Some(TelemetryFile { file: expander.log(expander.path(&path)?)?, content: content.unwrap_or(false) }))
    }
}

impl WrittenTools {
    pub fn resolve(self, expander: &Expander) -> Result<Vec<Server>> {
        let server = |name: &String, written: WrittenServer| {
            expander.require_trust("start programs")?;
            let is_plain =
                !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
            ensure!(is_plain, "a server's name may have only letters, digits, - and _");
            let command = expander.text(&written.command)?;
            let argument = |written: &String| {
                Ok(super::expand::home(expander.text(written)?.as_ref()).to_string_lossy().into_owned())
            };
            Ok(Server {
                name: name.clone(),
                // A bare name is looked up in PATH.
                command: if command.contains(std::path::is_separator) {
                    expander.locate(command.as_ref())
                } else {
                    command.into()
                },
                args: written.args.iter().flatten().map(argument).collect::<Result<_>>()?,
                env: written
                    .env
                    .into_iter()
                    .flatten()
                    .map(|(key, value)| Ok((key, expander.text(&value)?)))
                    .collect::<Result<_>>()?,
                folder: expander.locate("".as_ref()),
                time_limit: Duration::from_secs(written.timeout_seconds.map_or(20, u32::from).into()),
            })
        };
        self.servers
            .into_iter()
            .flatten()
            .map(|(name, written)| server(&name, written).with_context(|| format!("tools.servers.{name}")))
            .collect()
    }
}
