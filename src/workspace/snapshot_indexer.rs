//! Keeps a snapshot's compiled form, and the index of its text, in step with the snapshot.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;

use super::reloadable::{Malformed, Reload, Reloadable, SourceCopy};
use crate::{
    config::Settings,
    graph::{self, Compiled, Snapshot},
    retrieval::{
        Analyzer, BlockBuilder,
        tantivy::{Commit, Comparison, IndexLock, IndexStore, TantivyReader},
    },
    support::{
        cache::{CacheKey, CacheKind, Progress, Stamp, VerifiedFiles},
        files::{self, Location, VersionedFile},
        parallel,
    },
};

/// With this heap a million nodes make about four segments, which is too few for tantivy to merge them.
const WRITER_HEAP: usize = 96 << 20;
const MAX_WRITERS: usize = 4;
const NODES_PER_BATCH: usize = 10_000;

pub struct SnapshotCopy {
    pub compiled: Compiled,
    /// `None` if the snapshot was only inspected, and its index is yet to be built.
    pub reader: Option<Arc<TantivyReader>>,
    pub compiled_file: VerifiedFiles,
    pub warnings: Vec<String>,
}

impl SourceCopy for SnapshotCopy {
    fn reader(&self) -> Option<&Arc<TantivyReader>> {
        self.reader.as_ref()
    }

    fn mapped_files(&self) -> Vec<&VerifiedFiles> {
        self.reader.iter().map(|reader| &*reader.verified).chain([&self.compiled_file]).collect()
    }
}

pub struct SnapshotIndexer {
    compiler: Compiler,
    /// Each commit notes the stamp of the snapshot that it was built from.
    store: IndexStore<Stamp>,
    analyzer: Analyzer,
}

/// Reads the snapshot's file, and keeps its compiled form in `folder`.
struct Compiler {
    file: Location,
    folder: PathBuf,
}

impl SnapshotIndexer {
    pub fn of(settings: &Settings, analyzer: &Analyzer) -> Option<Self> {
        let file = settings.snapshot.clone()?;
        let key = CacheKey::new(CacheKind::Graph)
            .with_path("path", &files::tidy(&file.path))
            .with("language", analyzer.language().name());
        let folder = key.folder_in(&settings.index_dir);
        let store = IndexStore::new(folder.join("text"), WRITER_HEAP);
        Some(Self { compiler: Compiler { file, folder }, store, analyzer: analyzer.clone() })
    }

    /// Returns the snapshot as it is now, and writes nothing.
    pub fn inspect(mut self) -> Result<SnapshotCopy> {
        let stamp = self.compiler.stamp()?;
        match self.previous().filter(|copy| copy.compiled.summary().stamp == stamp) {
            Some(copy) => Ok(copy),
            None => self.compiler.with_snapshot(stamp, |snapshot| self.compiler.compile(snapshot, stamp, false)),
        }
    }

    /// Compiles and indexes side by side. The index is committed only if the graph proves valid.
    fn build(&mut self, lock: &IndexLock, progress: &Progress) -> Result<SnapshotCopy> {
        let Self { compiler, store, analyzer } = self;
        let stamp = compiler.stamp()?;
        let mut copy = compiler.with_snapshot(stamp, |snapshot| {
            let compiled = OnceLock::new();
            let compile = || compiler.compile(snapshot, stamp, matches!(lock, IndexLock::OnDisk { .. }));
            let has_failed = || matches!(compiled.get(), Some(Err(_)));
            progress.start(snapshot.nodes.len() as u64);
            let builder = BlockBuilder { analyzer: analyzer.clone(), index_chars: None };
            let writers = (snapshot.nodes.len() / NODES_PER_BATCH).clamp(1, parallel::CORES.min(MAX_WRITERS));
            let written = store.write(lock, false, builder, writers, |sink| {
                std::thread::scope(|scope| {
                    scope.spawn(|| compiled.get_or_init(compile));
                    let authored = snapshot.authored_links();
                    let batches = Mutex::new(snapshot.nodes.chunks(NODES_PER_BATCH));
                    let next_batch = || batches.lock().next().filter(|_| !has_failed());
                    parallel::on_each_thread(writers, || {
                        for node in std::iter::from_fn(next_batch).flatten() {
                            progress.advance(1);
                            authored.document_of(node).map_or(Ok(()), |document| sink.add(0, document))?;
                        }
                        Ok(())
                    })
                })?;
                ensure!(!has_failed(), "the graph is not valid");
                Ok((stamp, ()))
            });
            // The compiler's error comes first, since it is then also why indexing stopped.
            let compiled = compiled.into_inner().transpose()?;
            written?;
            compiled.context("nothing was compiled")
        })?;
        copy.reader = store.commit.as_ref().map(|commit| commit.reader.clone());
        copy.warnings.extend(store.warning());
        Ok(copy)
    }
}

