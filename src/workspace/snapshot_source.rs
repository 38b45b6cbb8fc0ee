//! Keeps a snapshot's compiled form, and the index of its text, in step with the snapshot.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, anyhow, ensure};

use super::source::{Job, Malformed, Source};
use crate::{
    config::Settings,
    graph::{self, Compiled, Snapshot},
    retrieval::{
        Analyzer, BlockBuilder,
        tantivy::{IndexStore, TantivyReader},
    },
    support::{
        cache::{CacheKey, CacheKind, Progress, Stamp, VerifiedFiles},
        files::{self, Location, VersionedFile},
        threads,
    },
};

/// A million nodes make about four segments, which is too few to be merged.
const WRITER_HEAP: usize = 96 << 20;
const MAX_WRITERS: usize = 4;
/// Fewer nodes than this are not worth another thread.
const MIN_SHARE: usize = 10_000;

#[derive(Clone)]
pub struct SnapshotCopy {
    pub compiled: Arc<Compiled>,
    /// `None` if the snapshot was only inspected, and its index is yet to be built.
    pub reader: Option<Arc<TantivyReader>>,
    /// For the compiled file.
    verified: Arc<VerifiedFiles>,
    pub warnings: Vec<String>,
}

pub struct SnapshotSource {
    file: Location,
    folder: PathBuf,
    store: IndexStore,
    analyzer: Analyzer,
    last: Option<SnapshotCopy>,
}

impl SnapshotSource {
    pub fn of(settings: &Settings, analyzer: &Analyzer) -> Option<Self> {
        let file = settings.snapshot.clone()?;
        let key = CacheKey::new(CacheKind::Graph)
            .with_path("path", &files::tidy(&file.path))
            .with("language", analyzer.language().name());
        let folder = key.folder_in(&settings.index_dir);
        let store = IndexStore::new(folder.join("text"), WRITER_HEAP);
        Some(Self { file, folder, store, analyzer: analyzer.clone(), last: None })
    }

    /// The snapshot as it is now. Writes nothing.
    pub fn inspect(&self) -> Result<SnapshotCopy> {
        let stamp = self.stamp()?;
        match self.cached().filter(|copy| copy.compiled.summary().stamp == stamp) {
            Some(copy) => Ok(copy),
            None => self.with_snapshot(stamp, |snapshot| Ok(self.copy(self.compile(snapshot, stamp, false)?, None))),
        }
    }

    fn compiled_files(&self) -> VersionedFile {
        VersionedFile::new(&self.folder, "compiled")
    }

    fn seals_of(&self, compiled_file: &Path, verify: impl Fn() -> Result<()>) -> Result<VerifiedFiles> {
        VerifiedFiles::check(
            &self.folder,
            &[compiled_file.file_name().unwrap_or_default().display().to_string()],
            |_| verify(),
        )
    }

    fn copy(
        &self,
        (compiled, verified): (Compiled, VerifiedFiles),
        reader: Option<Arc<TantivyReader>>,
    ) -> SnapshotCopy {
        let own = compiled.summary().warnings.iter().map(|warning| format!("{}: {warning}", self.file));
        SnapshotCopy {
            warnings: own.chain(self.store.warning()).collect(),
            compiled: Arc::new(compiled),
            verified: Arc::new(verified),
            reader,
        }
    }

    fn stamp(&self) -> Result<Stamp> {
        let unreadable =
            |error| anyhow!("cannot read {}: {error}. Run `boop build`, or correct the snapshot path", self.file);
        Ok(Stamp::from(&self.file.follow().and_then(|real| real.path.metadata()).map_err(unreadable)?))
    }

    fn cached(&self) -> Option<SnapshotCopy> {
        let path = self.compiled_files().latest()?;
        let compiled = Compiled::open(&path).ok()?;
        let text = self.store.open::<Stamp>()?;
        let verified = self.seals_of(&path, || compiled.verify()).ok()?;
        (text.notes == compiled.summary().stamp).then(|| self.copy((compiled, verified), Some(text.reader)))
    }

