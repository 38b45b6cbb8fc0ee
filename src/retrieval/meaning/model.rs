//! An embedder that has answered, with the vectors that it has made so far.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use foldhash::HashSet;
use parking_lot::Mutex;

use super::{hub::default_model, local::LocalEmbedder, openai::OpenAiEmbedder, store::VectorStore, vector::Vector};
use crate::{
    config::{Embeddings, ModelSource},
    contracts::{Embedder, TextRefused},
    support::{
        cache::{CacheKey, CacheKind, Progress, upkeep},
        deadline::Deadline,
        parallel,
        text::quoted,
    },
};

/// Sentences with nothing in common. Their mean cosine is a model's baseline for unrelated texts.
const UNRELATED: [&str; 4] = [
    "The violin was tuned before the concert.",
    "Glaciers carve deep valleys.",
    "Simmer the onions until golden.",
    "A goalkeeper saved the penalty.",
];
const MAX_BASELINE: f32 = 0.8;
const MAX_DIMENSIONS: usize = 16_384;
/// How many texts are embedded, and then saved, at once. A killed thread loses no more than this.
/// With the signing sentence they make 32, which is the most that some servers take.
const BATCH_TEXTS: usize = 31;
/// More requests at once would only queue on the embeddings server, ahead of the next query.
const MAX_REQUESTS: usize = 2;
/// How often a working model must refuse a text before that is stored for good.
const MAX_REFUSALS: usize = 3;
/// A server may have to load its model first.
const FIRST_ANSWER_LIMIT: Duration = Duration::from_secs(60);

/// Which file a vector is kept in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Privacy {
    /// The vector is kept with those of all projects, so that a second checkout embeds nothing again.
    Shared,
    /// The vector is kept in its journal's cache folder, where forgetting the memory erases it.
    Journal,
}

#[derive(Clone)]
pub struct Text {
    /// The id of the document or memory that the text is from.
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
    /// Loads the model and opens its vector files. `progress` follows the download, if there is one.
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

    /// Catches up with the vectors that other processes have added.
    pub fn refresh_vectors(&self) -> Result<()> {
        self.shared.refresh()?;
        self.journal.refresh()
    }

    /// A cosine on a scale that all models share: 0 for unrelated texts, and 1 for the same.
    pub fn similarity(&self, cosine: f32) -> f32 {
        (cosine - self.baseline) / (1.0 - self.baseline)
    }

    pub fn embed_query(&self, query: &str, deadline: &Deadline) -> Result<Vector> {
        let text = format!("{}{query}", self.settings.query_prefix);
        Ok(self.vectors(vec![text], deadline.instant())?.remove(0))
    }

    /// A server is also sent the sentence that the stored vectors are signed with, in case its model has been swapped.
    fn vectors(&self, mut texts: Vec<String>, until: Option<Instant>) -> Result<Vec<Vector>> {
        let count = texts.len();
        texts.extend(self.embedder.is_remote().then(|| self.signing_sentence()));
        let mut vectors = vectors_of(&*self.embedder, &texts, until, Some(self.dimensions))?;
        let is_same_model = vectors.drain(count..).all(|signature| self.shared.is_signed(&signature));
        ensure!(is_same_model, "the embeddings server now runs another model under the same name");
        Ok(vectors)
    }

    fn signing_sentence(&self) -> String {
        format!("{}{}", self.settings.document_prefix, UNRELATED[0])
    }

    /// A text that a working model refuses gets a vector that is near to nothing, so that it holds up no other.
    fn vectors_of_batch(&self, batch: &[&Text], until: Option<Instant>) -> Result<Vec<Vector>> {
        let written = |text: &&Text| format!("{}{}", self.settings.document_prefix, text.text);
        match self.vectors(batch.iter().map(written).collect(), until) {
            Err(error) if error.is::<TextRefused>() => {}
            outcome => return outcome,
        }
        let alone = |text: &&Text| {
            let mut refusals = 0;
            loop {
                let error = match self.vectors(vec![written(text)], until) {
                    Err(error) if error.is::<TextRefused>() => error,
                    outcome => return Ok(outcome?.remove(0)),
                };
                // The fault is the text's only if the model works in between.
                self.vectors(vec![self.signing_sentence()], until)?;
                refusals += 1;
                if refusals == MAX_REFUSALS {
                    tracing::warn!("a passage of {} will match only by words: {error}", quoted(&text.id));
                    return Ok(Vector::quantize(&vec![0.0; self.dimensions]));
                }
            }
        };
        batch.iter().map(alone).collect()
    }

    /// Embeds and saves those of `texts` that no process has, unless another is still embedding at `deadline`.
    pub fn embed_texts(&self, texts: &[Text], threads: usize, deadline: &Deadline) -> Result<()> {
        let threads = if self.embedder.is_remote() { threads.min(MAX_REQUESTS) } else { threads };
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
                    let until = deadline.at_least(Duration::from_secs(2)).instant();
                    let vectors = self.vectors_of_batch(batch, until)?;
                    appender.append(batch.iter().map(|text| text.key).zip(vectors))?;
                }
                anyhow::Ok(())
            };
            parallel::on_each_thread(threads, work)?;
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
        ensure!(!vector.is_empty(), "the model gave an empty vector. Check that it is an embedding model");
        ensure!(vector.len() == expected, "the model gave a vector of {} numbers, not {expected}", vector.len());
        ensure!(
            vector.iter().all(|value| value.is_finite()),
            TextRefused("the model gave a vector that is not all numbers".into())
        );
    }
    Ok(vectors.iter().map(|vector| Vector::quantize(vector)).collect())
}

/// A model file is the user's input, and the runtime may panic on an odd one.
fn guarded<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(|_| Err(anyhow!("the model cannot be run; stderr has the details")))
}
