//! Makes a cluster hold the corpus. The cluster itself says what it has, so no state is kept here.

use anyhow::{Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashMap;
use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

use super::{
    about::{ABOUT_ID, About},
    client::{Body, Client, Effort, reason},
    cluster::Cluster,
    reader::hits,
};
use crate::{
    cache::Progress,
    corpus::{self, Corpus, CorpusReport, Discard, Origin, Sink},
    deadline::Deadline,
    document::Document,
    net::is_retryable,
    retrieval::{BlockBuilder, Key},
};

const BATCH_BYTES: usize = 4 << 20;

/// Counts of blocks.
#[derive(Default)]
pub struct Uploaded {
    pub sent: usize,
    pub deleted: usize,
    pub warnings: Vec<String>,
}

impl Cluster {
    pub fn upload(
        &self,
        corpus: &Corpus,
        builder: BlockBuilder,
        rebuild: bool,
        progress: &Progress,
    ) -> Result<Uploaded> {
        // A broken source must leave its last good copy in service, so all are read once before anything is sent.
        read(corpus, &Discard, &Progress::default())?;
        let stored = self.stored_about(&Effort::for_search(Deadline::default()))?;
        *self.about.lock() = None;
        if let Some(about) = stored.filter(|about| !rebuild && about.format == self.format) {
            return self.fill(&self.index, self.digests()?, Some(&about), (corpus, builder, progress));
        }
        let own_prefix = format!("{}-boop-", self.index);
        let fresh = format!("{own_prefix}{}", uuid::Uuid::new_v4().simple());
        self.manage(&Method::PUT, &[&fresh], &Body::Json(self.layout()))?;
        let loaded = self.fill(&fresh, HashMap::default(), None, (corpus, builder, progress));
        let loaded = loaded.inspect_err(|_| _ = self.manage(&Method::DELETE, &[&fresh], &Body::None))?;

        // One atomic step, so that readers see the old index or the new.
        let holders = self
            .client
            .send(&Method::GET, &["_alias", &self.index], &Body::None, &Effort::for_loading())?
            .unwrap_or_default();
        let retire = |name: &String| {
            if name.starts_with(&own_prefix) {
                json!({"remove_index": {"index": name}})
            } else {
                json!({"remove": {"index": name, "alias": self.index}})
            }
        };
        let retired = holders.as_object().into_iter().flat_map(|holders| holders.keys()).map(retire);
        let actions: Value = retired.chain([json!({"add": {"index": fresh, "alias": self.index}})]).collect();
        self.manage(&Method::POST, &["_aliases"], &Body::Json(json!({"actions": actions})))?;
        Ok(loaded)
    }

    fn manage(&self, method: &Method, path: &[&str], body: &Body) -> Result<()> {
        let answer = self.client.send(method, path, body, &Effort::for_loading())?;
        answer
            .map(drop)
            .ok_or_else(|| self.client.failure(format_args!("has no {}. Was it deleted meanwhile?", path[0])))
    }

    fn layout(&self) -> Value {
        json!({
            "settings": {"number_of_shards": self.shards, "auto_expand_replicas": "0-1"},
            "mappings": {"dynamic": false, "_source": {"excludes": ["terms", "keys"]}, "properties": {
                "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
                "keys": {"type": "keyword"},
                "place": {"type": "keyword"},
                "moment": {"type": "long"},
            }},
        })
    }

    /// From each block's place to a digest of what it holds.
    fn digests(&self) -> Result<HashMap<String, String>> {
        let mut digests = HashMap::default();
        let mut after = String::new();
        self.manage(&Method::POST, &[&self.index, "_refresh"], &Body::None)?;
        loop {
            let search = json!({"size": 5000, "query": {"range": {"place": {"gt": after}}}, "sort": ["place"], "_source": ["digest"]});
            let page = self.client.search(&self.index, &[search], &Effort::for_loading())?.unwrap_or_default();
            let before = digests.len();
            for hit in page.iter().flat_map(hits) {
                hit["_id"].as_str().unwrap_or_default().clone_into(&mut after);
                digests.insert(after.clone(), hit["_source"]["digest"].as_str().unwrap_or_default().to_owned());
            }
            if digests.len() == before {
                return Ok(digests);
            }
        }
    }

    fn fill(
        &self,
        index: &str,
        unseen: HashMap<String, String>,
        old: Option<&About>,
        (corpus, builder, progress): (&Corpus, BlockBuilder, &Progress),
    ) -> Result<Uploaded> {
        let about = About { format: self.format.clone(), ..About::default() };
        let loader =
            Loader { client: &self.client, index, builder, unseen, about, batch: Vec::new(), batch_bytes: 0, sent: 0 };
        let loader = Mutex::new(loader);
        let report = read(corpus, &loader, progress)?;
        let mut loader = loader.into_inner();
        let gone = std::mem::take(&mut loader.unseen);
        gone.keys().try_for_each(|place| loader.queue(format!("{}\n", json!({"delete": {"_id": place}}))))?;
        if old != Some(&loader.about) {
            loader.queue(format!("{}\n{}\n", json!({"index": {"_id": ABOUT_ID}}), json!({"about": loader.about})))?;
        }
        loader.flush()?;
        self.manage(&Method::POST, &[index, "_refresh"], &Body::None)?;
        Ok(Uploaded { sent: loader.sent, deleted: gone.len(), warnings: report.warnings })
    }
}

fn read(corpus: &Corpus, sink: &dyn Sink, progress: &Progress) -> Result<CorpusReport> {
    let report = corpus::read_all(corpus, sink, progress)?;
    let problems: Vec<_> = report.problems().collect();
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    Ok(report)
}

struct Loader<'a> {
    client: &'a Client,
    index: &'a str,
    builder: BlockBuilder,
    /// What the cluster has that the corpus has not been seen to, yet.
    unseen: HashMap<String, String>,
    about: About,
    /// The lines of each action.
    batch: Vec<String>,
    batch_bytes: usize,
    sent: usize,
}

impl Loader<'_> {
    fn queue(&mut self, action: String) -> Result<()> {
        self.batch_bytes += action.len();
        self.batch.push(action);
        if self.batch_bytes < BATCH_BYTES { Ok(()) } else { self.flush() }
    }

    /// A bulk request succeeds even when its items fail, so each is checked, and those pushed back are sent again.
    fn flush(&mut self) -> Result<()> {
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
                    Some(_) if outcome["status"].as_u64().is_some_and(|status| is_retryable(status as u16)) => {
                        self.batch.push(action)
                    }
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
            // An id may be longer than the 512 bytes that OpenSearch allows its own.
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
