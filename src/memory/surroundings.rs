//! What one call sees besides the memories.

use std::sync::Arc;

use anyhow::Result;

use super::{entries::Entries, store::Store};
use crate::{
    contracts::{CallError, ContextDocument, RetrievalRequest},
    corpus::Corpus,
    graph::Compiled,
    retrieval::{Analyzer, Block, Searcher, tantivy::TantivyReader},
};

pub trait Surroundings {
    fn store(&self) -> &Store;

    fn entries(&self) -> Result<&Arc<Entries>, CallError>;

    fn analyzer(&self) -> &Analyzer;

    /// The snapshot's last good copy and the index of its text, if there is one.
    fn indexed_snapshot(&self) -> Option<(&Compiled, Option<Arc<TantivyReader>>)>;

    /// Reads the files on this machine that documents come from.
    fn corpus(&self) -> &Corpus;

    /// What the index has for an id or a path. `is_record` says what to expect if it has nothing.
    fn document(&self, name: &str, is_record: bool) -> Result<Served>;

    /// What to tell whoever asked for a document that does not exist.
    fn unknown_document(&self, name: &str) -> Result<String>;

    /// By words alone, among the journal's and the snapshot's.
    fn search_memories(&self, request: &RetrievalRequest) -> Result<Vec<ContextDocument>>;

    /// Runs `ask` on `searcher`, by the meaning of `query` too if that is on.
    fn by_meaning(&self, query: &str, searcher: Searcher, ask: &mut dyn FnMut(&Searcher) -> Result<()>) -> Result<()>;

    /// A sentence for each source that this call has looked at and that falls short.
    fn gaps(&self) -> Vec<String>;
}

pub struct Served {
    /// `None` if there is no such document.
    pub blocks: Option<Vec<Block>>,
    /// Its source is behind, broken or not this process's, so it may say something else by now, or exist after all.
    pub is_in_doubt: bool,
}
