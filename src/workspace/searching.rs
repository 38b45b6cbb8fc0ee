//! Gathers the indexes that a call sees into one searcher.

use std::sync::Arc;

use anyhow::Result;

use super::{
    health::{self, SourceState},
    part::Part,
    view::View,
};
use crate::{
    contracts::CallError,
    retrieval::{IndexReader, Indexes, Searcher, opensearch::ClusterReader},
};

const NO_SOURCE: &str = "There are no documents to search. Start boop in a git checkout, or name a corpus.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Searched {
    Everything,
    Documents,
    GraphAndMemories,
}

impl View<'_> {
    /// A searcher of everything, by words and, if that is turned on, by the meaning of `query`.
    pub fn searcher_for(&self, query: &str) -> Result<Searcher<'_>> {
        let mut searcher = self.searcher(Searched::Everything)?;
        if let Some(embeddings) = &self.workspace.embeddings {
            embeddings.add_meaning(&mut searcher, query, &self.deadline)?;
        }
        Ok(searcher)
    }

    /// A searcher by words alone. A first index that is not ready is an error, and a broken source is only a gap.
    pub fn searcher(&self, searched: Searched) -> Result<Searcher<'_>> {
        let workspace = self.workspace;
        let has_documents = searched != Searched::GraphAndMemories;
        let has_graph = searched != Searched::Documents;
        if has_graph && let Some(snapshot) = &workspace.snapshot {
            // The snapshot then reloads while this call waits for the corpus.
            snapshot.wake();
        }
        let mut readers = Vec::<Arc<dyn IndexReader>>::new();
        if has_documents && let Some(corpus) = self.loaded_corpus() {
            let copy = corpus.require()?;
            readers.extend(copy.reader.clone().filter(|_| copy.report.documents() > 0).map(|reader| reader as _));
        }
        if has_documents && let Some(cluster) = &workspace.cluster {
            readers.push(Arc::new(ClusterReader::new(cluster.clone(), self.deadline.clone())));
        }
        if has_graph && let Some(snapshot) = self.loaded_snapshot() {
            match snapshot.require() {
                Ok(copy) => readers.extend(copy.reader.clone().map(|reader| reader as _)),
                Err(error) if snapshot.is_loading() => return Err(error.into()),
                Err(_) => {}
            }
        }
        let entries = has_graph.then(|| self.entries().ok()).flatten();
        if let Some(entries) = entries.filter(|entries| entries.overlay.node_numbers() > 0) {
            readers.push(Arc::new(workspace.memory.index.reader(entries.clone())));
        }

        let states = self.shortfalls();
        // With nothing at all to search, even an answer with gaps would pass for "no results".
        if let Some(problem) = states.iter().find_map(SourceState::outage).filter(|_| readers.is_empty()) {
            return Err(CallError::Unavailable(problem).into());
        }
        let mut gaps = health::gaps(&states);
        let has_source = workspace.settings.has_something_to_search() || workspace.settings.named_journal.is_some();
        gaps.extend((has_documents && !has_source).then(|| NO_SOURCE.to_owned()));
        let hidden = entries.map(|entries| &entries.superseded_elsewhere);
        Ok(Searcher {
            indexes: Indexes { analyzer: &workspace.analyzer, readers, hidden, meaning: None },
            corpus: &workspace.files,
            stale: states.iter().any(SourceState::is_stale),
            gaps,
        })
    }
}
