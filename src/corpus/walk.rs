//! Lists a source that is a folder.

use std::{
    collections::VecDeque,
    fs::{DirEntry, Metadata},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use foldhash::HashSet;

use super::{
    ignore_rules::RuleReader,
    listing::{ListedFile, Listing, skip_unopened},
    selection::Selection,
    skip::Skip,
};
use crate::{
    config::{Source, child_id},
    support::{
        cache::Stamp,
        files::{Location, real_path},
    },
};

/// Sees every folder before its entries are read, and every file that a link leads to.
pub type OnFolder<'a> = &'a mut dyn FnMut(&Path, &Selection);

/// A folder or a link that is yet to be looked at.
struct Unvisited {
    /// As it is reached from the source, through any links.
    path: PathBuf,
    id: String,
    /// What holds in the folder above.
    inherited: Selection,
}

struct Walk<'a, 'b> {
    source: &'a Source,
    root: Location,
    own: Arc<[PathBuf]>,
    listing: &'a mut Listing,
    on_folder: OnFolder<'b>,
    folders: Vec<Unvisited>,
    /// They come last, so that whatever is really in the source keeps its own id.
    links: VecDeque<Unvisited>,
    /// The real paths of the folders and linked files that have been listed, if links are followed.
    seen: HashSet<PathBuf>,
}

/// `root` is where `source` really is, and `selection` what holds above that. An error is about that folder itself.
pub fn walk(
    source: &Source,
    root: Location,
    selection: Selection,
    own: Arc<[PathBuf]>,
    listing: &mut Listing,
    on_folder: OnFolder,
) -> io::Result<()> {
    let top = Unvisited { path: root.path.clone(), id: source.name.clone(), inherited: selection };
    let mut walk = Walk {
        source,
        // A file that is swapped for a link after it is listed must not bring in one from elsewhere.
        root: if source.follows_links { root } else { root.within(&top.path) },
        own,
        listing,
        on_folder,
        folders: Vec::new(),
        links: VecDeque::new(),
        seen: HashSet::default(),
    };
    walk.enter(&top)?;
    loop {
        if let Some(folder) = walk.folders.pop() {
            match walk.enter(&folder) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    walk.listing.closed_folders.push((folder.id, error.to_string()))
                }
                _ => {}
            }
        } else if let Some(link) = walk.links.pop_front() {
            let path = link.path.clone();
            let skip = walk.follow(link).unwrap_or_else(|error| Some(Skip::Unreadable(error.to_string())));
            walk.listing.skipped.extend(skip.map(|skip| (path, skip)));
        } else {
            return Ok(());
        }
    }
}

impl Walk<'_, '_> {
    fn enter(&mut self, folder: &Unvisited) -> io::Result<()> {
        let real = if self.source.follows_links { real_path(&folder.path)? } else { folder.path.clone() };
        if self.source.follows_links && !self.seen.insert(real.clone()) {
            self.listing.skipped.push((folder.path.clone(), Skip::SecondPath));
            return Ok(());
        }
        let mut reader = RuleReader { source: &self.source.location, warnings: &mut self.listing.warnings };
        let selection = match folder.inherited.entering(&folder.path, &mut reader)? {
            Ok(selection) => selection,
            Err(skip) => {
                self.listing.skipped.push((folder.path.clone(), skip));
                return Ok(());
            }
        };
        (self.on_folder)(&folder.path, &selection);
        let mut entries = folder.path.read_dir()?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(DirEntry::file_name);
        for entry in entries {
            let Ok(kind) = entry.file_type() else { continue };
            let path = entry.path();
            let is_followed = self.source.follows_links && kind.is_symlink();
            let is_own =
                || (real != folder.path && self.own.contains(&real.join(entry.file_name()))).then_some(Skip::Own);
            if let Some(skip) = selection.skips(&path, kind.is_dir() || is_followed && path.is_dir()).or_else(is_own) {
                self.listing.skipped.push((path, skip));
                continue;
            }
            let id = child_id(&folder.id, &entry.file_name());
            if kind.is_dir() {
                self.folders.push(Unvisited { path, id, inherited: selection.clone() });
            } else if is_followed {
                self.links.push_back(Unvisited { path, id, inherited: selection.clone() });
            } else if kind.is_file() {
                // A file whose stamp cannot be had has just been deleted, or its folder is closed.
                match entry.metadata() {
                    Ok(metadata) => self.add_file(id, path, &metadata, &selection),
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    Err(error) => return Err(error),
                }
            } else {
                self.listing.skipped.push((path, if kind.is_symlink() { Skip::Symlink } else { Skip::NotAFile }));
            }
        }
        Ok(())
    }

    /// Gives the reason if the link adds nothing.
    fn follow(&mut self, link: Unvisited) -> io::Result<Option<Skip>> {
        let real = real_path(&link.path)?;
        let metadata = real.metadata()?;
        if self.own.iter().any(|own| real.starts_with(own)) {
            return Ok(Some(Skip::Own));
        }
        if let Some(denied) = link.inherited.denies(&real) {
            return Ok(Some(denied));
        }
        if metadata.is_dir() {
            self.folders.push(link);
            return Ok(None);
        }
        if !metadata.is_file() {
            return Ok(Some(Skip::NotAFile));
        }
        // A link's own name may hide that of a secret.
        if let Some(secret) = skip_unopened(&real, 0, None, self.source.masks_secrets) {
            return Ok(Some(secret));
        }
        if real.parent().is_some_and(|folder| self.seen.contains(folder)) || !self.seen.insert(real) {
            return Ok(Some(Skip::SecondPath));
        }
        (self.on_folder)(&link.path, &link.inherited);
        self.add_file(link.id, link.path, &metadata, &link.inherited);
        Ok(None)
    }

    fn add_file(&mut self, id: String, path: PathBuf, metadata: &Metadata, selection: &Selection) {
        let format = selection.format_of(&path);
        let file = ListedFile::new(self.source, &id, self.root.with_path(path), Stamp::from(metadata), format);
        self.listing.add_file(id, file);
    }
}
