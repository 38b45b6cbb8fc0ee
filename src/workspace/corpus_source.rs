//! Keeps a tantivy index in step with the corpus.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    grace::GracePeriod,
    run_mode::RunMode,
    source::{Job, POLL, Source},
    watch::FolderWatch,
};
use crate::{
    config::Settings,
    corpus::{
        self, ConversionPlan, ConversionQueue, Corpus, CorpusReport, Discard, Listing, Manifest, RecordLedger,
        SourceKind,
    },
    retrieval::{
        Analyzer, BlockBuilder,
        tantivy::{Commit, IndexStore, TantivyReader},
    },
    support::{
        cache::{Progress, Stamp},
        files, threads,
    },
};

/// In an index's folder: the stored conversions that a rebuild of it would need, a name on each line.
pub const CONVERSION_LIST: &str = "conversions";
/// Enough for 100,000 documents to be one segment, which is the quickest to search.
const WRITER_HEAP: usize = 200 << 20;
/// Some changes raise no event: those made from another machine, or through a hard link or a mapping.
const SLOW_CHECK: Duration = Duration::from_secs(10);
/// More changed files than this are a checkout or a sync, rather than files that are always changing.
const MAX_PACED: usize = 100;
/// How long a server holds an update back for new files to be converted. Most take far less.
const CONVERSION_WAIT: Duration = Duration::from_millis(400);
/// Calls wait for an update, so a server takes in only about this much converted text with each.
const CONVERTED_BYTES: usize = 6 << 20;

pub struct CorpusCopy {
    /// `None` if the corpus was only inspected, and its index is yet to be built or updated.
    pub reader: Option<Arc<TantivyReader>>,
    pub report: CorpusReport,
}

pub struct CorpusSource {
    corpus: Corpus,
    builder: BlockBuilder,
    folder: PathBuf,
    store: IndexStore,
    commit: Option<Commit<Manifest>>,
    mode: RunMode,
    watch: Option<FolderWatch>,
    backlog: Option<ConversionQueue>,
    listing_time: Duration,
}

