//! Watches a corpus's folders, and asks for a reload when a file that the corpus takes has changed.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use foldhash::{HashMap, HashSet};
use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::RwLock;

use super::reloadable::Nudge;
use crate::{corpus::Selection, support::cache::Stamp};

/// Linux watches folders one by one, so ignored trees such as `target/` need cost no watches and no wake-ups. But macOS
/// allows only a few watches, and on Windows a watched folder keeps those above it from being renamed.
const WATCHES_WHOLE_TREES: bool = !cfg!(target_os = "linux");

pub struct FolderWatch {
    /// An error here is the reason why watching was given up for polling.
    watcher: Result<RecommendedWatcher, String>,
    /// A folder's stamp changes if it is replaced, which also ends its watch.
    watched: HashMap<PathBuf, Option<Stamp>>,
    interest: Arc<RwLock<Interest>>,
}

#[derive(Default)]
struct Interest {
    /// For each folder, the rules by which each source selects files in it, as of the last listing.
    folders: HashMap<PathBuf, Vec<Selection>>,
    /// What `folders` becomes once the listing that is under way has ended.
    next_folders: HashMap<PathBuf, Vec<Selection>>,
    /// Files whose names the rules accept, but that were left out for their content or size.
    skipped: HashSet<PathBuf>,
}

impl Interest {
    fn matters(&self, path: &Path) -> bool {
        let selections =
            |folder| [&self.folders, &self.next_folders].into_iter().filter_map(move |all| all.get(folder));
        if Selection::depends_on(path) || selections(path).next().is_some() {
            return true;
        }
        if path.parent().into_iter().flat_map(selections).next().is_none() {
            return false;
        }
        let is_folder = path.is_dir();
        let was_unfit = self.skipped.contains(path);
        let takes = |selection: &Selection| {
            selection.skips(path, is_folder).is_none() && !(was_unfit && selection.is_unfit(path))
        };
        path.parent().into_iter().flat_map(selections).flatten().any(takes)
    }
}

impl FolderWatch {
    pub fn new(nudge: Nudge) -> Self {
        let interest = Arc::<RwLock<Interest>>::default();
        let shared = interest.clone();
        let handler = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => {
                for path in event.paths.iter().filter(|path| shared.read().matters(path)) {
                    nudge(Some(path));
                }
            }
            _ => nudge(None),
        };
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        Self {
            watcher: RecommendedWatcher::new(handler, config).map_err(give_up),
            watched: HashMap::default(),
            interest,
        }
    }

    /// Watches `folder`. A listing calls this before it reads the folder's entries, so that no change is missed.
    pub fn add(&mut self, folder: &Path, selection: &Selection) {
        let Ok(watcher) = &mut self.watcher else { return };
        self.interest.write().next_folders.entry(folder.to_owned()).or_default().push(selection.clone());
        let is_covered = || {
            let is_watched_tree = |above: &Path| self.watched.contains_key(above);
            !folder.is_symlink() && folder.ancestors().skip(1).any(is_watched_tree)
        };
        if WATCHES_WHOLE_TREES && is_covered() {
            return;
        }
        let stamp = Stamp::of(folder);
        if self.watched.insert(folder.to_owned(), stamp) == Some(stamp) {
            return;
        }
        // A folder that has vanished or cannot be read has nothing to watch; its parent tells when that changes.
        let mode = if WATCHES_WHOLE_TREES { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        if let Err(error) = watcher.watch(folder, mode) {
            self.watched.remove(folder);
            if folder.read_dir().is_ok() {
                self.watcher = Err(give_up(error));
                self.watched.clear();
            }
        }
    }

    /// Stops heeding events from the folders that the listing did not add.
    pub fn end_listing(&mut self) {
        let mut interest = self.interest.write();
        interest.folders = std::mem::take(&mut interest.next_folders);
        // The system's watches are left alone, since a renamed folder keeps its watch under the new name.
        self.watched.retain(|folder, _| interest.folders.contains_key(folder));
    }

    pub fn set_skipped(&self, files: impl Iterator<Item = PathBuf>) {
        self.interest.write().skipped = files.collect();
    }

    /// Why changes have to be polled for, if they do.
    pub fn failure(&self) -> Option<&String> {
        self.watcher.as_ref().err()
    }
}

fn give_up(error: notify::Error) -> String {
    let warning = format!(
        "cannot watch folders ({error}), so boop is polling them instead, which is slower. \
         On Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances"
    );
    tracing::warn!("{warning}");
    warning
}

#[cfg(test)]
mod tests {
    use std::{fs, sync::mpsc::channel, time::Duration};

    use super::*;
    use crate::{config::Source, corpus::Corpus, support::files};

    /// A server's periodic check would find the change even without a watch, so this listens to the watch itself.
    #[test]
    fn a_replaced_folder_is_watched_again() {
        let temporary = tempfile::tempdir().unwrap();
        let root = files::resolve(temporary.path());
        let folder = root.join("sub");
        let corpus = Corpus::new(vec![Source::at(root.into())], &[], None);
        let (announce, announced) = channel();
        let mut watch = FolderWatch::new(Arc::new(move |file| drop(announce.send(file.map(PathBuf::from)))));
        for name in ["first.txt", "second.txt"] {
            fs::create_dir(&folder).unwrap();
            Stamp::of(&folder).unwrap().settle();
            corpus.list(&mut |folder, selection| watch.add(folder, selection));
            watch.end_listing();
            let file = folder.join(name);
            fs::write(&file, "ibis").unwrap();
            let mut changes = std::iter::from_fn(|| announced.recv_timeout(Duration::from_secs(30)).ok());
            assert!(changes.any(|changed| changed.as_ref() == Some(&file)), "nothing announced {name}");
            fs::remove_dir_all(&folder).unwrap();
        }
    }
}
