//! Orders the candidates of all indexes as one list of documents. `docs/ranking.md` explains each stage.

mod hit;
mod hop;
mod pool;
mod retrieve;
mod score;
mod threads;
mod weights;

use anyhow::Result;

use self::pool::Pool;
pub use self::{
    hit::Hit,
    score::{SATURATED, Scored, saturation},
};
use super::{filter::Filter, indexes::Indexes, query::Query};

/// The best `limit` documents, best first.
pub fn rank(indexes: &Indexes, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    if query.terms.is_empty() {
        return Ok(Vec::new());
    }
    let mut pool = Pool::new(indexes, query, filter);
    retrieve::by_terms(&mut pool, query, limit)?;
    threads::expand(&mut pool, limit)?;
    hop::expand(&mut pool)?;
    Ok(pool.into_order(limit))
}
