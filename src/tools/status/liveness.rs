//! The answer of `/health`, which is cheap enough for anyone to ask as often as they like.

use std::time::Duration;

use crate::{
    contracts::Health,
    workspace::{Coverage, View},
};

pub fn health(view: &View) -> Health {
    let deadline = &view.deadline;
    let view = view.hurried(Duration::from_millis(500));
    let states = view.all_shortfalls();
    let corpus = view.loaded_corpus().and_then(|corpus| corpus.copy.as_ref());
    let mut health = Health {
        documents: corpus.map_or(0, |copy| copy.report.documents()),
        // While any index is being built for the first time, every search waits.
        can_serve: states.iter().all(|state| state.coverage != Coverage::Unbuilt),
        has_problem: states.iter().any(|state| state.problem.is_some())
            || view.workspace.embeddings.as_ref().is_some_and(|embeddings| embeddings.has_failed()),
    };
    if let Some(cluster) = &view.workspace.cluster {
        match cluster.about(deadline) {
            Ok(about) => health.documents = about.documents,
            Err(_) => health.can_serve = false,
        }
    }
    // Whatever else is broken, documents are worth serving.
    let is_broken = corpus.is_some_and(|copy| copy.report.problems().next().is_some()) || view.snapshot().is_err();
    health.can_serve &= !is_broken || health.documents > 0;
    health
}
