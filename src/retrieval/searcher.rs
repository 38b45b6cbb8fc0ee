//! Everything searchable at one moment, and the answers that can be made from it.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    filter::Filter,
    highlight::focus,
    indexes::Indexes,
    passages::{self, rounded, show},
    query::check_query,
    rank::{Hit, Scored, rank},
    read::{self, Reading},
};
use crate::{
    contracts::{CallError, ContextDocument, Passage, RetrievalRequest, Retrieved},
    json::{self, scalar_text},
    text::{first_chars, stretch_around},
};

pub struct Searcher<'a> {
    pub indexes: Indexes<'a>,
    pub stale: bool,
    /// What could not be searched, or only in part or in an old copy.
    pub gaps: Vec<String>,
}

/// A result in ctf-rag-mcp's shape.
#[derive(Serialize)]
pub struct Writeup {
    score: f32,
    title: String,
    category: String,
    source: String,
    outcome: Option<String>,
    difficulty: String,
    excerpt: String,
    id: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stale: bool,
}

impl Searcher<'_> {
    pub fn read(&self, id: &str) -> Result<Reading> {
        read::read(&self.indexes, id, &self.gaps)
    }

    pub fn has(&self, id: &str) -> Result<bool> {
        Ok(self.indexes.blocks_of(id)?.is_some())
    }

    /// Each document once, with its best passage.
    pub fn search(&self, request: &RetrievalRequest) -> Result<Retrieved<ContextDocument>> {
        let best = |hit: &Hit| show(hit, &hit.blocks[0].block, hit.blocks[0].best_passage(), hit.score);
        self.answer(request, |hits| Ok(hits.iter().map(best).collect()))
    }

    /// Every passage worth reading, best first.
    pub fn passages(&self, request: &RetrievalRequest) -> Result<Retrieved<Passage>> {
        self.answer(request, |hits| Ok(passages::of(hits)))
    }

    pub fn writeups(&self, request: &RetrievalRequest, excerpt_chars: usize) -> Result<Vec<Writeup>> {
        let writeup = |hit: &Hit| {
            let Scored { block, .. } = &hit.blocks[0];
            let loaded = if block.is_partial() { self.indexes.blocks_of(&block.header.id)? } else { None };
            let text = loaded
                .as_ref()
                .map_or_else(|| block.text.clone(), |blocks| blocks.iter().map(|block| &*block.text).collect());
            let metadata: Map<String, Value> = loaded.as_ref().map_or(block, |blocks| &blocks[0]).metadata();
            let field = |key| json::get_ignoring_case(&metadata, key).and_then(scalar_text).map(String::from);

            let passage = block.passages[hit.blocks[0].best_passage()].range();
            let centre = block.offset as usize
                + passage.start
                + focus(self.indexes.analyzer, &request.query, &block.text[passage]);
            let excerpt = stretch_around(&text, centre, |part| first_chars(part, excerpt_chars).len() == part.len());
            Ok(Writeup {
                score: rounded(hit.score),
                title: block.header.title.clone(),
                category: block.header.category.clone(),
                source: block.header.source.clone(),
                outcome: field("outcome"),
                difficulty: field("difficulty").unwrap_or_default(),
                excerpt: text[excerpt].to_owned(),
                id: block.header.id.clone(),
                stale: self.stale,
            })
        };
        let writeups = self.answer(request, |hits| hits.iter().map(writeup).collect())?.results;
        // This answer has no room for gaps, and "nothing matched" would be a lie.
        if writeups.is_empty() && !self.gaps.is_empty() {
            return Err(CallError::Unavailable(self.gaps.join(" ")).into());
        }
        Ok(writeups)
    }

    fn answer<T>(
        &self,
        request: &RetrievalRequest,
        results: impl FnOnce(&[Hit]) -> Result<Vec<T>>,
    ) -> Result<Retrieved<T>> {
        check_query(&request.query)?;
        let filter = Filter::of(request)?;
        let query = self.indexes.query(&request.query)?;
        let hits = rank(&self.indexes, &query, &filter, request.limit)?;
        Ok(Retrieved {
            results: results(&hits)?,
            unmatched: query.unmatched,
            stale: self.stale,
            gaps: self.gaps.clone(),
        })
    }
}
