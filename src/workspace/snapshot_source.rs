//! Keeps a snapshot's compiled form, and the index of its text, in step with the snapshot.

use std::{
    io,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, anyhow, ensure};

use super::source::{Job, Malformed, Source};
use crate::{
    cache::{CacheKey, Progress, Stamp},
    config::Settings,
    files,
    graph::{self, Compiled, Snapshot},
    retrieval::{Analyzer, BlockBuilder, IndexReader, tantivy::Store},
};

/// Small, so that most segments are written while compiling keeps the other core busy.
const WRITER_HEAP: usize = 64 << 20;

#[derive(Clone)]
pub struct SnapshotCopy {
    pub compiled: Arc<Compiled>,
    /// `None` if the snapshot was only inspected, and its index is yet to be built.
    pub reader: Option<Arc<dyn IndexReader>>,
    pub warnings: Vec<String>,
}

pub struct SnapshotSource {
    path: PathBuf,
    folder: PathBuf,
    store: Store,
    analyzer: Analyzer,
    last: Option<SnapshotCopy>,
}

impl SnapshotSource {
    pub fn of(settings: &Settings, analyzer: &Analyzer) -> Option<Self> {
        let path = settings.snapshot.clone()?;
        let key =
            CacheKey::new("graph").with_path("path", &files::tidy(&path)).with("language", analyzer.language().name());
        let folder = key.folder_in(&settings.index_dir);
        let store = Store::new(folder.join("text"), WRITER_HEAP);
        Some(Self { path, folder, store, analyzer: analyzer.clone(), last: None })
    }

    /// The snapshot as it is now. Writes nothing.
    pub fn inspect(&self) -> Result<SnapshotCopy> {
        let stamp = self.stamp()?;
        match self.cached().filter(|copy| copy.compiled.summary().stamp == stamp) {
            Some(copy) => Ok(copy),
            None => self.with_snapshot(stamp, |snapshot| Ok(self.copy(compile_in_memory(snapshot, stamp)?, None))),
        }
    }

    fn compiled_file(&self) -> PathBuf {
        self.folder.join("compiled")
    }

    fn copy(&self, compiled: Compiled, reader: Option<Arc<dyn IndexReader>>) -> SnapshotCopy {
        let own = compiled.summary().warnings.iter().map(|warning| format!("{}: {warning}", self.path.display()));
        SnapshotCopy { warnings: own.chain(self.store.warning()).collect(), compiled: Arc::new(compiled), reader }
    }

    fn stamp(&self) -> Result<Stamp> {
        let unreadable = |error| {
            anyhow!("cannot read {}: {error}. Run `boop build`, or correct the snapshot path", self.path.display())
        };
        Ok(Stamp::from(&self.path.metadata().map_err(unreadable)?))
    }

    fn cached(&self) -> Option<SnapshotCopy> {
        let compiled = Compiled::open(&self.compiled_file()).ok()?;
        let text = self.store.open::<Stamp>()?;
        (text.notes == compiled.summary().stamp).then(|| self.copy(compiled, Some(text.reader)))
    }

    fn with_snapshot<T>(&self, stamp: Stamp, work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        stamp.settle();
        let json = files::read_text(&self.path)?;
        Snapshot::parse(&json).and_then(|snapshot| work(&snapshot)).context(Malformed(self.path.clone()))
    }

    fn compile_to_disk(&self, snapshot: &Snapshot, stamp: Stamp) -> Result<Compiled> {
        files::remove_drafts(&self.compiled_file());
        files::replace(&self.compiled_file(), |file| graph::compile(snapshot, stamp, &mut io::BufWriter::new(file)))?;
        Compiled::open(&self.compiled_file())
    }

    fn update(&mut self, stamp: Stamp, job: &Job) -> Result<SnapshotCopy> {
        let is_current = |stamp| move |copy: &SnapshotCopy| !job.rebuild && copy.compiled.summary().stamp == stamp;
        if let Some(copy) =
            self.last.clone().filter(is_current(stamp)).or_else(|| self.cached().filter(is_current(stamp)))
        {
            return Ok(copy);
        }
        let turn = self.store.lock();
        let stamp = self.stamp()?;
        if let Some(copy) = self.cached().filter(is_current(stamp)) {
            return Ok(copy);
        }
        self.with_snapshot(stamp, |snapshot| self.build(snapshot, stamp, turn.is_some(), job.progress))
    }

    /// Compiles and indexes side by side. The text is committed only if the graph proves valid.
    fn build(&self, snapshot: &Snapshot, stamp: Stamp, on_disk: bool, progress: &Progress) -> Result<SnapshotCopy> {
        let compiled = OnceLock::new();
        let compile =
            || if on_disk { self.compile_to_disk(snapshot, stamp) } else { compile_in_memory(snapshot, stamp) };
        let has_failed = || matches!(compiled.get(), Some(Err(_)));
        progress.start(snapshot.node_count() as u64);
        let builder = BlockBuilder { analyzer: self.analyzer.clone(), index_chars: None };
        let text = self.store.write(None, builder, |sink| {
            std::thread::scope(|scope| {
                scope.spawn(|| compiled.get_or_init(compile));
                for document in snapshot.documents().take_while(|_| !has_failed()) {
                    progress.advance(1);
                    sink.add(0, document)?;
                }
                anyhow::Ok(())
            })?;
            ensure!(!has_failed(), "the graph is not valid");
            Ok(stamp)
        });
        // If compiling failed, that is why indexing did.
        let compiled = compiled.into_inner().transpose()?;
        let reader = text?.reader;
        Ok(self.copy(compiled.context("nothing was compiled")?, Some(reader)))
    }
}

fn compile_in_memory(snapshot: &Snapshot, stamp: Stamp) -> Result<Compiled> {
    let mut bytes = Vec::new();
    graph::compile(snapshot, stamp, &mut bytes)?;
    Compiled::from_bytes(&bytes)
}

impl Source for SnapshotSource {
    type Copy = SnapshotCopy;

    fn checked_paths(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        Some(self.folder.clone())
    }

    fn previous(&mut self) -> Option<SnapshotCopy> {
        self.last = self.cached();
        self.last.clone()
    }

    fn reload(&mut self, job: &mut Job) -> Result<SnapshotCopy> {
        let stamp = job.require(&self.path, self.stamp())?;
        let copy = self.update(stamp, job)?;
        self.last = Some(copy.clone());
        Ok(copy)
    }
}
