//! An embedder that has answered, with the vectors that it has made so far.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use foldhash::HashSet;
use parking_lot::Mutex;

use super::{hub::default_model, local::LocalEmbedder, openai::OpenAiEmbedder, store::VectorStore, vector::Vector};
use crate::{
    cache::{CacheKey, CacheKind, Progress, upkeep},
    config::{Embeddings, ModelSource},
    contracts::Embedder,
    deadline::Deadline,
    threads::run_on,
};

/// Sentences with nothing in common. How alike a model finds them is what "unrelated" means on its scale.
const UNRELATED: [&str; 4] = [
    "The violin was tuned before the concert.",
    "Glaciers carve deep valleys.",
    "Simmer the onions until golden.",
    "A goalkeeper saved the penalty.",
];
const MAX_BASELINE: f32 = 0.8;
const MAX_DIMENSIONS: usize = 16_384;
/// How many texts are embedded, and then saved, at once. It is all that a killed thread can lose.
const BATCH_TEXTS: usize = 32;
/// A server may have to load its model first.
const FIRST_ANSWER_LIMIT: Duration = Duration::from_secs(60);

/// Which file a vector is kept in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Privacy {
    /// With those of all other projects, so that a second checkout or a change of sources embeds nothing again.
    Shared,
    /// With its journal's other caches, from where forgetting erases it.
    Journal,
}

#[derive(Clone)]
pub struct Text {
    /// Of the document or memory that it is from.
    pub id: String,
    pub key: u64,
    pub text: String,
    pub privacy: Privacy,
}

pub struct Model {
    embedder: Box<dyn Embedder>,
    settings: Embeddings,
    dimensions: usize,
    /// The cosine of unrelated texts: near 0 for some models, and over 0.7 for others.
    baseline: f32,
    pub shared_folder: PathBuf,
    shared: VectorStore,
    journal: VectorStore,
}

impl Model {
    /// `progress` follows a download.
    pub fn load(settings: &Embeddings, cache_root: &Path, journal_cache: &Path, progress: &Progress) -> Result<Self> {
        let local = |folder: &Path| {
            guarded(|| LocalEmbedder::load(folder)).with_context(|| format!("the model in {}", folder.display()))
        };
        let embedder: Box<dyn Embedder> = match &settings.source {
            ModelSource::Default { may_download } => Box::new(local(&default_model(*may_download, progress)?)?),
            ModelSource::Folder(folder) => Box::new(local(folder)?),
            ModelSource::OpenAi(server) => Box::new(OpenAiEmbedder::new(server)?),
        };
        let sentences = UNRELATED.map(|sentence| format!("{}{sentence}", settings.document_prefix));
        let vectors = vectors_of(&*embedder, &sentences, Some(Instant::now() + FIRST_ANSWER_LIMIT), None)?;
        let cosines: Vec<_> = (0..vectors.len())
            .flat_map(|one| (0..one).map(move |other| [one, other]))
            .map(|[one, other]| vectors[one].cosine(&vectors[other]))
            .collect();

        let key = CacheKey::new(CacheKind::Vectors)
            .with("model", embedder.identity())
            .with("prefix", &settings.document_prefix);
        let name = key.name();
        let shared_folder = key.folder_in(cache_root);
        upkeep::note_use(&shared_folder);
        Ok(Self {
            dimensions: vectors[0].values.len(),
            baseline: (cosines.iter().sum::<f32>() / cosines.len() as f32).clamp(0.0, MAX_BASELINE),
            shared: VectorStore::open(&shared_folder, &name, &vectors[0]),
            shared_folder,
            journal: VectorStore::open(journal_cache, &name, &vectors[0]),
            settings: settings.clone(),
            embedder,
        })
    }

    pub fn store(&self, privacy: Privacy) -> &VectorStore {
        match privacy {
            Privacy::Shared => &self.shared,
            Privacy::Journal => &self.journal,
        }
    }

    /// A cosine on a scale that all models share: 0 for unrelated texts, and 1 for the same.
    pub fn similarity(&self, cosine: f32) -> f32 {
        (cosine - self.baseline) / (1.0 - self.baseline)
    }

    pub fn embed_query(&self, query: &str, deadline: &Deadline) -> Result<Vector> {
        let text = format!("{}{query}", self.settings.query_prefix);
        Ok(vectors_of(&*self.embedder, &[text], deadline.instant(), Some(self.dimensions))?.remove(0))
    }

    /// Embeds and saves those of `texts` that no process has, unless another is still embedding at `deadline`.
    pub fn embed_texts(&self, texts: &[Text], threads: usize, deadline: &Deadline) -> Result<()> {
        for privacy in [Privacy::Journal, Privacy::Shared] {
            let store = self.store(privacy);
            let mut texts: Vec<_> = texts.iter().filter(|text| text.privacy == privacy).collect();
            if texts.is_empty() {
                continue;
            }
            let Some(appender) = store.appender(deadline)? else { continue };
            let mut seen = HashSet::default();
            texts.retain(|text| store.rows().find(text.key).is_none() && seen.insert(text.key));
            // Texts of one length can be run together, and with the shortest last, the threads finish together.
            texts.sort_by_key(|text| std::cmp::Reverse(text.text.len()));
            let batches = Mutex::new(texts.chunks(BATCH_TEXTS));
            let next_batch = || batches.lock().next();
            let work = || {
                while let Some(batch) = next_batch() {
                    let prefix = &self.settings.document_prefix;
                    let written: Vec<_> = batch.iter().map(|text| format!("{prefix}{}", text.text)).collect();
                    let until = deadline.at_least(Duration::from_secs(2)).instant();
                    let vectors = vectors_of(&*self.embedder, &written, until, Some(self.dimensions))?;
                    appender.append(batch.iter().map(|text| text.key).zip(vectors))?;
                }
                anyhow::Ok(())
            };
            run_on(threads, work)?;
            store.refresh()?;
        }
        Ok(())
    }
}

/// Refuses vectors that could not be compared with each other, or with those of the `known` size.
fn vectors_of(
    embedder: &dyn Embedder,
    texts: &[String],
    until: Option<Instant>,
    known: Option<usize>,
) -> Result<Vec<Vector>> {
    let vectors = guarded(|| embedder.embed(texts, until))?;
    let expected = known.unwrap_or_else(|| vectors[0].len().clamp(1, MAX_DIMENSIONS));
    for vector in &vectors {
        ensure!(vector.len() == expected, "the model gave a vector of {} numbers, not {expected}", vector.len());
        ensure!(vector.iter().all(|value| value.is_finite()), "the model gave a vector that is not all numbers");
    }
    Ok(vectors.iter().map(|vector| Vector::quantize(vector)).collect())
}

/// A model file is the user's input, and the runtime may panic on an odd one.
fn guarded<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(|_| Err(anyhow!("the model cannot be run; stderr has the details")))
}
