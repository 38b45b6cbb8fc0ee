//! Sends blocks to one index in bulk, leaving out those that it has already.

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashMap;
use parking_lot::Mutex;
use reqwest::Method;
use serde_json::json;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

use super::{
    about::About,
    client::{Body, ClusterClient, Effort, may_pass, reason},
};
use crate::{
    corpus::{Origin, Sink},
    document::Document,
    retrieval::{BlockBuilder, Key},
};

const BATCH_BYTES: usize = 4 << 20;

pub struct Loader<'a> {
    client: &'a ClusterClient,
    index: &'a str,
    builder: BlockBuilder,
    /// The digests, by `_id`, of the cluster's blocks that have not yet been seen in the corpus.
    pub unseen: HashMap<String, String>,
    pub about: About,
    /// The NDJSON lines of each queued bulk action.
    batch: Vec<String>,
    batch_bytes: usize,
    pub sent: usize,
}

impl<'a> Loader<'a> {
    pub fn new(
        client: &'a ClusterClient,
        index: &'a str,
        builder: BlockBuilder,
        unseen: HashMap<String, String>,
        about: About,
    ) -> Self {
        Self { client, index, builder, unseen, about, batch: Vec::new(), batch_bytes: 0, sent: 0 }
    }

    pub fn queue(&mut self, action: String) -> Result<()> {
        self.batch_bytes += action.len();
        self.batch.push(action);
        if self.batch_bytes < BATCH_BYTES { Ok(()) } else { self.flush() }
    }

    /// Sends the batch. A bulk request succeeds even if items fail, so each is checked, and retried if that may help.
    pub fn flush(&mut self) -> Result<()> {
        for _ in Effort::for_loading().attempts() {
            if self.batch.is_empty() {
                break;
            }
            let answer = self
                .client
                .send(
                    &Method::POST,
                    &[self.index, "_bulk"],
                    &Body::Lines(&self.batch.concat()),
                    &Effort::for_loading(),
                )?
                .unwrap_or_default();
            let Some(items) = answer["items"].as_array().filter(|items| items.len() == self.batch.len()) else {
                bail!(self.client.failure("did not account for every document of a bulk request"));
            };
            for (action, item) in std::mem::take(&mut self.batch).into_iter().zip(items) {
                let outcome = item.get("index").unwrap_or(&item["delete"]);
                match outcome.get("error") {
                    None => {}
                    Some(error) if may_pass(outcome["status"].as_u64().unwrap_or(0), error) => self.batch.push(action),
                    Some(error) => bail!(self.client.failure(format_args!("rejected a document: {}", reason(error)))),
                }
            }
        }
        self.batch_bytes = 0;
        if self.batch.is_empty() {
            Ok(())
        } else {
            Err(self.client.failure("stayed too busy to take the documents. Run `boop index` again"))
        }
    }
}

impl Sink for Mutex<Loader<'_>> {
    fn add(&self, _: Origin, document: Document) -> Result<()> {
        self.lock().add(document)
    }
}

impl Loader<'_> {
    fn add(&mut self, document: Document) -> Result<()> {
        self.about.documents += 1;
        self.about.passages += document.passages.len();
        let indexed = self.builder.build(&document);
        for (number, entry) in indexed.blocks.iter().enumerate() {
            self.about.blocks += 1;
            self.about.terms += entry.block.tokens.len() as u64;
            let bytes = entry.block.to_bytes();
            // A cluster filters each block by itself, so each has its document's keys.
            let keys: Vec<_> = indexed.keys.iter().chain(&entry.keys).map(Key::as_str).collect();
            // The document's id is hashed, since it may exceed OpenSearch's limit of 512 bytes for an `_id`.
            let place = format!("{:032x}-{number:05}", xxh3_128(document.id.as_bytes()));
            let digest = format!(
                "{:016x}",
                keys.iter().fold(xxh3_64(&bytes), |digest, key| xxh3_64_with_seed(key.as_bytes(), digest))
            );
            if self.unseen.remove(&place).is_none_or(|known| known != digest) {
                let source = json!({"id": document.id, "place": place, "moment": entry.block.header.moment, "digest": digest, "terms": entry.terms, "keys": keys, "block": BASE64_STANDARD.encode(bytes)});
                self.queue(format!("{}\n{source}\n", json!({"index": {"_id": place}})))?;
                self.sent += 1;
            }
        }
        Ok(())
    }
}
