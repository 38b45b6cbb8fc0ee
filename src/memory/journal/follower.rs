//! Reads a journal as it grows.
//!
//! Readers take no lock. They consume only whole lines, and start again if what they have read is no longer
//! there, which is how they notice a compaction, an edit, or a failed write being undone.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    sync::Arc,
};

use serde::de::IgnoredAny;
use xxhash_rust::xxh3::Xxh3;

use crate::{
    memory::{
        entries::{Change, Entries, Origins},
        line::{Piece, pieces},
    },
    support::{cache::Stamp, files::Location, parallel, warnings::Warnings},
};

const BATCH: u64 = 1 << 20;
/// Fewer lines are not worth a thread.
const MIN_LINES_PER_THREAD: usize = 200;
/// Checking this much takes no time to speak of, so it is checked even where only a race could have changed it.
const SHORT_JOURNAL: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Unchanged,
    Grown,
    /// Something that was read before is no longer there, so the entries must be added up again.
    Rewritten,
}

#[derive(Default)]
pub struct Follower {
    pub journal: Location,
    pub origins: Origins,
    /// How many lines may have been entries, but cannot be read.
    pub damaged_lines: usize,
    /// `None` if there is no file.
    stamp: Option<Stamp>,
    /// The stamp was so new that another write could still leave the same one, or the file was not read to its end.
    is_unsure: bool,
    /// How many bytes have been consumed, and their checksum.
    offset: u64,
    checksum: Xxh3,
    lines: usize,
    warnings: Warnings,
}

impl Follower {
    pub fn new(journal: Location, origins: Origins) -> Self {
        Self { journal, origins, ..Self::default() }
    }

    pub fn rewind(&mut self) {
        *self = Self::new(self.journal.clone(), self.origins);
    }

    pub fn is_current(&self) -> bool {
        !self.is_unsure
            && match self.journal.path.metadata() {
                Ok(metadata) => self.stamp == Some(Stamp::from(&metadata)),
                Err(error) => self.stamp.is_none() && is_absent(&error),
            }
    }

    pub fn warnings(&self) -> Vec<String> {
        let is_torn = self.stamp.is_some_and(|stamp| stamp.len > self.offset);
        let torn =
            is_torn.then(|| format!("{}, line {}: skipped, because it is unfinished", self.journal, self.lines + 1));
        self.warnings.to_vec(&self.journal).into_iter().chain(torn).collect()
    }

    /// Adds the new lines to `entries`, which are copied first if a call still holds them.
    /// `is_own_write` says that this process has appended to the file, and held its lock since it last read it.
    pub fn read_on(&mut self, entries: &mut Arc<Entries>, is_own_write: bool) -> io::Result<Outcome> {
        if self.is_current() {
            return Ok(Outcome::Unchanged);
        }
        self.is_unsure = true;
        let file = match self.journal.open() {
            Err(error) if is_absent(&error) => {
                let had_lines = self.offset > 0;
                self.rewind();
                return Ok(if had_lines { Outcome::Rewritten } else { Outcome::Unchanged });
            }
            other => other?,
        };
        let stamp = Stamp::from(&file.metadata()?);
        let is_short = stamp.len <= SHORT_JOURNAL;
        let is_racy = is_short && stamp.is_racy();
        if stamp.len < self.offset || (is_short || !is_own_write) && !self.starts_as_before(&file)? {
            return Ok(Outcome::Rewritten);
        }
        let outcome = if stamp.len > self.offset { Outcome::Grown } else { Outcome::Unchanged };
        self.read_lines(&file, stamp.len, entries)?;
        self.stamp = Some(stamp);
        self.is_unsure = is_racy;
        Ok(outcome)
    }

    fn starts_as_before(&self, file: &File) -> io::Result<bool> {
        let mut checksum = Xxh3::new();
        io::copy(&mut BufReader::with_capacity(1 << 16, file.take(self.offset)), &mut checksum)?;
        Ok(checksum.digest() == self.checksum.digest())
    }

    fn read_lines(&mut self, mut file: &File, end: u64, entries: &mut Arc<Entries>) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.offset))?;
        let mut reader = BufReader::new(file.take(end - self.offset));
        let mut batch = Vec::new();
        while reader.by_ref().take(BATCH).read_to_end(&mut batch)? + reader.read_until(b'\n', &mut batch)? > 0 {
            let entries = Arc::make_mut(entries);
            for (bytes, changes) in read_changes(&batch) {
                let is_finished = bytes.ends_with(b"\n");
                if let Some(Skipped { reason, may_have_been_an_entry }) = self.apply(changes, entries) {
                    // The rest of it may be on its way. What is whole in it does no harm by being applied twice.
                    if !is_finished {
                        return Ok(());
                    }
                    self.damaged_lines += usize::from(may_have_been_an_entry);
                    self.warnings.push(format!("{}, line {}: skipped, because {reason}", self.journal, self.lines + 1));
                }
                self.lines += usize::from(is_finished);
                self.offset += bytes.len() as u64;
                self.checksum.update(bytes);
            }
            batch.clear();
        }
        Ok(())
    }

    /// Applies what can be read of one line, and tells of anything that cannot.
    fn apply(&self, changes: Changes, entries: &mut Entries) -> Option<Skipped> {
        let mut fault = None;
        for change in changes {
            match change {
                Ok(change) => {
                    if entries.contradicts(&change) {
                        let reason = "an earlier entry has its id and says something else. Delete one of them";
                        fault = Some(Skipped { reason, may_have_been_an_entry: true });
                    }
                    entries.apply(change, self.origins);
                }
                Err(skipped) => fault = Some(skipped),
            }
        }
        fault
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

type Changes = Vec<Result<Change, Skipped>>;

struct Skipped {
    reason: &'static str,
    /// Not so for a torn line, which was never acknowledged, or for something that is no JSON at all.
    may_have_been_an_entry: bool,
}

fn changes_in(line: &[u8]) -> Changes {
    let text = String::from_utf8_lossy(line);
    let change = |piece: Piece| match piece.line {
        Some(line) => Change::of(line).map_err(|reason| Skipped { reason, may_have_been_an_entry: true }),
        None => Err(Skipped::unreadable(&text[piece.span])),
    };
    pieces(&text).into_iter().map(change).collect()
}

impl Skipped {
    fn unreadable(text: &str) -> Self {
        if ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| text.starts_with(marker)) {
            let reason = "it marks a merge conflict. Delete it, and keep the entries of both sides";
            return Self { reason, may_have_been_an_entry: false };
        }
        let is_torn = serde_json::from_str::<IgnoredAny>(text).is_err_and(|error| error.is_eof());
        Self {
            reason: "it is not a whole JSON entry. Mend it or delete it",
            may_have_been_an_entry: text.starts_with(['{', '[']) && !is_torn,
        }
    }
}

/// Each line of `batch`, and what it does. Many lines are shared among the cores.
fn read_changes(batch: &[u8]) -> Vec<(&[u8], Changes)> {
    let ends = memchr::memchr_iter(b'\n', batch).map(|at| at + 1).chain([batch.len()]);
    let lines: Vec<_> = ends
        .scan(0, |start, end| Some(&batch[std::mem::replace(start, end)..end]))
        .filter(|line| !line.is_empty())
        .collect();
    parallel::map(&lines, MIN_LINES_PER_THREAD, |&line| (line, changes_in(line)))
}
