//! The best hits pass part of their score along their links, which finds the second half of a two-hop answer.

use anyhow::Result;

use super::{
    hit::Hit,
    pool::Pool,
    weights::{FULL_LINKS, LINK_SHARE, LINK_SOURCES, LINKING_PASSAGE},
};
use crate::retrieval::links::{self, Reference};

const MAX_REFERENCES: usize = 400;

/// A boost that the hit at position `source` passes to the hit at `target`, as a fraction of the best score.
struct Offer {
    source: usize,
    target: usize,
    share: f32,
}

pub fn expand(pool: &mut Pool) -> Result<()> {
    let sources: Vec<_> =
        pool.leaders(LINK_SOURCES).into_iter().map(|position| (position, pool.hits[position].score)).collect();
    let Some(&(_, best_score)) = sources.first() else { return Ok(()) };
    let mut offers = Vec::new();
    for (source, score) in sources {
        let (references, closeness): (Vec<_>, Vec<_>) = references_of(&pool.hits[source]).into_iter().unzip();
        let targets = links::resolve(pool.indexes, &references, &pool.hits[source].header().id, pool.filter)?;
        let spread = (FULL_LINKS / targets.len() as f32).min(1.0).sqrt();
        for target in targets {
            let share = LINK_SHARE * spread * closeness[target.reference] * target.certainty * score / best_score;
            offers.extend(pool.add(target.block, target.index).map(|target| Offer { source, target, share }));
        }
    }
    // Only the best link to a document counts. Otherwise a page that all others link to would always win.
    offers.sort_by(|a, b| a.target.cmp(&b.target).then(b.share.total_cmp(&a.share)));
    offers.dedup_by_key(|offer| offer.target);
    for offer in offers {
        pool.lift(offer.target, offer.share, best_score, offer.source);
    }
    Ok(())
}

/// Returns the links and mentions in the hit's best passages, each with its passage's relative score.
fn references_of(hit: &Hit) -> Vec<(Reference, f32)> {
    let scored = &hit.blocks[0];
    let mut references = Vec::new();
    for (passage, closeness) in hit.passage_shares(scored).enumerate().filter(|(_, share)| *share >= LINKING_PASSAGE) {
        references.extend(Reference::all_in(&scored.block, passage).map(|reference| (reference, closeness)));
    }
    references.sort_by(|a, b| b.1.total_cmp(&a.1));
    references.truncate(MAX_REFERENCES);
    references
}
