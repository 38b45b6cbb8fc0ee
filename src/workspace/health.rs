//! How each source falls short, if it does. `status`, `/health`, `gaps` and `stale` all derive from this one list.

use std::path::{Path, PathBuf};

use super::{
    corpus_indexer::CorpusCopy,
    loaded::{Freshness, Loaded},
    view::View,
};
use crate::{
    contracts::Kind,
    corpus::{Corpus, CorpusReport, Fault, SourceKind, SourceReport},
    memory::Shortfall,
    retrieval::WholeDocument,
    support::{files, text::shorten},
};

const MAX_GAPS: usize = 4;

/// How much of a source is in service.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// The source's first index is not ready.
    Unbuilt,
    /// The source has changed, and its index has not caught up.
    Behind,
    /// The file changes all the time, and is read only now and then.
    Busy,
    /// The source is broken or missing, and its last good copy stands in.
    OldCopy,
    /// Some of the source's files are yet to be converted.
    Converting,
    Partial,
    Nothing,
}

/// The source, or the piece of one, that a [`SourceState`] describes.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Subject {
    Corpus,
    /// A file of the corpus, or a folder of them.
    Files(PathBuf),
    /// The file with this id.
    Document(String),
    Records,
    Snapshot,
    Org,
    Journal,
}

pub struct SourceState {
    subject: Subject,
    pub coverage: Coverage,
    name: String,
    /// Why the source falls short, in a few words and without its path.
    cause: String,
    /// What someone has to mend, and how.
    pub problem: Option<String>,
}

impl View<'_> {
    /// The sources that fall short, among the parts that this call has looked at.
    pub fn shortfalls(&self) -> Vec<SourceState> {
        let settings = &self.workspace.settings;
        let memory = &self.workspace.memory;
        let mut states = Vec::new();
        if let Some(corpus) = self.corpus.get() {
            states.extend(SourceState::of_corpus(corpus, &self.workspace.files));
        }
        if let Some((snapshot, file)) = self.snapshot.get().zip(settings.snapshot.as_ref()) {
            states.extend(SourceState::of_file(Subject::Snapshot, &file.path, snapshot));
        }
        if let Some((org, file)) = self.org.get().zip(settings.org.as_ref()) {
            states.extend(SourceState::of_file(Subject::Org, &file.path, org));
        }
        let broken_journal =
            |cause: &str| SourceState::broken(Subject::Journal, &memory.places.journal.path, cause, false);
        match self.entries.get() {
            Some(Err(error)) => states.push(broken_journal(&error.to_string())),
            Some(Ok(_)) => states.extend(memory.shortfalls().into_iter().map(SourceState::of_memories)),
            None => {}
        }
        states
    }

    /// Loads every part, and returns the sources that fall short.
    pub fn all_shortfalls(&self) -> Vec<SourceState> {
        self.loaded_corpus();
        self.loaded_snapshot();
        self.loaded_org();
        self.entries().ok();
        self.shortfalls()
    }

    /// Whether the index may be behind the document `id`, among the parts that this call has looked at.
    pub fn is_in_doubt(&self, id: &str, is_record: bool, is_served_verbatim: bool) -> bool {
        self.shortfalls().iter().any(|state| state.casts_doubt_on(id, is_record, is_served_verbatim))
    }
}

impl SourceState {
    fn of_corpus(corpus: &Loaded<CorpusCopy>, files: &Corpus) -> Vec<Self> {
        let empty = CorpusReport::default();
        let report = corpus.copy.as_ref().map_or(&empty, |copy| &copy.report);
        let mut states = Vec::new();
        if corpus.freshness != Freshness::Current {
            let names: Vec<_> = report.sources.iter().map(SourceReport::label).collect();
            let coverage = if corpus.copy.is_some() { Coverage::Behind } else { Coverage::Unbuilt };
            states.push(Self::unfinished(
                Subject::Corpus,
                format!("The corpus ({})", names.join(", ")),
                coverage,
                &corpus.freshness,
            ));
        }
        for source in report.sources.iter().filter(|source| source.converting > 0) {
            states.push(Self::of_conversions(source, report.conversion_obstacle.as_deref()));
        }
        for id in &report.outdated {
            let state =
                Self::partial(Subject::Document(id.clone()), id, "it has changed, and is yet to be converted again");
            states.push(Self { coverage: Coverage::Behind, ..state });
        }
        states.extend(report.faults.iter().map(Self::of_fault));
        states.extend(report.omissions.iter().map(|(name, what)| Self::partial(Subject::Corpus, name, what)));
        states.extend(corpus.late_files.iter().map(|path| Self::of_busy_file(path, files)));
        states
    }

    /// The state of a source that is one file, the snapshot or the org. `None` if it is current.
    fn of_file<T>(subject: Subject, path: &Path, file: &Loaded<T>) -> Option<Self> {
        let has_copy = file.copy.is_some();
        match &file.freshness {
            Freshness::Current => None,
            Freshness::Failed(problem) => Some(Self::broken(subject, path, problem, has_copy)),
            Freshness::Loading(_) => {
                let coverage = if has_copy { Coverage::Behind } else { Coverage::Unbuilt };
                Some(Self::unfinished(subject, file_name(path), coverage, &file.freshness))
            }
        }
    }

    fn broken(subject: Subject, path: &Path, problem: &str, has_old_copy: bool) -> Self {
        let shown = path.display().to_string();
        let cause = problem.split_once(&format!("{shown}: ")).map_or(problem, |(_, cause)| cause);
        Self {
            subject,
            coverage: if has_old_copy { Coverage::OldCopy } else { Coverage::Nothing },
            name: file_name(path),
            cause: cause.replace(&shown, &file_name(path)),
            problem: Some(if has_old_copy {
                format!("{problem}. Its last good copy is in service.")
            } else {
                problem.to_owned()
            }),
        }
    }

