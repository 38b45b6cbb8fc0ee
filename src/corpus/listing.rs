//! Which files the sources hold right now.

use std::{
    collections::BTreeMap,
    fs::{DirEntry, Metadata},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{
    ignore_rules::{IGNORE_FILES, folders_above},
    read::{self, SIZE_LIMIT},
    selection::Selection,
};
use crate::{
    cache::{CacheKey, Stamp},
    config::Source,
    files::{self, Location},
    text::Warnings,
};

#[derive(Clone, Debug)]
pub struct Corpus {
    pub sources: Vec<Source>,
    /// boop's own files and folders, where they lie inside a source.
    own: Arc<[PathBuf]>,
}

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

/// Files that were left out for what they are, rather than by a rule of the user's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub symlinks: usize,
    pub binary: usize,
    pub too_large: usize,
    pub secrets: usize,
}

/// One source as it is on disk.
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
    pub skipped: Skipped,
    /// Those that are too large, or named as secrets are.
    pub skipped_files: Vec<PathBuf>,
    pub warnings: Warnings,
}

#[derive(Debug)]
pub struct ListedFile {
    pub location: Location,
    pub stamp: Stamp,
}

impl Corpus {
    pub fn new(sources: Vec<Source>, own_paths: &[PathBuf]) -> Self {
        let roots: Vec<_> = sources.iter().map(|source| files::resolve(&source.location.path)).collect();
        let own = own_paths.iter().filter(|path| roots.iter().any(|root| path.starts_with(root))).cloned().collect();
        Self { sources, own }
    }

    pub fn cache_key(&self) -> CacheKey {
        let mut key = CacheKey::new("corpus");
        for source in &self.sources {
            key = key.with_path("path", &source.location.path).with("name", &source.name);
            key = source.include.iter().fold(key, |key, glob| key.with("include", glob));
            key = source.exclude.iter().fold(key, |key, glob| key.with("exclude", glob));
        }
        self.own.iter().fold(key, |key, path| key.with_path("own", path))
    }

    /// One listing for each source. `on_folder` sees every folder before its entries are read.
    pub fn list(&self, on_folder: &mut dyn FnMut(&Path, &Selection)) -> Vec<Listing> {
        let list = |source: &Source| {
            let mut listing = Listing::empty(SourceKind::of(&source.location.path));
            let outcome = source.location.follow().and_then(|real| match listing.kind {
                SourceKind::Folder => self.walk(source, real, &mut listing, on_folder),
                _ => real.path.metadata().and_then(|metadata| listing.add_file(source.name.clone(), real, &metadata)),
            });
            listing.missing = outcome.err().map(|error| error.to_string());
            listing
        };
        self.sources.iter().map(list).collect()
    }

    fn walk(
        &self,
        source: &Source,
        root: Location,
        listing: &mut Listing,
        on_folder: &mut dyn FnMut(&Path, &Selection),
    ) -> io::Result<()> {
        // A file that is swapped for a link after it is listed must not bring in one from elsewhere.
        let root = root.clone().within(&root.path);
        let inherited = Selection::new(source, &root.path, self.own.clone())?;
        let mut folders = vec![(root.path.clone(), source.name.clone(), inherited)];
        while let Some((folder, folder_id, inherited)) = folders.pop() {
            let (selection, entries) = match enter(&folder, &inherited, on_folder) {
                Ok(entered) => entered,
                Err(error) if folder == root.path => return Err(error),
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                Err(error) => {
                    listing.closed_folders.push((folder_id, error.to_string()));
                    continue;
                }
            };
            for entry in entries {
                let path = entry.path();
                let Some(kind) = entry.file_type().ok().filter(|kind| selection.takes(&path, kind.is_dir())) else {
                    continue;
                };
                let id = format!("{folder_id}/{}", entry.file_name().display());
                if kind.is_dir() {
                    folders.push((path, id, selection.clone()));
                } else if kind.is_symlink() {
                    listing.skipped.symlinks += 1;
                } else if kind.is_file() {
                    // A file whose stamp cannot be had has just been deleted, or its folder is closed.
                    match entry.metadata() {
                        Ok(metadata) => drop(listing.add_file(id, root.with_path(path), &metadata)),
                        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                        Err(error) => {
                            listing.closed_folders.push((folder_id, error.to_string()));
                            break;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

/// What holds in `folder`, and its entries in order of name.
fn enter(
    folder: &Path,
    inherited: &Selection,
    on_folder: &mut dyn FnMut(&Path, &Selection),
) -> io::Result<(Selection, Vec<DirEntry>)> {
    let selection = inherited.entering(folder)?;
    on_folder(folder, &selection);
    let mut entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_cached_key(DirEntry::file_name);
    Ok((selection, entries))
}

impl Listing {
    pub fn empty(kind: SourceKind) -> Self {
        Self {
            kind,
            missing: None,
            is_overdue: false,
            files: BTreeMap::new(),
            closed_folders: Vec::new(),
            skipped: Skipped::default(),
            skipped_files: Vec::new(),
            warnings: Warnings::default(),
        }
    }

    fn add_file(&mut self, id: String, file: Location, metadata: &Metadata) -> io::Result<()> {
        if !metadata.is_file() {
            return Err(io::Error::other("it is neither a file nor a folder"));
        }
        if is_likely_secret(&file.path) {
            self.skipped.secrets += 1;
        } else if self.kind != SourceKind::Records && metadata.len() > SIZE_LIMIT as u64 {
            self.skipped.too_large += 1;
            self.warnings.push(format!("{file}: left out, as it is over the limit of 16 MiB. Split it, or exclude it"));
        } else {
            self.files.insert(id, ListedFile { location: file, stamp: Stamp::from(metadata) });
            return Ok(());
        }
        self.skipped_files.push(file.path);
        Ok(())
    }
}

/// Whether the file in a folder at `path` would be left out for what it is. Reads no more than its start.
pub fn is_skipped(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| {
        found.is_file() && (is_likely_secret(path) || found.len() > SIZE_LIMIT as u64 || read::starts_unfit(path))
    })
}

/// What decides a source's files without being inside it: its own path, and ignore files in the folders above.
pub fn unwatched_paths(source: &Source) -> Vec<PathBuf> {
    let mut paths = vec![source.location.path.clone()];
    let root = files::resolve(&source.location.path);
    if SourceKind::of(&root) != SourceKind::Records {
        let names = IGNORE_FILES.iter().filter(|name| !name.contains('/'));
        paths.extend(folders_above(&root).flat_map(|folder| names.clone().map(|name| folder.join(name))));
    }
    paths
}

fn is_likely_secret(path: &Path) -> bool {
    const ENDINGS: [&str; 8] = [".env", ".pem", ".key", ".tfstate", ".tfstate.backup", ".ppk", ".p12", ".pfx"];
    const SSH_KEYS: [&str; 6] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending)) || SSH_KEYS.contains(&&*name)
}