    fn with_snapshot<T>(&self, stamp: Stamp, work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        stamp.settle();
        let json = files::read_text(&self.file)?;
        work(&Snapshot::parse(&json).context(Malformed(self.file.path.clone()))?)
    }

    fn compile(&self, snapshot: &Snapshot, stamp: Stamp, on_disk: bool) -> Result<(Compiled, VerifiedFiles)> {
        let outcome = if on_disk { self.compile_to_disk(snapshot, stamp) } else { compile_in_memory(snapshot, stamp) };
        outcome.map_err(|error| match error.downcast::<io::Error>() {
            Ok(error) => anyhow!("cannot compile {} into {}: {error}", self.file, self.folder.display()),
            Err(error) => error.context(Malformed(self.file.path.clone())),
        })
    }

    /// The caller holds the lock.
    fn compile_to_disk(&self, snapshot: &Snapshot, stamp: Stamp) -> Result<(Compiled, VerifiedFiles)> {
        let compile = |file: &File| graph::compile(snapshot, stamp, &mut io::BufWriter::new(file)).map(drop);
        let path = self.compiled_files().publish(compile)?;
        let verified = self.seals_of(&path, || Ok(()))?;
        verified.record();
        Ok((Compiled::open(&path)?, verified))
    }

    fn update(&mut self, stamp: Stamp, job: &Job) -> Result<SnapshotCopy> {
        let is_current = |stamp| move |copy: &SnapshotCopy| !job.rebuild && copy.compiled.summary().stamp == stamp;
        if let Some(copy) =
            self.last.clone().filter(is_current(stamp)).or_else(|| self.cached().filter(is_current(stamp)))
        {
            return Ok(copy);
        }
        self.store.retry_disk();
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
        let compile = || self.compile(snapshot, stamp, on_disk);
        let has_failed = || matches!(compiled.get(), Some(Err(_)));
        progress.start(snapshot.nodes.len() as u64);
        let builder = BlockBuilder { analyzer: self.analyzer.clone(), index_chars: None };
        let writers = (snapshot.nodes.len() / MIN_SHARE).clamp(1, threads::cores().min(MAX_WRITERS));
        let text = self.store.write(None, builder, writers, |sink| {
            std::thread::scope(|scope| {
                scope.spawn(|| compiled.get_or_init(compile));
                let authored = snapshot.authored_links();
                let add = |nodes: &[&str]| {
                    for document in authored.documents_of(nodes).take_while(|_| !has_failed()) {
                        progress.advance(1);
                        sink.add(0, document)?;
                    }
                    anyhow::Ok(())
                };
                threads::map_shares(&snapshot.nodes, MIN_SHARE, add).into_iter().collect::<Result<()>>()
            })?;
            ensure!(!has_failed(), "the graph is not valid");
            Ok((stamp, ()))
        });
        // If compiling failed, that is why indexing did.
        let compiled = compiled.into_inner().transpose()?;
        let reader = text?.reader;
        Ok(self.copy(compiled.context("nothing was compiled")?, Some(reader)))
    }
}

fn compile_in_memory(snapshot: &Snapshot, stamp: Stamp) -> Result<(Compiled, VerifiedFiles)> {
    let mut bytes = Vec::new();
    graph::compile(snapshot, stamp, &mut bytes)?;
    Ok((Compiled::from_bytes(&bytes)?, VerifiedFiles::default()))
}

impl Source for SnapshotSource {
    type Copy = SnapshotCopy;

    fn checked_paths(&self) -> Vec<PathBuf> {
        vec![self.file.path.clone()]
    }

    fn cache_folder(&self) -> Option<PathBuf> {
        Some(self.folder.clone())
    }

    fn is_intact(copy: &SnapshotCopy) -> bool {
        copy.verified.are_intact() && copy.reader.as_ref().is_none_or(|reader| reader.verified.are_intact())
    }

    fn previous(&mut self) -> Option<SnapshotCopy> {
        self.last = self.cached();
        self.last.clone()
    }

    fn reload(&mut self, job: &mut Job) -> Result<SnapshotCopy> {
        let stamp = job.require(&self.file.path, self.stamp())?;
        let copy = self.update(stamp, job)?;
        self.last = Some(copy.clone());
        Ok(copy)
    }
}
