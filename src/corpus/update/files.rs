//! Updates a source whose files are one document each.

use std::{collections::BTreeMap, io};

use anyhow::Result;
use parking_lot::Mutex;

use crate::{
    corpus::{
        conversions::Conversions,
        listing::{ListedFile, Listing},
        manifest::{FileState, Retry, id_hash},
        read::{Content, Reader},
        records::Failure,
        sink::Sink,
    },
    support::{cache::Progress, parallel, warnings::Warnings},
};

/// Reads the changed files of one source, on every core.
pub fn update_files(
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
    let thread_count = parallel::CORES.min(changed.len());
    let queue = Mutex::new(changed.into_iter());
    let next = || queue.lock().next();
    // Each thread keeps one reader, since a reader starts a parser process.
    let read_files = || {
        let mut reader = Reader::new(conversions);
        while let Some((id, file, state)) = next() {
            update_file(state, id, file, &mut reader, sink)?;
            progress.advance(file.stamp.len);
        }
        Ok(())
    };
    parallel::on_each_thread(thread_count, read_files)
}

fn update_file(state: &mut FileState, id: &str, file: &ListedFile, reader: &mut Reader, sink: &dyn Sink) -> Result<()> {
    file.stamp.settle();
    let mut warnings = Warnings::default();
    let (content, conversion_entry) = match reader.read(file, id, &mut warnings) {
        Ok((content, entry)) => (Ok(content), entry),
        Err(error) => (Err(error), None),
    };
    let old = std::mem::replace(state, FileState { stamp: file.stamp, conversion_entry, ..FileState::default() });
    if old.documents > 0 && !matches!(content, Ok(Content::Deferred)) {
        sink.remove(id_hash(id))?;
    }
    match content {
        Ok(Content::Deferred) => {
            state.is_deferred = true;
            state.documents = old.documents;
            state.passages = old.passages;
            state.is_masked = old.is_masked;
        }
        Ok(Content::Text { document, is_unparsed }) => {
            state.reparse = is_unparsed.then(|| Retry::after(old.reparse));
            state.is_masked = document.is_masked;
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
