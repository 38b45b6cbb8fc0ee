//! Semantic search: adds the passages nearest to the query's embedding, and fuses keyword and semantic scores.

use anyhow::Result;
use foldhash::HashSet;

use super::{hit::Hit, pool::Pool, roles, weights};
use crate::retrieval::{
    meaning::{Meaning, Privacy},
    query::{Query, Term},
};

/// Similarities are normalised over this many of the nearest passages.
const NEIGHBORS: usize = 100;
/// The passages of this many top hits get priority in the embedding queue, if they have no vectors yet.
const WANTED_HITS: usize = 10;
/// A word this long with this many digits is a hash or a serial number, which means nothing to a model.
const HASH_CHARS: usize = 7;
const HASH_DIGITS: usize = 3;
/// The value used as the best keyword score when no keyword matches.
const USUAL_SCORE: f32 = 10.0;

/// Adds the blocks of the nearest passages to the pool. Returns the similarity that normalises to a score of 0.
pub fn retrieve(pool: &mut Pool, meaning: &Meaning, limit: usize) -> Result<f32> {
    let count = NEIGHBORS.max(limit);
    let neighbors = meaning.nearest(&pool.indexes.readers, pool.filter, weights::UNRELATED, count)?;
    let mut fetched = HashSet::default();
    let related = neighbors.iter().take_while(|neighbor| neighbor.similarity >= weights::RELATED);
    let distinct = related.filter(|neighbor| fetched.insert((neighbor.segment.id(), neighbor.number)));
    for neighbor in distinct.take(limit.max(10) + 10) {
        for block in neighbor.segment.blocks(neighbor.number)? {
            pool.add(block, neighbor.index);
        }
    }
    Ok(neighbors.get(count - 1).map_or(weights::UNRELATED, |last| last.similarity))
}

/// Mixes each hit's keyword and semantic scores, each normalised to a best of 1. The result keeps the keyword scale.
pub fn fuse(pool: &mut Pool, query: &Query, meaning: &Meaning, lowest: f32) {
    let wanted = pool.leaders(WANTED_HITS);
    let privacies: Vec<_> = (pool.indexes.readers.iter())
        .map(|reader| reader.segments().first().map_or(Privacy::Shared, |segment| segment.privacy()))
        .collect();
    let similarities_of = |(position, hit): (usize, &Hit)| -> Vec<_> {
        let is_wanted = wanted.contains(&position);
        hit.blocks.iter().map(|scored| meaning.similarities(&scored.block, privacies[hit.index], is_wanted)).collect()
    };
    let similarities: Vec<_> = pool.hits.iter().enumerate().map(similarities_of).collect();
    let highest = similarities.iter().flatten().flatten().flatten().copied().fold(weights::RELATED, f32::max);
    let lowest = lowest.min(highest - weights::LEAST_SPREAD);
    let scaled = |similarity: f32| ((similarity - lowest) / (highest - lowest)).max(0.0);

    let best_hit = wanted.first().map(|&position| &pool.hits[position]);
    let best_score = best_hit.map_or(USUAL_SCORE, |hit| hit.score);
    // The semantic score gets more weight when even the best hit matches few of the query's terms.
    let coverage = best_hit.map_or(0.0, |hit| query.coverage(|term| hit.has_term(term)));
    let share = weights::MEANING + (weights::MEANING_WITHOUT_WORDS - weights::MEANING) * (1.0 - coverage).powi(2);

    let role_factor = |hit: &Hit| roles::factor(hit.header().role, &query.intent);
    let most_by_meaning = pool.hits.iter().map(role_factor).fold(1.0, f32::max);

    for (hit, similarities) in pool.hits.iter_mut().zip(similarities) {
        let by_words = hit.score / best_score;
        let nearest = similarities.iter().flatten().flatten().copied().reduce(f32::max);
        let by_meaning = match nearest {
            _ if has_what_is_named(hit, query) => most_by_meaning,
            // A document with no vectors yet keeps its keyword score.
            None => by_words,
            Some(nearest) if by_words == 0.0 && nearest < weights::RELATED => 0.0,
            Some(nearest) => scaled(nearest) * role_factor(hit),
        };
        hit.score = best_score * ((1.0 - share) * by_words + share * by_meaning);
        if let Some(nearest) = nearest.filter(|_| !has_what_is_named(hit, query)) {
            fuse_passages(hit, similarities, nearest, highest - lowest);
        }
    }
}

/// Whether `hit` has the exact identifier or hash asked for. Models confuse those, so it gets the top semantic score.
fn has_what_is_named(hit: &Hit, query: &Query) -> bool {
    let is_one_word = query.intent.is_lookup && query.unmatched.is_empty();
    let is_hash = |term: &Term| {
        term.text.len() >= HASH_CHARS && term.text.bytes().filter(u8::is_ascii_digit).count() >= HASH_DIGITS
    };
    is_one_word && !query.terms.is_empty() && (0..query.terms.len()).all(|term| hit.has_term(term))
        || query.rare_identifiers.iter().any(|identifier| hit.has_term(identifier.whole))
        || (0..query.terms.len()).any(|term| is_hash(&query.terms[term]) && hit.has_term(term))
}

/// Mixes a semantic score into each passage's score. It falls with the distance from `nearest`, the document's
/// highest similarity, relative to `spread`, the range of similarities over all hits.
fn fuse_passages(hit: &mut Hit, similarities: Vec<Vec<Option<f32>>>, nearest: f32, spread: f32) {
    let best = hit.best_passage_score().max(f32::MIN_POSITIVE);
    let share = weights::PASSAGE_MEANING;
    for (scored, similarities) in hit.blocks.iter_mut().zip(similarities) {
        for (score, similarity) in scored.passages.iter_mut().zip(&similarities) {
            let by_words = *score / best;
            let by_meaning = similarity.map_or(by_words, |similarity| {
                (1.0 - (nearest - similarity) / (spread * weights::PASSAGE_SPREAD)).max(0.0)
            });
            *score = (1.0 - share) * by_words + share * by_meaning;
        }
        scored.similarities = similarities;
    }
    hit.put_best_passage_first();
}
