//! Remembers what has been read, so that only changed files are read again.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    listing::{Corpus, Listing, Skipped, SourceKind},
    read::{self, Content},
    records::{RecordFile, Taker},
};
use crate::{
    cache::{Progress, Stamp},
    document::Document,
    text::Warnings,
};

/// One reading of one file. Its documents come and go together.
pub type Origin = u64;

/// Where documents go.
pub trait Sink {
    fn add(&mut self, origin: Origin, document: Document) -> Result<()>;

    fn remove(&mut self, _origin: Origin) {}

    /// The reading that gave `id`, before this update.
    fn origin_of(&self, _id: &str) -> Option<Origin> {
        None
    }
}

/// For learning what is wrong with the sources without building anything.
pub struct Discard;

impl Sink for Discard {
    fn add(&mut self, _: Origin, _: Document) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Manifest {
    sources: Vec<SourceState>,
    last_origin: Origin,
}

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
struct SourceState {
    files: BTreeMap<String, FileState>,
}

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
struct FileState {
    stamp: Stamp,
    origin: Origin,
    documents: usize,
    passages: usize,
    binary: bool,
    secret: bool,
    warnings: Vec<String>,
    /// Why the file at `stamp` is unusable. The other fields are then those of its last good copy.
    problem: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct CorpusReport {
    pub sources: Vec<SourceReport>,
    pub faults: Vec<Fault>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceReport {
    pub name: String,
    pub path: String,
    pub kind: SourceKind,
    pub documents: usize,
    pub passages: usize,
    pub skipped: Skipped,
}

/// A source that cannot be read as it is.
#[derive(Clone, Debug)]
pub struct Fault {
    pub problem: String,
    pub has_old_copy: bool,
}

impl CorpusReport {
    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.faults.iter().map(|fault| fault.problem.clone())
    }

    pub fn documents(&self) -> usize {
        self.sources.iter().map(|source| source.documents).sum()
    }
}

impl SourceState {
    fn is_current(&self, id: &str, stamp: &Stamp) -> bool {
        self.files.get(id).is_some_and(|file| file.stamp == *stamp)
    }

    fn matches(&self, listing: &Listing) -> bool {
        if listing.missing.is_some() {
            return self.files.is_empty() || !listing.is_overdue;
        }
        let on_disk = listing.files.iter().map(|(id, (_, stamp))| (id, stamp));
        self.files.iter().map(|(id, file)| (id, &file.stamp)).eq(on_disk)
    }
}

impl Manifest {
    /// Sends `sink` the whole of a corpus, and remembers nothing.
    pub fn read_all(corpus: &Corpus, sink: &mut dyn Sink, progress: &Progress) -> Result<CorpusReport> {
        let (listings, mut manifest) = (corpus.list(&mut |_| {}), Self::default());
        manifest.update(&listings, sink, progress)?;
        Ok(manifest.report(corpus, &listings))
    }

    /// Whether an update would change nothing.
    pub fn matches(&self, listings: &[Listing]) -> bool {
        self.sources.len() == listings.len()
            && self.sources.iter().zip(listings).all(|(state, listing)| state.matches(listing))
    }

    /// Sends `sink` what has changed. Only the sink's own failure is an error.
    pub fn update(&mut self, listings: &[Listing], sink: &mut dyn Sink, progress: &Progress) -> Result<()> {
        self.sources.resize_with(listings.len(), SourceState::default);
        let mut changed = Vec::new();
        for (number, (state, listing)) in self.sources.iter_mut().zip(listings).enumerate() {
            if listing.missing.is_none() || listing.is_overdue {
                state
                    .files
                    .extract_if(.., |id, _| !listing.files.contains_key(id))
                    .for_each(|(_, gone)| sink.remove(gone.origin));
            }
            let files = listing.files.iter().filter(|(id, (_, stamp))| !state.is_current(id, stamp));
            changed.extend(
                files.map(|(id, (path, stamp))| (listing.kind == SourceKind::Records, number, id, path, *stamp)),
            );
        }
        // A file's id is fixed and a record's can take a suffix, so files choose first.
        changed.sort_by_key(|&(is_records, ..)| is_records);
        progress.start(changed.iter().map(|(.., stamp)| stamp.len).sum());

        let unchanged = self.sources.iter().zip(listings).flat_map(|(state, listing)| {
            state.files.iter().filter(|(id, file)| listing.files.get(*id).is_none_or(|(_, stamp)| *stamp == file.stamp))
        });
        let kept = unchanged.map(|(_, file)| file.origin).collect();
        let mut intake =
            Intake { sink, progress, kept, ids: HashSet::default(), file: FileState::default(), failure: None };
        for (is_records, number, id, path, stamp) in changed {
            self.last_origin += 1;
            stamp.settle();
            let new = intake.read(
                FileState { stamp, origin: self.last_origin, ..FileState::default() },
                id,
                path,
                is_records,
            )?;
            let state = self.sources[number].files.entry(id.clone()).or_default();
            if new.problem.is_some() {
                intake.sink.remove(new.origin);
                (state.stamp, state.problem) = (stamp, new.problem);
            } else {
                let old = std::mem::replace(state, new);
                if old.documents > 0 {
                    intake.sink.remove(old.origin);
                }
            }
        }
        Ok(())
    }

