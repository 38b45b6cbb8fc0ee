//! Orders the candidates of all indexes as one list of documents. `docs/ranking.md` explains each stage.

mod bm25;
mod bulk;
mod features;
mod hit;
mod hop;
mod meaning;
mod memories;
mod names;
mod pool;
mod retrieve;
mod roles;
mod score;
mod threads;
pub mod weights;

use anyhow::Result;

use self::pool::Pool;
pub use self::{
    bm25::{SATURATED, saturation},
    hit::{Claim, Hit},
    score::Scored,
};
use super::{filter::Filter, indexes::Indexes, query::Query};

/// The best `limit` documents, best first.
pub fn rank(indexes: &Indexes, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    Ok(run_stages(indexes, query, filter, limit)?.into_order().take(limit).collect())
}

/// Returns the best `limit` documents, followed by any other memories that have a [`Claim`].
pub fn rank_for_payload(indexes: &Indexes, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    let mut pool = run_stages(indexes, query, filter, limit)?;
    memories::stake_claims(&mut pool, query);
    let kept = pool.into_order().enumerate().filter(|(rank, hit)| *rank < limit || hit.claim.is_some());
    Ok(kept.map(|(_, hit)| hit).collect())
}

fn run_stages<'a>(indexes: &'a Indexes, query: &'a Query, filter: &'a Filter, limit: usize) -> Result<Pool<'a>> {
    let mut pool = Pool::new(indexes, query, filter);
    if !query.terms.is_empty() {
        retrieve::by_terms(&mut pool, query, limit)?;
        names::retrieve(&mut pool, query)?;
    }
    if let Some(meaning) = &indexes.meaning {
        let lowest = meaning::retrieve(&mut pool, meaning, limit)?;
        meaning::fuse(&mut pool, query, meaning, lowest);
    }
    names::favor(&mut pool, query);
    threads::expand(&mut pool, limit)?;
    hop::expand(&mut pool)?;
    bulk::put_last(&mut pool, query);
    memories::expand(&mut pool);
    Ok(pool)
}