    fn partial(subject: Subject, name: &str, cause: &str) -> Self {
        Self { subject, coverage: Coverage::Partial, name: name.to_owned(), cause: cause.to_owned(), problem: None }
    }

    fn of_memories(Shortfall { path, cause, remedy }: Shortfall) -> Self {
        let problem = remedy.map(|remedy| format!("{}: {cause}. {remedy}", path.display()));
        // The shared files' folder has a name that says too little by itself.
        let name = if path.ends_with(".boop/memories") { ".boop/memories".into() } else { file_name(&path) };
        Self { problem, ..Self::partial(Subject::Journal, &name, &cause) }
    }

    fn unfinished(subject: Subject, name: String, coverage: Coverage, freshness: &Freshness) -> Self {
        let (cause, problem) = match freshness {
            Freshness::Failed(problem) => (problem.clone(), Some(problem.clone())),
            Freshness::Loading(Some(percent)) => (format!("it is being indexed, and {percent}% is done"), None),
            _ => ("it is being indexed".into(), None),
        };
        Self { subject, coverage, name, cause, problem }
    }

    fn of_conversions(source: &SourceReport, obstacle: Option<&str>) -> Self {
        let files =
            if source.converting == 1 { "1 file is".into() } else { format!("{} files are", source.converting) };
        match obstacle {
            Some(cause) => Self::partial(Subject::Corpus, &source.name, &format!("{files} left out, as {cause}")),
            None => Self {
                coverage: Coverage::Converting,
                ..Self::partial(Subject::Corpus, &source.name, &format!("{files} still being converted"))
            },
        }
    }

    fn of_fault(fault: &Fault) -> Self {
        let subject =
            if fault.kind == SourceKind::Records { Subject::Records } else { Subject::Files(fault.path.clone()) };
        let state =
            Self::broken(subject, &fault.path, fault.problem.as_deref().unwrap_or_default(), fault.has_old_copy);
        let problem = state.problem.filter(|_| fault.problem.is_some());
        Self { name: fault.name.clone(), cause: fault.cause.clone(), problem, ..state }
    }

    fn of_busy_file(path: &Path, corpus: &Corpus) -> Self {
        let is_source = corpus.sources.iter().any(|source| source.location.path == path);
        let is_records = is_source && SourceKind::of(path) == SourceKind::Records;
        let id = corpus
            .sources
            .iter()
            .find_map(|source| Some(source.id_of(path.strip_prefix(files::resolve(&source.location.path)).ok()?)));
        Self {
            subject: if is_records { Subject::Records } else { Subject::Files(path.to_owned()) },
            coverage: Coverage::Busy,
            name: id.unwrap_or_else(|| file_name(path)),
            cause: "it changes all the time, so it is read again only now and then".into(),
            problem: None,
        }
    }

    /// The source's problem, unless the source is still partly in service.
    pub(super) fn outage(&self) -> Option<String> {
        self.problem.clone().filter(|_| self.coverage != Coverage::Partial)
    }

    /// Whether what is served of the source is out of date.
    pub fn is_stale(&self) -> bool {
        matches!(self.coverage, Coverage::Behind | Coverage::Busy | Coverage::OldCopy)
    }

    /// Whether `document` is served from an older copy of this source.
    pub fn makes_stale(&self, document: &WholeDocument, is_in_journal: bool) -> bool {
        let is_in_corpus = document.kind == Kind::Document;
        let is_its_source = match &self.subject {
            Subject::Corpus => is_in_corpus,
            Subject::Files(path) => Path::new(&document.path).starts_with(files::resolve(path)),
            Subject::Document(id) => *id == document.id,
            Subject::Records => is_in_corpus && document.path.is_empty(),
            Subject::Snapshot => !is_in_corpus && !is_in_journal,
            Subject::Org | Subject::Journal => false,
        };
        self.is_stale() && is_its_source
    }

    /// Whether this shortfall means that the index may be wrong about what the document `id` says now.
    fn casts_doubt_on(&self, id: &str, is_record: bool, is_served_verbatim: bool) -> bool {
        let is_within = id
            .strip_prefix(&self.name)
            .is_some_and(|below| self.name.is_empty() || below.is_empty() || below.starts_with('/'));
        match (&self.subject, self.coverage) {
            (Subject::Corpus, Coverage::Converting | Coverage::Partial) => {
                !is_served_verbatim && (is_within || is_record)
            }
            (Subject::Corpus, _) => true,
            (Subject::Records, _) => is_record,
            (Subject::Files(_) | Subject::Document(_), _) => is_within,
            (Subject::Snapshot | Subject::Org | Subject::Journal, _) => false,
        }
    }

    fn gap(&self) -> String {
        let shortfall = match self.coverage {
            Coverage::Behind | Coverage::Busy | Coverage::OldCopy => "is served from an older copy",
            Coverage::Converting | Coverage::Partial => "could not be searched in full",
            Coverage::Unbuilt | Coverage::Nothing => "could not be searched",
        };
        // The cause's later sentences give a remedy, which only `status` shows.
        let cause = self.cause.split(". ").next().unwrap_or_default();
        let name = if self.name.is_empty() { "The project" } else { &self.name };
        format!("{} {shortfall}: {}.", shorten(name, 100), shorten(cause, 160))
    }
}

/// A few short sentences about `states`.
pub fn gaps(states: &[SourceState]) -> Vec<String> {
    let shown = if states.len() > MAX_GAPS { MAX_GAPS - 1 } else { states.len() };
    let rest =
        (states.len() > shown).then(|| format!("{} more files fall short; `status` says more.", states.len() - shown));
    states[..shown].iter().map(SourceState::gap).chain(rest).collect()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
