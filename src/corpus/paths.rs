//! Maps a path that a user or agent wrote to the document ids that it may mean.

use std::path::{Path, PathBuf};

use super::{listing::SourceKind, sources::Corpus};
use crate::{config::Source, support::files};

impl Corpus {
    /// Returns the source that a file with this `id` would belong to.
    pub fn source_of(&self, id: &str) -> Option<&Source> {
        self.sources.iter().filter(|source| source.path_in(id).is_some()).max_by_key(|source| source.name.len())
    }

    /// Returns the ids that `written` may mean, likeliest first, without checking that they exist.
    pub fn ids_meant_by(&self, written: &str) -> Vec<String> {
        self.readings_of(written).flatten().collect()
    }

    /// Returns the interpretations of `written`, likeliest first, each as a list of file or folder ids.
    /// `written` may be an id, an absolute path, or relative to the project's root, a source or the working folder.
    pub fn readings_of<'a>(&'a self, written: &'a str) -> impl Iterator<Item = Vec<String>> + 'a {
        // `written` is usually an id, so the interpretations that touch the file system are computed lazily.
        let as_path = std::iter::once_with(move || {
            let path = written.trim().replace('\\', "/");
            let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
            let as_id = (!parts.is_empty() && !Path::new(&path).is_absolute()).then(|| vec![parts.join("/")]);
            let from = |bases: Vec<PathBuf>| bases.iter().flat_map(|base| self.ids_at(&base.join(&path))).collect();
            let starts_here = matches!(path.split('/').next(), Some("." | ".."));
            let from_here = starts_here.then(|| from(self.working_folder()));
            // On Windows, resolving a path that starts with `//` would contact another machine.
            let bases = if path.starts_with("//") { Vec::new() } else { self.bases() };
            from_here.into_iter().chain(as_id).chain(bases.into_iter().map(from)).collect::<Vec<_>>()
        });
        std::iter::once(vec![written.to_owned()]).chain(as_path.flatten())
    }

    /// Returns the base folders for a relative path, in groups of equal likelihood, the likeliest group first.
    fn bases(&self) -> Vec<Vec<PathBuf>> {
        let roots = || self.file_sources().map(|source| (source, files::resolve(&source.location.path)));
        // An id saved while a source had a name starts with its folder's name, so also try the parent folder.
        let above_unnamed =
            roots().filter(|(source, _)| source.name.is_empty()).filter_map(|(_, root)| Some(root.parent()?.into()));
        vec![
            self.project.iter().map(|project| project.root.clone()).collect(),
            roots().map(|(_, root)| root).filter(|root| root.is_dir()).collect(),
            self.working_folder(),
            above_unnamed.collect(),
        ]
    }

    fn working_folder(&self) -> Vec<PathBuf> {
        self.project.iter().map(|project| project.working_folder.clone()).collect()
    }

    /// Returns the id of the absolute `path` in each source that contains it, and the names of the sources under it.
    fn ids_at(&self, path: &Path) -> Vec<String> {
        let mut ids = Vec::new();
        for source in self.file_sources() {
            let root = files::resolve(&source.location.path);
            for path in [files::tidy(path), files::resolve(path)] {
                match path.strip_prefix(&root).or_else(|_| path.strip_prefix(&source.location.path)) {
                    Ok(below) => ids.push(source.id_of(below)),
                    Err(_) => {
                        ids.extend((root.starts_with(&path) && path.parent().is_some()).then(|| source.name.clone()))
                    }
                }
            }
        }
        ids.dedup();
        ids
    }

    fn file_sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().filter(|source| SourceKind::of(&source.location.path) != SourceKind::Records)
    }
}
