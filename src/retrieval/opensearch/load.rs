//! Synchronises a cluster's index with the corpus. The cluster is asked what it has, so no state is kept locally.

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    about::{ABOUT_ID, About},
    client::{Body, Effort},
    cluster::Cluster,
    loader::Loader,
    reader::hits,
};
use crate::{
    corpus::{self, Corpus, CorpusReport, Discard, Sink},
    retrieval::BlockBuilder,
    support::{cache::Progress, deadline::Deadline},
};

/// How many blocks an upload sent and deleted.
#[derive(Default)]
pub struct Uploaded {
    pub sent: usize,
    pub deleted: usize,
    pub warnings: Vec<String>,
}

struct Input<'a> {
    corpus: &'a Corpus,
    builder: BlockBuilder,
    progress: &'a Progress,
    /// The sources that have documents in the cluster.
    stored_sources: Vec<String>,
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
        let stored = self.stored_about(&Effort::for_search(Deadline::default()))?.filter(|_| !rebuild);
        *self.about.lock() = None;
        let stored_sources = stored.iter().flat_map(|about| about.sources.clone()).collect();
        let input = Input { corpus, builder, progress, stored_sources };
        let mut uploaded = match stored.filter(|about| !about.is_hollow && about.format == self.format) {
            Some(about) => self.fill(&self.index, self.digests()?, Some(&about), input)?,
            None => self.replace(input)?,
        };
        if let Err(error) = self.delete_retired() {
            uploaded.warnings.push(format!("the old index stays until the next `boop index`: {error:#}"));
        }
        Ok(uploaded)
    }

    /// Fills a new index, and puts it in the old one's place.
    fn replace(&self, input: Input) -> Result<Uploaded> {
        let fresh = format!("{}{}", self.own_prefix(), uuid::Uuid::new_v4().simple());
        let effort = || Effort::for_search(Deadline::default());
        let discard = || _ = self.client.send(&Method::DELETE, &[&fresh], &Body::None, &effort());
        let filled = self.create(&fresh).and_then(|()| self.fill(&fresh, HashMap::default(), None, input));
        let uploaded = filled.inspect_err(|_| discard())?;
        let Err(error) = self.switch_to(&fresh) else { return Ok(uploaded) };
        // The alias may have moved even though the response was lost. The fresh index is then in service.
        match self.holders(&self.index, &effort()) {
            Ok(holders) if holders.contains(&fresh) => return Ok(uploaded),
            Ok(_) => discard(),
            Err(_) => {}
        }
        Err(error)
    }

    fn own_prefix(&self) -> String {
        format!("{}-boop-", self.index)
    }

    /// The alias of the indexes that are out of service, and yet to be deleted.
    fn retired_alias(&self) -> String {
        format!("{}retired", self.own_prefix())
    }

    /// Returns the indexes that `alias` resolves to. Querying by alias would need rights on every index.
    fn holders(&self, alias: &str, effort: &Effort) -> Result<Vec<String>> {
        let found = self.client.send(&Method::GET, &[alias, "_alias"], &Body::None, effort)?.unwrap_or_default();
        Ok(found.as_object().into_iter().flat_map(|holders| holders.keys().cloned()).collect())
    }

    /// Points the alias at `fresh` and retires the old indexes atomically, so readers see the old index or the new.
    fn switch_to(&self, fresh: &str) -> Result<()> {
        let mut actions = Vec::new();
        for name in self.holders(&self.index, &Effort::for_loading())? {
            if name == self.index {
                actions.push(json!({"remove_index": {"index": name}}));
                continue;
            }
            actions.push(json!({"remove": {"index": name, "alias": self.index}}));
            if name.starts_with(&self.own_prefix()) {
                actions.push(json!({"add": {"index": name, "alias": self.retired_alias()}}));
            }
        }
        actions.push(json!({"add": {"index": fresh, "alias": self.index}}));
        self.manage(&Method::POST, &["_aliases"], &Body::Json(json!({"actions": actions})))
    }

    /// A cluster refuses this while it takes a snapshot, so it is no part of the switch.
    fn delete_retired(&self) -> Result<()> {
        let effort = Effort::for_search(Deadline::default());
        let delete = |name: &String| self.client.send(&Method::DELETE, &[name], &Body::None, &effort).map(drop);
        self.holders(&self.retired_alias(), &effort)?.iter().try_for_each(delete)
    }

    fn create(&self, index: &str) -> Result<()> {
        let create = |key: &str, value: Value| {
            let settings = json!({"number_of_shards": self.shards, key: value});
            self.manage(&Method::PUT, &[index], &Body::Json(json!({"settings": settings, "mappings": mappings()})))
        };
        let Some(replicas) = self.replicas else {
            // A zone-aware cluster requires as many copies as it has zones, which is usually two or three.
            return create("auto_expand_replicas", "0-1".into()).or_else(|refusal| {
                if !refusal.to_string().contains("awareness") {
                    return Err(refusal);
                }
                create("auto_expand_replicas", "0-2".into())
                    .context("set `retrieval.replicas` to one less than the cluster's zones")
            });
        };
        create("number_of_replicas", replicas.into())
    }

    fn manage(&self, method: &Method, path: &[&str], body: &Body) -> Result<()> {
        let answer = self.client.send(method, path, body, &Effort::for_loading())?;
        answer
            .map(drop)
            .ok_or_else(|| self.client.failure(format_args!("has no {}. Was it deleted meanwhile?", path[0])))
    }

    /// Returns a map from the `_id` of each block in the index to a digest of its contents.
    fn digests(&self) -> Result<HashMap<String, String>> {
        let mut digests = HashMap::default();
        let mut after = String::new();
        self.manage(&Method::POST, &[&self.index, "_refresh"], &Body::None)?;
        loop {
            let search = json!({"size": 5000, "query": {"exists": {"field": "place"}}, "sort": ["place"], "search_after": [after], "_source": ["digest"]});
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
        Input { corpus, builder, progress, stored_sources }: Input,
    ) -> Result<Uploaded> {
        let about = About { format: self.format.clone(), ..About::default() };
        let loader = Mutex::new(Loader::new(&self.client, index, builder, unseen, about));
        let report = read(corpus, &loader, progress)?;
        refuse_emptied_sources(&stored_sources, &report)?;
        let mut loader = loader.into_inner();
        let filled = report.sources.iter().filter(|source| source.documents > 0);
        loader.about.sources = filled.map(|source| source.label().to_owned()).collect();
        let gone = std::mem::take(&mut loader.unseen);
        gone.keys().try_for_each(|place| loader.queue(format!("{}\n", json!({"delete": {"_id": place}}))))?;
        if old != Some(&loader.about) {
            loader.queue(format!(
                "{}\n{}\n",
                json!({"index": {"_id": ABOUT_ID}}),
                json!({"about": loader.about, "keys": [ABOUT_ID]})
            ))?;
        }
        loader.flush()?;
        self.manage(&Method::POST, &[index, "_refresh"], &Body::None)?;
        Ok(Uploaded { sent: loader.sent, deleted: gone.len(), warnings: report.warnings })
    }
}

/// A folder that is not mounted just now looks empty.
fn refuse_emptied_sources(stored: &[String], report: &CorpusReport) -> Result<()> {
    for source in report.sources.iter().filter(|source| source.documents == 0) {
        ensure!(
            !stored.iter().any(|label| label == source.label()),
            "{} is empty now, so nothing is deleted. If its documents are meant to go, run `boop index --rebuild`",
            source.path
        );
    }
    Ok(())
}

fn mappings() -> Value {
    json!({"dynamic": false, "_source": {"excludes": ["terms", "keys"]}, "properties": {
        "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        "keys": {"type": "keyword"},
        "id": {"type": "keyword", "index": false, "ignore_above": 1000},
        "place": {"type": "keyword"},
        "moment": {"type": "long"},
    }})
}

fn read(corpus: &Corpus, sink: &dyn Sink, progress: &Progress) -> Result<CorpusReport> {
    let report = corpus::read_all(corpus, sink, progress)?;
    let problems: Vec<_> = report.problems().collect();
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    Ok(report)
}
