//! One document in a ranking.

use super::{score::Scored, weights::LINK_LIST_PASSAGE};
use crate::retrieval::block::DocumentHeader;

pub struct Hit {
    pub score: f32,
    /// Those of its blocks that were candidates, best first.
    pub blocks: Vec<Scored>,
    /// The hit that brought it in, if the query itself does not match it.
    pub via: Option<String>,
    /// Which of the indexes it is from.
    pub(super) index: usize,
}

impl Hit {
    pub fn header(&self) -> &DocumentHeader {
        &self.blocks[0].block.header
    }

    /// What each passage of one of its blocks is worth, from 0 to 1 for the document's best.
    /// A short document is about one thing, so even a passage that does not match is worth nearly as much.
    pub fn passage_shares(&self, scored: &Scored) -> impl Iterator<Item = f32> {
        let best = self.blocks.iter().flat_map(|scored| &scored.passages).copied().fold(0.0, f32::max);
        let floor = (2.0 / scored.block.passage_count as f32).min(0.9);
        let numbered = (scored.block.first_passage..).zip(&scored.passages);
        numbered.zip(&scored.block.passages).map(move |((number, score), span)| {
            let share = if best > 0.0 { score / best } else { (number == 0).into() };
            let share = if share > 0.0 || floor > 0.3 { floor + (1.0 - floor) * share } else { 0.0 };
            if span.is_link_list() { share * LINK_LIST_PASSAGE } else { share }
        })
    }
}
