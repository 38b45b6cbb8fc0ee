//! Which passages of the ranked documents are worth sending, and in what order.

use super::{
    block::Block,
    rank::{Claim, Hit, Scored, weights},
};
use crate::{
    contracts::{ContextDocument, Passage},
    document::Role,
};

/// Returns the passages of `hits`, best first, except that each strong hit's best passage comes before all others.
pub fn of(hits: &[Hit]) -> Vec<Passage> {
    let has_better = hits.iter().any(|hit| !hit.is_padding && hit.claim != Some(Claim::Pinned));
    let best = hits.first().map_or(0.0, |hit| hit.score);
    let mut leading = Vec::new();
    let mut others = Vec::new();
    for (rank, hit) in hits.iter().enumerate().filter(|(_, hit)| !(has_better && hit.is_padding)) {
        let mut passages = of_hit(hit).into_iter();
        if rank < weights::STRONG_HITS && hit.score >= weights::STRONG_SHARE * best {
            leading.extend(passages.next());
        }
        others.extend(passages);
    }
    others.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    leading.into_iter().chain(others).map(|(_, passage)| passage).collect()
}

/// Returns the passages of `hit` with their scores, best first.
fn of_hit(hit: &Hit) -> Vec<(f32, Passage)> {
    let mut shares = Vec::new();
    for scored in &hit.blocks {
        let matching = hit.passage_shares(scored).enumerate().filter(|(_, share)| *share > 0.0);
        shares.extend(matching.map(|(index, share)| (share, scored, index)));
    }
    shares.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));
    // Each further passage of a code file adds less, so it is discounted. Prose builds on itself, so it is not.
    let discount = if hit.is_short() || hit.is_read_in_order || hit.header().role == Role::Text {
        1.0
    } else {
        weights::FURTHER_CODE_PASSAGE
    };
    let weighed = |(position, (share, scored, index)): (usize, (f32, &Scored, usize))| {
        let worth = hit.score * share * discount.powi(position as i32);
        (worth, Passage { rest: rest_of(hit, scored, index, worth), ..passage(hit, &scored.block, index, worth) })
    };
    shares.into_iter().enumerate().map(weighed).collect()
}

/// Returns the passages that continue the one at `index` and, for a definition that the query names, its comments.
fn rest_of(hit: &Hit, scored: &Scored, index: usize, worth: f32) -> Vec<Passage> {
    let spans = &scored.block.passages;
    let is_definition = scored.defining.iter().any(|&(passage, _)| passage == index);
    let after =
        (index + 1..spans.len()).take_while(|&next| spans[next].is_sequel && (is_definition || spans[index].leads_on));
    let before = (0..index).rev().take_while(|&earlier| is_definition && spans[earlier + 1].is_sequel);
    after.chain(before).map(|other| passage(hit, &scored.block, other, worth)).collect()
}

fn passage(hit: &Hit, block: &Block, index: usize, worth: f32) -> Passage {
    let gap = Some(block.gap(index)).filter(|gap| gap.trim_start().is_empty());
    Passage {
        document: show(hit, block, index, worth),
        number: block.first_passage + index as u32,
        gap: gap.unwrap_or_default().to_owned(),
        is_cut_off: gap.is_none(),
        has_first_call: hit.claim.is_some(),
        rest: Vec::new(),
    }
}

pub fn show(hit: &Hit, block: &Block, index: usize, score: f32) -> ContextDocument {
    ContextDocument { score: rounded(score), via: hit.via.clone(), ..block.show(index) }
}

/// Rounds a score to two decimals, and to at least 0.01. More digits would only cost tokens.
pub fn rounded(score: f32) -> f32 {
    ((score * 100.0).round() / 100.0).max(0.01)
}
