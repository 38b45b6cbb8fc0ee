//! A server embeds on a thread of its own, and answers meanwhile.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use anyhow::Result;

use super::service::{ROUND_TEXTS, Semantic};
use crate::{
    config::ModelSource,
    retrieval::{
        Damaged, IndexReader,
        meaning::{Privacy, Text},
    },
    support::{deadline::Deadline, threads::cores},
    workspace::{Workspace, source::POLL},
};

const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(30);
/// Each try may download the whole model.
const LONGEST_DOWNLOAD_PAUSE: Duration = Duration::from_secs(15 * 60);
/// Long enough for a process that is waiting for its turn to take it.
const BETWEEN_ROUNDS: Duration = Duration::from_millis(10);

/// The thread ends with the workspace.
pub fn embed_in_background(workspace: &Arc<Workspace>) {
    let Some(semantic) = workspace.semantic.clone() else { return };
    let may_download = matches!(semantic.settings.source, ModelSource::Default { may_download: true });
    let longest_pause = if may_download { LONGEST_DOWNLOAD_PAUSE } else { LONGEST_RETRY_PAUSE };
    let workspace = Arc::downgrade(workspace);
    std::thread::spawn(move || {
        let mut retry_pause = POLL;
        while workspace.strong_count() > 0 {
            match embed_round(&semantic, &workspace) {
                Ok(has_worked) => {
                    retry_pause = POLL;
                    semantic.rest(if has_worked { BETWEEN_ROUNDS } else { POLL });
                }
                // The next search meets the damage too, and has the index rebuilt.
                Err(error) if error.is::<Damaged>() => semantic.rest(POLL),
                Err(error) => {
                    if retry_pause == POLL {
                        tracing::warn!("search by meaning is out of service: {error:#}");
                    }
                    semantic.fail(&error);
                    semantic.rest(retry_pause);
                    retry_pause = (retry_pause * 2).min(longest_pause);
                }
            }
        }
    });
}

/// Tells whether there was anything to do. No index is held while the model runs, as a write would then have to copy the journal's.
fn embed_round(semantic: &Semantic, workspace: &Weak<Workspace>) -> Result<bool> {
    let model = semantic.load()?;
    let threads = (cores() - 1).max(1);
    let mut texts = semantic.take_wanted(ROUND_TEXTS * threads);
    if texts.is_empty() {
        let readers = workspace.upgrade().map(|workspace| workspace.latest_readers()).unwrap_or_default();
        semantic.catalogs.keep_only(&readers);
        semantic.tally(&readers, &model)?;
        texts = semantic.catalogs.unembedded(&readers, &model, ROUND_TEXTS * threads)?;
    }
    let outcome = model.embed_texts(&texts, threads, &Deadline::default());
    if let Some(workspace) = workspace.upgrade() {
        workspace.erase_forgotten(&texts)?;
    }
    outcome.map(|()| !texts.is_empty())
}

impl Workspace {
    /// Waits for nothing. The journal comes first, as it is the smallest and the most often new.
    fn latest_readers(&self) -> Vec<Arc<dyn IndexReader>> {
        let journal = self.memory.entries().ok().map(|entries| Arc::new(self.memory.index.reader(entries)) as _);
        let corpus = self.corpus.as_ref().and_then(|corpus| corpus.latest()?.reader.clone());
        let snapshot = self.snapshot.as_ref().and_then(|snapshot| snapshot.latest()?.reader.clone());
        journal.into_iter().chain(corpus.into_iter().chain(snapshot).map(|reader| reader as _)).collect()
    }

    /// A memory that was forgotten while it was being embedded had no vector to erase then.
    pub(super) fn erase_forgotten(&self, embedded: &[Text]) -> Result<()> {
        let memories: Vec<_> = embedded.iter().filter(|text| text.privacy == Privacy::Journal).collect();
        let Some(entries) = (!memories.is_empty()).then(|| self.memory.entries().ok()).flatten() else {
            return Ok(());
        };
        let gone = memories.iter().filter(|text| entries.overlay.find(&text.id).is_none());
        let keys: Vec<_> = gone.map(|text| text.key).collect();
        if keys.is_empty() { Ok(()) } else { self.memory.index.erase_vectors(|key| keys.contains(&key)) }
    }
}
