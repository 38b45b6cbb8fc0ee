//! One tantivy index that any number of processes read and take turns to write.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};
use tantivy::{
    Index, IndexSettings,
    directory::{Directory, RamDirectory},
    merge_policy::LogMergePolicy,
    store::Compressor,
};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    blocks::BlocksPlugin,
    directory::IndexFolder,
    reader::{TantivyReader, Totals},
    schema::schema,
    tokenizer::tokenizers,
    writer::Writer,
};
use crate::{
    corpus::Sink,
    retrieval::block_builder::BlockBuilder,
    support::{
        cache::{self, VerifiedFiles},
        files,
    },
};

const LOCK: &str = "lock";

/// `N` is the type of the notes that each commit carries about its source, such as the stamps of the files in it.
pub struct IndexStore<N> {
    folder: PathBuf,
    /// How much a thread indexes in memory before that becomes a segment.
    heap_bytes: usize,
    /// An index in memory that stands in for a folder which cannot be written, and the reason.
    fallback: Option<(RamDirectory, String)>,
    /// The latest commit that this process has opened or written.
    pub commit: Option<Commit<N>>,
}

/// Whether an index is in step with its source, with what was found out on the way.
pub enum Comparison<C, B> {
    Current(C),
    Behind(B),
}

/// The right to write to an index.
pub enum IndexLock {
    OnDisk { _file: File },
    InMemory,
}

/// One commit, with the notes that its writer left about what is in it.
pub struct Commit<N> {
    pub reader: Arc<TantivyReader>,
    pub notes: N,
    payload: Payload,
}

/// Notes can be large, so they lie in one of two files beside the index, and a commit says which.
/// So do the details, which are notes that only the next writer needs.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Payload {
    version: String,
    number: u64,
    notes_hash: u64,
    details_hash: u64,
}

impl Payload {
    fn file(&self, name: &str) -> PathBuf {
        format!("{name}-{}", self.number % 2).into()
    }

    fn of(index: &Index) -> Result<Self> {
        let payload: Self = serde_json::from_str(&index.load_metas()?.payload.context("nothing is committed")?)?;
        ensure!(payload.version == cache::FORMAT, "it is from another version");
        Ok(payload)
    }
}

/// tantivy syncs its files in a way that macOS refuses on a network share.
fn try_writing(folder: &Path) -> std::io::Result<()> {
    let file = tempfile::tempfile_in(folder)?;
    if cfg!(target_vendor = "apple") { file.sync_data() } else { Ok(()) }
}

