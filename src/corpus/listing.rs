//! Which files one source holds at one moment.

use std::{
    collections::BTreeMap,
    fs::Metadata,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{convert::Format, skip::Skip};
use crate::{cache::Stamp, files::Location};

/// The most bytes in a text file, or in one record.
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
    /// It has been missing for so long that its last good copy must go.
    pub is_overdue: bool,
    /// By document id; a record file goes by the source's name.
    pub files: BTreeMap<String, ListedFile>,
    /// The ids of the folders in it that cannot be listed, each with the reason.
    pub closed_folders: Vec<(String, String)>,
    /// The files and folders that are left out without being opened.
    pub skipped: Vec<(PathBuf, Skip)>,
}

#[derive(Clone, Debug)]
pub struct ListedFile {
    pub location: Location,
    pub stamp: Stamp,
    /// What it is converted from, if it is.
    pub format: Option<Format>,
    pub conversion: ConversionPlan,
}

/// What an update does about a file that needs converting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConversionPlan {
    Convert,
    /// Use what has been made of it. Should it have changed since, defer it.
    UseStored,
    /// It is still being converted, so only take note of it.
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
        }
    }

    pub(super) fn add_file(&mut self, id: String, location: Location, metadata: &Metadata, format: Option<Format>) {
        let length = if self.kind == SourceKind::Records { 0 } else { metadata.len() };
        if let Some(skip) = skip_unopened(&location.path, length, format) {
            self.skipped.push((location.path, skip));
        } else {
            self.files.insert(
                id,
                ListedFile { location, stamp: Stamp::from(metadata), format, conversion: ConversionPlan::Convert },
            );
        }
    }
}

/// What a file's name and size alone say against it.
pub(super) fn skip_unopened(path: &Path, length: u64, format: Option<Format>) -> Option<Skip> {
    const ENDINGS: [&str; 8] = [".env", ".pem", ".key", ".tfstate", ".tfstate.backup", ".ppk", ".p12", ".pfx"];
    const SSH_KEYS: [&str; 6] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if ENDINGS.iter().any(|ending| name.ends_with(ending)) || SSH_KEYS.contains(&&*name) {
        return Some(Skip::Secret);
    }
    let limit = if format.is_some() { CONVERTIBLE_SIZE_LIMIT } else { SIZE_LIMIT } as u64;
    (length > limit).then_some(Skip::TooLarge { limit_mib: limit >> 20 })
}
