//! Updates a source that is a file of records.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::{
    corpus::{
        listing::ListedFile,
        manifest::{FileState, IndexedRecord, IndexedRecords, id_hash},
        records::{Record, RecordFile, Taker},
        sink::{Origin, Sink},
    },
    support::{cache::Progress, warnings::Warnings},
};

/// Re-reads a record file and sends its changes. If the file is unusable, its previously indexed records stay.
pub fn update_records(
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
pub struct Intake<'a> {
    name: &'a str,
    sink: &'a dyn Sink,
    /// The hashes of the ids that files and earlier sources have taken.
    taken_ids: &'a HashSet<u64>,
    own_ids: HashSet<u64>,
    /// The records that were indexed before, and have not been met again yet.
    unseen: HashMap<Origin, IndexedRecord>,
    new: IndexedRecords,
    added: Vec<Origin>,
    sink_failure: Option<anyhow::Error>,
}

impl<'a> Intake<'a> {
    pub fn new(name: &'a str, old: &IndexedRecords, taken_ids: &'a HashSet<u64>, sink: &'a dyn Sink) -> Self {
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
