//! Which passages of the ranked documents are worth sending, and in what order.

mod candidate;
mod prose;

use self::candidate::{Candidate, of_hit};
pub use self::candidate::{rounded, show};
use super::{
    filter::Filter,
    query::Query,
    rank::{Claim, Hit, weights},
};
use crate::{
    contracts::{Kind, Passage},
    document::Role,
};

/// The matching passages of this many hits are counted. Any budget has these ranked, so the count depends on none.
const COUNTED_HITS: usize = 10;

/// Returns the passages of `hits`, best first, except that each strong hit's best passage comes before all others.
/// Only those of the first `limit` hits may be sent.
pub fn of(hits: &[Hit], query: &Query, limit: usize) -> Vec<Passage> {
    let Some(best) = hits.first() else { return Vec::new() };
    let has_better = hits.iter().any(|hit| !hit.is_padding && hit.claim != Some(Claim::Pinned));
    let is_lookup = hits.iter().any(|hit| hit.is_looked_up);
    let rival = hits[1..].iter().find(|hit| hit.claim.is_none());
    let stands_out = rival.is_none_or(|rival| rival.score < weights::STANDS_OUT * best.score);
    let has_code = hits.iter().take(weights::STRONG_HITS * 2).any(|hit| hit.header().role == Role::Code);
    let mut candidates = Vec::new();
    for (rank, hit) in hits.iter().enumerate() {
        let is_spare = rank >= limit && hit.claim.is_none() || has_better && hit.is_padding;
        let is_filler = is_lookup && !hit.is_looked_up && hit.header().kind() == Kind::Document;
        candidates.extend(of_hit(hit, discount(hit, stands_out && rank == 0, has_code)).into_iter().map(|candidate| {
            Candidate { is_spare: is_spare || is_filler && !candidate.is_about_name(query), ..candidate }
        }));
    }
    candidates.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    prose::reorder(&mut candidates);
    let is_strong = |hit: &&Hit| hit.score >= weights::STRONG_SHARE * best.score && !best.is_weighed;
    let mut leading = Vec::new();
    for hit in hits.iter().take(weights::STRONG_HITS).filter(is_strong) {
        let first = candidates.iter().position(|candidate| std::ptr::eq(candidate.hit, hit));
        leading.extend(first.map(|first| Candidate { worth: hit.score, ..candidates.remove(first) }));
    }
    // A task or a trace has many likely places, whichever file stands out.
    let has_many_places = best.is_weighed && (!best.is_named || query.places.len() > 1);
    let passage =
        |candidate: Candidate| candidate.passage(stands_out && std::ptr::eq(candidate.hit, best), has_many_places);
    leading.into_iter().chain(candidates).map(passage).collect()
}

/// How many passages match at least, whether or not they are among the `hits`.
pub fn least_matching(hits: &[Hit], query: &Query, filter: &Filter) -> usize {
    let matching =
        |hit: &Hit| hit.blocks.iter().flat_map(|scored| &scored.passages).filter(|score| **score > 0.0).count();
    let in_best = hits.iter().take(COUNTED_HITS).map(matching).sum();
    let commonest = query.terms.iter().map(|term| term.document_frequency as usize).max().unwrap_or(0);
    if hits.len() > COUNTED_HITS && filter.admits_everything() { commonest.max(in_best) } else { in_best }
}

/// What each further passage of `hit` is worth, against the one before. Unless a file stands out, the next place to look
/// is likelier another file. Prose builds on itself, so it is discounted only where it would crowd out code.
fn discount(hit: &Hit, stands_out: bool, has_code: bool) -> f32 {
    match hit.header().role {
        _ if hit.is_weighed && !hit.is_named => weights::FURTHER_TASK_PASSAGE,
        _ if hit.is_short() || hit.is_weighed => 1.0,
        Role::Text if has_code && !stands_out => weights::FURTHER_UNSURE_PROSE,
        Role::Text => 1.0,
        _ if stands_out => weights::FURTHER_CODE_PASSAGE,
        _ => weights::FURTHER_UNSURE_CODE,
    }
}
