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

    /// What the index has for an id or a path. `is_record` says which sort of source should have it.
    fn document(&self, name: &str, is_record: bool) -> Result<Served>;

    /// The ids of the files that a part of the file `from` may have moved to, the likeliest first. The part has the word
    /// `cue`, which it may define, and some of the words of `text`.
    fn likely_homes(&self, from: &str, cue: &str, is_defined: bool, text: &str) -> Result<Vec<String>>;

    /// What to tell whoever asked for a document that does not exist.
    fn unknown_document(&self, name: &str) -> Result<String>;

    /// Searches the journal and the snapshot, by words alone.
    fn search_memories(&self, request: &RetrievalRequest) -> Result<Vec<ContextDocument>>;

    /// Makes `searcher` rank by the meaning of `query` too, if that is turned on.
    fn add_meaning(&self, searcher: &mut Searcher, query: &str) -> Result<()>;

    /// A sentence for each source that this call has looked at and that falls short.
    fn gaps(&self) -> Vec<String>;
}

pub struct Served {
    /// `None` if there is no such document.
    pub blocks: Option<Vec<Block>>,
    /// The document's source is behind, broken or another process's, so `blocks` may be out of date.
    pub is_in_doubt: bool,
}
