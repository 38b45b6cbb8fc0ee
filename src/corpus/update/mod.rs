//! Sends the changes in a corpus to a [`Sink`].
//!
//! Ids are given out in one fixed order, whatever has changed: first to files, whose ids are fixed, and then to the
//! records of each source in turn. So an updated index holds exactly what a new one would.

mod files;
mod records;

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashSet;

use self::{
    files::update_files,
    records::{Intake, update_records},
};
use super::{
    conversions::Conversions,
    listing::{Listing, SourceKind},
    manifest::{FileState, Manifest, RecordLedger, id_hash},
    report::CorpusReport,
    sink::Sink,
    sources::Corpus,
};
use crate::support::cache::{Progress, Stamp};

/// Sends every document of `corpus` to `sink`, without keeping a manifest.
pub fn read_all(corpus: &Corpus, sink: &dyn Sink, progress: &Progress) -> Result<CorpusReport> {
    let listings = corpus.list(&mut |_, _| {});
    let mut manifest = Manifest::default();
    update(&mut manifest, &mut RecordLedger::default(), &listings, &corpus.conversions, sink, progress)?;
    Ok(CorpusReport::new(corpus, &manifest, &listings))
}

/// Sends `sink` the changes since `manifest`, and updates `manifest` and `ledger`. Fails only if the sink fails.
pub fn update(
    manifest: &mut Manifest,
    ledger: &mut RecordLedger,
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
            // The file is missing. Clear its stamp, so that its ids are reassigned even if it returns unchanged.
            None if !keeps_its_ids => state.stamp = Stamp::default(),
            _ => {}
        }
        // Records kept from a missing or broken file cannot be re-read, so drop those whose ids are now taken.
        for record in indexed.records.extract_if(.., |record| taken_ids.contains(&record.id_hash)) {
            sink.remove(record.origin)?;
        }
        state.documents = indexed.records.len();
        state.passages = indexed.records.iter().map(|record| record.passages as usize).sum();
        taken_ids.extend(indexed.records.iter().map(|record| record.id_hash));
    }
    Ok(())
}

fn remove_deleted(
    files: &mut BTreeMap<String, FileState>,
    ledger: &mut RecordLedger,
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

#[cfg(test)]
mod tests {
    use std::fs;

    use parking_lot::Mutex;
    use proptest::prelude::*;

    use super::*;
    use crate::{config::Source, corpus::Origin, document::Document};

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
            let mut ledger = RecordLedger::default();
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
