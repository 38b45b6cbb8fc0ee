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
use crate::{
    document::folders_of,
    support::{cache::Stamp, text::composed},
};

/// A shared file that is edited in place leaves its folder's stamp as it was, so the cache is trusted only for so long.
const LIFETIME: Duration = Duration::from_secs(60);

/// A cue is common if more memories than this have it.
const RARE: usize = 2;

/// The start of the cache file. The memories' lines follow it.
#[derive(BorshSerialize, BorshDeserialize)]
struct Table {
    /// Those of the journals and the shared folder, before they were read.
    stamps: Vec<Option<Stamp>>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
struct Row {
    key: Key,
    start: u64,
    length: u64,
}

/// What a file must have for a memory to concern it. Each part is a hash.
#[derive(Clone, Copy, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
enum Key {
    /// Its id, or that of a folder that it is in.
    Id(u64),
    /// The word by which an anchor is looked for once it has moved.
    Cue(u64),
    /// For a name such as `__init__`, which many memories and most files have, the name of its owner as well.
    CommonCue { cue: u64, owner: u64 },
}

impl Store {
    /// Entries that include every live memory about the file `id`, which has this `text`, or about a folder that it is in.
    pub fn entries_for_file(&self, id: &str, text: &str) -> Result<Arc<Entries>> {
        let cache = self.index.anchored_files();
        let stamps_now = || Vec::from_iter(self.places.all().map(|place| Stamp::of(&place.path)));
        let stamps = stamps_now();
        let ids: Vec<_> = folders_of(id).chain([id]).map(|id| hash_of(&composed(id))).collect();
        let words: HashSet<_> = cues_in(text).map(hash_of).collect();
        let concerns_file = |key: Key| match key {
            Key::Id(id) => ids.contains(&id),
            Key::Cue(cue) => words.contains(&cue),
            Key::CommonCue { cue, owner } => words.contains(&cue) && words.contains(&owner),
        };
        if let Some(entries) = cache.latest().and_then(|path| load(&path, &stamps, concerns_file)) {
            return Ok(entries.into());
        }
        let is_settled = !stamps.iter().flatten().any(Stamp::is_racy);
        let entries = self.entries()?;
        if is_settled && let Err(error) = cache.publish(|file| save(file, stamps.clone(), &entries)) {
            tracing::debug!("cannot cache the anchored memories: {error}");
        }
        // A compaction meanwhile has not seen this cache.
        if stamps_now() != stamps {
            cache.remove_all_but(None);
        }
        Ok(entries)
    }
}

fn hash_of(word: &str) -> u64 {
    xxh3_64(word.as_bytes())
}

fn keys_of(anchor: &Anchor, entries: &Entries) -> [Key; 2] {
    let cue = hash_of(&anchor.cue);
    let owner = anchor.definition.rsplit('.').nth(1).and_then(|owner| cues_in(owner).next());
    let owner = owner.filter(|_| entries.marks.cued_by(&anchor.cue).nth(RARE).is_some()).map(hash_of);
    [Key::Id(hash_of(&composed(&anchor.id))), owner.map_or(Key::Cue(cue), |owner| Key::CommonCue { cue, owner })]
}

fn save(mut file: &File, stamps: Vec<Option<Stamp>>, entries: &Entries) -> io::Result<()> {
    let mut rows = Vec::new();
    let mut lines = String::new();
    for id in entries.marks.anchored().filter(|id| entries.find_live(id).is_some()) {
        let start = lines.len();
        lines.extend(entries.lines_with_family(id).iter().map(|line| line.to_json() + "\n"));
        let keys: HashSet<_> = entries.marks.anchors(id).iter().flat_map(|anchor| keys_of(anchor, entries)).collect();
        rows.extend(keys.into_iter().map(|key| Row { key, start: start as u64, length: (lines.len() - start) as u64 }));
    }
    file.write_all(&borsh::to_vec(&Table { stamps, rows })?)?;
    file.write_all(lines.as_bytes())
}

/// `None` if the cache is out of date or damaged.
fn load(path: &Path, stamps: &[Option<Stamp>], is_wanted: impl Fn(Key) -> bool) -> Option<Entries> {
    let mut file = io::BufReader::new(File::open(path).ok()?);
    let age = file.get_ref().metadata().ok()?.modified().ok()?.elapsed().ok()?;
    let table = Table::deserialize_reader(&mut file).ok().filter(|table| table.stamps == stamps && age < LIFETIME)?;
    let first_line = file.stream_position().ok()?;
    let mut rows: Vec<_> = table.rows.into_iter().filter(|row| is_wanted(row.key)).collect();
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
