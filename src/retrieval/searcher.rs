//! Everything searchable at one moment, and the answers that can be made from it.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    block::Block,
    filter::Filter,
    highlight::focus,
    indexes::Indexes,
    near_words,
    passages::{self, rounded, show},
    paths,
    query::{Query, check_query},
    rank::{Hit, Scored, rank, rank_for_payload, weights},
    read::{self, WholeDocument},
};
use crate::{
    contracts::{CallError, ContextDocument, Kind, Passage, RetrievalRequest, Retrieved},
    corpus::Corpus,
    document::Role,
    support::{
        json::{self, scalar_text},
        text::{first_chars, stretch_around},
    },
};

pub struct Searcher<'a> {
    pub indexes: Indexes<'a>,
    /// Says which ids a path may mean.
    pub corpus: &'a Corpus,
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
    /// Puts together the document that has these `blocks`.
    pub fn read(&self, blocks: &[Block]) -> Result<WholeDocument> {
        read::read(&self.indexes, blocks)
    }

    /// The id of the folder whose id or path is `name`.
    pub fn folder(&self, name: &str) -> Result<Option<String>> {
        paths::folder_at(&self.indexes, self.corpus, name)
    }

    pub fn filter_of_path(&self, path: Option<&str>) -> Result<Filter> {
        self.narrowed(Filter::default(), path)
    }

    fn narrowed(&self, mut filter: Filter, path: Option<&str>) -> Result<Filter> {
        if let Some(path) = path {
            paths::narrow(&mut filter, &self.indexes, self.corpus, path, !self.gaps.is_empty())?;
        }
        Ok(filter)
    }

    /// The word of the documents that `word` is a slip of, or the start of.
    pub fn near_word(&self, word: &str) -> Result<Option<String>> {
        near_words::near_word(&self.indexes, word)
    }

    /// All the blocks of the document whose id or path is `name`.
    pub fn document(&self, name: &str) -> Result<Option<Vec<Block>>> {
        paths::document_at(&self.indexes, self.corpus, name)
    }

    /// What to tell whoever asked for a document that does not exist.
    pub fn unknown_document(&self, name: &str) -> Result<String> {
        read::unknown_id(&self.indexes, name, &self.gaps)
    }

    pub fn has(&self, id: &str) -> Result<bool> {
        Ok(self.indexes.blocks_of(id)?.is_some())
    }

    /// Ranks documents, and returns each once, with its best passage.
    pub fn search(&self, request: &RetrievalRequest) -> Result<Retrieved<ContextDocument>> {
        let best = |hit: &Hit| show(hit, &hit.blocks[0].block, hit.blocks[0].best_passage(), hit.score);
        self.answer(request, rank, |hits, _| Ok(hits.iter().map(best).collect()))
    }

    /// Every passage worth reading, best first.
    pub fn passages(&self, request: &RetrievalRequest) -> Result<Retrieved<Passage>> {
        self.answer(request, rank_for_payload, |hits, _| Ok(passages::of(hits)))
    }

    /// As [`Self::search`], but only what is surely to the point, memories first. A memory needs less of the query than a passage, as it is short.
    pub fn close_matches(&self, request: &RetrievalRequest) -> Result<Retrieved<ContextDocument>> {
        self.answer(request, rank_for_payload, |hits, query| {
            let mut close = Vec::new();
            for hit in hits.iter().filter(|hit| !hit.is_padding && matches!(hit.header().role, Role::Text | Role::Code))
            {
                let Scored { block, .. } = &hit.blocks[0];
                let passage = hit.blocks[0].best_passage();
                let tokens = || block.tokens[..block.head_len as usize].iter().chain(block.tokens_of(passage));
                let has_term = |term: usize| tokens().any(|token| token.hash() == query.terms[term].hash);
                let is_memory = hit.header().kind() == Kind::Memory
                    && (0..query.terms.len()).filter(|&term| has_term(term)).count() > 1;
                let coverage = query.coverage(has_term);
                if coverage >= if is_memory { weights::CLOSE_MEMORY_MATCH } else { weights::CLOSE_MATCH } {
                    close.push((
                        is_memory,
                        if is_memory { coverage } else { hit.score },
                        show(hit, block, passage, hit.score),
                    ));
                }
            }
            close.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
            Ok(close.into_iter().map(|(.., result)| result).collect())
        })
    }

    /// The ids and scores of the best documents that the query itself matches.
    pub fn ranked_ids(&self, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<(String, f32)>> {
        let matching = rank(&self.indexes, query, filter, limit)?.into_iter().filter(|hit| hit.via.is_none());
        Ok(matching.map(|hit| (hit.header().id.clone(), rounded(hit.score))).collect())
    }

    pub fn writeups(&self, request: &RetrievalRequest, excerpt_chars: usize) -> Result<Vec<Writeup>> {
        let writeup = |hit: &Hit| {
            let Scored { block, .. } = &hit.blocks[0];
            let loaded = if block.is_partial() { self.indexes.blocks_of(&block.header.id)? } else { None };
            let text = loaded.as_deref().map_or_else(|| block.text.to_string(), Block::whole_text);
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
        let writeups = self.answer(request, rank, |hits, _| hits.iter().map(writeup).collect())?.results;
        // This answer has no room for gaps, and "nothing matched" would be a lie.
        if writeups.is_empty() && !self.gaps.is_empty() {
            return Err(CallError::Unavailable(self.gaps.join(" ")).into());
        }
        Ok(writeups)
    }

    fn answer<T>(
        &self,
        request: &RetrievalRequest,
        rank: fn(&Indexes, &Query, &Filter, usize) -> Result<Vec<Hit>>,
        results: impl FnOnce(&[Hit], &Query) -> Result<Vec<T>>,
    ) -> Result<Retrieved<T>> {
        check_query(&request.query)?;
        let filter = self.narrowed(Filter::of(request)?, request.path.as_deref())?;
        let query = self.indexes.query(&request.query)?;
        let hits = rank(&self.indexes, &query, &filter, request.limit)?;
        Ok(Retrieved {
            results: results(&hits, &query)?,
            did_you_mean: near_words::for_unmatched(&self.indexes, &query.unmatched)?,
            unmatched: query.unmatched,
            stale: self.stale,
            gaps: self.gaps.clone(),
        })
    }
}
