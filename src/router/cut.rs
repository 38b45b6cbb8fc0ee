//! Shortens a passage that does not fit.

use crate::{
    contracts::{ContextDocument, Passage},
    support::{
        text::{count_newlines, stretch_around},
        tokens::{cost, prefix_within},
    },
};

/// As many whole lines from the start of `passage` as take at most `room` bytes, if any do.
pub fn first_lines(passage: &Passage, room: usize) -> Option<Passage> {
    let whole = &passage.document;
    let (text, _) = prefix_within(&whole.text, room).rsplit_once('\n')?;
    let text = text.trim_end().to_owned();
    let lines = whole.lines.map(|[first, _]| [first, first + count_newlines(&text)]);
    let document = ContextDocument { text, lines, ..whole.clone() };
    Some(Passage { document, gap: String::new(), is_cut_off: true, rest: Vec::new(), ..*passage })
}

/// Cuts `whole` to the text around its match, to fit in `unspent` bytes. Returns `None` if too little text would fit.
pub fn cut(whole: &ContextDocument, unspent: usize, focus: impl Fn(&str) -> usize) -> Option<ContextDocument> {
    const LEAST_TEXT: usize = 40;
    let widest_lines = whole.lines.map(|[_, last]| [last, last]);
    let mut part = ContextDocument { text: String::new(), lines: widest_lines, truncated: true, ..whole.clone() };
    if cost(&part) > unspent / 2 {
        part.changes.clear();
        for field in [
            &mut part.title,
            &mut part.heading,
            &mut part.columns,
            &mut part.category,
            &mut part.source,
            &mut part.date,
        ] {
            field.clear();
        }
    }
    let text_bytes = unspent.checked_sub(cost(&part)).filter(|&bytes| bytes >= LEAST_TEXT)?;
    let range = stretch_around(&whole.text, focus(&whole.text), |text| cost(text) <= text_bytes);
    part.text = whole.text[range.clone()].to_owned();
    part.lines =
        whole.lines.map(|[first, _]| [range.start, range.end].map(|at| first + count_newlines(&whole.text[..at])));
    Some(part)
}
