//! Keeps a tantivy index in step with the corpus.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;

use super::{
    corpus_lister::CorpusLister,
    grace::GracePeriod,
    reloadable::{POLL, Reload, Reloadable, SourceCopy},
    run_mode::RunMode,
    watch::FolderWatch,
};
use crate::{
    config::Settings,
    corpus::{self, ConversionQueue, Corpus, CorpusReport, Listing, Manifest, RecordLedger, SourceKind},
    retrieval::{
        Analyzer, BlockBuilder,
        tantivy::{Commit, Comparison, IndexStore, TantivyReader},
    },
    support::{files, parallel, text::counted},
};

/// This file in an index's folder names the cached conversions that the index uses, so that they do not expire.
pub const CONVERSION_LIST: &str = "conversions";
/// With this heap 100,000 documents make one segment, and one segment is the quickest to search.
const WRITER_HEAP: usize = 200 << 20;
/// How often a server lists the corpus anyway: changes from another machine, a hard link or a mapping raise no event.
const SLOW_CHECK: Duration = Duration::from_secs(10);

pub struct CorpusCopy {
    /// `None` if the corpus was only inspected, and its index is yet to be built or updated.
    pub reader: Option<Arc<TantivyReader>>,
    pub report: CorpusReport,
}

impl SourceCopy for CorpusCopy {
    fn reader(&self) -> Option<&Arc<TantivyReader>> {
        self.reader.as_ref()
    }
}

pub struct CorpusIndexer {
    lister: CorpusLister,
    builder: BlockBuilder,
    folder: PathBuf,
    store: IndexStore<Manifest>,
}

impl CorpusIndexer {
    /// `None` if there are no documents to index on this machine.
    pub fn of(corpus: &Corpus, settings: &Settings, analyzer: &Analyzer, mode: RunMode) -> Option<Self> {
        if settings.corpus.is_empty() || settings.adapters.opensearch.is_some() {
            return None;
        }
        let key = corpus
            .cache_key()
            .with("converters", corpus::CONVERTER_VERSION)
            .with("language", analyzer.language().name())
            .with("index_chars", settings.index_chars.unwrap_or(0).to_le_bytes());
        let folder = key.folder_in(&settings.index_dir);
        Some(Self {
            lister: CorpusLister::new(corpus.clone(), mode),
            builder: BlockBuilder { analyzer: analyzer.clone(), index_chars: settings.index_chars },
            store: IndexStore::new(folder.clone(), WRITER_HEAP),
            folder,
        })
    }

    /// Returns what an update would report, and builds nothing.
    pub fn inspect(mut self) -> Result<CorpusCopy> {
        let corpus = &self.lister.corpus;
        let mut listings = corpus.list(&mut |_, _| {});
        self.lister.mark_overdue(&mut listings, &mut GracePeriod::new(self.cache_folder()));
        self.store.open();
        match self.store.commit.as_ref().filter(|commit| commit.notes.matches(&listings)) {
            Some(commit) => Ok(self.copy(commit, &listings)),
            None => Ok(CorpusCopy { reader: None, report: corpus.survey(self.base(), &mut listings)? }),
        }
    }

    /// What the index has, if an update can build on that.
    fn base(&self) -> Option<(Manifest, RecordLedger)> {
        Some((self.store.commit.as_ref()?.notes.clone(), self.store.details()?))
    }

