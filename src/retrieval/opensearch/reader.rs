//! Reads from a cluster.

use std::sync::Arc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{client::Effort, cluster::Cluster};
use crate::{
    retrieval::{
        Block, Filter, IndexReader, Key, Query, TermStatistics, near_words::allowed_slips, reader::BlockVisitor,
    },
    support::deadline::Deadline,
};

/// OpenSearch refuses to return more hits than this. Even the largest document has fewer blocks.
const MAX_RESULT_WINDOW: usize = 10_000;

/// Reads from a cluster within the deadline of one call.
pub struct ClusterReader {
    cluster: Arc<Cluster>,
    deadline: Deadline,
}

impl ClusterReader {
    pub fn new(cluster: Arc<Cluster>, deadline: Deadline) -> Self {
        Self { cluster, deadline }
    }

    fn search(&self, searches: impl Iterator<Item = Value>) -> Result<Vec<Value>> {
        let cluster = &self.cluster;
        let effort = Effort::for_search(self.deadline.clone());
        let mut responses = Vec::new();
        for batch in searches.collect::<Vec<_>>().chunks(200) {
            responses.extend(cluster.client.search(&cluster.index, batch, &effort)?.ok_or_else(|| cluster.missing())?);
        }
        Ok(responses)
    }

    fn blocks(&self, response: &Value) -> Result<Vec<Block>> {
        let block = |hit: &Value| {
            Block::from_bytes(&BASE64_STANDARD.decode(hit["_source"]["block"].as_str().unwrap_or_default())?)
        };
        hits(response)
            .map(block)
            .collect::<Result<_>>()
            .map_err(|_| self.cluster.client.failure("holds a damaged document. Run `boop index --rebuild`"))
    }
}

pub fn hits(response: &Value) -> impl Iterator<Item = &Value> {
    response["hits"]["hits"].as_array().into_iter().flatten()
}

fn total(response: &Value) -> u64 {
    response["hits"]["total"]["value"].as_u64().unwrap_or(0)
}

fn any_of(keys: &[Key]) -> Value {
    json!({"terms": {"keys": keys.iter().map(Key::as_str).collect::<Vec<_>>()}})
}

/// Applies `filter` to the query `wanted`. At most 128 terms and 100 groups stay far below the limit of 1,024 clauses.
fn filtered(wanted: Value, filter: &Filter) -> Value {
    let without: Vec<_> =
        filter.without.iter().cloned().chain(filter.first_blocks_only.then(Key::continuation)).collect();
    let period =
        filter.period.as_ref().map(|period| json!({"range": {"moment": {"gte": period.start(), "lte": period.end()}}}));
    let ids = filter.ids.as_ref().map(|ids| any_of(&Vec::from_iter(ids.values().map(|id| Key::id(id)))));
    let required: Vec<_> = filter.groups.iter().map(|group| any_of(group)).chain(period).chain(ids).collect();
    json!({"bool": {"must": wanted, "filter": required, "must_not": any_of(&without)}})
}

