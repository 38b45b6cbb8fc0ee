//! Finds the memories that may be about one file, without reading all the others.
//!
//! The hook runs on every read and edit, each time in a new process. So the lines of the anchored memories are cached,
//! with a table from the ids and cues of their anchors to those lines.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    anchors::{Anchor, cues_in},
    entries::{Change, Entries, Origins},
    line::pieces,
    store::Store,
};
use crate::support::{cache::Stamp, files::VersionedFile, text::composed};

const EXTENSION: &str = "anchored";
/// A shared file that is edited in place leaves its folder's stamp as it was, so the cache is trusted only for so long.
const LIFETIME: Duration = Duration::from_secs(60);

/// The start of the cache file. The memories' lines follow it.
#[derive(BorshSerialize, BorshDeserialize)]
struct Table {
    /// Those of the journals and the shared folder, before they were read.
    stamps: Vec<Option<Stamp>>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
struct Row {
    /// A file is concerned if it has both. They are the hash of an anchor's id twice, or those of its cue and its owner:
    /// very many files have an `__init__`, and each would have to be parsed to see that no memory has followed one there.
    keys: [u64; 2],
    start: u64,
    length: u64,
}

/// The cache in one project's folder. It holds memories' texts, so compaction deletes it.
pub fn cache_in(folder: &Path) -> VersionedFile {
    VersionedFile::new(folder, EXTENSION)
}

impl Store {
    /// Entries that include every live memory about the file `id`, which has this `text`, or about a folder that it is in.
    pub fn entries_for_file(&self, id: &str, text: &str) -> Result<Arc<Entries>> {
        let cache = cache_in(&self.index.cache_folder);
        let stamps: Vec<_> = self.places.all().map(|place| Stamp::of(&place.path)).collect();
        let folders = id.match_indices('/').map(|(slash, _)| &id[..slash]);
        let keys = folders.chain([id]).map(|id| key_of(&composed(id))).chain(cues_in(text).map(key_of)).collect();
        if let Some(entries) = cache.latest().and_then(|path| load(&path, &stamps, &keys)) {
            return Ok(entries.into());
        }
        let is_settled = !stamps.iter().flatten().any(Stamp::is_racy);
        let entries = self.entries()?;
        if is_settled && let Err(error) = cache.publish(|file| save(file, stamps, &entries)) {
            tracing::debug!("cannot cache the anchored memories: {error}");
        }
        Ok(entries)
    }
}

fn key_of(word: &str) -> u64 {
    xxh3_64(word.as_bytes())
}

fn keys_of(anchor: &Anchor) -> [[u64; 2]; 2] {
    let owner = anchor.definition.rsplit('.').nth(1).and_then(|owner| cues_in(owner).next());
    [[key_of(&composed(&anchor.id)); 2], [key_of(&anchor.cue), key_of(owner.unwrap_or(&anchor.cue))]]
}

fn save(mut file: &File, stamps: Vec<Option<Stamp>>, entries: &Entries) -> io::Result<()> {
    let mut rows = Vec::new();
    let mut lines = String::new();
    for id in entries.marks.anchored().filter(|id| entries.find_live(id).is_some()) {
        let start = lines.len();
        lines.extend(entries.lines_with_family(id).iter().map(|line| line.to_json() + "\n"));
        let keys: HashSet<_> = entries.marks.anchors(id).iter().flat_map(keys_of).collect();
        rows.extend(keys.into_iter().map(|keys| Row {
            keys,
            start: start as u64,
            length: (lines.len() - start) as u64,
        }));
    }
    file.write_all(&borsh::to_vec(&Table { stamps, rows })?)?;
    file.write_all(lines.as_bytes())
}

/// `None` if the cache is out of date or damaged.
fn load(path: &Path, stamps: &[Option<Stamp>], keys: &HashSet<u64>) -> Option<Entries> {
    let mut file = io::BufReader::new(File::open(path).ok()?);
    let age = file.get_ref().metadata().ok()?.modified().ok()?.elapsed().ok()?;
    let table = Table::deserialize_reader(&mut file).ok().filter(|table| table.stamps == stamps && age < LIFETIME)?;
    let first_line = file.stream_position().ok()?;
    let mut rows: Vec<_> = table.rows.into_iter().filter(|row| row.keys.iter().all(|key| keys.contains(key))).collect();
    rows.dedup_by_key(|row| row.start);
    let mut entries = Entries::default();
    for Row { start, length, .. } in rows {
        file.seek(SeekFrom::Start(first_line.checked_add(start)?)).ok()?;
        let lines = io::read_to_string(file.by_ref().take(length)).ok().filter(|lines| lines.len() as u64 == length)?;
        for piece in pieces(&lines) {
            entries.apply(Change::of(piece.line?).ok()?, Origins::JOURNAL);
        }
    }
    entries.settle();
    Some(entries)
}