impl CorpusSource {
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
            corpus: corpus.clone(),
            builder: BlockBuilder { analyzer: analyzer.clone(), index_chars: settings.index_chars },
            store: IndexStore::new(folder.clone(), WRITER_HEAP),
            folder,
            commit: None,
            mode,
            watch: None,
            backlog: None,
            listing_time: Duration::ZERO,
        })
    }

    /// A command that answers once has no need to hear of changes.
    fn follows_changes(&self) -> bool {
        self.mode == RunMode::Server
    }

    /// What an update would report. Builds nothing.
    pub fn inspect(mut self) -> Result<CorpusCopy> {
        let mut listings = self.corpus.list(&mut |_, _| {});
        self.mark_overdue(&mut listings, &mut GracePeriod::new(self.cache_folder()));
        self.reopen();
        let nothing = Manifest::default();
        for file in self.commit.as_ref().map_or(&nothing, |commit| &commit.notes).to_convert(&mut listings) {
            file.conversion = ConversionPlan::UseStored;
        }
        if let Some(commit) = self.commit.as_ref().filter(|commit| commit.notes.matches(&listings)) {
            return Ok(self.copy(commit, &listings));
        }
        let (mut manifest, mut ledger) =
            self.base().map(|(commit, ledger)| (commit.notes.clone(), ledger)).unwrap_or_default();
        corpus::update(
            &mut manifest,
            &mut ledger,
            &listings,
            &self.corpus.conversions,
            &Discard,
            &Progress::default(),
        )?;
        Ok(CorpusCopy { reader: None, report: CorpusReport::new(&self.corpus, &manifest, &listings) })
    }

    fn list(&mut self, job: &mut Job) -> Vec<Listing> {
        let start = Instant::now();
        let follows_changes = self.follows_changes();
        let mut listings = self.corpus.list(&mut |folder, selection| {
            if follows_changes {
                self.watch.get_or_insert_with(|| FolderWatch::new(job.nudge.clone())).add(folder, selection);
            }
        });
        if let Some(watch) = &mut self.watch {
            watch.end_listing();
        }
        self.listing_time = start.elapsed();
        self.mark_overdue(&mut listings, job.grace);
        self.hold_back_busy_files(&mut listings, job);
        self.convert(&mut listings, job);
        listings
    }

    /// A command waits for every conversion. A server defers the files that are not ready, and is nudged when they are.
    fn convert(&mut self, listings: &mut [Listing], job: &Job) {
        let nothing = Manifest::default();
        let indexed = self.commit.as_ref().filter(|_| !job.rebuild).map_or(&nothing, |commit| &commit.notes);
        let mut files = indexed.to_convert(listings);
        if self.mode == RunMode::Hook {
            return files.into_iter().for_each(|file| file.conversion = ConversionPlan::Defer);
        }
        let (patience, max_text_bytes) =
            if self.follows_changes() { (CONVERSION_WAIT, CONVERTED_BYTES) } else { (Duration::MAX, usize::MAX) };
        let nudge = Some(job.nudge.clone()).filter(|_| self.follows_changes());
        let announce = move || nudge.iter().for_each(|nudge| nudge(None));
        let backlog =
            self.backlog.get_or_insert_with(|| ConversionQueue::new(self.corpus.conversions.clone(), announce));
        if backlog.set(&files) {
            backlog.wait(patience, job.progress);
        }
        if backlog.defer(&mut files, max_text_bytes) {
            (job.nudge)(None);
        }
    }

    fn mark_overdue(&self, listings: &mut [Listing], grace: &mut GracePeriod) {
        for (source, listing) in self.corpus.sources.iter().zip(listings) {
            listing.is_overdue = grace.is_overdue(&source.location.path, listing.missing.is_some());
        }
    }

    /// Lists a busy file whose turn has not come as it was when it was last read.
    fn hold_back_busy_files(&self, listings: &mut [Listing], job: &Job) {
        let Some(commit) = self.commit.as_ref().filter(|_| !job.busy_files.is_empty() && !job.rebuild) else { return };
        for (place, (source, listing)) in self.corpus.sources.iter().zip(listings).enumerate() {
            for (id, file) in &mut listing.files {
                let path = if listing.kind == SourceKind::Folder { &file.location.path } else { &source.location.path };
                if job.busy_files.get(path) == Some(&false) {
                    file.stamp = commit.notes.stamp_of(place, id).unwrap_or(file.stamp);
                }
            }
        }
    }

    /// The files that an update of `old` has just read again. A change to a source that is one file is promised to show
    /// in the next call, so such a file counts only if it changes faster than it can be read.
    fn files_to_pace(&self, old: &Manifest, listings: &[Listing]) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for (place, (source, listing)) in self.corpus.sources.iter().zip(listings).enumerate() {
            for (_, file) in listing.files.iter().filter(|(id, file)| old.stamp_of(place, id) != Some(file.stamp)) {
                if listing.kind == SourceKind::Folder {
                    paths.push(file.location.path.clone());
                } else if Stamp::of(&file.location.path) != Some(file.stamp) {
                    paths.push(source.location.path.clone());
                }
            }
        }
        if paths.len() > MAX_PACED { Vec::new() } else { paths }
    }

    /// Catches up with other processes' commits, and tells whether there were any.
    fn reopen(&mut self) -> bool {
        if self.commit.as_ref().is_some_and(|commit| self.store.is_latest(commit)) {
            return false;
        }
        self.commit = self.store.open();
        self.commit.is_some()
    }

    /// What an update can build on.
    fn base(&self) -> Option<(&Commit<Manifest>, RecordLedger)> {
        let commit = self.commit.as_ref()?;
        Some((commit, self.store.details_of(commit).ok()?))
    }

    /// Gives the listings that the commit is now in step with.
    fn update(&mut self, job: &mut Job) -> Result<Vec<Listing>> {
        let is_current = |source: &Self, listings: &[Listing], job: &Job| {
            !job.rebuild && source.commit.as_ref().is_some_and(|commit| commit.notes.matches(listings))
        };
        if job.rebuild {
            self.corpus.conversions.forget_unfinished();
        }
        self.store.retry_disk();
        self.reopen();
        let mut listings = self.list(job);
        if is_current(self, &listings, job) {
            return Ok(listings);
        }
        if job.is_slow_check {
            // No call knows of this change, so none would wait for it.
            (job.nudge)(None);
        }
        let _turn = self.store.lock();
        // Whoever wrote meanwhile may have seen newer files than this listing has.
        if self.reopen() {
            listings = self.list(job);
        }
        if is_current(self, &listings, job) {
            return Ok(listings);
        }
        let (base, ledger) = self.base().filter(|_| !job.rebuild).unzip();
        // One thread that indexes keeps up with about four that read files.
        let writers = (threads::cores() / 4).clamp(1, 4);
        let commit = self.store.write(base, self.builder.clone(), writers, |sink| {
            let mut manifest = base.map(|commit| commit.notes.clone()).unwrap_or_default();
            let mut ledger = ledger.unwrap_or_default();
            corpus::update(&mut manifest, &mut ledger, &listings, &self.corpus.conversions, sink, job.progress)?;
            Ok((manifest, ledger))
        })?;
        if let Some(base) = base {
            job.files_read_again = self.files_to_pace(&base.notes, &listings);
        }
        list_conversions(&self.folder, &commit.notes);
        self.commit = Some(commit);
        Ok(listings)
    }

    fn copy(&self, commit: &Commit<Manifest>, listings: &[Listing]) -> CorpusCopy {
        let mut report = CorpusReport::new(&self.corpus, &commit.notes, listings);
        report.conversion_obstacle = self.backlog.as_ref().and_then(ConversionQueue::obstacle);
        if let Some(cause) = &report.conversion_obstacle {
            report
                .warnings
                .push(format!("{} PDF, Office or other files are left out, as {cause}", report.converting()));
        }
        report.warnings.extend(self.store.warning());
        report.warnings.extend(self.watch.as_ref().and_then(FolderWatch::failure).cloned());
        CorpusCopy { reader: Some(commit.reader.clone()), report }
    }
}