impl Compiler {
    fn stamp(&self) -> Result<Stamp> {
        let unreadable =
            |error| anyhow!("cannot read {}: {error}. Run `boop build`, or correct the snapshot path", self.file);
        Ok(Stamp::from(&self.file.follow().and_then(|real| real.path.metadata()).map_err(unreadable)?))
    }

    fn with_snapshot<T>(&self, stamp: Stamp, work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        stamp.settle();
        let json = files::read_text(&self.file)?;
        work(&Snapshot::parse(&json).context(Malformed(self.file.path.clone()))?)
    }

    fn compiled_file(&self) -> VersionedFile {
        VersionedFile::new(&self.folder, "compiled")
    }

    /// The compiled file in the cache, if it is from the same snapshot as the index's `commit`.
    fn cached(&self, commit: &Commit<Stamp>) -> Option<SnapshotCopy> {
        let copy = self.open(&self.compiled_file().latest()?, Compiled::verify).ok()?;
        let is_same_snapshot = copy.compiled.summary().stamp == commit.notes;
        is_same_snapshot.then(|| SnapshotCopy { reader: Some(commit.reader.clone()), ..copy })
    }

    fn open(&self, path: &Path, verify: impl Fn(&Compiled) -> Result<()>) -> Result<SnapshotCopy> {
        let compiled = Compiled::open(path)?;
        let name = path.file_name().unwrap_or_default().display().to_string();
        let file = VerifiedFiles::check(&self.folder, &[name], |_| verify(&compiled))?;
        Ok(self.copy(compiled, file))
    }

    fn copy(&self, compiled: Compiled, compiled_file: VerifiedFiles) -> SnapshotCopy {
        let warnings = compiled.summary().warnings.iter().map(|warning| format!("{}: {warning}", self.file)).collect();
        SnapshotCopy { compiled, compiled_file, warnings, reader: None }
    }

    /// Compiling `on_disk` needs the index's lock.
    fn compile(&self, snapshot: &Snapshot, stamp: Stamp, on_disk: bool) -> Result<SnapshotCopy> {
        let to_disk = || {
            let write = |file: &File| graph::compile(snapshot, stamp, &mut io::BufWriter::new(file)).map(drop);
            let copy = self.open(&self.compiled_file().publish(write)?, |_| Ok(()))?;
            copy.compiled_file.record();
            anyhow::Ok(copy)
        };
        let in_memory = || {
            let mut bytes = Vec::new();
            graph::compile(snapshot, stamp, &mut bytes)?;
            Ok(self.copy(Compiled::from_bytes(&bytes)?, VerifiedFiles::default()))
        };
        let outcome = if on_disk { to_disk() } else { in_memory() };
        outcome.map_err(|error| match error.downcast::<io::Error>() {
            Ok(error) => anyhow!("cannot compile {} into {}: {error}", self.file, self.folder.display()),
            Err(error) => error.context(Malformed(self.file.path.clone())),
        })
    }
}

impl Reloadable for SnapshotIndexer {
    type Copy = SnapshotCopy;

    fn checked_paths(&self) -> Vec<PathBuf> {
        vec![self.compiler.file.path.clone()]
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        Some(self.compiler.folder.clone())
    }

    fn previous(&mut self) -> Option<SnapshotCopy> {
        self.compiler.cached(self.store.open()?)
    }

    fn reload(&mut self, job: &mut Reload) -> Result<SnapshotCopy> {
        job.require(&self.compiler.file.path, self.compiler.stamp())?;
        let comparison = self.store.lock_if_behind(|commit| {
            let current = commit.filter(|commit| !job.rebuild && self.compiler.stamp().ok() == Some(commit.notes));
            current.and_then(|commit| self.compiler.cached(commit)).map_or(Comparison::Behind(()), Comparison::Current)
        });
        match comparison {
            Comparison::Current(copy) => Ok(copy),
            Comparison::Behind(((), lock)) => self.build(&lock, job.progress),
        }
    }
}
