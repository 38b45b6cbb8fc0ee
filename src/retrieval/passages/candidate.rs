//! One passage of a hit, and how it becomes a result.

use crate::{
    contracts::{ContextDocument, Passage},
    document::Role,
    retrieval::{
        block::Block,
        query::Query,
        rank::{Hit, Scored},
    },
};

/// A passage, and where it is from.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub worth: f32,
    pub hit: &'a Hit,
    pub scored: &'a Scored,
    pub index: usize,
    pub is_spare: bool,
}

/// Returns the passages of `hit`, best first.
pub fn of_hit(hit: &Hit, discount: f32) -> Vec<Candidate<'_>> {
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
    pub fn is_about_name(&self, query: &Query) -> bool {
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
    pub fn passage(self, stands_out: bool, has_many_places: bool) -> Passage {
        let Self { index, scored, .. } = self;
        let spans = &scored.block.passages;
        let is_definition = scored.defines(index);
        let before = (0..index).rev().take_while(|&earlier| is_definition && spans[earlier + 1].is_sequel);
        let rest = scored.sequels_of(index).chain(before).map(|index| Self { index, ..self }.alone());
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
