//! The corpus: all configured sources, and the listing of their files.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    conversions::Conversions,
    convert::Format,
    deny_rules::{self, DenyRules},
    ignore_rules::{RuleReader, rule_files_outside},
    listing::{ListedFile, Listing, SourceKind},
    selection::Selection,
    skip::Skip,
    walk::{self, OnFolder},
};
use crate::{
    config::{Project, Settings, Source},
    support::{
        cache::{CacheKey, CacheKind, Stamp},
        files,
    },
};

#[derive(Clone, Debug)]
pub struct Corpus {
    pub sources: Vec<Source>,
    pub conversions: Arc<Conversions>,
    pub(super) project: Option<Project>,
    /// Those of boop's own files and folders that a source could reach.
    own: Arc<[PathBuf]>,
}

impl Corpus {
    pub fn of(settings: &Settings) -> Self {
        let corpus = Self::new(settings.corpus.clone(), &settings.own_paths(), Some(&settings.index_dir));
        Self { project: Some(settings.project.clone()), ..corpus }
    }

    /// Creates a corpus that belongs to no project.
    pub fn new(sources: Vec<Source>, own_paths: &[PathBuf], cache_folder: Option<&Path>) -> Self {
        let roots: Vec<_> = sources.iter().map(|source| files::resolve(&source.location.path)).collect();
        let follows_links = sources.iter().any(|source| source.follows_links);
        let own = own_paths.iter().filter(|path| follows_links || roots.iter().any(|root| path.starts_with(root)));
        let conversions = Arc::new(Conversions::new(cache_folder));
        Self { own: own.cloned().collect(), sources, conversions, project: None }
    }

    pub fn cache_key(&self) -> CacheKey {
        let mut key = CacheKey::new(CacheKind::Corpus);
        for source in &self.sources {
            key = key.with_path("path", &source.location.path).with("name", &source.name);
            key = source.include.iter().fold(key, |key, glob| key.with("include", glob));
            key = source.exclude.iter().fold(key, |key, glob| key.with("exclude", glob));
            key = key.with("switches", [source.converts, source.follows_links, source.masks_secrets].map(u8::from));
        }
        // Projects with the same sources share an index, unless their deny rules come from different files.
        for file in self.settings_files().filter(|file| file.exists()) {
            key = key.with_path("denied by", &file);
        }
        self.own.iter().fold(key, |key, path| key.with_path("own", path))
    }

    /// One listing for each source.
    pub fn list(&self, on_folder: OnFolder) -> Vec<Listing> {
        let list = |source: &Source| {
            let mut listing = Listing::empty(SourceKind::of(&source.location.path));
            listing.missing = self.fill(&mut listing, source, on_folder).err().map(|error| error.to_string());
            listing
        };
        self.sources.iter().map(list).collect()
    }

    fn fill(&self, listing: &mut Listing, source: &Source, on_folder: OnFolder) -> io::Result<()> {
        let real = source.location.follow()?;
        let mut reader = RuleReader { source: &source.location, warnings: &mut listing.warnings };
        let denied =
            self.project.as_ref().map(|project| DenyRules::of(project, &mut reader)).transpose()?.unwrap_or_default();
        let is_shared_memory =
            self.project.as_ref().is_some_and(|project| real.path.starts_with(project.root.join(".boop")));
        if let Some(skip) = denied.skips_with_folders(&real.path).or(is_shared_memory.then_some(Skip::Own)) {
            listing.skipped.push((real.path, skip));
            return Ok(());
        }
        if listing.kind == SourceKind::Folder {
            let selection = Selection::new(source, &real.path, self.own.clone(), denied, &mut reader)?;
            walk::walk(source, real, selection, self.own.clone(), listing, on_folder)?;
            if source.name.is_empty() {
                self.yield_ids_to_named_sources(listing);
            }
            return Ok(());
        }
        let metadata = real.path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other(Skip::NotAFile.to_string()));
        }
        let format = Format::of(&real.path).filter(|_| source.converts);
        listing
            .add_file(source.name.clone(), ListedFile::new(source, &source.name, real, Stamp::from(&metadata), format));
        Ok(())
    }

    /// Drops the unnamed source's files whose ids belong to a named source, as `docs/a.md` does to a source `docs`.
    fn yield_ids_to_named_sources(&self, unnamed: &mut Listing) {
        for named in self.sources.iter().filter(|source| !source.name.is_empty()) {
            let root = files::resolve(&named.location.path);
            for (_, file) in unnamed.files.extract_if(.., |id, _| named.path_in(id).is_some()) {
                let skip = if file.location.path.starts_with(&root) { Skip::SecondPath } else { Skip::NameTaken };
                unnamed.skipped.push((file.location.path, skip));
            }
        }
    }

    /// Returns the paths outside the watched folders that affect the listing: the sources' own paths and rule files.
    pub fn unwatched_paths(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.settings_files().collect();
        for source in &self.sources {
            paths.push(source.location.path.clone());
            let root = files::resolve(&source.location.path);
            if SourceKind::of(&root) != SourceKind::Records {
                paths.extend(rule_files_outside(&root));
            }
        }
        paths.sort();
        paths.dedup();
        paths
    }

    fn settings_files(&self) -> impl Iterator<Item = PathBuf> {
        self.project.iter().flat_map(deny_rules::settings_files).map(|(file, _)| file)
    }
}
