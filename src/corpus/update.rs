//! Sends a sink what has changed in a corpus.
//!
//! Ids are given out in one fixed order, whatever has changed: first to files, whose ids are fixed, and then to the
//! records of each source in turn. So an updated index holds exactly what a new one would.

use std::{collections::BTreeMap, io};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    conversions::Conversions,
    listing::{ListedFile, Listing, SourceKind},
    manifest::{FileState, IndexedRecord, IndexedRecords, Ledger, Manifest},
    read::{Content, Reader},
    records::{Failure, Record, RecordFile, Taker},
    report::CorpusReport,
    sink::{Origin, Sink},
    sources::Corpus,
};
use crate::{
    cache::{Progress, Stamp},
    text::Warnings,
};

/// Sends `sink` the whole of a corpus, and remembers nothing.
pub fn read_all(corpus: &Corpus, sink: &dyn Sink, progress: &Progress) -> Result<CorpusReport> {
    let listings = corpus.list(&mut |_, _| {});
    let mut manifest = Manifest::default();
    update(&mut manifest, &mut Ledger::default(), &listings, &corpus.conversions, sink, progress)?;
    Ok(CorpusReport::new(corpus, &manifest, &listings))
}

/// Only the sink's own failure is an error.
pub fn update(
    manifest: &mut Manifest,
    ledger: &mut Ledger,
    listings: &[Listing],
    conversions: &Conversions,
    sink: &dyn Sink,
    progress: &Progress,
) -> Result<()> {
    manifest.sources.resize_with(listings.len(), BTreeMap::new);
    let mut changed_bytes = 0;
    for (files, listing) in manifest.sources.iter_mut().zip(listings) {
        remove_deleted(files, ledger, listing, sink)?;
        let changed =
            listing.files.iter().filter(|(id, file)| files.get(*id).is_none_or(|state| !state.is_current(file)));
        changed_bytes += changed.map(|(_, file)| file.stamp.len).sum::<u64>();
    }
    progress.start(changed_bytes);

    let mut taken_ids = HashSet::default();
    for (files, listing) in manifest.sources.iter_mut().zip(listings) {
        if listing.kind != SourceKind::Records {
            update_files(files, listing, conversions, sink, progress)?;
        }
        let documents = files.iter().filter(|(id, state)| state.documents > 0 && !ledger.0.contains_key(*id));
        taken_ids.extend(documents.map(|(id, _)| id_hash(id)));
    }

    for (files, listing) in manifest.sources.iter_mut().zip(listings) {
        for name in listing.files.keys().filter(|_| listing.kind == SourceKind::Records) {
            files.entry(name.clone()).or_default();
            ledger.0.entry(name.clone()).or_default();
        }
        // A record file is its source's only file.
        let Some((name, state)) = files.iter_mut().next() else { continue };
        let Some(indexed) = ledger.0.get_mut(name) else { continue };
        let keeps_its_ids = indexed.yielded_ids.iter().all(|id| taken_ids.contains(id))
            && !indexed.records.iter().any(|record| taken_ids.contains(&record.id_hash));
        match listing.files.get(name) {
            Some(file) if !keeps_its_ids || !state.is_current(file) => {
                let intake = Intake::new(name, indexed, &taken_ids, sink);
                update_records(state, indexed, file, intake, progress)?;
            }
            // It is missing. Should it come back unchanged, it must still be given its new ids.
            None if !keeps_its_ids => state.stamp = Stamp::default(),
            _ => {}
        }
        // A last good copy cannot be read again, so a record of it goes when its id is taken.
        for record in indexed.records.extract_if(.., |record| taken_ids.contains(&record.id_hash)) {
            sink.remove(record.origin)?;
        }
        state.documents = indexed.records.len();
        state.passages = indexed.records.iter().map(|record| record.passages as usize).sum();
        taken_ids.extend(indexed.records.iter().map(|record| record.id_hash));
    }
    Ok(())
}

/// This is also the origin of a file's document.
fn id_hash(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}

