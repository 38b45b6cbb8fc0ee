//! Keeps a snapshot's compiled form, and the index of its text, in step with the snapshot.

use std::{
    fs,
    io::BufWriter,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, anyhow, ensure};

use crate::{
    cache::{self, Absence, Derived, Progress, Refresh, Stamp},
    files,
    graph::{self, Compiled, Snapshot},
    retrieval::{Analyzer, BlockBuilder, IndexReader, tantivy::Store},
};

/// Small, so that most segments are written while compiling keeps the other core busy.
const WRITER_HEAP: usize = 64 << 20;

#[derive(Clone, Default)]
pub struct SnapshotView {
    /// The last good copy, if there is one.
    pub served: Option<Served>,
    pub problem: Option<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub struct Served {
    pub compiled: Arc<Compiled>,
    pub reader: Arc<dyn IndexReader>,
}

pub struct GraphIndex {
    snapshot: PathBuf,
    compiled_file: PathBuf,
    store: Store,
    analyzer: Analyzer,
    served: Option<Served>,
    absence: Absence,
    is_missing: bool,
}

impl GraphIndex {
    pub fn new(snapshot: &Path, analyzer: Analyzer, cache_root: &Path) -> Self {
        let folder = cache::folder_for(cache_root, "graph", &(files::tidy(snapshot), analyzer.language()));
        Self {
            snapshot: snapshot.to_owned(),
            compiled_file: folder.join("compiled"),
            store: Store::new(folder.join("text"), WRITER_HEAP),
            analyzer,
            served: None,
            absence: Absence::shared_at(folder.join("missing")),
            is_missing: false,
        }
    }

    /// The snapshot as it is now, and whether the cache is up to date. Writes nothing.
    pub fn inspect(&self) -> Result<(Arc<Compiled>, bool)> {
        let stamp = self.stamp()?;
        match self.cached().filter(|served| served.compiled.summary().stamp == stamp) {
            Some(served) => Ok((served.compiled, true)),
            None => self.with_snapshot(stamp, |snapshot| Ok((compile_in_memory(snapshot, stamp)?.into(), false))),
        }
    }

    pub fn warnings_of(&self, compiled: &Compiled) -> Vec<String> {
        compiled.summary().warnings.iter().map(|warning| format!("{}: {warning}", self.snapshot.display())).collect()
    }

    fn stamp(&self) -> Result<Stamp> {
        let unreadable = |error| {
            anyhow!("cannot read {}: {error}. Run `boop build`, or correct the snapshot path", self.snapshot.display())
        };
        Ok(Stamp::from(&self.snapshot.metadata().map_err(unreadable)?))
    }

    fn cached(&self) -> Option<Served> {
        let (compiled, text) = (Compiled::open(&self.compiled_file).ok()?, self.store.open::<Stamp>()?);
        (text.notes == compiled.summary().stamp).then(|| Served { compiled: compiled.into(), reader: text.reader })
    }

    fn with_snapshot<T>(&self, stamp: Stamp, work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        stamp.settle();
        let json = files::read_text(&self.snapshot)?;
        Snapshot::parse(&json).and_then(|snapshot| work(&snapshot)).with_context(|| self.snapshot.display().to_string())
    }

    /// The caller holds the lock, so the draft's name is free.
    fn compile_to_disk(&self, snapshot: &Snapshot, stamp: Stamp) -> Result<Compiled> {
        let draft = self.compiled_file.with_extension("new");
        let file = files::private().write(true).create(true).truncate(true).open(&draft)?;
        graph::compile(snapshot, stamp, &mut BufWriter::new(&file)).inspect_err(|_| _ = fs::remove_file(&draft))?;
        file.sync_data()?;
        fs::rename(draft, &self.compiled_file)?;
        Compiled::open(&self.compiled_file)
    }

    fn update(&mut self, job: &Refresh) -> Result<Served> {
        let stamp = self.stamp()?;
        let is_current = |stamp| move |served: &Served| !job.rebuild && served.compiled.summary().stamp == stamp;
        if let Some(served) =
            self.served.clone().filter(is_current(stamp)).or_else(|| self.cached().filter(is_current(stamp)))
        {
            return Ok(served);
        }
        let turn = self.store.lock();
        let stamp = self.stamp()?;
        if let Some(served) = self.cached().filter(is_current(stamp)) {
            return Ok(served);
        }
        self.with_snapshot(stamp, |snapshot| self.build(snapshot, stamp, turn.is_some(), &job.progress))
    }

    /// Compiles and indexes side by side. The text is committed only if the graph proves valid.
    fn build(&self, snapshot: &Snapshot, stamp: Stamp, on_disk: bool, progress: &Progress) -> Result<Served> {
        let compiled = OnceLock::new();
        let compile =
            || if on_disk { self.compile_to_disk(snapshot, stamp) } else { compile_in_memory(snapshot, stamp) };
        let has_failed = || matches!(compiled.get(), Some(Err(_)));
        progress.start(snapshot.node_count() as u64);
        let text =
            self.store.write(None, BlockBuilder { analyzer: self.analyzer.clone(), index_chars: None }, |sink| {
                std::thread::scope(|scope| {
                    scope.spawn(|| compiled.get_or_init(compile));
                    snapshot
                        .documents()
                        .take_while(|_| !has_failed())
                        .inspect(|_| progress.advance(1))
                        .try_for_each(|document| sink.add(0, document))
                })?;
                ensure!(!has_failed(), "the graph is not valid");
                Ok(stamp)
            });
        let (compiled, text) = (compiled.into_inner().transpose()?, text?);
        Ok(Served { compiled: compiled.context("nothing was compiled")?.into(), reader: text.reader })
    }

    fn view(&self, problem: Option<String>) -> SnapshotView {
        let own = self.served.iter().flat_map(|served| self.warnings_of(&served.compiled));
        SnapshotView { served: self.served.clone(), problem, warnings: own.chain(self.store.warning()).collect() }
    }
}

fn compile_in_memory(snapshot: &Snapshot, stamp: Stamp) -> Result<Compiled> {
    let mut bytes = Vec::new();
    graph::compile(snapshot, stamp, &mut bytes)?;
    Compiled::from_bytes(&bytes)
}

impl Derived for GraphIndex {
    type View = SnapshotView;

    fn previous(&mut self) -> Option<SnapshotView> {
        self.served = self.cached();
        self.served.is_some().then(|| self.view(None))
    }

    fn refresh(&mut self, job: &Refresh) -> Result<SnapshotView> {
        self.is_missing = self.stamp().is_err();
        if self.absence.is_overdue(self.is_missing) {
            self.served = None;
        }
        let outcome = self.update(job).map(|served| self.served = Some(served));
        let meanwhile = if self.served.is_some() { " Its last good copy is in service." } else { "" };
        Ok(self.view(outcome.err().map(|error| format!("{error:#}.{meanwhile}"))))
    }

    fn needs_polling(&self) -> bool {
        self.is_missing
    }
}
