//! Tells the caches that are in use from those that can go.

use std::{fs, path::PathBuf, sync::Arc, time::Duration};

use super::{Workspace, corpus_indexer::CONVERSION_LIST, part::Part};
use crate::{
    corpus::Conversions,
    support::cache::{CacheKind, upkeep},
};

/// The first tidying waits until the model has loaded and has marked its vectors as in use.
const FIRST_PAUSE: Duration = Duration::from_secs(60);

/// Starts a thread that removes expired caches once a day, until the workspace is dropped.
pub fn tidy_caches_daily(workspace: &Arc<Workspace>) {
    let workspace = Arc::downgrade(workspace);
    std::thread::spawn(move || {
        std::thread::sleep(FIRST_PAUSE);
        while workspace.upgrade().map(|workspace| workspace.tidy_caches()).is_some() {
            std::thread::sleep(upkeep::DAY);
        }
    });
}

impl Workspace {
    pub(super) fn note_use_of_caches(&self) {
        let vectors = self.embeddings.as_ref().and_then(|embeddings| embeddings.vectors_folder());
        let conversions = self.files.conversions.folder().map(PathBuf::from);
        for folder in self.parts().filter_map(Part::cache_folder).chain(conversions).chain(vectors) {
            upkeep::note_use(&folder);
        }
    }

    /// Removes what no boop has used for a month.
    pub fn tidy_caches(&self) {
        let root = &self.settings.index_dir;
        self.note_use_of_caches();
        upkeep::remove_expired(root);

        let list_in = |(kind, folder): (CacheKind, PathBuf)| {
            (kind == CacheKind::Corpus).then(|| fs::read_to_string(folder.join(CONVERSION_LIST)).ok())?
        };
        let lists: String = upkeep::folders_in(root).filter_map(list_in).collect();
        Conversions::new(Some(root)).remove_expired(&lists.lines().collect());
    }
}
