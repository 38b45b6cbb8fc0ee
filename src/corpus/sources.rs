//! The sources of a corpus, together.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    conversions::Conversions,
    convert::Format,
    ignore_rules::{IGNORE_FILES, folders_above},
    listing::{Listing, SourceKind},
    read,
    skip::Skip,
    walk::{self, OnFolder},
};
use crate::{
    cache::{CacheKey, CacheKind},
    config::Source,
    files,
};

#[derive(Clone, Debug)]
pub struct Corpus {
    pub sources: Vec<Source>,
    pub conversions: Arc<Conversions>,
    /// boop's own files and folders, where a source could reach them.
    own: Arc<[PathBuf]>,
}

impl Corpus {
    pub fn new(sources: Vec<Source>, own_paths: &[PathBuf], cache_folder: Option<&Path>) -> Self {
        let roots: Vec<_> = sources.iter().map(|source| files::resolve(&source.location.path)).collect();
        let follows_links = sources.iter().any(|source| source.follows_links);
        let own = own_paths.iter().filter(|path| follows_links || roots.iter().any(|root| path.starts_with(root)));
        Self { own: own.cloned().collect(), sources, conversions: Arc::new(Conversions::new(cache_folder)) }
    }

    pub fn cache_key(&self) -> CacheKey {
        let mut key = CacheKey::new(CacheKind::Corpus);
        for source in &self.sources {
            key = key.with_path("path", &source.location.path).with("name", &source.name);
            key = source.include.iter().fold(key, |key, glob| key.with("include", glob));
            key = source.exclude.iter().fold(key, |key, glob| key.with("exclude", glob));
            for (setting, is_set) in [("no conversion", !source.converts), ("follow_links", source.follows_links)] {
                key = if is_set { key.with(setting, []) } else { key };
            }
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
        if listing.kind == SourceKind::Folder {
            return walk::walk(source, real, self.own.clone(), listing, on_folder);
        }
        let metadata = real.path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other(Skip::NotAFile.to_string()));
        }
        let format = Format::of(&real.path).filter(|_| source.converts);
        listing.add_file(source.name.clone(), real, &metadata, format);
        Ok(())
    }

    /// Every file that gives no document, and why. A folder that is left out stands for all that is in it.
    pub fn left_out(&self) -> Vec<(PathBuf, Skip)> {
        let mut left_out = Vec::new();
        for (source, listing) in self.sources.iter().zip(self.list(&mut |_, _| {})) {
            let root = &source.location.path;
            left_out.extend(listing.missing.map(|cause| (root.clone(), Skip::Unreadable(cause))));
            for (id, cause) in listing.closed_folders {
                left_out.push((root.join(id.split_once('/').map_or("", |(_, below)| below)), Skip::Unreadable(cause)));
            }
            left_out.extend(listing.skipped);
            for file in listing.files.into_values().filter(|_| listing.kind != SourceKind::Records) {
                let skip = read::probe(&file, &self.conversions)
                    .unwrap_or_else(|error| Some(Skip::Unreadable(error.to_string())));
                left_out.extend(skip.map(|skip| (file.location.path, skip)));
            }
        }
        left_out.sort_by(|(a, _), (b, _)| a.cmp(b));
        left_out
    }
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
