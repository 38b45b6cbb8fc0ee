//! Which of a source file's passages a task would change.

use super::evidence::Evidence;
use crate::{
    document::DefinitionKind,
    retrieval::rank::{hit::Hit, places, score::Scored, weights},
};

/// Gives each passage of `hit`, which is at `position` in the pool, its final share.
pub fn weigh(hit: &mut Hit, position: usize, evidence: &Evidence) {
    let by_title: Vec<_> =
        hit.blocks.iter().map(|scored| evidence.title_scorer.passage_scores_of(&scored.block)).collect();
    let best_by_title = by_title.iter().flatten().copied().fold(f32::MIN_POSITIVE, f32::max);
    let best_passage = hit.best_passage_score().max(f32::MIN_POSITIVE);
    let best_block = hit.blocks.iter().map(|scored| scored.score).fold(f32::MIN_POSITIVE, f32::max);
    for (Scored { block, score, passages, .. }, by_title) in hit.blocks.iter_mut().zip(by_title) {
        for (index, (share, span)) in passages.iter_mut().zip(&block.passages).enumerate() {
            let place = (position, block.first_passage + index as u32);
            let depth = places::frames(evidence.pointed).position(|frame| frame == place);
            // A type is named in every report about any of its members, so only a function's name says where to look.
            let name = span.heading.rsplit('.').next().unwrap_or_default();
            let is_named = evidence.task.names.contains(name)
                && !block
                    .definitions
                    .iter()
                    .any(|defined| defined.name == name && defined.kind == DefinitionKind::Type);
            let log_odds = weights::PASSAGE_REPORT * *share / best_passage
                + weights::PASSAGE_TITLE * by_title[index] / best_by_title
                + weights::PASSAGE_BLOCK * *score / best_block
                + weights::PASSAGE_FRAME * depth.map_or(0.0, |depth| weights::OUTER_FRAME.powi(depth as i32))
                + weights::PASSAGE_NAMED * f32::from(is_named);
            if *share > 0.0 || depth.is_some() {
                *share = (log_odds / weights::PASSAGE_TEMPERATURE).exp();
            }
        }
    }
    hit.is_weighed = true;
    hit.put_best_passage_first();
}

/// Makes the passage with this `number` the hit's best.
pub fn put_first(hit: &mut Hit, number: u32) {
    let best = hit.best_passage_score();
    for Scored { block, passages, .. } in &mut hit.blocks {
        if let Some(index) = block.index_of(number) {
            passages[index] = best.next_up();
        }
    }
    hit.put_best_passage_first();
}
