//! A view as memories see it.

use std::sync::Arc;

use anyhow::Result;

use super::{
    health,
    view::{Searched, View},
};
use crate::{
    contracts::{CallError, ContextDocument, RetrievalRequest},
    corpus::{Corpus, SourceKind},
    graph::Compiled,
    memory::{Entries, Recall, Recalled, Served, Store, Surroundings},
    retrieval::{Analyzer, Searcher, tantivy::TantivyReader},
};

impl View<'_> {
    pub fn recall(&self, recall: &Recall) -> Result<Recalled> {
        self.mending_damage(|view| recall.run(view))
    }

    /// Whether the index may be behind the document `id`, among the parts that this call has looked at.
    pub fn is_in_doubt(&self, id: &str, is_record: bool, is_served_verbatim: bool) -> bool {
        self.shortfalls().iter().any(|state| state.casts_doubt_on(id, is_record, is_served_verbatim))
    }

    /// Another process on the same journal may have sources that this one lacks.
    fn could_have(&self, id: &str, is_record: bool) -> bool {
        let corpus = &self.workspace.files;
        let has_records =
            || corpus.sources.iter().any(|source| SourceKind::of(&source.location.path) == SourceKind::Records);
        self.workspace.cluster.is_some() || if is_record { has_records() } else { corpus.source_of(id).is_some() }
    }
}

impl Surroundings for View<'_> {
    fn store(&self) -> &Store {
        &self.workspace.memory
    }

    fn entries(&self) -> Result<&Arc<Entries>, CallError> {
        View::entries(self)
    }

    fn analyzer(&self) -> &Analyzer {
        &self.workspace.analyzer
    }

    fn indexed_snapshot(&self) -> Option<(&Compiled, Option<Arc<TantivyReader>>)> {
        let copy = self.loaded_snapshot()?.copy.as_deref()?;
        Some((&copy.compiled, copy.reader.clone()))
    }

    fn corpus(&self) -> &Corpus {
        &self.workspace.files
    }

    fn document(&self, name: &str, is_record: bool) -> Result<Served> {
        let blocks = self.with_searcher_of(Searched::Documents, |searcher| searcher.document(name))?;
        let is_in_doubt = match blocks.as_ref().map(|blocks| &blocks[0].header) {
            Some(header) => self.is_in_doubt(&header.id, header.path.is_empty(), !header.is_converted),
            None => !self.could_have(name, is_record) || self.is_in_doubt(name, is_record, false),
        };
        Ok(Served { blocks, is_in_doubt })
    }

    fn unknown_document(&self, name: &str) -> Result<String> {
        self.with_searcher_of(Searched::Documents, |searcher| searcher.unknown_document(name))
    }

    fn search_memories(&self, request: &RetrievalRequest) -> Result<Vec<ContextDocument>> {
        Ok(self.with_searcher_of(Searched::Graph, |searcher| searcher.search(request))?.results)
    }

    fn by_meaning(&self, query: &str, searcher: Searcher, ask: &mut dyn FnMut(&Searcher) -> Result<()>) -> Result<()> {
        self.with_meaning(query, searcher, ask)
    }

    fn gaps(&self) -> Vec<String> {
        health::gaps(&self.shortfalls())
    }
}
