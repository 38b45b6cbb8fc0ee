//! Joins adjacent passages, which saves the keys of each.

use crate::{contracts::Passage, support::tokens::cost};

/// Adjacent passages of one document, which go out as one result.
pub struct Run {
    /// The joined passage, with the `number` of the first passage and the `gap` of the last.
    pub joined: Passage,
    pub last: u32,
    pub bytes: usize,
}

impl Run {
    pub fn of(passage: Passage) -> Self {
        Self { last: passage.number, bytes: cost(&passage.document) + 1, joined: passage }
    }

    pub fn leads_into(&self, next: &Self) -> bool {
        let own = &self.joined.document;
        let other = &next.joined.document;
        self.last + 1 == next.joined.number
            && own.id == other.id
            && own.page == other.page
            && !self.joined.is_cut_off
            && !own.truncated
            && !other.truncated
    }

    pub fn then(&self, next: &Self) -> Self {
        let mut document = self.joined.document.clone();
        let second = &next.joined.document;
        document.text.extend([&*self.joined.gap, &second.text]);
        document.score = document.score.max(second.score);
        document.lines = document.lines.zip(second.lines).map(|(first, last)| [first[0], last[1]]);
        Self {
            last: next.last,
            ..Self::of(Passage {
                document,
                number: self.joined.number,
                gap: next.joined.gap.clone(),
                is_cut_off: next.joined.is_cut_off,
                rest: Vec::new(),
                ..self.joined
            })
        }
    }
}
