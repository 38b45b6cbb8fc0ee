//! The order among passages of prose.

use std::cmp::Reverse;

use super::candidate::Candidate;
use crate::retrieval::rank::weights;

/// Lets the passages of prose files trade places, and their worths with them, so that prose keeps its part of a payload.
///
/// Rare words have chosen the files. Among their passages, the answer is likelier the one with the most of the query's
/// words, since what is rare in a question is often only the asker's way of speaking.
pub fn reorder(candidates: &mut [Candidate]) {
    let is_movable = |candidate: &Candidate| {
        let hit = candidate.hit;
        hit.header().is_prose_file() && hit.via.is_none() && !hit.is_weighed && !candidate.is_spare
    };
    let places: Vec<_> = (0..candidates.len()).filter(|&place| is_movable(&candidates[place])).collect();
    let breadth = |candidate: &Candidate| candidate.scored.breadths[candidate.index];
    let mut prose: Vec<_> = places.iter().map(|&place| candidates[place]).collect();
    let similarity = |candidate: &Candidate| *candidate.scored.similarities.get(candidate.index)?;
    let greatest = prose.iter().map(breadth).fold(f32::MIN_POSITIVE, f32::max);
    let nearest = prose.iter().filter_map(similarity).filter(|similarity| *similarity > 0.0).reduce(f32::max);
    let odds = |candidate: &Candidate| {
        let by_words = breadth(candidate) / greatest;
        let by_meaning = nearest.map_or(0.0, |nearest| similarity(candidate).map_or(by_words, |own| own / nearest));
        let of_passage = (weights::PROSE_BREADTH * by_words + weights::PROSE_SIMILARITY * by_meaning).exp();
        candidate.worth * candidate.hit.score.powf(weights::PROSE_DOCUMENT) * of_passage
    };
    // Positive floats sort as their bits do.
    prose.sort_by_cached_key(|candidate| Reverse(odds(candidate).to_bits()));
    for (place, candidate) in places.into_iter().zip(prose) {
        candidates[place] = Candidate { worth: candidates[place].worth, ..candidate };
    }
}
