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

/// A callback for each folder before its entries are read, and for each file reached through a symlink.
pub type OnFolder<'a> = &'a mut dyn FnMut(&Path, &Selection);

/// A folder or a link that is yet to be looked at.
struct Unvisited {
    /// The path from the source, with symlinks left unresolved.
    path: PathBuf,
    id: String,
    /// The selection rules of the parent folder.
    inherited: Selection,
}

struct Walk<'a, 'b> {
    source: &'a Source,
    root: Location,
    own: Arc<[PathBuf]>,
    listing: &'a mut Listing,
    on_folder: OnFolder<'b>,
    folders: Vec<Unvisited>,
    /// Symlinks are followed last, so that a file that is really in the source gets the id of its real path.
    links: VecDeque<Unvisited>,
    /// The real paths of the folders and linked files that have been listed, if links are followed.
    seen: HashSet<PathBuf>,
}

/// Fills `listing` from `root`, the real location of `source`. Fails only if `root` itself cannot be listed.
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
        // Confine reads to the root, in case a file is replaced by a symlink after it is listed.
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
                // Reading metadata fails if the file has just been deleted, or if its folder denies access.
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

    /// Follows a symlink and lists its target. Returns the reason if the link is skipped instead.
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
        // Check the target's name too, because a link with a harmless name may point to a secret file.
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
