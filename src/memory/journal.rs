//! Follows the journal file, and takes turns with other processes to write it.
//!
//! Readers take no lock. They consume only whole lines, and start again if what they last read is no
//! longer there, which is how they notice a compaction, an edit, or a failed write being undone.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use parking_lot::RwLock;

use super::{
    append::{RealDisk, append},
    entries::{Change, Entries},
    line::Line,
};
use crate::{cache::Stamp, contracts::CallError, files, text::Warnings};

/// How much of what was last read is checked before reading on.
const TAIL: usize = 4096;
const BATCH: u64 = 1 << 20;

pub struct Journal {
    path: PathBuf,
    state: RwLock<State>,
}

#[derive(Default)]
struct State {
    /// Copied before it is changed, if a call still holds it.
    entries: Arc<Entries>,
    /// Kept open so that no other file can get its identity.
    file: Option<File>,
    stamp: Option<Stamp>,
    offset: u64,
    tail: Vec<u8>,
    lines: usize,
    warnings: Warnings,
    /// This process has synced the file's folder.
    is_anchored: bool,
}

/// What a writer decides, once it has seen every earlier write.
pub struct Decision {
    pub append: Option<String>,
    /// Answer with this line of the file, rather than with what is appended.
    pub existing: Option<Range<u64>>,
}

impl Journal {
    /// Links are followed, so that all who share the file share its lock.
    pub fn new(path: &Path) -> Self {
        Self { path: files::resolve(path), state: RwLock::default() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The lock is on a file of its own, because compaction replaces the journal.
    pub(super) fn lock(&self) -> io::Result<File> {
        files::lock(&self.path.with_added_extension("lock"))
    }

    /// Every write that any process has acknowledged so far.
    pub fn entries(&self) -> Result<Arc<Entries>> {
        self.catch_up()?;
        Ok(self.state.read().entries.clone())
    }

    pub fn warnings(&self) -> Vec<String> {
        let (state, path) = (self.state.read(), self.path.display());
        let is_torn = state.stamp.is_some_and(|stamp| stamp.len > state.offset);
        let torn = is_torn.then(|| format!("{path}, line {}: skipped, because it is unfinished", state.lines + 1));
        state.warnings.to_vec(&path).into_iter().chain(torn).collect()
    }

    fn catch_up(&self) -> Result<()> {
        let read = || {
            let stamp = match self.path.metadata() {
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => None,
                other => Some(Stamp::from(&other?)),
            };
            if self.state.read().stamp == stamp { Ok(()) } else { self.state.write().follow(&self.path) }
        };
        read()
            .with_context(|| format!("cannot read the journal {}", self.path.display()))
            .map_err(CallError::unavailable)
    }

    /// Carries out what `decide` chooses, durably, and gives the journal line that answers it.
    pub(super) fn write(&self, decide: impl FnOnce(&Entries) -> Result<Decision>) -> Result<String> {
        let refused = |error: io::Error| {
            CallError::Unavailable(format!(
                "nothing was saved, because the journal {} cannot be written: {error}",
                self.path.display()
            ))
        };
        let _turn = self.lock().map_err(refused)?;
        let decision = decide(&*self.entries()?)?;
        let existing =
            decision.existing.map(|span| read_span(&File::open(&self.path)?, span)).transpose().map_err(refused)?;
        let is_new = !self.state.read().is_anchored;
        append(&mut RealDisk::open(&self.path).map_err(refused)?, decision.append.as_deref(), is_new)
            .map_err(refused)?;
        // The write is safe by now, so a failure to read it back is for the next call to report.
        if self.catch_up().is_ok() {
            self.state.write().is_anchored = true;
        }
        match existing {
            Some(bytes) => Ok(Line::parse(&String::from_utf8_lossy(&bytes))?.1.to_owned()),
            None => Ok(decision.append.unwrap_or_default()),
        }
    }
}

impl State {
    fn follow(&mut self, path: &Path) -> io::Result<()> {
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.start_again();
                return Ok(());
            }
            other => other?,
        };
        let stamp = Stamp::from(&file.metadata()?);
        if self.stamp == Some(stamp) {
            return Ok(());
        }
        let is_same_file = self.file.as_ref().is_some_and(|known| files::is_same(known, &file));
        let has_grown = self.stamp.is_some_and(|known| known.len < stamp.len);
        if !(is_same_file
            && has_grown
            && read_span(&file, self.offset - self.tail.len() as u64..self.offset).is_ok_and(|tail| tail == self.tail))
        {
            self.start_again();
        }
        self.read_lines(&file, stamp.len, path).inspect_err(|_| self.start_again())?;
        (self.file, self.stamp) = (Some(file), Some(stamp));
        Ok(())
    }

    fn start_again(&mut self) {
        *self = Self { entries: Arc::new(Entries::after(&self.entries)), ..Self::default() };
    }

    fn read_lines(&mut self, mut file: &File, end: u64, path: &Path) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.offset))?;
        let (mut reader, mut batch) = (BufReader::new(file.take(end - self.offset)), Vec::new());
        while reader.by_ref().take(BATCH).read_to_end(&mut batch)? + reader.read_until(b'\n', &mut batch)? > 0 {
            let batch_start = self.offset;
            for (bytes, change) in read_changes(&batch) {
                let (span, is_finished) = (self.offset..self.offset + bytes.len() as u64, bytes.ends_with(b"\n"));
                match change {
                    Ok(change) => Arc::make_mut(&mut self.entries).apply(change, span.clone()),
                    Err(_) if !is_finished => break,
                    Err(reason) => self.warnings.push(format!(
                        "{}, line {}: skipped, because {reason}",
                        path.display(),
                        self.lines + 1
                    )),
                }
                self.lines += usize::from(is_finished);
                self.offset = span.end;
            }
            let consumed = &batch[..(self.offset - batch_start) as usize];
            self.tail.extend_from_slice(&consumed[consumed.len().saturating_sub(TAIL)..]);
            self.tail.drain(..self.tail.len().saturating_sub(TAIL));
            batch.clear();
        }
        Ok(())
    }
}

/// Each line of `batch`, and what it does. Many lines are shared between two threads.
fn read_changes(batch: &[u8]) -> impl Iterator<Item = (&[u8], Result<Change, &'static str>)> {
    let ends = memchr::memchr_iter(b'\n', batch).map(|at| at + 1).chain([batch.len()]);
    let lines: Vec<_> = ends
        .scan(0, |start, end| Some(&batch[std::mem::replace(start, end)..end]))
        .filter(|line| !line.is_empty())
        .collect();
    let read = |lines: &[&[u8]]| lines.iter().map(|line| Change::read(line)).collect::<Vec<_>>();
    let (first, second) = lines.split_at(if lines.len() < 200 { lines.len() } else { lines.len() / 2 });
    let halves = std::thread::scope(|scope| {
        let helper = (!second.is_empty()).then(|| scope.spawn(|| read(second)));
        [
            read(first),
            helper
                .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .unwrap_or_default(),
        ]
    });
    lines.into_iter().zip(halves.into_iter().flatten())
}

fn read_span(mut file: &File, span: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; (span.end - span.start) as usize];
    file.seek(SeekFrom::Start(span.start))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}
