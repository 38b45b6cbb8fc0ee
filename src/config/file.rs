//! The format of `boop.json`.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    adapters::{Adapters, WrittenRetrieval, WrittenSessions, WrittenTelemetry, WrittenTools},
    embeddings::WrittenEmbeddings,
    expand::{Expander, Trust},
    source::Source,
};
use crate::support::{
    files::{self, Location},
    json,
};

/// A config file with its variables and paths resolved.
#[derive(Default)]
pub struct ConfigFile {
    pub corpus: Vec<Source>,
    pub snapshot: Option<Location>,
    pub org: Option<Location>,
    pub journal: Option<Location>,
    pub read_only: bool,
    pub language: Option<String>,
    pub adapters: Adapters,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object of settings")]
struct Written {
    corpus: Option<Value>,
    graph: Option<WrittenGraph>,
    retrieval: Option<WrittenRetrieval>,
    embeddings: Option<WrittenEmbeddings>,
    sessions: Option<WrittenSessions>,
    tools: Option<WrittenTools>,
    telemetry: Option<WrittenTelemetry>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct WrittenGraph {
    snapshot: Option<String>,
    org: Option<String>,
    journal: Option<String>,
    read_only: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a path, or an object with a `path`")]
struct WrittenSource {
    path: String,
    name: Option<String>,
    include: Option<Vec<String>>,
    exclude: Option<Vec<String>>,
    convert: Option<bool>,
    follow_links: Option<bool>,
    secrets: Option<WrittenSecrets>,
    history: Option<bool>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum WrittenSecrets {
    Mask,
    Keep,
}

impl ConfigFile {
    pub fn load(path: &Path, trust: Trust) -> Result<Self> {
        let expander = Expander::new(path, trust);
        let text = files::read_text(&expander.confine(path.to_owned())?)?;
        Self::parse(&text, &expander).with_context(|| path.display().to_string())
    }

    fn parse(text: &str, expander: &Expander) -> Result<Self> {
        let mut json: Value = json::parse_commented(text).map_err(|error| anyhow!("not valid JSON: {error}"))?;
        if let Value::Object(keys) = &mut json {
            keys.shift_remove("$schema");
            for section in keys.values_mut().filter(|section| section.as_object().is_some_and(Map::is_empty)) {
                *section = Value::Null;
            }
        }
        let written: Written = typed(json)?;
        let entries = match written.corpus {
            Some(Value::Array(entries)) => entries,
            one => one.into_iter().collect(),
        };
        let corpus = entries
            .into_iter()
            .enumerate()
            .map(|(number, entry)| source(entry, expander).with_context(|| format!("corpus[{number}]")))
            .collect::<Result<_>>()?;
        let file_at = |key: &'static str, written: Option<String>| {
            written.map(|path| expander.path(&path).context(key)).transpose()
        };
        let graph = written.graph.unwrap_or_default();
        let retrieval = written.retrieval.unwrap_or_default();
        let tools = written.tools.unwrap_or_default();
        let adapters = Adapters {
            opensearch: retrieval.resolve(expander).context("retrieval")?,
            embeddings: written.embeddings.map(|key| key.resolve(expander)).transpose().context("embeddings")?,
            sessions_folder: written
                .sessions
                .map_or(Ok(None), |sessions| sessions.resolve(expander))
                .context("sessions")?,
            telemetry: written
                .telemetry
                .map_or(Ok(None), |telemetry| telemetry.resolve(expander))
                .context("telemetry")?,
            allow_writes: tools.allow_writes.unwrap_or(false),
            servers: tools.resolve(expander)?,
        };
        Ok(Self {
            adapters,
            corpus,
            snapshot: file_at("graph.snapshot", graph.snapshot)?,
            org: file_at("graph.org", graph.org)?,
            journal: file_at("graph.journal", graph.journal)?.map(|named| expander.log(named)).transpose()?,
            language: retrieval.language.map(|name| expander.text(&name)).transpose()?,
            read_only: graph.read_only.unwrap_or(false),
        })
    }
}

/// Deserializes `value` as a `T`. An error names the path of the offending key.
pub fn typed<T: serde::de::DeserializeOwned>(value: Value) -> Result<T> {
    ensure!(!value.is_array(), "expected an object, not a list");
    serde_path_to_error::deserialize(value).map_err(|error| anyhow!("{error}"))
}

fn source(entry: Value, expander: &Expander) -> Result<Source> {
    let written = match entry {
        Value::String(path) => WrittenSource { path, ..WrittenSource::default() },
        other => typed(other)?,
    };
    let mut source = Source::at(expander.path(&written.path)?);
    if let Some(name) = written.name {
        source.name = expander.text(&name)?.trim().to_owned();
        ensure!(!source.name.contains('/'), "`name` must be a word without a slash");
        ensure!(!source.name.is_empty() || !source.location.path.is_file(), "only a folder may have an empty `name`");
    }
    let globs = |patterns: Option<Vec<String>>| -> Result<Vec<String>> {
        let checked = |pattern: &String| Ok(globset::Glob::new(&expander.text(pattern)?)?.glob().to_owned());
        patterns.iter().flatten().map(checked).collect()
    };
    source.include = globs(written.include).context("include")?;
    source.exclude = globs(written.exclude).context("exclude")?;
    source.converts = written.convert.unwrap_or(true);
    source.has_history = written.history.unwrap_or(true);
    source.follows_links = written.follow_links.unwrap_or(false);
    if source.follows_links {
        expander.require_trust("set `follow_links`")?;
    }
    source.masks_secrets = written.secrets != Some(WrittenSecrets::Keep);
    if !source.masks_secrets {
        expander.require_trust("set `secrets` to \"keep\"")?;
    }
    Ok(source)
}
