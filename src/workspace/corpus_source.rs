//! Keeps a tantivy index in step with the corpus.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;

use super::{
    grace::Grace,
    source::{Job, Source},
};
use crate::{
    cache::{FolderWatch, Progress},
    config::Settings,
    corpus::{self, Corpus, CorpusReport, Discard, Listing, Manifest, SourceKind},
    retrieval::{
        Analyzer, BlockBuilder, IndexReader,
        tantivy::{Commit, Store},
    },
};

/// Enough for 100,000 documents to be one segment, which is the quickest to search.
const WRITER_HEAP: usize = 200 << 20;

pub struct CorpusCopy {
    /// `None` if the corpus was only inspected, and its index is yet to be built or updated.
    pub reader: Option<Arc<dyn IndexReader>>,
    pub report: CorpusReport,
}

pub struct CorpusSource {
    corpus: Corpus,
    builder: BlockBuilder,
    folder: PathBuf,
    store: Store,
    commit: Option<Commit<Manifest>>,
    /// A command that answers once has no use for file events.
    wants_events: bool,
    watch: Option<FolderWatch>,
}

impl CorpusSource {
    /// `None` if there are no documents to index on this machine.
    pub fn of(settings: &Settings, analyzer: &Analyzer, wants_events: bool) -> Option<Self> {
        if settings.corpus.is_empty() || settings.adapters.opensearch.is_some() {
            return None;
        }
        let corpus = Corpus::new(settings.corpus.clone(), &settings.own_paths());
        let key = corpus
            .cache_key()
            .with("language", analyzer.language().name())
            .with("index_chars", settings.index_chars.unwrap_or(0).to_le_bytes());
        let folder = key.folder_in(&settings.index_dir);
        Some(Self {
            corpus,
            builder: BlockBuilder { analyzer: analyzer.clone(), index_chars: settings.index_chars },
            store: Store::new(folder.clone(), WRITER_HEAP),
            folder,
            commit: None,
            wants_events,
            watch: None,
        })
    }

    /// What an update would report. Writes nothing.
    pub fn inspect(&self) -> Result<CorpusCopy> {
        let mut listings = self.corpus.list(&mut |_| {});
        self.mark_overdue(&mut listings, &mut Grace::new(self.cache_folder()));
        let commit = self.store.open::<Manifest>();
        if let Some(commit) = commit.as_ref().filter(|commit| commit.notes.matches(&listings)) {
            return Ok(self.copy(commit, &listings));
        }
        let mut manifest = commit.map(|commit| commit.notes).unwrap_or_default();
        manifest.update(&listings, &mut Discard, &Progress::default())?;
        Ok(CorpusCopy { reader: None, report: manifest.report(&self.corpus, &listings) })
    }

    fn list(&mut self, job: &mut Job) -> Vec<Listing> {
        let mut listings = self.corpus.list(&mut |folder| {
            if self.wants_events {
                let start = || {
                    let corpus = self.corpus.clone();
                    FolderWatch::new(move |path| corpus.is_affected_by(path), job.nudge.clone())
                };
                self.watch.get_or_insert_with(start).add(folder);
            }
        });
        self.mark_overdue(&mut listings, job.grace);
        job.needs_polling = listings.iter().any(|listing| listing.missing.is_some())
            || self.watch.as_ref().is_some_and(|watch| watch.failure().is_some());
        listings
    }

    fn mark_overdue(&self, listings: &mut [Listing], grace: &mut Grace) {
        for (source, listing) in self.corpus.sources.iter().zip(listings) {
            listing.is_overdue = grace.is_overdue(&source.path, listing.missing.is_some());
        }
    }

    /// Catches up with other processes' commits, and tells whether there were any.
    fn reopen(&mut self) -> bool {
        if self.commit.as_ref().is_some_and(|commit| self.store.is_latest(commit)) {
            return false;
        }
        self.commit = self.store.open();
        self.commit.is_some()
    }

    fn copy_if_current(&self, listings: &[Listing]) -> Option<CorpusCopy> {
        self.commit.as_ref().filter(|commit| commit.notes.matches(listings)).map(|commit| self.copy(commit, listings))
    }

    fn copy(&self, commit: &Commit<Manifest>, listings: &[Listing]) -> CorpusCopy {
        let mut report = commit.notes.report(&self.corpus, listings);
        report.warnings.extend(self.store.warning());
        report.warnings.extend(self.watch.as_ref().and_then(FolderWatch::failure).cloned());
        CorpusCopy { reader: Some(commit.reader.clone()), report }
    }
}

impl Source for CorpusSource {
    type Copy = CorpusCopy;

    fn checked_paths(&self) -> Vec<PathBuf> {
        self.corpus.sources.iter().flat_map(corpus::unwatched_paths).collect()
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        Some(self.folder.clone())
    }

    fn previous(&mut self) -> Option<CorpusCopy> {
        self.reopen();
        let unlisted: Vec<_> =
            self.corpus.sources.iter().map(|source| Listing::empty(SourceKind::of(&source.path))).collect();
        self.commit.as_ref().map(|commit| self.copy(commit, &unlisted))
    }

    fn reload(&mut self, job: &mut Job) -> Result<CorpusCopy> {
        self.reopen();
        let mut listings = self.list(job);
        if let Some(copy) = self.copy_if_current(&listings).filter(|_| !job.rebuild) {
            return Ok(copy);
        }
        let _turn = self.store.lock();
        // Whoever wrote meanwhile may have seen newer files than this listing has.
        if self.reopen() {
            listings = self.list(job);
        }
        if let Some(copy) = self.copy_if_current(&listings).filter(|_| !job.rebuild) {
            return Ok(copy);
        }
        let base = self.commit.as_ref().filter(|_| !job.rebuild);
        let commit = self.store.write(base, self.builder.clone(), |sink| {
            let mut manifest = base.map(|commit| commit.notes.clone()).unwrap_or_default();
            manifest.update(&listings, sink, job.progress)?;
            Ok(manifest)
        })?;
        let copy = self.copy(&commit, &listings);
        self.commit = Some(commit);
        Ok(copy)
    }
}
