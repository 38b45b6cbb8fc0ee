//! Which passages of the ranked documents are worth sending, and in what order.

use std::cmp::Reverse;

use super::{
    block::Block,
    filter::Filter,
    query::Query,
    rank::{Claim, Hit, Scored, weights},
};
use crate::{
    contracts::{ContextDocument, Kind, Passage},
    document::Role,
};

/// The matching passages of this many hits are counted. Any budget has these ranked, so the count depends on none.
const COUNTED_HITS: usize = 10;

/// A passage, and where it is from.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    worth: f32,
    hit: &'a Hit,
    scored: &'a Scored,
    index: usize,
    is_spare: bool,
}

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
    reorder_prose(&mut candidates);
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

/// Lets the passages of prose files trade places, and their worths with them, so that prose keeps its part of a payload.
///
/// Rare words have chosen the files. Among their passages, the answer is likelier the one with the most of the query's
/// words, since what is rare in a question is often only the asker's way of speaking.
fn reorder_prose(candidates: &mut [Candidate]) {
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

/// Returns the passages of `hit`, best first.
fn of_hit(hit: &Hit, discount: f32) -> Vec<Candidate<'_>> {
    let mut shares = Vec::new();
    for scored in &hit.blocks {
        let matching = hit.passage_shares(scored).enumerate().filter(|(_, share)| *share > 0.0);
        shares.extend(matching.map(|(index, share)| (share, scored, index)));
    }
    shares.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));
    let candidate = |(position, (share, scored, index)): (i32, (f32, _, _))| Candidate {
        worth: hit.score * share * discount.powi(position),
        hit,
        scored,
        index,
        is_spare: false,
    };
    (0..).zip(shares).map(candidate).collect()
}

impl Candidate<'_> {
    /// Whether this is prose with the name that is looked up in its heading or title, or a file named after that word.
    fn is_about_name(&self, query: &Query) -> bool {
        let has_name = |text: &str| {
            let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            words.any(|word| query.intent.names.iter().any(|name| word.eq_ignore_ascii_case(name.symbol())))
        };
        let is_symbol = query.places.is_empty() && query.intent.names.iter().all(|name| !name.written.contains('/'));
        let Block { header, passages, tokens, file_name, .. } = &self.scored.block;
        let file_name = tokens[file_name.start as usize..file_name.end as usize].iter().map(|token| token.hash());
        let is_titled =
            header.role == Role::Text && (has_name(&passages[self.index].heading) || has_name(&header.title));
        is_symbol && is_titled || query.terms.len() == 1 && file_name.eq([query.terms[0].hash])
    }

    /// The passage with those that continue it, and with its comments if it is a definition that the query names.
    fn passage(self, stands_out: bool, has_many_places: bool) -> Passage {
        let Self { index, scored, .. } = self;
        let spans = &scored.block.passages;
        let is_definition = scored.defining.iter().any(|&(passage, _)| passage == index);
        let leads_on = is_definition || spans[index].leads_on;
        let after = (index + 1..spans.len()).take_while(|&next| leads_on && spans[next].is_sequel);
        let before = (0..index).rev().take_while(|&earlier| is_definition && spans[earlier + 1].is_sequel);
        let rest = after.chain(before).map(|index| Self { index, ..self }.alone());
        let is_sure = !has_many_places && (is_definition || stands_out);
        Passage { rest: if self.is_spare { Vec::new() } else { rest.collect() }, is_sure, ..self.alone() }
    }

    fn alone(self) -> Passage {
        let Self { worth, hit, scored: Scored { block, .. }, index, is_spare } = self;
        let gap = Some(block.gap(index)).filter(|gap| gap.trim_start().is_empty());
        Passage {
            document: show(hit, block, index, worth),
            number: block.first_passage + index as u32,
            gap: gap.unwrap_or_default().to_owned(),
            is_cut_off: gap.is_none(),
            has_first_call: hit.claim.is_some(),
            is_spare,
            is_sure: false,
            rest: Vec::new(),
        }
    }
}

pub fn show(hit: &Hit, block: &Block, index: usize, score: f32) -> ContextDocument {
    ContextDocument { score: rounded(score), via: hit.via.clone(), ..block.show(index) }
}

/// Rounds a score to two decimals, and to at least 0.01. More digits would only cost tokens.
pub fn rounded(score: f32) -> f32 {
    ((score * 100.0).round() / 100.0).max(0.01)
}
