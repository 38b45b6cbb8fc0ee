//! The list of the files in one source at one moment.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{convert::Format, skip::Skip};
use crate::{
    config::Source,
    corpus::secrets,
    support::{cache::Stamp, files::Location},
};

/// The maximum size in bytes of a text file or of one record.
pub const SIZE_LIMIT: usize = 16 << 20;
const CONVERTIBLE_SIZE_LIMIT: usize = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    Folder,
    Records,
    File,
}

impl SourceKind {
    pub fn of(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default();
        if path.is_dir() {
            Self::Folder
        } else if ["json", "jsonl", "ndjson"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            Self::Records
        } else {
            Self::File
        }
    }
}

#[derive(Debug)]
pub struct Listing {
    pub kind: SourceKind,
    /// Why the source cannot be reached.
    pub missing: Option<String>,
    /// Whether the source has been missing for so long that its documents must be removed from the index.
    pub is_overdue: bool,
    /// The files, keyed by document id. A record file's key is the source's name.
    pub files: BTreeMap<String, ListedFile>,
    /// The ids of the folders that cannot be listed, each with the reason.
    pub closed_folders: Vec<(String, String)>,
    /// The files and folders that are left out without being opened.
    pub skipped: Vec<(PathBuf, Skip)>,
    /// Warnings about ignore files, deny rules and git's metadata.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ListedFile {
    pub location: Location,
    pub stamp: Stamp,
    /// The format to convert from, or `None` if the file is read as plain text.
    pub format: Option<Format>,
    pub conversion: ConversionPlan,
    pub masks_secrets: bool,
    /// The byte offset in the file's id where its path relative to the source starts.
    pub path_start: usize,
}

impl ListedFile {
    pub(super) fn new(source: &Source, id: &str, location: Location, stamp: Stamp, format: Option<Format>) -> Self {
        let below = source.path_in(id).filter(|below| !below.is_empty()).unwrap_or(id);
        Self {
            location,
            stamp,
            format,
            conversion: ConversionPlan::Convert,
            masks_secrets: source.masks_secrets,
            path_start: id.len() - below.len(),
        }
    }
}

/// What an update does about a file that needs converting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConversionPlan {
    Convert,
    /// Use the cached conversion. If the file has changed and has none, defer it.
    UseStored,
    /// The file is still being converted, so only record it in the manifest.
    Defer,
}

impl Listing {
    pub fn empty(kind: SourceKind) -> Self {
        Self {
            kind,
            missing: None,
            is_overdue: false,
            files: BTreeMap::new(),
            closed_folders: Vec::new(),
            skipped: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn add_file(&mut self, id: String, file: ListedFile) {
        let skip = skip_unopened(&file.location.path, file.stamp.len, file.format, file.masks_secrets);
        match skip.filter(|_| self.kind != SourceKind::Records) {
            Some(skip) => self.skipped.push((file.location.path, skip)),
            None => drop(self.files.insert(id, file)),
        }
    }
}

/// Returns the reason to skip a file, judging only by its name and size.
pub(super) fn skip_unopened(path: &Path, length: u64, format: Option<Format>, masks_secrets: bool) -> Option<Skip> {
    if masks_secrets && secrets::holds_secrets(&path.file_name().unwrap_or_default().to_string_lossy()) {
        return Some(Skip::Secret);
    }
    let limit = if format.is_some() { CONVERTIBLE_SIZE_LIMIT } else { SIZE_LIMIT } as u64;
    (length > limit).then_some(Skip::TooLarge { limit_mib: limit >> 20 })
}