fn remove_deleted(
    files: &mut BTreeMap<String, FileState>,
    ledger: &mut Ledger,
    listing: &Listing,
    sink: &dyn Sink,
) -> Result<()> {
    if listing.missing.is_some() && !listing.is_overdue {
        return Ok(());
    }
    for (id, state) in files.extract_if(.., |id, _| !listing.files.contains_key(id)) {
        match ledger.0.remove(&id) {
            Some(indexed) => indexed.records.iter().try_for_each(|record| sink.remove(record.origin))?,
            None if state.documents > 0 => sink.remove(id_hash(&id))?,
            None => {}
        }
    }
    Ok(())
}

/// Reads the changed files of one source, on every core.
fn update_files(
    files: &mut BTreeMap<String, FileState>,
    listing: &Listing,
    conversions: &Conversions,
    sink: &dyn Sink,
    progress: &Progress,
) -> Result<()> {
    for id in listing.files.keys() {
        if !files.contains_key(id) {
            files.insert(id.clone(), FileState::default());
        }
    }
    let listed = files.iter_mut().filter_map(|(id, state)| Some((id, listing.files.get(id)?, state)));
    let changed: Vec<_> = listed.filter(|(_, file, state)| !state.is_current(file)).collect();
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(changed.len());
    let queue = Mutex::new(changed.into_iter());
    let next = || queue.lock().next();
    let work = || {
        let mut reader = Reader::new(conversions);
        while let Some((id, file, state)) = next() {
            update_file(state, id, file, &mut reader, sink)?;
            progress.advance(file.stamp.len);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let handles: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        handles
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn update_file(state: &mut FileState, id: &str, file: &ListedFile, reader: &mut Reader, sink: &dyn Sink) -> Result<()> {
    file.stamp.settle();
    let mut warnings = Warnings::default();
    let content = reader.read(file, id, &mut warnings);
    let old = std::mem::replace(state, FileState { stamp: file.stamp, ..FileState::default() });
    if old.documents > 0 && !matches!(content, Ok(Content::Deferred)) {
        sink.remove(id_hash(id))?;
    }
    match content {
        Ok(Content::Deferred) => {
            state.is_deferred = true;
            state.documents = old.documents;
            state.passages = old.passages;
        }
        Ok(Content::Text(document)) => {
            state.documents = 1;
            state.passages = document.passages.len();
            sink.add(id_hash(id), *document)?;
        }
        Ok(Content::Skipped(skip)) => state.skip = Some(skip),
        // It has gone since it was listed. Should it come back unchanged, it must not seem to have been read.
        Err(error) if error.kind() == io::ErrorKind::NotFound => *state = FileState::default(),
        Err(error) => state.failure = Some(Failure::Unreadable(error.to_string())),
    }
    state.warnings = warnings.to_vec(&file.location);
    Ok(())
}

/// If the file turns out to be unusable, its last good copy stays.
fn update_records(
    state: &mut FileState,
    indexed: &mut IndexedRecords,
    file: &ListedFile,
    mut intake: Intake,
    progress: &Progress,
) -> Result<()> {
    file.stamp.settle();
    let mut warnings = Warnings::default();
    let outcome =
        RecordFile { file: &file.location, name: intake.name, progress, warnings: &mut warnings }.read(&mut intake);
    let Intake { sink, unseen, new, added, sink_failure, .. } = intake;
    if let Some(error) = sink_failure {
        return Err(error);
    }
    state.stamp = file.stamp;
    state.failure = outcome.as_ref().err().cloned();
    let Ok(unreadable_records) = outcome else {
        return added.into_iter().try_for_each(|origin| sink.remove(origin));
    };
    state.unreadable_records = unreadable_records;
    *indexed = new;
    state.warnings = warnings.to_vec(&file.location);
    unseen.into_keys().try_for_each(|origin| sink.remove(origin))
}

/// Takes the records of one file, and passes on those that are not indexed already.
struct Intake<'a> {
    name: &'a str,
    sink: &'a dyn Sink,
    /// By files and earlier sources.
    taken_ids: &'a HashSet<u64>,
    own_ids: HashSet<u64>,
    /// The records that were indexed before, and have not been met again yet.
    unseen: HashMap<Origin, IndexedRecord>,
    new: IndexedRecords,
    added: Vec<Origin>,
    sink_failure: Option<anyhow::Error>,
}

impl<'a> Intake<'a> {
    fn new(name: &'a str, old: &IndexedRecords, taken_ids: &'a HashSet<u64>, sink: &'a dyn Sink) -> Self {
        Self {
            name,
            sink,
            taken_ids,
            own_ids: HashSet::default(),
            unseen: old.records.iter().map(|record| (record.origin, *record)).collect(),
            new: IndexedRecords::default(),
            added: Vec::new(),
            sink_failure: None,
        }
    }
}

impl Taker for Intake<'_> {
    fn claim(&mut self, id: &str) -> bool {
        let hash = id_hash(id);
        if self.taken_ids.contains(&hash) {
            self.new.yielded_ids.push(hash);
            return false;
        }
        self.own_ids.insert(hash)
    }

    fn take(&mut self, record: Record) {
        let origin = record.fingerprint(self.name);
        if let Some(known) = self.unseen.remove(&origin) {
            self.new.records.push(known);
        } else if self.sink_failure.is_none() {
            let document = record.into_document();
            let passages = document.passages.len() as u32;
            self.new.records.push(IndexedRecord { origin, id_hash: id_hash(&document.id), passages });
            self.added.push(origin);
            self.sink_failure = self.sink.add(origin, document).err();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;

    use super::*;
    use crate::{config::Source, document::Document};

    #[derive(Default)]
    struct Held {
        documents: BTreeMap<String, (Origin, String)>,
        added: usize,
    }

    impl Sink for Mutex<Held> {
        fn add(&self, origin: Origin, document: Document) -> Result<()> {
            let mut held = self.lock();
            held.added += 1;
            held.documents.insert(document.id, (origin, document.text));
            Ok(())
        }

        fn remove(&self, origin: Origin) -> Result<()> {
            self.lock().documents.retain(|_, (held, _)| *held != origin);
            Ok(())
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(12))]

        #[test]
        fn a_sink_is_sent_only_the_files_and_records_that_changed(
            edits in prop::collection::vec(("[a-d]", prop::option::of("[x-z]{2}")), 1..10),
        ) {
            let folder = tempfile::tempdir().unwrap();
            let path = |name: &str| folder.path().join(name);
            fs::create_dir(path("d")).unwrap();
            let corpus = Corpus::new(vec![Source::at(path("d").into()), Source::at(path("r.jsonl").into())], &[], None);
            let mut manifest = Manifest::default();
            let mut ledger = Ledger::default();
            let held = Mutex::<Held>::default();
            let mut model = BTreeMap::new();
            let mut expected_additions = 0;
            for (name, text) in edits {
                let file = path("d").join(&name);
                if let Some(text) = text {
                    fs::write(file, &text).unwrap();
                    expected_additions += 1 + usize::from(model.insert(name, text.clone()) != Some(text));
                } else {
                    fs::remove_file(file).ok();
                    model.remove(&name);
                }
                let records = model.iter().map(|(id, text)| format!("{}\n", serde_json::json!({"id": id, "text": text})));
                fs::write(path("r.jsonl"), records.collect::<String>()).unwrap();

                let listings = corpus.list(&mut |_, _| {});
                update(&mut manifest, &mut ledger, &listings, &corpus.conversions, &held, &Progress::default()).unwrap();
                prop_assert!(manifest.matches(&listings));
                let files = model.iter().map(|(name, text)| (format!("d/{name}"), text.clone()));
                let expected: BTreeMap<_, _> = model.clone().into_iter().chain(files).collect();
                let found: BTreeMap<_, _> = held.lock().documents.iter().map(|(id, (_, text))| (id.clone(), text.clone())).collect();
                prop_assert_eq!(found, expected);
            }
            prop_assert_eq!(held.lock().added, expected_additions);
        }
    }
}
