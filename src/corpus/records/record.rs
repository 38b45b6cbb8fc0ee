//! Parses one record from its JSON.

use std::{borrow::Cow, fmt};

use serde_json::{Map, Value};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{
    corpus::{exported, listing::SIZE_LIMIT},
    document::Document,
    support::{
        json::{self, scalar_text},
        text::quoted,
    },
};

/// The keys that may hold a record's text, in order of preference.
const TEXT_KEYS: [&str; 4] = ["text", "content", "contents", "body"];

/// A record that has been parsed, but not yet cut into passages.
pub struct Record {
    pub(super) id: String,
    title: String,
    text: String,
    metadata: Map<String, Value>,
    pub(super) neighbors: [Option<String>; 2],
    json_hash: u64,
}

impl Record {
    /// Returns a hash of everything that the record's document depends on.
    pub fn fingerprint(&self, source_name: &str) -> u64 {
        let [before, after] = self.neighbors.each_ref().map(|id| id.as_deref().unwrap_or_default());
        [source_name, &self.id, before, after]
            .iter()
            .fold(self.json_hash, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
    }

    pub fn into_document(self) -> Document {
        Document { neighbors: self.neighbors, ..Document::new(self.id, self.title, self.text, self.metadata) }
    }

    pub(super) fn parent(&self) -> Vec<Cow<'_, str>> {
        let members = self.metadata.get("parent").into_iter().flat_map(json::members);
        members.filter_map(scalar_text).filter(|name| !name.is_empty()).collect()
    }
}

/// Why a record is skipped.
pub(super) enum Flaw {
    /// The record has no text. Holds the keys that the record does have, for the warning.
    NoText(Vec<String>),
    Unreadable(String),
}

impl fmt::Display for Flaw {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoText(keys) if keys.is_empty() => write!(out, "it has no `text`"),
            Self::NoText(keys) => {
                write!(out, "it has no `text`, `content`, `contents` or `body`. Its keys are {}", keys.join(", "))
            }
            Self::Unreadable(cause) => cause.fmt(out),
        }
    }
}

pub(super) fn parse(written: &str, default_id: impl FnOnce() -> String) -> Result<Record, Flaw> {
    let unreadable = |cause: &str| Err(Flaw::Unreadable(cause.to_owned()));
    if written.len() > SIZE_LIMIT {
        return unreadable("it is over the limit of 16 MiB");
    }
    let mut keys = match exported::parse(written).map_err(Flaw::Unreadable)? {
        Value::Object(keys) => keys,
        Value::Array(_) => return unreadable("it is a list. An array of records belongs in a .json file"),
        _ => return unreadable("it is not an object with a `text`"),
    };
    keys.retain(|_, value| !value.is_null());
    let present = TEXT_KEYS.into_iter().filter(|key| keys.contains_key(*key));
    let Some(text_key) = present.min_by_key(|key| keys[*key].as_str().is_some_and(|text| text.trim().is_empty()))
    else {
        return Err(Flaw::NoText(keys.keys().take(20).map(|key| quoted(key)).collect()));
    };
    let mut take = |key: &str| {
        let text = scalar_text(keys.get(key)?)?.into_owned();
        keys.shift_remove(key);
        Some(text)
    };
    let is_filled = |text: &String| !text.trim().is_empty();
    let id = take("id").filter(is_filled).or_else(|| take("_id").filter(is_filled));
    let title = take("title").unwrap_or_default();
    match take(text_key) {
        Some(text) if is_filled(&text) || is_filled(&title) => Ok(Record {
            id: id.unwrap_or_else(default_id),
            title,
            text,
            metadata: keys,
            neighbors: [None, None],
            json_hash: xxh3_64(written.trim().as_bytes()),
        }),
        Some(_) => Err(Flaw::NoText(Vec::new())),
        None => unreadable(&format!("its `{text_key}` is not a string")),
    }
}
