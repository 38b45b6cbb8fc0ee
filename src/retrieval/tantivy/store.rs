//! One tantivy index that any number of processes read and take turns to write.

use std::{
    fs::{self, File},
    path::PathBuf,
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};
use tantivy::{
    Index, IndexSettings, IndexWriter, TantivyDocument, Term,
    directory::{Directory, RamDirectory},
    store::Compressor,
};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    directory::IndexFolder,
    reader::TantivyReader,
    schema::{BLOCK, KEYS, ORIGIN, TERMS, schema},
};
use crate::{
    cache,
    corpus::{Origin, Sink},
    document::Document,
    files,
    retrieval::BlockBuilder,
};

pub struct Store {
    folder: PathBuf,
    /// How much is indexed in memory before it becomes a segment.
    heap_bytes: usize,
    /// Stands in for a folder that cannot be written, with the reason.
    fallback: Option<(RamDirectory, String)>,
}

/// One commit, with the notes that its writer left about what is in it.
pub struct Commit<N> {
    pub reader: Arc<TantivyReader>,
    pub notes: N,
    payload: Payload,
}

/// Notes can be large, so they lie in one of two files beside the index, and a commit says which.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Payload {
    version: String,
    number: u64,
    notes_hash: u64,
}

impl Payload {
    fn notes_file(&self) -> PathBuf {
        format!("notes-{}", self.number % 2).into()
    }

    fn of(index: &Index) -> Result<Self> {
        let payload: Self = serde_json::from_str(&index.load_metas()?.payload.context("nothing is committed")?)?;
        ensure!(payload.version == cache::FORMAT, "it is from another version");
        Ok(payload)
    }
}

impl Store {
    pub fn new(folder: PathBuf, heap_bytes: usize) -> Self {
        Self { folder, heap_bytes, fallback: None }
    }

    /// Why the index is kept in memory, if it is.
    pub fn warning(&self) -> Option<String> {
        self.fallback.as_ref().map(|(_, reason)| reason.clone())
    }

    fn directory(&self) -> Result<Box<dyn Directory>> {
        Ok(match &self.fallback {
            Some((memory, _)) => Box::new(memory.clone()),
            None => Box::new(IndexFolder::open(&self.folder)?),
        })
    }

    /// Whether `commit` is still the latest.
    pub fn is_latest<N>(&self, commit: &Commit<N>) -> bool {
        self.directory()
            .and_then(|directory| Payload::of(&Index::open(directory)?))
            .is_ok_and(|latest| latest == commit.payload)
    }

    /// The latest commit, unless there is none that is whole and of this version.
    pub fn open<N: BorshDeserialize>(&self) -> Option<Commit<N>> {
        // Another process may commit, and delete the files of the commit before, at any moment.
        let attempt = |_| {
            self.try_open()
                .inspect_err(|error| tracing::debug!("cannot open {}: {error:#}", self.folder.display()))
                .ok()
        };
        (0..3).find_map(attempt)
    }

    fn try_open<N: BorshDeserialize>(&self) -> Result<Commit<N>> {
        let directory = self.directory()?;
        let index = Index::open(directory.clone())?;
        let payload = Payload::of(&index)?;
        let notes = directory.atomic_read(&payload.notes_file())?;
        ensure!(xxh3_64(&notes) == payload.notes_hash, "its notes fail their checksum");
        let reader = Arc::new(TantivyReader::open(&index)?);
        ensure!(Payload::of(&index)? == payload, "it changed while it was opened");
        Ok(Commit { reader, notes: borsh::from_slice(&notes)?, payload })
    }

    /// Waits for this process's turn to write. If the folder cannot be written, moves to memory.
    pub fn lock(&mut self) -> Option<File> {
        if self.fallback.is_some() {
            return None;
        }
        let writable = |lock| tempfile::tempfile_in(&self.folder).map(|_| lock);
        let error = match files::lock(&self.folder.join(LOCK)).and_then(writable) {
            Ok(lock) => return Some(lock),
            Err(error) => error,
        };
        let reason = format!(
            "cannot write to {} ({error}), so the index is built in memory at every start. Choose another folder with --index-dir",
            self.folder.display()
        );
        tracing::warn!("{reason}");
        self.fallback = Some((RamDirectory::create(), reason));
        None
    }

    /// Commits what `fill` does on top of `base`, or in place of everything. The caller holds the lock.
    pub fn write<N: BorshSerialize + BorshDeserialize>(
        &self,
        base: Option<&Commit<N>>,
        builder: BlockBuilder,
        fill: impl FnOnce(&mut dyn Sink) -> Result<N>,
    ) -> Result<Commit<N>> {
        let write = || {
            let latest = base.map(|commit| commit.payload.number).or_else(|| Some(self.open::<N>()?.payload.number));
            let (index, number) = match latest {
                Some(latest) => (Index::open(self.directory()?)?, latest + 1),
                None => (self.create()?, 0),
            };
            let writer = index.writer_with_num_threads(1, self.heap_bytes)?;
            // A killed writer leaves files whose names the next commit may need.
            writer.garbage_collect_files().wait()?;
            if base.is_none() {
                writer.delete_all_documents()?;
            }
            let mut sink = Writer { writer, builder, base: base.map(|commit| &*commit.reader) };
            let notes = borsh::to_vec(&fill(&mut sink)?)?;

            let payload = Payload { version: cache::FORMAT.into(), number, notes_hash: xxh3_64(&notes) };
            self.directory()?.atomic_write(&payload.notes_file(), &notes)?;
            let mut commit = sink.writer.prepare_commit()?;
            commit.set_payload(&serde_json::to_string(&payload)?);
            commit.commit()?;
            sink.writer.wait_merging_threads()?;
            self.try_open()
        };
        write().with_context(|| format!("cannot update the index in {}", self.folder.display()))
    }

    fn create(&self) -> Result<Index> {
        if self.fallback.is_none() {
            for entry in fs::read_dir(&self.folder)?.flatten().filter(|entry| {
                entry.file_name() != LOCK && !entry.file_name().to_string_lossy().starts_with("missing-")
            }) {
                fs::remove_file(entry.path())?;
            }
        }
        // Each query fetches dozens of blocks, so each is stored alone and uncompressed.
        let settings = IndexSettings {
            docstore_compression: Compressor::None,
            docstore_blocksize: 0,
            docstore_compress_dedicated_thread: false,
            ..IndexSettings::default()
        };
        Ok(Index::create(self.directory()?, schema(), settings)?)
    }
}

const LOCK: &str = "lock";

struct Writer<'a> {
    writer: IndexWriter,
    builder: BlockBuilder,
    base: Option<&'a TantivyReader>,
}

impl Sink for Writer<'_> {
    fn add(&mut self, origin: Origin, document: Document) -> Result<()> {
        for entry in self.builder.entries(&document) {
            let block = entry.block.to_bytes();
            let mut indexed = TantivyDocument::with_capacity(entry.terms.len() + block.len() + 256);
            indexed.add_text(TERMS, &entry.terms);
            entry.keys.iter().for_each(|key| indexed.add_text(KEYS, key.as_str()));
            indexed.add_u64(ORIGIN, origin);
            indexed.add_bytes(BLOCK, &block);
            self.writer.add_document(indexed)?;
        }
        Ok(())
    }

    fn remove(&mut self, origin: Origin) {
        self.writer.delete_term(Term::from_field_u64(ORIGIN, origin));
    }

    fn origin_of(&self, id: &str) -> Option<Origin> {
        self.base?.origin_of(id)
    }
}
