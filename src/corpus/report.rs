//! Reports the document counts, faults and warnings of each source.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    listing::{Listing, SourceKind},
    manifest::{FileState, Manifest},
    records::Failure,
    skip::{Skip, SkipCounts},
    sources::Corpus,
};
use crate::{
    config::Source,
    support::{text::counted, warnings::Warnings},
};

#[derive(Clone, Debug, Default)]
pub struct CorpusReport {
    pub sources: Vec<SourceReport>,
    pub faults: Vec<Fault>,
    /// The name of each source that has no fault but is not fully indexed, and a description of what is left out.
    pub omissions: Vec<(String, String)>,
    pub warnings: Vec<String>,
    /// Every file that gives no document, and why, in order. A folder that is left out stands for all that is in it.
    pub left_out: Vec<(PathBuf, Skip)>,
    /// The files whose secrets are masked.
    pub masked: Vec<PathBuf>,
    /// The ids of the files that are served from an older conversion, while a new one is made.
    pub outdated: Vec<String>,
    /// Why the pending conversions cannot run, if something blocks them.
    pub conversion_obstacle: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceReport {
    pub name: String,
    pub path: String,
    pub kind: SourceKind,
    pub documents: usize,
    pub passages: usize,
    pub skipped: SkipCounts,
    /// The number of files that await conversion.
    #[serde(default)]
    pub converting: usize,
    /// The number of files whose secrets are masked.
    #[serde(default)]
    pub masked: usize,
    /// Why the source, or some of its records, cannot be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

/// A source, or a part of one, that cannot be read as it is.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The source's name, or the id of the unreadable file or folder.
    pub name: String,
    pub path: PathBuf,
    pub kind: SourceKind,
    pub cause: String,
    /// A message with the path, cause and remedy if a whole source failed. `None` for a part, which only warns.
    pub problem: Option<String>,
    pub has_old_copy: bool,
    /// Whether the fault may clear without a change to any file.
    pub is_retryable: bool,
}

impl SourceReport {
    /// Returns the name to show in messages: the source's name, or else the last component of its path.
    pub fn label(&self) -> &str {
        if self.name.is_empty() { self.path.rsplit(['/', '\\']).next().unwrap_or_default() } else { &self.name }
    }

    /// How many files are left out for their type, size or content: a phrase for each cause.
    pub fn left_out(&self) -> Vec<String> {
        let SkipCounts { symlinks, binary, too_large, secrets, unconvertible } = self.skipped;
        let causes = [
            (symlinks, "symbolic link", ""),
            (binary, "binary file", ""),
            (too_large, "file", " over the size limit"),
            (secrets, "likely secret", ""),
            (unconvertible, "file", " that cannot be converted"),
            (self.converting, "file", " yet to be converted"),
        ];
        let met = causes.into_iter().filter(|(count, ..)| *count > 0);
        met.map(|(count, noun, rest)| counted(count, noun) + rest).collect()
    }
}

impl CorpusReport {
    pub fn new(corpus: &Corpus, manifest: &Manifest, listings: &[Listing]) -> Self {
        let mut report = Self::default();
        for ((source, files), listing) in corpus.sources.iter().zip(&manifest.sources).zip(listings) {
            report.add(source, files, listing);
        }
        report.left_out.sort_by(|(a, _), (b, _)| a.cmp(b));
        report
    }