impl IndexReader for ClusterReader {
    fn statistics(&self, terms: &[&str]) -> Result<TermStatistics> {
        let about = self.cluster.about(&self.deadline)?;
        let responses = self.search(
            terms.iter().map(|term| json!({"size": 0, "track_total_hits": true, "query": {"term": {"terms": term}}})),
        )?;
        let frequencies = responses.iter().map(total).collect();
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
            "sort": ["_score", {"moment": "desc"}, "place"], "track_scores": true, "track_total_hits": false,
        });
        self.blocks(&self.search([search].into_iter())?[0])
    }

    /// Past 40,000, a cluster estimates.
    fn count(&self, query: &Query, filter: &Filter) -> Result<usize> {
        let terms: Vec<_> = query.terms.iter().map(|term| &term.text).collect();
        let documents = json!({"documents": {"cardinality": {"field": "id", "precision_threshold": 40_000}}});
        let search =
            json!({"size": 0, "query": filtered(json!({"terms": {"terms": terms}}), filter), "aggs": documents});
        Ok(self.search([search].into_iter())?[0]["aggregations"]["documents"]["value"].as_u64().unwrap_or(0) as usize)
    }

    fn lookup(&self, keys: &[Key], filter: &Filter, limit: usize) -> Result<Vec<Vec<Block>>> {
        // Most keys in a long list are phrases that are no document's title. One aggregation rules those out.
        let mut present: Vec<_> = keys.iter().map(Key::as_str).collect();
        if keys.len() > 8 {
            let search = json!({"size": 0, "query": any_of(keys), "aggs": {"keys": {"terms": {"field": "keys", "include": present, "size": keys.len()}}}});
            let found = self.search([search].into_iter())?.remove(0);
            let buckets = found["aggregations"]["keys"]["buckets"].as_array().map_or(&[][..], Vec::as_slice);
            present.retain(|key| buckets.iter().any(|bucket| bucket["key"] == *key));
        }
        let search = |key| json!({"size": limit.min(MAX_RESULT_WINDOW), "query": filtered(json!({"term": {"keys": key}}), filter), "sort": ["place"], "track_total_hits": false});
        let responses: foldhash::HashMap<_, _> =
            present.iter().copied().zip(self.search(present.iter().map(search))?).collect();
        keys.iter()
            .map(|key| responses.get(key.as_str()).map_or(Ok(Vec::new()), |response| self.blocks(response)))
            .collect()
    }

    fn count_holders(&self, keys: &[Key]) -> Result<Vec<u64>> {
        let count = |key: &Key| json!({"size": 0, "track_total_hits": true, "query": {"term": {"keys": key.as_str()}}});
        Ok(self.search(keys.iter().map(count))?.iter().map(total).collect())
    }

    fn scan(&self, terms: &[String], filter: &Filter, visit: &mut BlockVisitor) -> Result<()> {
        const PAGE: usize = 200;
        let has_terms = terms.iter().take(Query::MAX_TERMS).map(|term| json!({"term": {"terms": term}}));
        let has_terms: Vec<_> = has_terms.chain([json!({"exists": {"field": "place"}})]).collect();
        let wanted = json!({"bool": {"should": [{"bool": {"filter": has_terms}}, any_of(&[Key::partly_indexed()])]}});
        let mut after = json!([""]);
        loop {
            let query = filtered(wanted.clone(), filter);
            let search = json!({"size": PAGE, "query": query, "sort": ["place"], "search_after": after, "track_total_hits": false});
            let found = self.search([search].into_iter())?.remove(0);
            let is_stopped = self.blocks(&found)?.into_iter().try_for_each(&mut *visit).is_break();
            match hits(&found).nth(PAGE - 1) {
                Some(last) if !is_stopped => after = last["sort"].clone(),
                _ => return Ok(()),
            }
        }
    }

    /// A cluster may forbid the queries that would complete a term, so this finds only slips.
    fn terms_near(&self, term: &str) -> Result<Vec<String>> {
        let slips = allowed_slips(term.chars().count());
        let suggester =
            json!({"field": "terms", "suggest_mode": "always", "max_edits": slips, "prefix_length": 0, "size": 20});
        let found =
            self.search([json!({"size": 0, "suggest": {"near": {"text": term, "term": suggester}}})].into_iter())?;
        let options = found[0]["suggest"]["near"][0]["options"].as_array().into_iter().flatten();
        Ok(options.filter_map(|option| Some(option["text"].as_str()?.to_owned())).collect())
    }

    fn ids_from(&self, prefix: &str, limit: usize) -> Result<Vec<String>> {
        /// The most hits that a cluster returns in one response by default.
        const PAGE: usize = 10_000;
        let mut ids = Vec::<String>::new();
        loop {
            // A cluster may forbid prefix and range queries, as too expensive.
            let size = PAGE.min(limit - ids.len());
            let search = json!({
                "size": size, "query": {"bool": {"filter": {"exists": {"field": "id"}}, "must_not": any_of(&[Key::continuation()])}},
                "sort": ["id"], "search_after": [ids.last().map_or(prefix, String::as_str)], "_source": ["id"], "track_total_hits": false,
            });
            let found = self.search([search].into_iter())?.remove(0);
            let page = hits(&found).filter_map(|hit| hit["_source"]["id"].as_str());
            let known = ids.len();
            ids.extend(page.take_while(|id| id.starts_with(prefix)).map(str::to_owned));
            if ids.len() - known < size || ids.len() == limit {
                return Ok(ids);
            }
        }
    }
}
