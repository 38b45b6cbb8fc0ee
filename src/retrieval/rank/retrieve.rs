//! The first stage: each index proposes the blocks that match best.

use anyhow::Result;
use foldhash::HashSet;

use super::pool::Pool;
use crate::retrieval::{block::Block, filter::Filter, query::Query, reader::IndexReader};

const MAX_CANDIDATES: usize = 2500;
const THREAD_CANDIDATES: usize = 100;

pub fn by_terms(pool: &mut Pool, query: &Query, limit: usize) -> Result<()> {
    let documents = limit.max(10) + pool.indexes.hidden.map_or(0, |hidden| hidden.len().min(200));
    for (index, reader) in pool.indexes.readers.iter().enumerate() {
        for block in candidates(&**reader, query, pool.filter, documents)? {
            pool.add(block, index);
        }
    }
    Ok(())
}

/// A few more than `documents`, since the engine's order is not the final one. Many more if they
/// turn out to be parts of larger wholes, which are judged by all of their parts that match.
fn candidates(reader: &dyn IndexReader, query: &Query, filter: &Filter, documents: usize) -> Result<Vec<Block>> {
    let mut limit = documents + 10;
    loop {
        let blocks = reader.best(query, filter, limit)?;
        let distinct: HashSet<_> = blocks.iter().map(|block| &block.header.id).collect();
        let lacks_parts = limit < THREAD_CANDIDATES && blocks.iter().any(|block| block.thread.is_some());
        if blocks.len() < limit || limit >= MAX_CANDIDATES || distinct.len() >= documents && !lacks_parts {
            return Ok(blocks);
        }
        limit = if lacks_parts { THREAD_CANDIDATES } else { limit * 2 };
    }
}
