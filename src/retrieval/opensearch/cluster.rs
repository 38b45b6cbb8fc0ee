//! One index of one cluster.

use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    about::{ABOUT_ID, About},
    client::{ClusterClient, Effort},
};
use crate::{
    config,
    retrieval::NaturalLanguage,
    support::{cache, deadline::Deadline},
};

const ABOUT_LIFETIME: Duration = Duration::from_secs(2);

pub struct Cluster {
    pub(super) client: ClusterClient,
    /// The name of an alias, which a rebuild points at the new index.
    pub index: String,
    pub(super) shards: u32,
    pub(super) replicas: Option<u32>,
    pub(super) format: String,
    pub(super) about: Mutex<Option<(Instant, About)>>,
}

impl Cluster {
    /// Creates the client without opening a connection.
    pub fn new(settings: &config::OpenSearch, language: NaturalLanguage) -> Result<Self> {
        let format = format!("format {}, {}", cache::FORMAT, language.name());
        Ok(Self {
            client: ClusterClient::new(settings)?,
            index: settings.index.clone(),
            shards: settings.shards,
            replicas: settings.replicas,
            format,
            about: Mutex::default(),
        })
    }

    pub fn url(&self) -> String {
        self.client.url()
    }

    /// Fetches the index's metadata. Returns `None` if there is no index.
    pub(super) fn stored_about(&self, effort: &Effort) -> Result<Option<About>> {
        let own_key = json!({"term": {"keys": {"value": ABOUT_ID, "_name": "whole"}}});
        let search = json!({"query": {"bool": {"filter": {"ids": {"values": [ABOUT_ID]}}, "should": own_key}}});
        let found = self.client.search(&self.index, &[search], effort)?;
        let read = |found: Vec<Value>| {
            let hit = &found[0]["hits"]["hits"][0];
            let is_hollow = hit["matched_queries"][0].is_null();
            serde_json::from_value(hit["_source"]["about"].clone()).map(|about| About { is_hollow, ..about })
        };
        let not_ours = |_| {
            self.client.failure(format_args!(
                "has an index {} that boop did not make. Choose another `retrieval.index`",
                self.index
            ))
        };
        found.map(read).transpose().map_err(not_ours)
    }

    /// Returns the index's metadata, briefly cached, and checks that this version of boop can read the index.
    pub fn about(&self, deadline: &Deadline) -> Result<About> {
        if let Some((_, about)) = self.about.lock().as_ref().filter(|(time, _)| time.elapsed() < ABOUT_LIFETIME) {
            return Ok(about.clone());
        }
        let about = self.stored_about(&Effort::for_search(deadline.clone()))?.ok_or_else(|| self.missing())?;
        if about.format != self.format {
            let found = &about.format;
            let own = &self.format;
            return Err(self.client.failure(format_args!(
                "has an index in {found}, but this boop needs {own}. Run `boop index` with the same settings"
            )));
        }
        if about.is_hollow {
            let cause = "was copied without its terms, as `_reindex` does. Run `boop index` where the corpus is";
            return Err(self.client.failure(format_args!("has an index {} that {cause}", self.index)));
        }
        *self.about.lock() = Some((Instant::now(), about.clone()));
        Ok(about)
    }

    pub(super) fn missing(&self) -> anyhow::Error {
        self.client.failure(format_args!("has no index {}. Run `boop index` where the corpus is", self.index))
    }
}