    pub fn report(&self, corpus: &Corpus, listings: &[Listing]) -> CorpusReport {
        let mut report = CorpusReport::default();
        for ((source, state), listing) in corpus.sources.iter().zip(&self.sources).zip(listings) {
            let path = source.path.display().to_string();
            let sum = |count: fn(&FileState) -> usize| state.files.values().map(count).sum::<usize>();
            let documents = sum(|file| file.documents);
            let fault = |problem| Fault { problem, has_old_copy: documents > 0 };
            if let Some(reason) = &listing.missing {
                report
                    .faults
                    .push(fault(format!("cannot read {path}: {reason}. Restore it, or correct the corpus path")));
            }
            let mut warnings = listing.warnings.clone();
            for file in state.files.values() {
                report.faults.extend(file.problem.iter().map(|problem| fault(format!("{path}: {problem}"))));
                file.warnings.iter().for_each(|warning| warnings.push(warning.clone()));
            }
            if documents == 0 && listing.missing.is_none() && state.files.values().all(|file| file.problem.is_none()) {
                warnings.push(format!("{path} gives no documents: it is empty, or everything in it is left out"));
            }
            report.warnings.extend(warnings.to_vec(&path));
            let skipped = Skipped {
                binary: sum(|file| file.binary.into()),
                secrets: listing.skipped.secrets + sum(|file| file.secret.into()),
                ..listing.skipped
            };
            let passages = sum(|file| file.passages);
            report.sources.push(SourceReport {
                name: source.name.clone(),
                path,
                kind: listing.kind,
                documents,
                passages,
                skipped,
            });
        }
        report
    }
}

/// Reads changed files into a sink, and keeps ids distinct across all sources.
struct Intake<'a> {
    sink: &'a mut dyn Sink,
    progress: &'a Progress,
    /// The readings that stay as they are.
    kept: HashSet<Origin>,
    /// Hashes of the ids given out in this update.
    ids: HashSet<u64>,
    file: FileState,
    failure: Option<anyhow::Error>,
}

impl Intake<'_> {
    fn read(&mut self, file: FileState, id: &str, path: &Path, is_records: bool) -> Result<FileState> {
        self.file = file;
        let mut warnings = Warnings::default();
        if is_records {
            let outcome = RecordFile { path, name: id, progress: self.progress, warnings: &mut warnings }.read(self);
            self.file.problem = outcome.err().map(|error| format!("{error:#}"));
        } else {
            match read::read(path, id, &mut warnings) {
                Ok(Content::Text(document)) => {
                    self.ids.insert(xxh3_64(id.as_bytes()));
                    self.take(*document);
                }
                Ok(Content::Blank) => {}
                Ok(Content::Binary) => self.file.binary = true,
                Ok(Content::Secret) => self.file.secret = true,
                Err(error) => warnings.push(format!("cannot read {}: {error}", path.display())),
            }
            self.progress.advance(self.file.stamp.len);
        }
        self.file.warnings = warnings.to_vec(path.display());
        self.failure.take().map_or_else(|| Ok(std::mem::take(&mut self.file)), Err)
    }
}

impl Taker for Intake<'_> {
    fn claim(&mut self, id: &str) -> bool {
        let is_kept =
            !self.kept.is_empty() && self.sink.origin_of(id).is_some_and(|origin| self.kept.contains(&origin));
        !is_kept && self.ids.insert(xxh3_64(id.as_bytes()))
    }

    fn take(&mut self, document: Document) {
        self.file.documents += 1;
        self.file.passages += document.passages.len();
        if self.failure.is_none() {
            self.failure = self.sink.add(self.file.origin, document).err();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;

    use super::*;
    use crate::config::Source;

    #[derive(Default)]
    struct Held {
        documents: Vec<(Origin, String, String)>,
        read: usize,
    }

    impl Sink for Held {
        fn add(&mut self, origin: Origin, document: Document) -> Result<()> {
            self.read += 1;
            self.documents.push((origin, document.id, document.text));
            Ok(())
        }

        fn remove(&mut self, origin: Origin) {
            self.documents.retain(|(held, ..)| *held != origin);
        }
    }

    fn update(manifest: &mut Manifest, path: &Path, held: &mut Held) {
        let listings = Corpus::new(vec![Source { name: "d".into(), ..Source::at(path) }], &[]).list(&mut |_| {});
        manifest.update(&listings, held, &Progress::default()).unwrap();
        assert!(manifest.matches(&listings));
    }

    proptest! {
        #![proptest_config(crate::seeded(12))]

        #[test]
        fn a_sink_follows_a_folder_and_reads_only_what_changed(edits in prop::collection::vec(("[a-d]", prop::option::of("[x-z]{2}")), 1..10)) {
            let folder = tempfile::tempdir().unwrap();
            let (mut manifest, mut held, mut model) = (Manifest::default(), Held::default(), BTreeMap::new());
            for (name, text) in &edits {
                match text {
                    Some(text) => fs::write(folder.path().join(name), text).map(|()| model.insert(format!("d/{name}"), text.clone())).ok(),
                    None => fs::remove_file(folder.path().join(name)).map(|()| model.remove(&format!("d/{name}"))).ok(),
                };
                update(&mut manifest, folder.path(), &mut held);
                let mut found: Vec<_> = held.documents.iter().map(|(_, id, text)| (id, text)).collect();
                found.sort();
                prop_assert_eq!(found, model.iter().collect::<Vec<_>>());
            }
            prop_assert_eq!(held.read, edits.iter().filter(|(_, text)| text.is_some()).count());
        }
    }
}
