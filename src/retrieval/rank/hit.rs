//! One document in a ranking.

use super::{score::Scored, weights};
use crate::retrieval::block::DocumentHeader;

pub struct Hit {
    pub score: f32,
    /// The document's blocks that were candidates, best first.
    pub blocks: Vec<Scored>,
    /// If the query does not match this document, the id of the hit that led to it.
    pub via: Option<String>,
    /// The position in `Indexes::readers` of the index that the document is from.
    pub(super) index: usize,
    /// The query names this file, or looks up a symbol that the file defines.
    pub is_named: bool,
    /// The query is only the name of a symbol, a file or a place, and this is where that is.
    pub is_looked_up: bool,
    /// The passages' scores are final, which neither neighbours nor their number change.
    pub is_weighed: bool,
    /// The document is a bulk file, such as generated code, and other hits match the same terms.
    pub is_padding: bool,
    pub claim: Option<Claim>,
}

/// Why a memory is packed into a payload before documents, the strongest reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    Pinned,
    Relevant,
}

impl Hit {
    pub fn header(&self) -> &DocumentHeader {
        &self.blocks[0].block.header
    }

    pub(super) fn has_term(&self, term: usize) -> bool {
        self.blocks.iter().any(|scored| scored.features[term] > 0.0)
    }

    /// Boosts the passages that define a name in the query above all others, and moves their block to the front.
    pub(super) fn put_definition_first(&mut self) {
        let best = self.best_passage_score().max(1.0);
        for scored in &mut self.blocks {
            for &(passage, fit) in &scored.defining {
                // The passage's own score only breaks ties between definitions of the same name.
                let tie_break = 0.1 * scored.passages[passage].min(best);
                scored.passages[passage] = best * (1.0 + fit) + tie_break;
            }
        }
        self.blocks.sort_by(|a, b| b.best_definition().total_cmp(&a.best_definition()));
    }

    /// Ranks the passages in document order, with boilerplate last, for a file that the query asks for by name.
    pub(super) fn put_start_first(&mut self) {
        self.blocks.sort_by_key(|scored| scored.block.offset);
        self.blocks.truncate(1);
        let Scored { block, passages, .. } = &mut self.blocks[0];
        for (number, (score, span)) in passages.iter_mut().zip(&block.passages).enumerate() {
            *score = if span.is_link_list() { weights::FILLER } else { 1.0 - number as f32 / 1000.0 };
        }
        self.is_weighed = true;
    }

    /// Ranks the defining passages first, and their members in order after them. Whatever else matches is filler.
    pub(super) fn keep_to_definitions(&mut self) {
        let defining = self.blocks.iter().flat_map(|scored| {
            scored.defining.iter().map(|&(passage, fit)| (fit, format!("{}.", scored.block.passages[passage].heading)))
        });
        let (fits, owners): (Vec<_>, Vec<_>) = defining.unzip();
        let best_fit = fits.into_iter().fold(f32::MIN_POSITIVE, f32::max);
        let best = self.best_passage_score().max(f32::MIN_POSITIVE);
        for Scored { block, passages, defining, .. } in &mut self.blocks {
            for (index, (score, span)) in passages.iter_mut().zip(&block.passages).enumerate() {
                let fit =
                    defining.iter().filter(|(passage, _)| *passage == index).map(|(_, fit)| *fit).reduce(f32::max);
                let is_member = owners.iter().any(|owner| span.heading.starts_with(owner));
                *score = match fit {
                    // The passage's own score only breaks ties between definitions of the same name.
                    Some(fit) => fit / best_fit * (0.99 + 0.01 * *score / best),
                    None if is_member => weights::MEMBER - (block.first_passage as usize + index) as f32 / 100_000.0,
                    None => weights::FILLER * *score / best,
                };
            }
        }
        self.is_weighed = true;
        self.put_best_passage_first();
    }

    /// Whether all of the document's blocks are here.
    pub(super) fn is_whole(&self) -> bool {
        self.blocks.iter().map(|scored| scored.passages.len()).sum::<usize>()
            == self.blocks[0].block.passage_count as usize
    }

    pub(super) fn put_best_passage_first(&mut self) {
        let best_of = |scored: &Scored| scored.passages[scored.best_passage()];
        self.blocks.sort_by(|a, b| best_of(b).total_cmp(&best_of(a)));
    }

    pub(super) fn best_passage_score(&self) -> f32 {
        self.blocks.iter().flat_map(|scored| &scored.passages).copied().fold(0.0, f32::max)
    }

    /// The relative score of a passage that does not match. It is high in a short document, which has only one topic.
    fn floor(&self) -> f32 {
        (weights::SHORT_DOCUMENT_PASSAGES / self.blocks[0].block.passage_count as f32).min(weights::MAX_UNMATCHED_SHARE)
    }

    pub fn is_short(&self) -> bool {
        self.floor() > weights::MIN_UNMATCHED_SHARE || self.claim == Some(Claim::Pinned)
    }

    /// Returns the score of each passage of `scored`, from 0 to 1, relative to the document's best passage.
    pub fn passage_shares(&self, scored: &Scored) -> impl Iterator<Item = f32> {
        let best = self.best_passage_score();
        let floor = self.floor();
        let is_short = self.is_short();
        let spans = &scored.block.passages;
        let own = move |index: usize| {
            if best > 0.0 {
                scored.passages[index] / best
            } else {
                (scored.block.first_passage + index as u32 == 0).into()
            }
        };
        let is_weighed = self.is_weighed;
        (0..spans.len()).map(move |index| {
            if is_weighed {
                return own(index);
            }
            // An answer often lies beside the passage that has the question's words.
            let before = index.checked_sub(1).filter(|_| !spans[index].starts_section);
            let after = Some(index + 1).filter(|&next| spans.get(next).is_some_and(|span| !span.starts_section));
            let beside = before.into_iter().chain(after).map(own).fold(0.0, f32::max);
            let share = own(index).max(beside * weights::NEIGHBOR);
            let share = if share > 0.0 || is_short { 1.0 - (1.0 - floor) * (1.0 - share) } else { 0.0 };
            if spans[index].is_link_list() { share * weights::LINK_LIST_PASSAGE } else { share }
        })
    }
}
