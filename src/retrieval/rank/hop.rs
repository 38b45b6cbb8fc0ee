//! The best hits pass part of their score along their links, which finds the second half of a two-hop answer.

use anyhow::Result;

use super::Pool;
use crate::retrieval::links::Reference;

const SOURCES: usize = 3;
/// How much of its source's score a link gives a document that has none of its own.
const SHARE: f32 = 0.75;
/// A page that links to everything says little about any one link, so past this many they count for less.
const FULL_LINKS: f32 = 4.0;
const MAX_REFERENCES: usize = 400;

impl Pool<'_> {
    pub(super) fn follow_links(&mut self) -> Result<()> {
        let sources: Vec<_> = self.leaders(SOURCES).into_iter().map(|place| (place, self.hits[place].score)).collect();
        let mut offers = Vec::new();
        for &(source, score) in &sources {
            let (references, closeness): (Vec<_>, Vec<_>) = self.references_of(source).into_iter().unzip();
            let targets = self.searcher.resolve(&references, &self.hits[source].header().id, self.filter)?;
            let spread = (FULL_LINKS / targets.len() as f32).min(1.0).sqrt();
            for target in targets {
                let share = SHARE * spread * closeness[target.reference] * target.certainty * score / sources[0].1;
                offers.extend(self.add(target.block, target.reader).map(|place| (place, share, source)));
            }
        }
        // Only its best link counts for a document, or a page that all others link to would always win.
        offers.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        offers.dedup_by_key(|offer| offer.0);
        offers.into_iter().for_each(|(place, share, source)| self.lift(place, share, sources[0].1, source));
        Ok(())
    }

    /// The links in the passages that match, each with how well its passage does.
    fn references_of(&self, place: usize) -> Vec<(Reference, f32)> {
        let scored = &self.hits[place].blocks[0];
        let mut references = Vec::new();
        for (index, closeness) in
            self.hits[place].passage_shares(scored).enumerate().filter(|(_, closeness)| *closeness >= 0.5)
        {
            references.extend(Reference::all_in(&scored.block, index).map(|reference| (reference, closeness)));
        }
        references.sort_by(|a, b| b.1.total_cmp(&a.1));
        references.truncate(MAX_REFERENCES);
        references
    }
}
