//! Keeps a tantivy index in step with the corpus.

use std::{path::Path, sync::Arc};

use anyhow::Result;

use super::store::{Commit, Store};
use crate::{
    cache::{self, Derived, FolderWatch, Progress, Refresh},
    corpus::{Corpus, CorpusReport, Discard, Listing, Manifest, SourceKind},
    retrieval::{BlockBuilder, IndexReader},
};

/// Enough for 100,000 documents to be one segment, which is the quickest to search.
const WRITER_HEAP: usize = 200 << 20;

pub struct CorpusView {
    pub reader: Arc<dyn IndexReader>,
    pub report: CorpusReport,
}

pub struct CorpusIndex {
    corpus: Corpus,
    builder: BlockBuilder,
    store: Store,
    commit: Option<Commit<Manifest>>,
    /// A command that answers once has no use for file events.
    wants_events: bool,
    watch: Option<FolderWatch>,
    source_is_missing: bool,
}

impl CorpusIndex {
    pub fn new(corpus: Corpus, builder: BlockBuilder, cache_root: &Path, wants_events: bool) -> Self {
        let store = Store::new(
            cache::folder_for(cache_root, "corpus", &(&corpus, builder.index_chars, builder.analyzer.language())),
            WRITER_HEAP,
        );
        Self { corpus, builder, store, commit: None, wants_events, watch: None, source_is_missing: false }
    }

    /// What an update would report, and whether the index needs none. Writes nothing.
    pub fn inspect(&self) -> Result<(CorpusReport, bool)> {
        let listings = self.corpus.list(&mut |_| {});
        let mut manifest = self.store.open::<Manifest>().map(|commit| commit.notes).unwrap_or_default();
        let is_current = manifest.matches(&listings);
        manifest.update(&listings, &mut Discard, &Progress::default())?;
        Ok((manifest.report(&self.corpus, &listings), is_current))
    }

    fn list(&mut self, job: &Refresh) -> Vec<Listing> {
        self.corpus.list(&mut |folder| {
            if self.wants_events {
                let start = || {
                    let corpus = self.corpus.clone();
                    FolderWatch::new(move |path| corpus.is_affected_by(path), job.nudge.clone())
                };
                self.watch.get_or_insert_with(start).add(folder);
            }
        })
    }

    /// Catches up with other processes' commits, and tells whether there were any.
    fn reopen(&mut self) -> bool {
        if self.commit.as_ref().is_some_and(|commit| self.store.is_latest(commit)) {
            return false;
        }
        self.commit = self.store.open();
        self.commit.is_some()
    }

    fn view_if_current(&self, listings: &[Listing]) -> Option<CorpusView> {
        self.commit.as_ref().filter(|commit| commit.notes.matches(listings)).map(|commit| self.view(commit, listings))
    }

    fn view(&self, commit: &Commit<Manifest>, listings: &[Listing]) -> CorpusView {
        let mut report = commit.notes.report(&self.corpus, listings);
        report.warnings.extend(self.store.warning());
        report.warnings.extend(self.watch.as_ref().and_then(FolderWatch::failure).cloned());
        CorpusView { reader: commit.reader.clone(), report }
    }
}

impl Derived for CorpusIndex {
    type View = CorpusView;

    fn previous(&mut self) -> Option<CorpusView> {
        self.reopen();
        let unlisted: Vec<_> =
            self.corpus.sources.iter().map(|source| Listing::empty(SourceKind::of(&source.path))).collect();
        self.commit.as_ref().map(|commit| self.view(commit, &unlisted))
    }

    fn refresh(&mut self, job: &Refresh) -> Result<CorpusView> {
        self.reopen();
        let mut listings = self.list(job);
        self.source_is_missing = listings.iter().any(|listing| listing.missing.is_some());
        if let Some(view) = self.view_if_current(&listings).filter(|_| !job.rebuild) {
            return Ok(view);
        }
        let _turn = self.store.lock();
        // Whoever wrote meanwhile may have seen newer files than this listing has.
        if self.reopen() {
            listings = self.list(job);
        }
        if let Some(view) = self.view_if_current(&listings).filter(|_| !job.rebuild) {
            return Ok(view);
        }
        let base = self.commit.as_ref().filter(|_| !job.rebuild);
        let commit = self.store.write(base, self.builder.clone(), |sink| {
            let mut manifest = base.map(|commit| commit.notes.clone()).unwrap_or_default();
            manifest.update(&listings, sink, &job.progress)?;
            Ok(manifest)
        })?;
        let view = self.view(&commit, &listings);
        self.commit = Some(commit);
        Ok(view)
    }

    fn needs_polling(&self) -> bool {
        self.source_is_missing || self.watch.as_ref().is_some_and(|watch| watch.failure().is_some())
    }
}
