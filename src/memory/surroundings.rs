//! What one call sees besides the memories.

use std::sync::Arc;

use anyhow::Result;

use super::{entries::Entries, store::Store};
use crate::{
    contracts::CallError,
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

    fn documents_searcher(&self) -> Result<Searcher<'_>>;

    /// Searches the journal and the snapshot, by words alone.
    fn memories_searcher(&self) -> Result<Searcher<'_>>;

    /// Makes `searcher` rank by the meaning of `query` too, if that is turned on.
    fn add_meaning(&self, searcher: &mut Searcher, query: &str) -> Result<()>;

    /// Whether one of this process's sources could hold the document `id`. Others on the same journal may have more.
    fn could_have(&self, id: &str, is_record: bool) -> bool;

    /// Whether the index may be behind the document `id`, among the parts that this call has looked at.
    fn is_in_doubt(&self, id: &str, is_record: bool, is_served_verbatim: bool) -> bool;

    /// A sentence for each source that this call has looked at and that falls short.
    fn gaps(&self) -> Vec<String>;

    /// What the index has for an id or a path. `is_record` says which sort of source should have it.
    fn document(&self, name: &str, is_record: bool) -> Result<Served> {
        let blocks = self.documents_searcher()?.document(name)?;
        let is_in_doubt = match blocks.as_ref().map(|blocks| &blocks[0].header) {
            Some(header) => self.is_in_doubt(&header.id, header.path.is_empty(), !header.is_converted),
            None => !self.could_have(name, is_record) || self.is_in_doubt(name, is_record, false),
        };
        Ok(Served { blocks, is_in_doubt })
    }
}

pub struct Served {
    /// `None` if there is no such document.
    pub blocks: Option<Vec<Block>>,
    /// The document's source is behind, broken or another process's, so `blocks` may be out of date.
    pub is_in_doubt: bool,
}