impl Source for CorpusSource {
    type Copy = CorpusCopy;

    fn checked_paths(&self) -> Vec<PathBuf> {
        self.corpus.unwatched_paths()
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        Some(self.folder.clone())
    }

    fn is_intact(copy: &CorpusCopy) -> bool {
        copy.reader.as_ref().is_none_or(|reader| reader.verified.are_intact())
    }

    fn previous(&mut self) -> Option<CorpusCopy> {
        self.commit = self.store.open();
        let unlisted: Vec<_> =
            self.corpus.sources.iter().map(|source| Listing::empty(SourceKind::of(&source.location.path))).collect();
        self.commit.as_ref().map(|commit| self.copy(commit, &unlisted))
    }

    fn reload(&mut self, job: &mut Job) -> Result<CorpusCopy> {
        let listings = self.update(job)?;
        let commit = self.commit.as_ref().expect("an update leaves a commit");
        let copy = self.copy(commit, &listings);
        // The larger a corpus, the less often it is listed on the off chance.
        if self.watch.as_ref().is_some_and(|watch| watch.failure().is_some()) {
            job.trusted_for = Some(POLL);
        } else if copy.report.faults.iter().any(|fault| fault.is_retryable) {
            job.trusted_for = Some(POLL.max(self.listing_time * 20));
        }
        job.slow_check_after = self.follows_changes().then(|| SLOW_CHECK.max(self.listing_time * 100));
        if let Some(watch) = &self.watch {
            watch.set_skipped(commit.notes.skipped_files(&listings));
        }
        Ok(copy)
    }
}

/// Without the list, the conversions only expire sooner.
fn list_conversions(index_folder: &Path, manifest: &Manifest) {
    let list: String = manifest.conversion_entries().flat_map(|name| [name, "\n"]).collect();
    let file = index_folder.join(CONVERSION_LIST);
    if fs::read_to_string(&file).unwrap_or_default() != list {
        files::replace(&file.into(), |mut draft| draft.write_all(list.as_bytes())).ok();
    }
}
