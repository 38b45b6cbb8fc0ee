//! Lists the corpus's files for an update, and decides which of the changed ones that update is to read.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{grace::GracePeriod, reloadable::Reload, run_mode::RunMode, watch::FolderWatch};
use crate::{
    corpus::{ConversionPlan, ConversionQueue, Corpus, Listing, Manifest, SourceKind},
    support::cache::Stamp,
};

/// More changed files than this are a checkout or a sync, rather than files that are always changing.
const MAX_BUSY_FILES: usize = 100;
/// How long a server holds an update back for new files to be converted. Most take far less.
const CONVERSION_WAIT: Duration = Duration::from_millis(400);
/// Calls wait for an update, so a server takes in only about this much converted text with each.
const CONVERTED_BYTES: usize = 6 << 20;

pub struct CorpusLister {
    pub corpus: Corpus,
    pub mode: RunMode,
    /// Only a server watches folders, since a command answers once.
    pub watch: Option<FolderWatch>,
    pub conversions: Option<ConversionQueue>,
    pub listing_time: Duration,
}

impl CorpusLister {
    pub fn new(corpus: Corpus, mode: RunMode) -> Self {
        Self { corpus, mode, watch: None, conversions: None, listing_time: Duration::ZERO }
    }

    /// `indexed` says what the index has already.
    pub fn list(&mut self, indexed: &Manifest, job: &mut Reload) -> Vec<Listing> {
        let start = Instant::now();
        let mut listings = self.corpus.list(&mut |folder, selection| {
            if self.mode == RunMode::Server {
                self.watch.get_or_insert_with(|| FolderWatch::new(job.nudge.clone())).add(folder, selection);
            }
        });
        if let Some(watch) = &mut self.watch {
            watch.end_listing();
        }
        self.listing_time = start.elapsed();
        self.mark_overdue(&mut listings, job.grace);
        if !job.busy_files.is_empty() {
            self.hold_back_busy_files(&mut listings, indexed, job);
        }
        self.convert(&mut listings, indexed, job);
        listings
    }

    /// A command waits for every conversion. A server defers the files that are not ready, and is nudged when they are.
    fn convert(&mut self, listings: &mut [Listing], indexed: &Manifest, job: &Reload) {
        let mut files = indexed.to_convert(listings);
        let (patience, max_text_bytes, nudge) = match self.mode {
            RunMode::Hook => return files.into_iter().for_each(|file| file.conversion = ConversionPlan::Defer),
            RunMode::Command => (Duration::MAX, usize::MAX, None),
            RunMode::Server => (CONVERSION_WAIT, CONVERTED_BYTES, Some(job.nudge.clone())),
        };
        let announce = move || nudge.iter().for_each(|nudge| nudge(None));
        let queue =
            self.conversions.get_or_insert_with(|| ConversionQueue::new(self.corpus.conversions.clone(), announce));
        if queue.set(&files) {
            queue.wait(patience, job.progress);
        }
        if queue.defer(&mut files, max_text_bytes) {
            (job.nudge)(None);
        }
    }

    /// Marks the sources that have been missing for longer than their grace period.
    pub fn mark_overdue(&self, listings: &mut [Listing], grace: &mut GracePeriod) {
        for (source, listing) in self.corpus.sources.iter().zip(listings) {
            listing.is_overdue = grace.is_overdue(&source.location.path, listing.missing.is_some());
        }
    }

    /// Gives a busy file that is not due the stamp that the index has for it, so that the update passes over it.
    fn hold_back_busy_files(&self, listings: &mut [Listing], indexed: &Manifest, job: &Reload) {
        for (number, (source, listing)) in self.corpus.sources.iter().zip(listings).enumerate() {
            for (id, file) in &mut listing.files {
                let path = if listing.kind == SourceKind::Folder { &file.location.path } else { &source.location.path };
                if job.busy_files.get(path) == Some(&false) {
                    file.stamp = indexed.stamp_of(number, id).unwrap_or(file.stamp);
                }
            }
        }
    }

    /// The files that an update of `old` has just read again. A change to a source that is one file is promised to show
    /// in the next call, so such a file counts only if it changes faster than it can be read.
    pub fn files_read_again(&self, old: &Manifest, listings: &[Listing]) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for (number, (source, listing)) in self.corpus.sources.iter().zip(listings).enumerate() {
            for (_, file) in listing.files.iter().filter(|(id, file)| old.stamp_of(number, id) != Some(file.stamp)) {
                if listing.kind == SourceKind::Folder {
                    paths.push(file.location.path.clone());
                } else if Stamp::of(&file.location.path) != Some(file.stamp) {
                    paths.push(source.location.path.clone());
                }
            }
        }
        if paths.len() > MAX_BUSY_FILES { Vec::new() } else { paths }
    }
}