impl<N: BorshSerialize + BorshDeserialize> IndexStore<N> {
    pub fn new(folder: PathBuf, heap_bytes: usize) -> Self {
        Self { folder, heap_bytes, fallback: None, commit: None }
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

    /// Opens the latest commit anew, unless there is none that is whole and of this version.
    pub fn open(&mut self) -> Option<&Commit<N>> {
        self.commit = self.latest_commit();
        self.commit.as_ref()
    }

    /// Has `compare` hold the latest commit against the source, and takes the write lock if the index is behind. If another
    /// process commits while this one waits for the lock, the two are compared again.
    pub fn lock_if_behind<C, B>(
        &mut self,
        mut compare: impl FnMut(Option<&Commit<N>>) -> Comparison<C, B>,
    ) -> Comparison<C, (B, IndexLock)> {
        // An index that had to move to memory goes back to its folder as soon as that can be written.
        let is_writable =
            || files::create_private_folder(&self.folder).and_then(|()| try_writing(&self.folder)).is_ok();
        self.fallback.take_if(|_| is_writable());
        self.follow_other_writers();
        let found = match compare(self.commit.as_ref()) {
            Comparison::Current(found) => return Comparison::Current(found),
            Comparison::Behind(found) => found,
        };
        let lock = self.lock();
        match if self.follow_other_writers() { compare(self.commit.as_ref()) } else { Comparison::Behind(found) } {
            Comparison::Current(found) => Comparison::Current(found),
            Comparison::Behind(found) => Comparison::Behind((found, lock)),
        }
    }

    /// Returns whether there was a newer commit to open.
    fn follow_other_writers(&mut self) -> bool {
        let latest = self.directory().and_then(|directory| Payload::of(&Index::open(directory)?)).ok();
        let is_known = self.commit.as_ref().is_some_and(|commit| Some(&commit.payload) == latest.as_ref());
        !is_known && self.open().is_some()
    }

    fn latest_commit(&self) -> Option<Commit<N>> {
        // Another process may commit, and delete the files of the commit before, at any moment.
        for _ in 0..3 {
            match self.try_open(|_| false) {
                Ok(commit) => return Some(commit),
                Err(error) => tracing::debug!("cannot open {}: {error:#}", self.folder.display()),
            }
        }
        None
    }

    /// `is_just_written` names files that need not be verified.
    fn try_open(&self, is_just_written: impl Fn(&str) -> bool) -> Result<Commit<N>> {
        let index = Index::open(self.directory()?)?;
        ensure!(index.schema() == schema(), "its fields are not boop's");
        let payload = Payload::of(&index)?;
        let (totals, notes): (Totals, N) = self.read_checked(&payload.file("notes"), payload.notes_hash)?;
        let verified = self.verify_files(&index, is_just_written)?;
        let reader = Arc::new(TantivyReader::open(&index, totals, verified)?);
        ensure!(Payload::of(&index)? == payload, "it changed while it was opened");
        Ok(Commit { reader, notes, payload })
    }

    /// The open commit's details. `None` means that an update cannot build on that commit.
    pub fn details<D: BorshDeserialize>(&self) -> Option<D> {
        let payload = &self.commit.as_ref()?.payload;
        self.read_checked(&payload.file("details"), payload.details_hash).ok()
    }

    fn read_checked<T: BorshDeserialize>(&self, file: &Path, hash: u64) -> Result<T> {
        // Empty details are not written.
        let bytes = if hash == xxh3_64(&[]) { Vec::new() } else { self.directory()?.atomic_read(file)? };
        ensure!(xxh3_64(&bytes) == hash, "{} fails its checksum", file.display());
        Ok(borsh::from_slice(&bytes)?)
    }

    fn verify_files(&self, index: &Index, is_just_written: impl Fn(&str) -> bool) -> Result<VerifiedFiles> {
        if self.fallback.is_some() {
            return Ok(VerifiedFiles::default());
        }
        let files = index.load_metas()?.list_segment_files().into_iter();
        let names: Vec<_> =
            files.filter(|file| self.folder.join(file).exists()).map(|file| file.display().to_string()).collect();
        VerifiedFiles::check(&self.folder, &names, |name| {
            ensure!(
                is_just_written(name) || index.directory().validate_checksum(name.as_ref())?,
                "{name} fails its checksum"
            );
            Ok(())
        })
    }

    /// Waits for other writers. If the folder cannot be written, the index moves to memory.
    fn lock(&mut self) -> IndexLock {
        if self.fallback.is_some() {
            return IndexLock::InMemory;
        }
        let writable = |lock| try_writing(&self.folder).map(|()| lock);
        let error = match files::lock(&self.folder.join(LOCK)).and_then(writable) {
            Ok(file) => return IndexLock::OnDisk { _file: file },
            Err(error) => error,
        };
        let reason = format!(
            "cannot write to {} ({error}), so the index is built in memory at every start. Choose another folder with --index-dir",
            self.folder.display()
        );
        tracing::warn!("{reason}");
        self.fallback = Some((RamDirectory::create(), reason));
        IndexLock::InMemory
    }

    /// Commits the documents that `fill` adds and removes, with the notes and details that it returns. They go on top of
    /// the open commit if the write `is_incremental`, and otherwise replace it. Returns the commit that was open before.
    pub fn write<D: BorshSerialize>(
        &mut self,
        _lock: &IndexLock,
        is_incremental: bool,
        builder: BlockBuilder,
        threads: usize,
        fill: impl FnOnce(&dyn Sink) -> Result<(N, D)>,
    ) -> Result<Option<Commit<N>>> {
        let base = self.commit.as_ref().filter(|_| is_incremental);
        let write = || {
            let latest =
                base.map(|commit| commit.payload.number).or_else(|| Some(self.latest_commit()?.payload.number));
            let (index, number) = match latest {
                Some(latest) => (self.reopen()?, latest + 1),
                None => (self.create()?, 0),
            };
            let base = base.map(|commit| &*commit.reader);
            let mut writer =
                Writer::new(index.writer_with_num_threads(threads, self.heap_bytes * threads)?, builder, base);
            writer.inner.set_merge_policy(Box::new(merge_policy()));
            // A killed writer leaves files whose names the next commit may need.
            writer.inner.garbage_collect_files().wait()?;
            if base.is_none() {
                writer.inner.delete_all_documents()?;
            }
            let (notes, details) = fill(&writer)?;

            let notes = borsh::to_vec(&(writer.totals(), notes))?;
            let details = borsh::to_vec(&details)?;
            let payload = Payload {
                version: cache::FORMAT.into(),
                number,
                notes_hash: xxh3_64(&notes),
                details_hash: xxh3_64(&details),
            };
            for (name, bytes) in [("notes", notes), ("details", details)].iter().filter(|(_, bytes)| !bytes.is_empty())
            {
                self.directory()?.atomic_write(&payload.file(name), bytes)?;
            }
            let mut commit = writer.inner.prepare_commit()?;
            commit.set_payload(&serde_json::to_string(&payload)?);
            commit.commit()?;
            writer.inner.wait_merging_threads()?;
            let commit = self.try_open(|name| base.is_none_or(|base| !base.verified.covers(name)))?;
            commit.reader.verified.record();
            anyhow::Ok(commit)
        };
        let commit = write().with_context(|| format!("cannot update the index in {}", self.folder.display()))?;
        Ok(self.commit.replace(commit))
    }

    fn reopen(&self) -> Result<Index> {
        let mut index = Index::open(self.directory()?)?;
        index.register_plugin(Arc::new(BlocksPlugin));
        index.set_tokenizers(tokenizers());
        Ok(index)
    }

    fn create(&self) -> Result<Index> {
        if self.fallback.is_none() {
            for entry in fs::read_dir(&self.folder)?
                .flatten()
                .filter(|entry| entry.file_name() != LOCK && entry.path().is_file())
            {
                // On Windows, one that another process has mapped stays. No new file has its name.
                fs::remove_file(entry.path()).ok();
            }
        }
        // Nothing is put in the document store.
        let settings = IndexSettings {
            docstore_compression: Compressor::None,
            docstore_compress_dedicated_thread: false,
            ..IndexSettings::default()
        };
        let builder = Index::builder()
            .schema(schema())
            .settings(settings)
            .tokenizers(tokenizers())
            .register_plugin(Arc::new(BlocksPlugin));
        // The builder's plain `create` is private. The folder holds no index by now.
        Ok(builder.open_or_create(self.directory()?)?)
    }
}

/// By default, all segments of under 10,000 blocks are merged together, so every seventh edit would rewrite a whole index.
fn merge_policy() -> LogMergePolicy {
    let mut policy = LogMergePolicy::default();
    policy.set_min_layer_size(100);
    policy.set_del_docs_ratio_before_merge(0.5);
    policy
}
