//! What the ranker needs from an engine.

use std::{fmt, ops::ControlFlow};

use anyhow::Result;

use super::{
    block::Block,
    filter::Filter,
    key::Key,
    query::{Query, TermStatistics},
};
use crate::retrieval::meaning::Privacy;

#[derive(Clone, Copy)]
pub enum Marked<'a> {
    Pinned,
    /// The memory is about the document with this id.
    About(&'a str),
    /// The memory has this id.
    Named(&'a str),
    /// The memory corrects the same one as the memory with this id does.
    ConflictsWith(&'a str),
}

/// An index of blocks. Its answers depend on what it holds, and never on the order in which that arrived.
pub trait IndexReader: Send + Sync {
    fn statistics(&self, terms: &[&str]) -> Result<TermStatistics>;

    /// The `limit` blocks that pass `filter` and score highest by BM25, best first.
    fn best(&self, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Block>>;

    /// How many documents pass `filter` and have any term of `query`.
    fn count(&self, query: &Query, filter: &Filter) -> Result<usize>;

    /// For each of `keys`, up to `limit` blocks that have it and pass `filter`.
    fn lookup(&self, keys: &[Key], filter: &Filter, limit: usize) -> Result<Vec<Vec<Block>>>;

    /// Whether any block has one of `keys`.
    fn has_any(&self, keys: &[Key]) -> Result<bool> {
        Ok(self.lookup(keys, &Filter::default(), 1)?.iter().any(|blocks| !blocks.is_empty()))
    }

    /// For each of `keys`, how many blocks have it.
    fn count_holders(&self, keys: &[Key]) -> Result<Vec<u64>> {
        Ok(self.lookup(keys, &Filter::default(), usize::MAX)?.iter().map(|blocks| blocks.len() as u64).collect())
    }

    /// Visits each block that passes `filter`, and has all of `terms` or is only partly indexed. A journal visits none.
    fn scan(&self, _terms: &[String], _filter: &Filter, _visit: &mut BlockVisitor) -> Result<()> {
        Ok(())
    }

    /// Terms that are a slip or two away from `term`, and some that start with it. A journal has only hashes, and gives none.
    fn terms_near(&self, _term: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Up to `limit` document ids that start with `prefix`.
    fn ids_from(&self, prefix: &str, limit: usize) -> Result<Vec<String>>;

    /// The blocks of the newest `limit` memories that have this mark and pass `filter`. Only a journal has any.
    fn memories(&self, _which: Marked, _filter: &Filter, _limit: usize) -> Vec<Block> {
        Vec::new()
    }

    /// The index's segments, which search by meaning scans. An index on another machine has none.
    fn segments(&self) -> Vec<&dyn IndexSegment> {
        Vec::new()
    }
}

pub type BlockVisitor<'a> = dyn FnMut(Block) -> ControlFlow<()> + 'a;

/// Tells whether the block with a number passes a filter. The numbers must be given in rising order.
pub type BlockPredicate<'a> = Box<dyn Fn(u32) -> bool + 'a>;

/// Blocks that keep their numbers. More may be added, and any may be deleted.
pub trait IndexSegment {
    fn id(&self) -> u128;

    fn privacy(&self) -> Privacy;

    /// How many block numbers the segment has given out, deleted blocks included.
    fn numbers(&self) -> u32;

    fn is_live(&self, number: u32) -> bool;

    /// The block with this number. A long memory has several blocks under one number.
    fn blocks(&self, number: u32) -> Result<Vec<Block>>;

    /// `None` if no block can pass.
    fn predicate<'a>(&'a self, filter: &'a Filter) -> Result<Option<BlockPredicate<'a>>>;
}

/// An index's files cannot be read; rebuilding it will help.
#[derive(Debug)]
pub struct Damaged(pub String);

impl fmt::Display for Damaged {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the index is damaged ({}). Run `boop index --rebuild`", self.0)
    }
}

impl std::error::Error for Damaged {}
