//! Lends a view's parts to `memory`, which lies below the workspace and so cannot name a view.

use std::sync::Arc;

use anyhow::Result;

use super::{Workspace, damage::retry_on_damage, health, searching::Searched, view::View};
use crate::{
    contracts::{CallError, ContextDocument, RetrievalRequest},
    corpus::{Corpus, SourceKind},
    graph::Compiled,
    memory::{Annotator, Entries, Served, Store, Surroundings},
    retrieval::{Analyzer, Arrivals, Searcher, tantivy::TantivyReader},
};

/// `document` and `search_memories` retry on damage themselves, since their callers go on after an error.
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
        let blocks = retry_on_damage(self, |view| view.searcher(Searched::Documents)?.document(name))?;
        let is_in_doubt = match blocks.as_ref().map(|blocks| &blocks[0].header) {
            Some(header) => self.is_in_doubt(&header.id, header.path.is_empty(), !header.is_converted),
            None => !could_have(self.workspace, name, is_record) || self.is_in_doubt(name, is_record, false),
        };
        Ok(Served { blocks, is_in_doubt })
    }

    fn likely_homes(&self, from: &str, cue: &str, is_defined: bool, text: &str) -> Result<Vec<String>> {
        retry_on_damage(self, |view| view.searcher(Searched::Documents)?.likely_homes(from, cue, is_defined, text))
    }

    fn search_memories(&self, request: &RetrievalRequest) -> Result<Vec<ContextDocument>> {
        retry_on_damage(self, |view| Ok(view.searcher(Searched::GraphAndMemories)?.search(request)?.results))
    }

    fn unknown_document(&self, name: &str) -> Result<String> {
        self.searcher(Searched::Documents)?.unknown_document(name)
    }

    fn add_meaning(&self, searcher: &mut Searcher, query: &str) -> Result<()> {
        self.workspace.embeddings.iter().try_for_each(|service| service.add_meaning(searcher, query, &self.deadline))
    }

    fn gaps(&self) -> Vec<String> {
        health::gaps(&self.shortfalls())
    }
}

/// Whether one of this process's sources could hold the document `id`. Others on the same journal may have more.
fn could_have(workspace: &Workspace, id: &str, is_record: bool) -> bool {
    let corpus = &workspace.files;
    let has_records =
        || corpus.sources.iter().any(|source| SourceKind::of(&source.location.path) == SourceKind::Records);
    workspace.cluster.is_some() || if is_record { has_records() } else { corpus.source_of(id).is_some() }
}

impl Arrivals for View<'_> {
    fn memories_moved_to(&self, id: &str, text: &str) -> Vec<String> {
        let Ok(entries) = self.entries() else { return Vec::new() };
        let moved = Annotator::new(self).moved_to(entries, id, text, &|memory| entries.find_live(memory).is_some());
        moved.into_iter().map(str::to_owned).collect()
    }
}
