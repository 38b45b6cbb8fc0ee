//! Gathers the indexes that a call sees into one searcher.

use std::{sync::Arc, time::Duration};

use anyhow::Result;

use super::{
    health::{self, SourceState},
    part::Part,
    view::View,
};
use crate::{
    contracts::{CallError, Kind, RetrievalRequest},
    retrieval::{History, IndexReader, Indexes, Searcher, opensearch::ClusterReader},
    support::text::first_chars,
};

const NO_SOURCE: &str = "There are no documents to search. Start boop in a git checkout, or name a corpus.";

const NO_HISTORY: &str = "There are no commits to search: no local source is in a git checkout, or `history` is off.";
/// How long a question about files waits for a few new commits to be indexed, or for another process to index many.
const HISTORY_WAIT: Duration = Duration::from_secs(1);
/// A model reads no more of a query than this.
const MAX_EMBEDDED_CHARS: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Searched {
    Everything,
    Documents,
    GraphAndMemories,
}

impl View<'_> {
    /// A searcher of everything, by words and, if that is turned on, by the meaning of the request's query.
    pub fn searcher_for(&self, request: &RetrievalRequest) -> Result<Searcher<'_>> {
        let query = first_chars(&request.query, MAX_EMBEDDED_CHARS);
        if request.kind == Some(Kind::Commit) {
            let searcher = self.searcher(Searched::Documents)?;
            return Ok(Searcher { history: self.whole_history(), ..searcher });
        }
        let history =
            self.workspace.history.as_ref().filter(|_| request.kind.is_none_or(|kind| kind == Kind::Document));
        // The history then reloads while this call waits for the corpus.
        history.inspect(|history| history.wake());
        let mut searcher = self.searcher(Searched::Everything)?;
        searcher.indexes.arrivals = Some(self);
        if let Some(history) = history.map(|history| history.load_if_quick(&self.deadline.at_most(HISTORY_WAIT))) {
            // Damage is the same on every call, and costs an answer about files next to nothing.
            let gaps = history.gaps().into_iter().take(usize::from(history.is_loading()));
            searcher.history =
                History { gaps: gaps.collect(), reader: history.copy.map(|copy| copy.reader.clone() as _) };
        }
        if let Some(embeddings) = &self.workspace.embeddings {
            embeddings.add_meaning(&mut searcher, query, &self.deadline)?;
        }
        Ok(searcher)
    }

    /// The history, however long that takes to load.
    pub fn whole_history(&self) -> History {
        match self.workspace.history.as_ref().map(|history| history.load(&self.deadline)) {
            Some(history) => {
                History { gaps: history.gaps(), reader: history.copy.map(|copy| copy.reader.clone() as _) }
            }
            None => History { reader: None, gaps: vec![NO_HISTORY.to_owned()] },
        }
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
            indexes: Indexes { analyzer: &workspace.analyzer, readers, hidden, meaning: None, arrivals: None },
            history: History::default(),
            corpus: &workspace.files,
            stale: states.iter().any(SourceState::is_stale),
            gaps,
        })
    }
}
