//! What one call gets of search by meaning. A command embeds all that it searches; a call to a server, only a little.

use std::{sync::Arc, time::Duration};

use anyhow::Result;

use super::service::{ROUND_TEXTS, Semantic, Standing};
use crate::{
    config::ModelSource,
    retrieval::{
        Damaged, IndexReader, Indexes, Searcher, check_query,
        meaning::{Meaning, Model, VectorCount, is_default_model_missing},
    },
    support::{deadline::Deadline, text::first_chars, threads::cores},
    workspace::{
        RunMode,
        view::{Searched, View},
    },
};

/// How long after a server's start its calls wait for the model to load, and how long each waits for its query's vector.
const MODEL_WAIT: Duration = Duration::from_secs(5);
/// A call embeds this many passages itself, so that an edit or a new memory shows in the very next answer.
const FEW_TEXTS: usize = 16;
const TURN_WAIT: Duration = Duration::from_millis(200);
const QUERY_CHARS: usize = 1500;

impl View<'_> {
    /// Runs `ask` on `searcher`, by meaning too if that is on. If the model fails, that is only a gap.
    pub(in crate::workspace) fn with_meaning<T>(
        &self,
        query: &str,
        mut searcher: Searcher,
        ask: impl FnOnce(&Searcher) -> Result<T>,
    ) -> Result<T> {
        let Some(semantic) = &self.workspace.semantic else { return ask(&searcher) };
        check_query(query)?;
        let found = self.using_model(semantic, |model| {
            let tally = self.catch_up(semantic, model, &searcher.indexes.readers)?;
            let deadline = self.deadline.at_least(MODEL_WAIT / 5).sooner(MODEL_WAIT);
            let vector = model.embed_query(first_chars(query.trim(), QUERY_CHARS), &deadline)?;
            Ok((Meaning::new(model.clone(), semantic.catalogs.clone(), vector), tally))
        })?;
        let (meaning, standing) = match found {
            Ok((meaning, tally)) => (Some(meaning), Standing::Working(tally)),
            Err(standing) => (None, standing),
        };
        searcher.gaps.extend(standing.gap());
        let answer = ask(&Searcher { indexes: Indexes { meaning: meaning.as_ref(), ..searcher.indexes }, ..searcher });
        semantic.want(meaning.map(|meaning| meaning.take_wanted()).unwrap_or_default());
        answer
    }

    /// How far embedding has come. A command finishes it first, unless it is only `inspecting`.
    pub(in crate::workspace) fn embedding_standing(&self, is_inspecting: bool) -> Option<Standing> {
        let semantic = self.workspace.semantic.as_ref()?;
        let would_download = || {
            matches!(semantic.settings.source, ModelSource::Default { may_download: true })
                && is_default_model_missing()
        };
        if is_inspecting && would_download() {
            return Some(Standing::Loading);
        }
        let readers = self.searcher(Searched::Everything).map(|searcher| searcher.indexes.readers).unwrap_or_default();
        let outcome = self.using_model(semantic, |model| {
            if is_inspecting { semantic.tally(&readers, model) } else { self.catch_up(semantic, model, &readers) }
        });
        Some(match outcome {
            Ok(Ok(tally)) => Standing::Working(tally),
            Ok(Err(standing)) => standing,
            Err(damaged) => Standing::Failed(damaged.to_string()),
        })
    }

    /// The outer error is an index's, and the inner one the model's.
    fn using_model<T>(
        &self,
        semantic: &Semantic,
        work: impl FnOnce(&Arc<Model>) -> Result<T>,
    ) -> Result<Result<T, Standing>> {
        let model = match (self.workspace.mode, semantic.failure()) {
            (RunMode::Command, None) => semantic.load().map_err(|error| semantic.fail(&error)),
            _ => semantic.loaded(&self.deadline.sooner(MODEL_WAIT.saturating_sub(semantic.started.elapsed()))),
        };
        match model.map(|model| work(&model)) {
            Ok(Err(error)) if error.is::<Damaged>() => Err(error),
            Ok(outcome) => Ok(outcome.map_err(|error| semantic.fail(&error))),
            Err(standing) => Ok(Err(standing)),
        }
    }

    fn catch_up(&self, semantic: &Semantic, model: &Model, readers: &[Arc<dyn IndexReader>]) -> Result<VectorCount> {
        let mut tally = semantic.tally(readers, model)?;
        let embed = |limit, threads, deadline: &Deadline| {
            let texts = semantic.catalogs.unembedded(readers, model, limit)?;
            let outcome = model.embed_texts(&texts, threads, deadline);
            self.workspace.erase_forgotten(&texts)?;
            outcome.and_then(|()| semantic.tally(readers, model))
        };
        if self.workspace.mode == RunMode::Server {
            let are_few = (1..=FEW_TEXTS).contains(&tally.missing);
            // A slow server is not a broken one, so what is not done in time is left to the background.
            let caught_up = are_few.then(|| embed(FEW_TEXTS, 1, &self.deadline.sooner(TURN_WAIT)).ok());
            return Ok(caught_up.flatten().unwrap_or(tally));
        }
        semantic.progress.start(tally.missing as u64);
        while tally.missing > 0 {
            let missing_before = tally.missing;
            tally = embed(ROUND_TEXTS * cores(), cores(), &self.deadline)?;
            // Only memories that are being forgotten can stay without a vector.
            if tally.missing >= missing_before {
                break;
            }
            semantic.progress.advance((missing_before - tally.missing) as u64);
        }
        semantic.progress.start(0);
        Ok(tally)
    }
}
