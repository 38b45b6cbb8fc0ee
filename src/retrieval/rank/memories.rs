//! Memories come with the files that they are about, and documents do not crowd them out of a payload.

use super::{hit::Claim, pool::Pool, weights};
use crate::{
    contracts::Kind,
    retrieval::{query::Query, reader::Marked},
};

const MAX_ABOUT_ONE_FILE: usize = 5;
const MAX_PINNED: usize = 100;

/// The best documents lift the memories about them.
pub fn expand(pool: &mut Pool) {
    let leaders = pool.leaders(weights::MEMORY_SOURCES);
    let best = leaders.first().map_or(0.0, |&place| pool.hits[place].score);
    for source in leaders {
        let hit = &pool.hits[source];
        let score = hit.score;
        if hit.header().kind() == Kind::Document && score >= weights::MEMORY_SOURCE_SHARE * best {
            let id = hit.header().id.clone();
            for place in add(pool, Marked::About(&id), MAX_ABOUT_ONE_FILE) {
                pool.lift(place, weights::LINK_SHARE, score, source);
                pool.hits[place].claim = Some(Claim::Relevant);
            }
        }
    }
}

/// Marks the memories that have first call on a part of a payload.
pub fn stake_claims(pool: &mut Pool, query: &Query) {
    for hit in pool.hits.iter_mut().filter(|hit| hit.header().kind() == Kind::Memory) {
        if query.coverage(|term| hit.has_term(term)) >= weights::GOOD_MEMORY_MATCH {
            hit.claim = Some(Claim::Relevant);
        }
    }
    for place in add(pool, Marked::Pinned, MAX_PINNED) {
        let hit = &mut pool.hits[place];
        hit.score = hit.score.max(f32::MIN_POSITIVE);
        hit.claim = Some(Claim::Pinned);
    }
}

/// Gives their places.
fn add(pool: &mut Pool, which: Marked, limit: usize) -> Vec<usize> {
    let mut places = Vec::new();
    for (index, reader) in pool.indexes.readers.iter().enumerate() {
        for block in reader.memories(which, pool.filter, limit) {
            places.extend(pool.add(block, index));
        }
    }
    places.dedup();
    places
}
