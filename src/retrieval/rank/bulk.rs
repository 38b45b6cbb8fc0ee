//! Minified, generated and vendored files and data dumps come last.

use super::{hit::Hit, pool::Pool};
use crate::{document::Role, retrieval::query::Query};

/// Ranks bulk files last, unless the query names one, or most of its matched weight is in terms that other hits lack.
pub fn put_last(pool: &mut Pool, query: &Query) {
    let is_bulk = |hit: &Hit| hit.header().role == Role::Bulk && !hit.is_named;
    let others = || pool.hits.iter().filter(|hit| !is_bulk(hit) && hit.score > 0.0);
    if !pool.hits.iter().any(is_bulk) {
        return;
    }
    let Some(lowest) = others().map(|hit| hit.score).min_by(f32::total_cmp) else { return };
    let is_elsewhere: Vec<_> = (0..query.terms.len()).map(|term| others().any(|hit| hit.has_term(term))).collect();
    let highest = pool.hits.iter().map(|hit| hit.score).fold(0.0, f32::max);
    for hit in pool.hits.iter_mut().filter(|hit| is_bulk(hit)) {
        let weight_of = |shared: bool| {
            let matched = (0..query.terms.len()).filter(|&term| hit.has_term(term) && is_elsewhere[term] == shared);
            matched.map(|term| query.terms[term].weight).sum::<f32>()
        };
        if weight_of(false) <= weight_of(true) {
            // Bulk files keep their relative order, just below the lowest of the other hits.
            hit.score *= 0.9 * lowest / highest;
            hit.is_padding = true;
        }
    }
}
