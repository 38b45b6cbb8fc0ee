//! Orders the candidates of all indexes as one list of documents. `docs/ranking.md` explains each stage.

mod bm25;
mod bulk;
mod features;
mod history;
mod hit;
mod hop;
mod meaning;
mod memories;
mod names;
mod places;
mod pool;
mod retrieve;
mod roles;
mod score;
mod task;
mod threads;
pub mod weights;

use anyhow::Result;

pub use self::{
    bm25::{SATURATED, saturation},
    history::changed_files,
    hit::{Claim, Hit},
    score::Scored,
};
use self::{pool::Pool, task::Evidence};
use super::{filter::Filter, indexes::Indexes, query::Query};

/// How many more hits than can be sent are ranked for a payload, which can then say that they were left out.
const SPARE_HITS: usize = 10;

/// The best `limit` documents, best first.
pub fn rank(indexes: &Indexes, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    let mut pool = run_stages(indexes, query, filter, limit)?;
    memories::join_conflicts(&mut pool);
    Ok(pool.into_order().take(limit).collect())
}

/// Returns the best `limit` documents and a few to spare, followed by any other memories that have a [`Claim`].
pub fn rank_for_payload(indexes: &Indexes, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    let mut pool = run_stages(indexes, query, filter, limit)?;
    memories::stake_claims(&mut pool, query);
    memories::join_conflicts(&mut pool);
    let kept = pool.into_order().enumerate().filter(|(rank, hit)| *rank < limit + SPARE_HITS || hit.claim.is_some());
    Ok(kept.map(|(_, hit)| hit).collect())
}

fn run_stages<'a>(indexes: &'a Indexes, query: &'a Query, filter: &'a Filter, limit: usize) -> Result<Pool<'a>> {
    let mut pool = Pool::new(indexes, query, filter);
    if !query.terms.is_empty() {
        retrieve::by_terms(&mut pool, query, limit)?;
        names::retrieve(&mut pool, query)?;
    }
    let pointed = places::retrieve(&mut pool, query)?;
    let is_traced = query.is_only_places && places::frames(&pointed).next().is_some();
    let task = query.task.as_ref().filter(|_| !is_traced);
    let evidence = task.map(|task| Evidence::gather(&mut pool, query, task, &pointed)).transpose()?.flatten();
    if let Some(meaning) = &indexes.meaning {
        let lowest = meaning::retrieve(&mut pool, meaning, limit)?;
        meaning::fuse(&mut pool, query, meaning, lowest);
    }
    if let Some(evidence) = evidence {
        evidence.rerank(&mut pool);
    } else {
        history::lift(&mut pool, query)?;
        names::favor(&mut pool, query, &pointed);
        places::put_first(&mut pool, query, &pointed);
        threads::expand(&mut pool, limit)?;
        hop::expand(&mut pool)?;
    }
    bulk::put_last(&mut pool, query);
    memories::expand(&mut pool);
    Ok(pool)
}
