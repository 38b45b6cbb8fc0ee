//! Which hits are so surely to the point that they can be offered without being asked for.

use super::{
    block::Block,
    passages::show,
    query::Query,
    rank::{Hit, Scored, weights},
};
use crate::{
    contracts::{ContextDocument, Kind},
    document::Role,
};

/// The best passage of each such hit, memories first.
pub fn close_matches(hits: &[Hit], query: &Query) -> Vec<ContextDocument> {
    let mut memories = Vec::new();
    let mut others = Vec::new();
    for hit in hits.iter().filter(|hit| !hit.is_padding && matches!(hit.header().role, Role::Text | Role::Code)) {
        let (block, passage) = (&hit.blocks[0].block, hit.blocks[0].best_passage());
        let tokens = || block.tokens[..block.head_len as usize].iter().chain(block.tokens_of(passage));
        let has_term = |term: usize| tokens().any(|token| token.hash() == query.terms[term].hash);
        let coverage = query.coverage(has_term);
        let shown = || show(hit, block, passage, hit.score);
        // A memory needs less of the query than a passage, as it is short.
        if hit.header().kind() == Kind::Memory && (0..query.terms.len()).filter(|&term| has_term(term)).count() > 1 {
            memories.extend((coverage >= weights::CLOSE_MEMORY_MATCH).then(|| (coverage, shown())));
        } else if is_pointed_at(hit, query)
            || coverage >= weights::CLOSE_MATCH && query.expected_holders(has_term) <= weights::CLOSE_BY_CHANCE
        {
            others.push(with_sequels(shown(), &hit.blocks[0], passage));
        }
    }
    memories.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    memories.into_iter().map(|(_, memory)| memory).chain(others).collect()
}

/// Extends the passage at `index` to the end of the function or list that it starts.
fn with_sequels(shown: ContextDocument, scored: &Scored, index: usize) -> ContextDocument {
    let Block { passages, text, .. } = &scored.block;
    let adjoins = |&next: &usize| scored.block.gap(next - 1).trim().is_empty();
    let Some(last) = scored.sequels_of(index).take_while(adjoins).last() else { return shown };
    let text = text[passages[index].range().start..passages[last].range().end].to_owned();
    ContextDocument { text, lines: shown.lines.map(|[first, _]| [first, passages[last].lines[1]]), ..shown }
}

/// Whether the hit's best passage is a place that the query gives, or defines a name that the query writes as code.
fn is_pointed_at(hit: &Hit, query: &Query) -> bool {
    let scored = &hit.blocks[0];
    let best = scored.best_passage();
    let is_written = |defined: &str| query.intent.names.iter().any(|name| name.is_code() && name.symbol() == defined);
    let mut definitions = scored.block.definitions.iter().filter(|definition| definition.passage as usize == best);
    let is_defining = scored.defining.iter().any(|&(passage, fit)| passage == best && fit >= weights::NAMESAKE);
    is_defining
        && (hit.is_named && !query.places.is_empty() || definitions.any(|definition| is_written(&definition.name)))
}
