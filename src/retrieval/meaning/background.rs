//! A server embeds on a thread of its own, and answers meanwhile.

use std::{sync::Arc, thread, time::Duration};

use anyhow::Result;

use super::service::{EmbeddingService, ROUND_TEXTS};
use crate::{
    retrieval::{Damaged, IndexReader},
    support::{deadline::Deadline, parallel},
};

const IDLE_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(30);
/// Retries are rarer where each may download the whole model.
const LONGEST_DOWNLOAD_PAUSE: Duration = Duration::from_secs(15 * 60);
/// The pause between rounds lets a process that waits for the vectors' lock take it.
const BETWEEN_ROUNDS: Duration = Duration::from_millis(10);

type Readers = Vec<Arc<dyn IndexReader>>;

/// Embeds what `latest_readers` returns, and ends once nobody else holds `service`.
pub fn embed_in_background(service: &Arc<EmbeddingService>, latest_readers: impl Fn() -> Readers + Send + 'static) {
    let longest_pause = if service.may_download() { LONGEST_DOWNLOAD_PAUSE } else { LONGEST_RETRY_PAUSE };
    let service = Arc::downgrade(service);
    thread::spawn(move || {
        let mut retry_pause = IDLE_PAUSE;
        while let Some(service) = service.upgrade() {
            match embed_round(&service, &latest_readers) {
                Ok(has_worked) => {
                    retry_pause = IDLE_PAUSE;
                    thread::sleep(if has_worked { BETWEEN_ROUNDS } else { IDLE_PAUSE });
                }
                // The next call has the damaged index rebuilt.
                Err(error) if error.is::<Damaged>() => thread::sleep(IDLE_PAUSE),
                Err(error) => {
                    if retry_pause == IDLE_PAUSE {
                        tracing::warn!("search by meaning is out of service: {error:#}");
                    }
                    service.fail(&error);
                    thread::sleep(retry_pause);
                    retry_pause = (retry_pause * 2).min(longest_pause);
                }
            }
        }
    });
}

/// Returns whether there was anything to embed.
fn embed_round(service: &EmbeddingService, latest_readers: impl Fn() -> Readers) -> Result<bool> {
    let model = service.load()?;
    let threads = (*parallel::CORES - 1).max(1);
    let mut texts = service.catalogs.take_wanted(ROUND_TEXTS * threads);
    if texts.is_empty() {
        // The readers are dropped before the model runs, since a write copies the memories while a reader holds them.
        let readers = latest_readers();
        service.catalogs.keep_only(&readers);
        model.refresh_vectors()?;
        texts = service.catalogs.unembedded(&readers, &model, ROUND_TEXTS * threads)?;
    }
    service.embed(&model, &texts, threads, &Deadline::default())?;
    Ok(!texts.is_empty())
}
