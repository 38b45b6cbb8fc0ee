//! Ranks memories along with the files that they are about, and keeps documents from crowding them out of a payload.

use super::{hit::Claim, pool::Pool, weights};
use crate::{
    contracts::Kind,
    retrieval::{query::Query, reader::Marked},
};

const MAX_ABOUT_ONE_FILE: usize = 5;
const MAX_CONFLICTS: usize = 5;
const MAX_PINNED: usize = 100;

/// Adds and boosts the memories that are about the best documents.
pub fn expand(pool: &mut Pool) {
    let leaders = pool.leaders(weights::MEMORY_SOURCES);
    let best = leaders.first().map_or(0.0, |&position| pool.hits[position].score);
    for source in leaders {
        let hit = &pool.hits[source];
        let score = hit.score;
        if hit.header().kind() == Kind::Document && score >= weights::MEMORY_SOURCE_SHARE * best {
            let id = hit.header().id.clone();
            let moved =
                pool.indexes.arrivals.map(|arrivals| arrivals.memories_moved_to(&id, &hit.blocks[0].block.text));
            let mut about = add(pool, Marked::About(&id), MAX_ABOUT_ONE_FILE);
            for memory in moved.iter().flatten().take(MAX_ABOUT_ONE_FILE) {
                about.extend(add(pool, Marked::Named(memory), 1));
            }
            for position in about {
                pool.lift(position, weights::LINK_SHARE, score, source);
                pool.hits[position].claim = Some(Claim::Relevant);
            }
        }
    }
}

/// Puts each correction of a memory right after the best one, so that nobody acts on one without seeing the other.
pub fn join_conflicts(pool: &mut Pool) {
    let has_memories = pool.hits.iter().any(|hit| hit.header().kind() == Kind::Memory);
    for source in if has_memories { pool.leaders(usize::MAX) } else { Vec::new() } {
        let hit = &pool.hits[source];
        if hit.header().kind() == Kind::Memory {
            let (id, score, claim) = (hit.header().id.clone(), hit.score, hit.claim);
            for position in add(pool, Marked::ConflictsWith(&id), MAX_CONFLICTS) {
                let other = &mut pool.hits[position];
                other.score = other.score.max(score.next_down());
                other.claim = other.claim.or(claim.map(|_| Claim::Relevant));
            }
        }
    }
}

/// Marks the memories that are packed before documents: the pinned ones, and those that match the query well.
pub fn stake_claims(pool: &mut Pool, query: &Query) {
    for hit in pool.hits.iter_mut().filter(|hit| hit.header().kind() == Kind::Memory) {
        if query.coverage(|term| hit.has_term(term)) >= weights::GOOD_MEMORY_MATCH {
            hit.claim = Some(Claim::Relevant);
        }
    }
    for position in add(pool, Marked::Pinned, MAX_PINNED) {
        let hit = &mut pool.hits[position];
        hit.score = hit.score.max(f32::MIN_POSITIVE);
        hit.claim = Some(Claim::Pinned);
    }
}

/// Adds the memories that `which` selects to the pool, and returns their positions in `pool.hits`.
fn add(pool: &mut Pool, which: Marked, limit: usize) -> Vec<usize> {
    let mut positions = Vec::new();
    for (index, reader) in pool.indexes.readers.iter().enumerate() {
        for block in reader.memories(which, pool.filter, limit) {
            positions.extend(pool.add(block, index));
        }
    }
    positions.dedup();
    positions
}
