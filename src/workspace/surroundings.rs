//! Lends a view's parts to `memory`, which lies below the workspace and so cannot name a view.

use std::sync::Arc;

use anyhow::Result;

use super::{health, searching::Searched, view::View};
use crate::{
    contracts::CallError,
    corpus::{Corpus, SourceKind},
    graph::Compiled,
    memory::{Entries, Store, Surroundings},
    retrieval::{Analyzer, Searcher, tantivy::TantivyReader},
};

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

    fn documents_searcher(&self) -> Result<Searcher<'_>> {
        self.searcher(Searched::Documents)
    }

    fn memories_searcher(&self) -> Result<Searcher<'_>> {
        self.searcher(Searched::Graph)
    }

    fn add_meaning(&self, searcher: &mut Searcher, query: &str) -> Result<()> {
        self.workspace.embeddings.iter().try_for_each(|service| service.add_meaning(searcher, query, &self.deadline))
    }

    fn could_have(&self, id: &str, is_record: bool) -> bool {
        let corpus = &self.workspace.files;
        let has_records =
            || corpus.sources.iter().any(|source| SourceKind::of(&source.location.path) == SourceKind::Records);
        self.workspace.cluster.is_some() || if is_record { has_records() } else { corpus.source_of(id).is_some() }
    }

    fn is_in_doubt(&self, id: &str, is_record: bool, is_served_verbatim: bool) -> bool {
        self.shortfalls().iter().any(|state| state.casts_doubt_on(id, is_record, is_served_verbatim))
    }

    fn gaps(&self) -> Vec<String> {
        health::gaps(&self.shortfalls())
    }
}
