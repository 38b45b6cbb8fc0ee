//! Everything searchable at one moment, and the answers that can be made from it.

use anyhow::Result;
use indexmap::IndexSet;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    block::Block,
    closeness,
    commits::{self, Commit, History},
    filter::Filter,
    highlight::focus,
    indexes::Indexes,
    key::Key,
    links::{self, LinkedIds, Thoroughness},
    near_words,
    passages::{self, rounded, show},
    paths,
    query::{Query, check_query},
    rank::{Hit, Scored, changed_files, rank, rank_for_payload},
    read::{self, WholeDocument},
};
use crate::{
    contracts::{CallError, ContextDocument, Kind, Passage, RetrievalRequest, Retrieved},
    corpus::Corpus,
    document::{COMMIT_PREFIX, Role},
    support::{
        json::{self, scalar_text},
        text::{first_chars, stretch_around},
    },
};

pub struct Searcher<'a> {
    pub indexes: Indexes<'a>,
    pub history: History,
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
        let mut document = read::read(blocks);
        if document.kind == Kind::Commit {
            document.metadata.insert("files".into(), Commit::of(&blocks[0]).shown_files(&self.indexes)?.into());
        }
        Ok(document)
    }

    /// The ids that the document links to, and those that link to it.
    pub fn links(&self, blocks: &[Block], thoroughness: Thoroughness) -> Result<[LinkedIds; 2]> {
        Ok([
            links::links_from(&self.indexes, blocks, thoroughness)?,
            links::links_to(&self.indexes, &blocks[0], thoroughness)?,
        ])
    }

    /// The id of the folder whose id or path is `name`.
    pub fn folder(&self, name: &str) -> Result<Option<String>> {
        paths::folder_at(&self.indexes, self.corpus, name)
    }

    pub fn filter_of_path(&self, path: Option<&str>) -> Result<Filter> {
        self.narrowed(Filter::default(), path)
    }

    pub fn filter_of(&self, request: &RetrievalRequest) -> Result<Filter> {
        self.narrowed(Filter::of(request)?, request.path.as_deref())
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
        match paths::document_at(&self.indexes, self.corpus, name)? {
            None if name.starts_with(COMMIT_PREFIX) => commits::with_hash(&self.history.indexes(&self.indexes), name),
            found => Ok(found),
        }
    }

    /// What to tell whoever asked for a document that does not exist.
    pub fn unknown_document(&self, name: &str) -> Result<String> {
        if name.starts_with(COMMIT_PREFIX) {
            return read::unknown_id(&self.history.indexes(&self.indexes), name, &self.history.gaps);
        }
        read::unknown_id(&self.indexes, name, &self.gaps)
    }

    /// The files that a part of the file `from` may have moved to: those that define `cue`, if the part does, and
    /// otherwise the namesakes of `from` and the files that have `cue` and match `text` best.
    pub fn likely_homes(&self, from: &str, cue: &str, is_defined: bool, text: &str) -> Result<Vec<String>> {
        const MAX_DEFINERS: usize = 200;
        const MAX_MATCHES: usize = 12;
        let everything = Filter::default();
        let name = from.rsplit('/').next().unwrap_or_default();
        let mut blocks =
            self.indexes.lookup(&Key::definition("", cue), &everything, if is_defined { MAX_DEFINERS } else { 0 })?;
        // A variable or a field has no key as a definition.
        if blocks.is_empty() {
            blocks = self.indexes.lookup(&Key::file_name(name), &everything, MAX_MATCHES)?;
            let query = self.indexes.query(&format!("{cue} {cue} {}", first_chars(text, 600).replace('\n', " ")))?;
            for reader in self.indexes.readers.iter().filter(|_| !query.terms.is_empty()) {
                blocks.extend(reader.best(&query, &everything, MAX_MATCHES)?);
            }
        }
        blocks.retain(|block| !block.header.path.is_empty() && (block.is_partial() || block.text.contains(cue)));
        blocks.sort_by_key(|block| (!block.header.id.ends_with(name), block.header.role != Role::Code));
        Ok(Vec::from_iter(IndexSet::<_>::from_iter(blocks.into_iter().map(|block| block.header.id))))
    }

    pub fn has(&self, id: &str) -> Result<bool> {
        Ok(self.indexes.blocks_of(id)?.is_some())
    }

    /// Ranks documents, and returns each once, with its best passage.
    pub fn search(&self, request: &RetrievalRequest) -> Result<Retrieved<ContextDocument>> {
        let best = |hit: &Hit| show(hit, &hit.blocks[0].block, hit.blocks[0].best_passage(), hit.score);
        self.answer(request, rank, |hits, _| {
            let mut results: Vec<_> = hits.iter().map(best).collect();
            self.describe_commits(&mut results)?;
            Ok(results)
        })
    }

    /// Every passage worth reading, best first. If the query only names a symbol, or a place in one, that name comes with them.
    pub fn passages(&self, request: &RetrievalRequest) -> Result<(Retrieved<Passage>, Option<String>)> {
        let mut symbol = None;
        let found = self.answer(request, rank_for_payload, |hits, query| {
            let defined = hits.iter().find(|hit| hit.is_looked_up).map(|hit| &hit.blocks[0]);
            symbol = defined.filter(|scored| !scored.defining.is_empty()).and_then(|scored| match &query.places[..] {
                [] => query.intent.names.first().map(|name| name.written.clone()),
                [_] => Some(scored.block.passages[scored.best_passage()].heading.clone()),
                _ => None,
            });
            let mut passages = passages::of(hits, query, request.limit);
            self.describe_commits(passages.iter_mut().map(|passage| &mut passage.document))?;
            Ok(passages)
        })?;
        Ok((found, symbol))
    }

    /// Adds its author and its files to each of `results` that is a commit.
    fn describe_commits<'r>(&self, results: impl IntoIterator<Item = &'r mut ContextDocument>) -> Result<()> {
        for result in results.into_iter().filter(|result| result.kind == Kind::Commit) {
            let Some(block) = self.history.indexes(&self.indexes).first_block_of(&result.id)? else { continue };
            let commit = Commit::of(&block);
            (result.files, result.author) = (commit.shown_files(&self.indexes)?, commit.author);
        }
        Ok(())
    }

    /// As [`Self::search`], but only what is surely to the point, memories first.
    pub fn close_matches(&self, request: &RetrievalRequest) -> Result<Retrieved<ContextDocument>> {
        self.answer(request, rank_for_payload, |hits, query| Ok(closeness::close_matches(hits, query)))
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
        let history = self.history.indexes(&self.indexes);
        let filter = self.filter_of(request)?;
        let (indexes, query, filter) = if request.kind == Some(Kind::Commit) {
            (&history, Query { task: None, ..history.query(&request.query)? }, commits::filter_by_files(filter))
        } else {
            (&self.indexes, self.query_with_history(&request.query, &history)?, filter)
        };
        let hits = rank(indexes, &query, &filter, request.limit)?;
        Ok(Retrieved {
            results: results(&hits, &query)?,
            least_matching: passages::least_matching(&hits, &query, &filter),
            users: Vec::new(),
            did_you_mean: near_words::for_unmatched(indexes, &query.unmatched)?,
            undated: indexes.count_undated(&query, &filter)?,
            unmatched: query.unmatched,
            stale: self.stale,
            gaps: [&self.gaps[..], &self.history.gaps].concat(),
        })
    }

    fn query_with_history(&self, text: &str, history: &Indexes) -> Result<Query> {
        let mut query = self.indexes.query(text)?;
        if !history.readers.is_empty() {
            let of_commits = history.query(text)?;
            query.changed_files = changed_files(history, &of_commits)?;
            if let Some((task, of_commits)) = query.task.as_mut().zip(of_commits.task) {
                task.title.changed_files = changed_files(history, &of_commits.title)?;
            }
        }
        Ok(query)
    }
}
