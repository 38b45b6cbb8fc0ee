//! Orders the candidates of all indexes as one list of documents. `docs/ranking.md` explains each stage.

mod bm25;
mod bulk;
mod features;
mod hit;
mod hop;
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
    hit::Hit,
    score::Scored,
};
use super::{filter::Filter, indexes::Indexes, query::Query};

/// The best `limit` documents, best first.
pub fn rank(indexes: &Indexes, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    if query.terms.is_empty() {
        return Ok(Vec::new());
    }
    let mut pool = Pool::new(indexes, query, filter);
    retrieve::by_terms(&mut pool, query, limit)?;
    names::retrieve(&mut pool, query)?;
    names::favor(&mut pool, query);
    threads::expand(&mut pool, limit)?;
    hop::expand(&mut pool)?;
    bulk::put_last(&mut pool, query);
    Ok(pool.into_order(limit))
}
