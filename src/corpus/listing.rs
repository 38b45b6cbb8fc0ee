//! Which files the sources hold right now. Reads no file's content.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::{Glob, GlobSet};
use serde::{Deserialize, Serialize};

use super::read::SIZE_LIMIT;
use crate::{
    cache::{CacheKey, Stamp},
    config::Source,
    files,
    text::Warnings,
};

const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".boopignore"];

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
    pub files: BTreeMap<String, (PathBuf, Stamp)>,
    pub skipped: Skipped,
    pub warnings: Warnings,
}

impl Corpus {
    pub fn new(sources: Vec<Source>, own_paths: &[PathBuf]) -> Self {
        let roots: Vec<_> = sources.iter().map(|source| files::resolve(&source.path)).collect();
        let own = own_paths.iter().filter(|path| roots.iter().any(|root| path.starts_with(root))).cloned().collect();
        Self { sources, own }
    }

    pub fn cache_key(&self) -> CacheKey {
        let mut key = CacheKey::new("corpus");
        for source in &self.sources {
            key = key.with_path("path", &source.path).with("name", &source.name);
            key = source.include.iter().fold(key, |key, glob| key.with("include", glob));
            key = source.exclude.iter().fold(key, |key, glob| key.with("exclude", glob));
        }
        self.own.iter().fold(key, |key, path| key.with_path("own", path))
    }

    /// Whether a change to `path`, in a listed folder, could change the corpus.
    pub fn is_affected_by(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !is_own(&self.own, path) && (!name.starts_with('.') || IGNORE_FILES.contains(&&*name))
    }

    /// One listing for each source. `on_folder` sees every folder before its entries are read.
    pub fn list(&self, on_folder: &mut dyn FnMut(&Path)) -> Vec<Listing> {
        let list = |source: &Source| {
            let mut listing = Listing::empty(SourceKind::of(&source.path));
            let outcome = match listing.kind {
                SourceKind::Folder => self.walk(source, &mut listing, on_folder),
                _ => source.path.canonicalize().and_then(|path| listing.add_file(source.name.clone(), path)),
            };
            listing.missing = outcome.err().map(|error| error.to_string());
            listing
        };
        self.sources.iter().map(list).collect()
    }

    fn walk(&self, source: &Source, listing: &mut Listing, on_folder: &mut dyn FnMut(&Path)) -> io::Result<()> {
        let root = source.path.canonicalize()?;
        root.read_dir()?;
        let (include, exclude) = (glob_set(&source.include)?, glob_set(&source.exclude)?);
        let (own, top) = (self.own.clone(), root.clone());
        let walk = ignore::WalkBuilder::new(&root)
            .require_git(false)
            .git_global(false)
            .add_custom_ignore_filename(IGNORE_FILES[2])
            .filter_entry(move |entry| {
                !is_own(&own, entry.path())
                    && !exclude.is_match(entry.path().strip_prefix(&top).unwrap_or(entry.path()))
            })
            .build();
        for entry in walk {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) if error.io_error().is_some_and(|cause| cause.kind() == io::ErrorKind::NotFound) => continue,
                Err(error) => {
                    listing.warnings.push(error.to_string());
                    continue;
                }
            };
            let (Some(sort), Ok(below)) = (entry.file_type(), entry.path().strip_prefix(&root)) else { continue };
            // A `!pattern` in an ignore file would otherwise bring a hidden file back.
            let hidden = below.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
            if sort.is_dir() {
                on_folder(entry.path());
            } else if hidden || !include.is_empty() && !below.ancestors().any(|part| include.is_match(part)) {
                continue;
            } else if sort.is_symlink() {
                listing.skipped.symlinks += 1;
            } else if sort.is_file() {
                let id = below.iter().fold(source.name.clone(), |id, part| id + "/" + &part.to_string_lossy());
                // An error here is a file that has just been deleted.
                listing.add_file(id, entry.into_path()).ok();
            }
        }
        Ok(())
    }
}

impl Listing {
    pub fn empty(kind: SourceKind) -> Self {
        Self {
            kind,
            missing: None,
            is_overdue: false,
            files: BTreeMap::new(),
            skipped: Skipped::default(),
            warnings: Warnings::default(),
        }
    }

    fn add_file(&mut self, id: String, path: PathBuf) -> io::Result<()> {
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is neither a file nor a folder"));
        }
        if is_likely_secret(&path) {
            self.skipped.secrets += 1;
        } else if self.kind != SourceKind::Records && metadata.len() > SIZE_LIMIT as u64 {
            self.skipped.too_large += 1;
            self.warnings.push(format!(
                "{}: left out, as it is over the limit of 16 MiB. Split it, or exclude it",
                path.display()
            ));
        } else {
            self.files.insert(id, (path, Stamp::from(&metadata)));
        }
        Ok(())
    }
}

/// What decides a source's files without being inside it: its own path, and ignore files in the folders above.
pub fn unwatched_paths(source: &Source) -> Vec<PathBuf> {
    let root = files::resolve(&source.path);
    let above = root.ancestors().skip(1).filter(|_| SourceKind::of(&source.path) != SourceKind::Records);
    above.flat_map(|folder| IGNORE_FILES.map(|name| folder.join(name))).chain([source.path.clone()]).collect()
}

fn glob_set(patterns: &[String]) -> io::Result<GlobSet> {
    let globs = patterns.iter().map(|pattern| Glob::new(pattern.trim_start_matches("./").trim_matches('/')));
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(io::Error::other)
}

/// Journals are also known by name: one that is not in use still holds what was meant to be forgotten.
fn is_own(own: &[PathBuf], path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name == crate::config::DEFAULT_FILE || name.contains(".journal.jsonl") || own.iter().any(|own| own == path)
}

fn is_likely_secret(path: &Path) -> bool {
    const ENDINGS: [&str; 8] = [".env", ".pem", ".key", ".tfstate", ".tfstate.backup", ".ppk", ".p12", ".pfx"];
    const SSH_KEYS: [&str; 6] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending)) || SSH_KEYS.contains(&&*name)
}
