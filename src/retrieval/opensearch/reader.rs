//! Reads from a cluster.

use std::time::{Duration, Instant};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    about::{ABOUT_ID, About},
    client::{Client, FOR_SEARCH},
};
use crate::{
    cache, config,
    retrieval::{Block, Filter, IndexReader, Key, Language, Query, TermStatistics},
};

const ABOUT_LIFETIME: Duration = Duration::from_secs(2);

pub struct Cluster {
    pub(super) client: Client,
    /// An alias, which a rebuild moves.
    pub index: String,
    pub(super) shards: u32,
    pub(super) format: String,
    pub(super) about: Mutex<Option<(Instant, About)>>,
}

impl Cluster {
    /// Opens no connection.
    pub fn new(settings: &config::OpenSearch, language: Language) -> Result<Self> {
        let format = format!("format {}, {}", cache::FORMAT, language.name());
        Ok(Self {
            client: Client::new(settings)?,
            index: settings.index.clone(),
            shards: settings.shards,
            format,
            about: Mutex::default(),
        })
    }

    pub fn url(&self) -> String {
        self.client.url()
    }

    /// `None` if there is no index.
    pub(super) fn stored_about(&self) -> Result<Option<About>> {
        let found =
            self.client.search(&self.index, &[json!({"query": {"ids": {"values": [ABOUT_ID]}}})], FOR_SEARCH)?;
        let read = |found: Vec<Value>| serde_json::from_value(found[0]["hits"]["hits"][0]["_source"]["about"].clone());
        let not_ours = |_| {
            self.client.failure(format_args!(
                "has an index {} that boop did not make. Choose another `retrieval.index`",
                self.index
            ))
        };
        found.map(read).transpose().map_err(not_ours)
    }

    /// Also checks that the index is one that this boop can read.
    pub fn about(&self) -> Result<About> {
        if let Some((_, about)) = self.about.lock().as_ref().filter(|(time, _)| time.elapsed() < ABOUT_LIFETIME) {
            return Ok(about.clone());
        }
        let about = self.stored_about()?.ok_or_else(|| self.missing())?;
        if about.format != self.format {
            let (found, own) = (&about.format, &self.format);
            return Err(self.client.failure(format_args!(
                "has an index in {found}, but this boop needs {own}. Run `boop index` with the same settings"
            )));
        }
        *self.about.lock() = Some((Instant::now(), about.clone()));
        Ok(about)
    }

    fn missing(&self) -> anyhow::Error {
        self.client.failure(format_args!("has no index {}. Run `boop index` where the corpus is", self.index))
    }

    fn search(&self, searches: impl Iterator<Item = Value>) -> Result<Vec<Value>> {
        let mut responses = Vec::new();
        for batch in searches.collect::<Vec<_>>().chunks(200) {
            responses.extend(self.client.search(&self.index, batch, FOR_SEARCH)?.ok_or_else(|| self.missing())?);
        }
        Ok(responses)
    }

    fn blocks(&self, response: &Value) -> Result<Vec<Block>> {
        let block = |hit: &Value| {
            Block::from_end_of(&BASE64_STANDARD.decode(hit["_source"]["block"].as_str().unwrap_or_default())?)
        };
        hits(response)
            .map(block)
            .collect::<Result<_>>()
            .map_err(|_| self.client.failure("holds a damaged document. Run `boop index --rebuild`"))
    }
}

pub fn hits(response: &Value) -> impl Iterator<Item = &Value> {
    response["hits"]["hits"].as_array().into_iter().flatten()
}

fn any_of(keys: &[Key]) -> Value {
    json!({"terms": {"keys": keys.iter().map(Key::as_str).collect::<Vec<_>>()}})
}

/// At most 128 terms and 100 groups keep this far below the limit of 1,024 clauses.
fn filtered(wanted: Value, filter: &Filter) -> Value {
    json!({"bool": {"must": wanted, "filter": filter.groups.iter().map(|group| any_of(group)).collect::<Vec<_>>(), "must_not": any_of(&filter.without)}})
}

impl IndexReader for Cluster {
    fn statistics(&self, terms: &[&str]) -> Result<TermStatistics> {
        let about = self.about()?;
        let responses = self.search(
            terms.iter().map(|term| json!({"size": 0, "track_total_hits": true, "query": {"term": {"terms": term}}})),
        )?;
        let frequencies =
            responses.iter().map(|response| response["hits"]["total"]["value"].as_u64().unwrap_or(0)).collect();
        Ok(TermStatistics { blocks: about.blocks, terms: about.terms, frequencies })
    }

    fn best(&self, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Block>> {
        let clauses: Vec<_> = query
            .terms
            .iter()
            .map(|term| json!({"term": {"terms": {"value": term.text, "boost": term.query_frequency}}}))
            .collect();
        let search = json!({
            "size": limit, "query": filtered(json!({"bool": {"should": clauses}}), filter),
            "sort": ["_score", "place"], "track_scores": true, "track_total_hits": false,
        });
        self.blocks(&self.search([search].into_iter())?[0])
    }

    fn lookup(&self, keys: &[Key], filter: &Filter, limit: usize) -> Result<Vec<Vec<Block>>> {
        // Most of a long list are phrases that no document is named, which one search can rule out.
        let mut present: Vec<_> = keys.iter().map(Key::as_str).collect();
        if keys.len() > 8 {
            let search = json!({"size": 0, "query": any_of(keys), "aggs": {"keys": {"terms": {"field": "keys", "include": present, "size": keys.len()}}}});
            let found = self.search([search].into_iter())?.remove(0);
            let buckets = found["aggregations"]["keys"]["buckets"].as_array().map_or(&[][..], Vec::as_slice);
            present.retain(|key| buckets.iter().any(|bucket| bucket["key"] == *key));
        }
        let search = |key| json!({"size": limit, "query": filtered(json!({"term": {"keys": key}}), filter), "sort": ["place"], "track_total_hits": false});
        let responses: foldhash::HashMap<_, _> =
            present.iter().copied().zip(self.search(present.iter().map(search))?).collect();
        keys.iter()
            .map(|key| responses.get(key.as_str()).map_or(Ok(Vec::new()), |response| self.blocks(response)))
            .collect()
    }

    fn ids_from(&self, prefix: &str, limit: usize) -> Result<Vec<String>> {
        let search = json!({"size": limit, "query": {"prefix": {"keys": Key::id(prefix).as_str()}}, "_source": ["id"], "track_total_hits": false});
        Ok(hits(&self.search([search].into_iter())?[0])
            .filter_map(|hit| Some(hit["_source"]["id"].as_str()?.to_owned()))
            .collect())
    }
}
