//! The first stage: each index proposes the blocks that match best.

use anyhow::Result;
use foldhash::HashSet;

use super::pool::Pool;
use crate::{
    document::Role,
    retrieval::{block::Block, filter::Filter, key::Key, query::Query, reader::IndexReader},
};

const MAX_CANDIDATES: usize = 2500;
const THREAD_CANDIDATES: usize = 100;
const BULK_ROUNDS: usize = 5;

pub fn by_terms(pool: &mut Pool, query: &Query, limit: usize) -> Result<()> {
    let documents = limit.max(10) + pool.indexes.hidden.map_or(0, |hidden| hidden.len().min(200));
    let by_hand = pool.filter.except(Key::bulk());
    let bulk = pool.filter.with_any_of([Key::bulk()]);
    for (index, reader) in pool.indexes.readers.iter().enumerate() {
        // Bulk files are searched separately, so that no number of vendored files can crowd out the others.
        let by_hand = candidates(&**reader, query, &by_hand, documents)?;
        let bulk = bulk_candidates(&**reader, query, bulk.clone(), documents)?;
        for block in by_hand.into_iter().chain(bulk) {
            pool.add(block, index);
        }
    }
    Ok(())
}

/// Fetches candidates among bulk files. If a few huge files fill the results, searches again without them.
fn bulk_candidates(
    reader: &dyn IndexReader,
    query: &Query,
    mut filter: Filter,
    documents: usize,
) -> Result<Vec<Block>> {
    let mut found = Vec::new();
    for _ in 0..BULK_ROUNDS {
        let blocks = reader.best(query, &filter, documents)?;
        let distinct: HashSet<_> = blocks.iter().map(|block| Key::id(&block.header.id)).collect();
        let is_crowded = blocks.len() == documents && distinct.len() * 2 < documents;
        filter.without.extend(distinct);
        found.extend(blocks);
        if !is_crowded {
            break;
        }
    }
    Ok(found)
}

/// Fetches a few more blocks than `documents`, since the engine's order is not final. Fetches many more if some are
/// not prose, or belong to threads, which are scored by all of their matching parts.
fn candidates(reader: &dyn IndexReader, query: &Query, filter: &Filter, documents: usize) -> Result<Vec<Block>> {
    let mut limit = documents + 10;
    loop {
        let blocks = reader.best(query, filter, limit)?;
        let distinct: HashSet<_> = blocks.iter().map(|block| &block.header.id).collect();
        let lacks_parts = limit < THREAD_CANDIDATES
            && blocks.iter().any(|block| block.thread.is_some() || block.header.role != Role::Text);
        if blocks.len() < limit || limit >= MAX_CANDIDATES || distinct.len() >= documents && !lacks_parts {
            return Ok(blocks);
        }
        limit = if lacks_parts { THREAD_CANDIDATES } else { limit * 2 };
    }
}
