//! One file of the corpus as it is on disk now, whatever the index holds.

use std::{
    io,
    path::{Component, Path, PathBuf},
};

use super::{
    listing::ListedFile,
    read::{self, Content, Reader},
    sources::Corpus,
};
use crate::{
    corpus::secrets::{self, Context},
    document::Document,
    support::{cache::Stamp, files, warnings::Warnings},
};

/// A file that is read as it is, with no converter.
pub struct TextFile<'a> {
    corpus: &'a Corpus,
    id: String,
    listed: ListedFile,
}

impl Corpus {
    /// The file at `path`, which the document `id` was read from. `None` if that is in no source on this machine.
    pub fn text_file(&self, id: &str, path: &str) -> Option<TextFile<'_>> {
        let source = self.source_of(id).filter(|_| !path.is_empty())?;
        let root = files::resolve(&source.location.path);
        let location = source.location.with_path(path.into());
        let location = if source.follows_links || root == location.path { location } else { location.within(&root) };
        let listed = ListedFile::new(source, id, location, Stamp::default(), None);
        Path::new(path).starts_with(&root).then(|| TextFile { corpus: self, id: id.to_owned(), listed })
    }

    /// The file that the id `id` stands for, whether or not it is there, or is a document.
    pub fn text_file_at(&self, id: &str) -> Option<TextFile<'_>> {
        self.text_file(id, self.path_of(id)?.to_str()?)
    }

    /// Whether there is a file or a folder with this id. `None` if it would be in no source that is on this machine.
    pub fn has_path(&self, id: &str) -> Option<bool> {
        let (path, root) = (self.path_of(id)?, files::resolve(&self.source_of(id)?.location.path));
        let is_within =
            || path == root || path.parent().is_some_and(|folder| files::resolve(folder).starts_with(&root));
        root.exists().then(|| path.symlink_metadata().is_ok() && is_within())
    }

    /// The path that the id `id` stands for, whether or not anything is there.
    pub fn path_of(&self, id: &str) -> Option<PathBuf> {
        let source = self.source_of(id)?;
        let below = Path::new(source.path_in(id)?);
        let root = files::resolve(&source.location.path);
        let is_plain = below.components().all(|component| matches!(component, Component::Normal(_)));
        is_plain.then(|| if below.as_os_str().is_empty() { root } else { root.join(below) })
    }
}

impl TextFile<'_> {
    /// Returns the file's unmasked text, which must never be shown.
    pub fn text(&self) -> io::Result<String> {
        read::text_of(&self.listed.location.path, self.listed.location.open_exactly()?, &mut Warnings::default())
    }

    /// Masks the secrets in `text`, the file's content, as indexing would.
    pub fn masked(&self, mut text: String) -> String {
        if self.listed.masks_secrets {
            secrets::mask(&mut text, Context::of_file(&self.id[self.listed.path_start..]), &mut []);
        }
        text
    }

    /// Reads the file into a document. Returns `None` if its current content would be skipped.
    pub fn document(&self) -> io::Result<Option<Document>> {
        match Reader::new(&self.corpus.conversions).read(&self.listed, &self.id, &mut Warnings::default())?.0 {
            Content::Text { document, .. } => Ok(Some(*document)),
            Content::Skipped(_) | Content::Deferred => Ok(None),
        }
    }
}
