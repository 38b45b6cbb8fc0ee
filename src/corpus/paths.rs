//! From a path as people write it to the ids that it may mean.

use std::path::{Path, PathBuf};

use super::{listing::SourceKind, sources::Corpus};
use crate::{config::Source, support::files};

impl Corpus {
    /// The source that an id of a file would belong to.
    pub fn source_of(&self, id: &str) -> Option<&Source> {
        self.sources.iter().filter(|source| source.path_in(id).is_some()).max_by_key(|source| source.name.len())
    }

    /// The ids that `written` may mean, likeliest first. Whether any of them exists is not looked at.
    pub fn ids_meant_by(&self, written: &str) -> Vec<String> {
        self.readings_of(written).flatten().collect()
    }

    /// The ways to read `written`, likeliest first, each as the ids of the files or folders that it then stands for.
    /// It may be an id, an absolute path, or a path from the project's root, from a source or from the working folder.
    pub fn readings_of<'a>(&'a self, written: &'a str) -> impl Iterator<Item = Vec<String>> + 'a {
        // Most often it is an id, and the others, which ask the file system, are never worked out.
        let as_path = std::iter::once_with(move || {
            let path = written.trim().replace('\\', "/");
            let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
            let as_id = (!parts.is_empty() && !Path::new(&path).is_absolute()).then(|| vec![parts.join("/")]);
            let from = |bases: Vec<PathBuf>| bases.iter().flat_map(|base| self.ids_at(&base.join(&path))).collect();
            let starts_here = matches!(path.split('/').next(), Some("." | ".."));
            let from_here = starts_here.then(|| from(self.working_folder()));
            // Windows would ask another machine about a path such as this.
            let bases = if path.starts_with("//") { Vec::new() } else { self.bases() };
            from_here.into_iter().chain(as_id).chain(bases.into_iter().map(from)).collect::<Vec<_>>()
        });
        std::iter::once(vec![written.to_owned()]).chain(as_path.flatten())
    }

    /// The folders that a relative path may start from, in groups of which none is likelier than another.
    fn bases(&self) -> Vec<Vec<PathBuf>> {
        let roots = || self.file_sources().map(|source| (source, files::resolve(&source.location.path)));
        // The ids of a source that has lost its name used to start with that of its folder.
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

    /// The id of what is at the absolute `path` in each source, and the names of the sources that are below it.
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