    fn add(&mut self, source: &Source, files: &BTreeMap<String, FileState>, listing: &Listing) {
        let path = source.location.to_string();
        let sum = |count: fn(&FileState) -> usize| files.values().map(count).sum::<usize>();
        let paths_of = |is_wanted: fn(&FileState) -> bool| {
            let wanted = files.iter().filter(move |(_, file)| is_wanted(file));
            wanted.filter_map(|(id, file)| Some((listing.files.get(id)?.location.path.clone(), file)))
        };
        let documents = sum(|file| file.documents);
        let converting = sum(|file| file.is_deferred.into());
        let faults = faults_of(source, files, listing, documents > 0);
        let opened = paths_of(|file| file.skip.is_some()).filter_map(|(path, file)| Some((path, file.skip.clone()?)));
        let skips: Vec<_> = listing.skipped.iter().cloned().chain(opened).collect();

        let mut warnings = Warnings::default();
        for (path, skip) in skips.iter().filter(|(_, skip)| skip.deserves_warning()) {
            warnings.push(format!("{}: left out, as {skip}", path.display()));
        }
        for fault in faults.iter().filter(|fault| fault.problem.is_none()) {
            warnings.push(format!("cannot read {}: {}", fault.path.display(), fault.cause));
        }
        for warning in listing.warnings.iter().chain(files.values().flat_map(|file| &file.warnings)) {
            warnings.push(warning.clone());
        }
        if documents + converting == 0 && faults.is_empty() {
            warnings.push(format!("{path} gives no documents: it is empty, or everything in it is left out"));
        }
        self.warnings.extend(warnings.to_vec(&path));

        let omission = omission(listing.kind, skips.first().map(|(_, skip)| skip), sum(|file| file.unreadable_records));
        let omission = omission.filter(|_| faults.is_empty());
        self.omissions.extend(omission.clone().map(|what| (source.name.clone(), what)));
        self.sources.push(SourceReport {
            name: source.name.clone(),
            path,
            kind: listing.kind,
            documents,
            passages: sum(|file| file.passages),
            skipped: skips.iter().map(|(_, skip)| skip).collect(),
            converting,
            masked: sum(|file| file.is_masked.into()),
            fault: faults.iter().find(|fault| fault.problem.is_some()).map(|fault| fault.cause.clone()).or(omission),
        });

        let unconverted = paths_of(|file| file.is_deferred && file.documents == 0);
        self.left_out.extend(skips.into_iter().chain(unconverted.map(|(path, _)| (path, Skip::NotYetConverted))));
        self.left_out.extend(faults.iter().map(|fault| (fault.path.clone(), Skip::Unreadable(fault.cause.clone()))));
        self.masked.extend(paths_of(|file| file.is_masked).map(|(path, _)| path));
        let outdated = files.iter().filter(|(_, file)| file.is_deferred && file.documents > 0);
        self.outdated.extend(outdated.map(|(id, _)| id.clone()));
        self.faults.extend(faults);
    }

    /// Why the file at `path`, or a folder that it is in, is left out.
    pub fn skip_of(&self, path: &Path) -> Option<&(PathBuf, Skip)> {
        self.left_out.iter().find(|(skipped, _)| path.starts_with(skipped))
    }

    pub fn problems(&self) -> impl Iterator<Item = &str> {
        self.faults.iter().filter_map(|fault| fault.problem.as_deref())
    }

    pub fn converting(&self) -> usize {
        self.sources.iter().map(|source| source.converting).sum()
    }

    pub fn documents(&self) -> usize {
        self.sources.iter().map(|source| source.documents).sum()
    }
}

fn faults_of(
    source: &Source,
    files: &BTreeMap<String, FileState>,
    listing: &Listing,
    has_old_copy: bool,
) -> Vec<Fault> {
    let path = &source.location;
    let whole = |cause: &str, problem: String, is_retryable| Fault {
        name: source.name.clone(),
        path: path.path.clone(),
        kind: listing.kind,
        cause: cause.to_owned(),
        problem: Some(problem),
        has_old_copy,
        is_retryable,
    };
    let unreadable = |cause: &str| {
        let problem = format!("cannot read {path}: {cause}. Restore it or its permissions, or correct the corpus path");
        whole(cause, problem, true)
    };
    let part = |name: &str, cause: &str| {
        let path = path.path.join(source.path_in(name).unwrap_or_default());
        Fault { name: name.to_owned(), path, problem: None, has_old_copy: false, ..unreadable(cause) }
    };
    let mut faults = Vec::from_iter(listing.missing.as_deref().map(unreadable));
    faults.extend(listing.closed_folders.iter().map(|(id, cause)| part(id, cause)));
    for (id, file) in files.iter().filter(|_| listing.missing.is_none()) {
        faults.extend(file.failure.as_ref().map(|failure| match failure {
            Failure::Malformed(cause) => whole(cause, format!("{path}: {cause}"), false),
            Failure::Unreadable(cause) if listing.kind == SourceKind::Folder => part(id, cause),
            Failure::Unreadable(cause) => unreadable(cause),
        }));
    }
    faults
}

/// Describes what is left out of a single-file source. Folders get no description, as skips are normal in them.
fn omission(kind: SourceKind, skip: Option<&Skip>, unreadable_records: usize) -> Option<String> {
    match skip {
        _ if kind == SourceKind::Folder => None,
        Some(Skip::Blank) => None,
        Some(skip) => Some(format!("it is left out, as {skip}")),
        None => (unreadable_records > 0).then(|| format!("{unreadable_records} of its records cannot be read")),
    }
}