    /// Returns the listings that the index is now in step with.
    fn update(&mut self, job: &mut Reload) -> Result<Vec<Listing>> {
        let conversions = self.lister.corpus.conversions.clone();
        if job.rebuild {
            conversions.forget_unfinished();
        }
        let comparison = self.store.lock_if_behind(|commit| {
            let indexed = commit.filter(|_| !job.rebuild).map(|commit| &commit.notes);
            let listings = self.lister.list(indexed.unwrap_or(&Manifest::default()), job);
            if indexed.is_some_and(|manifest| manifest.matches(&listings)) {
                return Comparison::Current(listings);
            }
            if job.is_slow_check {
                // No event has announced this change, so calls would not wait for the update otherwise.
                (job.nudge)(None);
            }
            Comparison::Behind(listings)
        });
        let (listings, lock) = match comparison {
            Comparison::Current(listings) => return Ok(listings),
            Comparison::Behind(behind) => behind,
        };
        let base = self.base().filter(|_| !job.rebuild);
        let is_incremental = base.is_some();
        // One thread that indexes keeps up with about four that read files.
        let writers = (*parallel::CORES / 4).clamp(1, 4);
        let replaced = self.store.write(&lock, is_incremental, self.builder.clone(), writers, |sink| {
            let (mut manifest, mut ledger) = base.unwrap_or_default();
            corpus::update(&mut manifest, &mut ledger, &listings, &conversions, sink, job.progress)?;
            Ok((manifest, ledger))
        })?;
        if let Some(commit) = &self.store.commit {
            list_conversions(&self.folder, &commit.notes);
        }
        if let Some(replaced) = replaced.filter(|_| is_incremental) {
            job.files_read_again = self.lister.files_read_again(&replaced.notes, &listings);
        }
        Ok(listings)
    }

    fn copy(&self, commit: &Commit<Manifest>, listings: &[Listing]) -> CorpusCopy {
        let mut report = CorpusReport::new(&self.lister.corpus, &commit.notes, listings);
        report.conversion_obstacle = self.lister.conversions.as_ref().and_then(ConversionQueue::obstacle);
        if let Some(cause) = &report.conversion_obstacle {
            let warning = format!("{} cannot be converted, as {cause}", counted(report.converting(), "file"));
            report.warnings.push(warning);
        }
        report.warnings.extend(self.store.warning());
        report.warnings.extend(self.lister.watch.as_ref().and_then(FolderWatch::failure).cloned());
        CorpusCopy { reader: Some(commit.reader.clone()), report }
    }
}

impl Reloadable for CorpusIndexer {
    type Copy = CorpusCopy;

    fn checked_paths(&self) -> Vec<PathBuf> {
        self.lister.corpus.unwatched_paths()
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        Some(self.folder.clone())
    }

    fn previous(&mut self) -> Option<CorpusCopy> {
        self.store.open();
        let sources = self.lister.corpus.sources.iter();
        let unlisted: Vec<_> = sources.map(|source| Listing::empty(SourceKind::of(&source.location.path))).collect();
        Some(self.copy(self.store.commit.as_ref()?, &unlisted))
    }

    fn reload(&mut self, job: &mut Reload) -> Result<CorpusCopy> {
        let listings = self.update(job)?;
        let commit = self.store.commit.as_ref().expect("an update leaves a commit");
        let copy = self.copy(commit, &listings);
        let CorpusLister { mode, watch, listing_time, .. } = &self.lister;
        // The longer a corpus takes to list, the less often it is listed without cause.
        if watch.as_ref().is_some_and(|watch| watch.failure().is_some()) {
            job.trusted_for = Some(POLL);
        } else if copy.report.faults.iter().any(|fault| fault.is_retryable) {
            job.trusted_for = Some(POLL.max(*listing_time * 20));
        }
        job.slow_check_after = (*mode == RunMode::Server).then(|| SLOW_CHECK.max(*listing_time * 100));
        if let Some(watch) = watch {
            watch.set_skipped(commit.notes.skipped_files(&listings));
        }
        Ok(copy)
    }
}

/// Writes [`CONVERSION_LIST`]. A failure is ignored, since the conversions then only expire sooner.
fn list_conversions(index_folder: &Path, manifest: &Manifest) {
    let list: String = manifest.conversion_entries().flat_map(|name| [name, "\n"]).collect();
    let file = index_folder.join(CONVERSION_LIST);
    if fs::read_to_string(&file).unwrap_or_default() != list {
        files::replace(&file.into(), |mut draft| draft.write_all(list.as_bytes())).ok();
    }
}
