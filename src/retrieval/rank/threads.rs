//! Boosts each part of a thread or file by the scores of its neighbours and of the whole thread.

use anyhow::Result;
use foldhash::HashMap;

use super::{
    features,
    pool::Pool,
    weights::{THREAD_NEIGHBOR, WHOLE_THREAD},
};
use crate::retrieval::key::Key;

pub fn expand(pool: &mut Pool, limit: usize) -> Result<()> {
    if pool.hits.iter().all(|hit| hit.blocks[0].block.thread.is_none()) {
        return Ok(());
    }
    add_neighbors(pool, limit.max(10))?;

    let mut wholes = HashMap::<&str, Vec<f32>>::default();
    for scored in pool.hits.iter().map(|hit| &hit.blocks[0]) {
        if let Some(thread) = &scored.block.thread {
            let sums = wholes.entry(&thread.parent).or_insert_with(|| vec![0.0; scored.features.len()]);
            features::add(sums, &scored.features);
        }
    }
    // All boosts are computed before any is applied, so that no boost feeds another.
    let mut lifts = Vec::new();
    for (position, hit) in pool.hits.iter().enumerate() {
        let Some(thread) = &hit.blocks[0].block.thread else { continue };
        let neighbors =
            thread.neighbors().filter_map(|id| pool.position_of(id)).map(|near| (near, pool.hits[near].score));
        let (neighbor, neighbor_score) = neighbors.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((position, 0.0));
        lifts.push((position, neighbor, neighbor_score, pool.scorer.bm25(&wholes[&*thread.parent], 1.0)));
    }
    for (position, neighbor, neighbor_score, thread_score) in lifts {
        pool.lift(position, THREAD_NEIGHBOR, neighbor_score, neighbor);
        pool.lift(position, WHOLE_THREAD, thread_score, neighbor);
    }
    Ok(())
}

/// Adds the neighbours of the best `count` hits to the pool, since an answer often has none of its question's words.
fn add_neighbors(pool: &mut Pool, count: usize) -> Result<()> {
    let leaders = pool.leaders(count);
    for (index, reader) in pool.indexes.readers.iter().enumerate() {
        let own = leaders.iter().map(|&position| &pool.hits[position]).filter(|hit| hit.index == index);
        let ids = own.filter_map(|hit| hit.blocks[0].block.thread.as_ref()).flat_map(|thread| thread.neighbors());
        let keys: Vec<_> = ids.filter(|id| pool.position_of(id).is_none()).map(Key::id).collect();
        for block in reader.lookup(&keys, pool.filter, 1)?.into_iter().flatten() {
            pool.add(block, index);
        }
    }
    Ok(())
}
