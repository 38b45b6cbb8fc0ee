//! Cuts a text into passages.

use std::ops::Range;

use super::outline::Outline;
use crate::text::first_chars;

const MAX_CHARS: usize = 1500;

/// Where a passage lies in its document. Only white space lies between two.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub range: Range<usize>,
    /// The nearest heading above.
    pub heading: String,
    /// How many of its bytes are that heading; 0 if it continues a section.
    pub heading_len: usize,
}

/// The passages of `text`: at least one, even if it is empty.
pub fn cut(text: &str, outline: &Outline) -> Vec<Span> {
    let start = outline.body_start;
    let starts = std::iter::once((start..start, ""))
        .chain(outline.headings.iter().map(|heading| (heading.span.clone(), &*heading.text)));
    let ends = outline.headings.iter().map(|heading| heading.span.start).chain([text.len()]);
    let mut spans = Vec::new();
    for ((heading_span, heading), end) in starts.zip(ends) {
        let mut rest = trim(text, heading_span.start..end);
        while !rest.is_empty() {
            let stop = best_stop(text, &rest, &outline.code_blocks);
            let range = trim(text, rest.start..stop);
            if !range.is_empty() {
                let heading_len = heading_span.end.min(range.end).saturating_sub(range.start);
                spans.push(Span { range, heading: heading.to_owned(), heading_len });
            }
            rest = trim(text, stop..end);
        }
    }
    if spans.is_empty() {
        spans.push(Span { range: text.len()..text.len(), ..Span::default() });
    }
    spans
}

/// Drops white space from both ends, but keeps the indentation of a first line.
fn trim(text: &str, range: Range<usize>) -> Range<usize> {
    let part = text[range.clone()].trim_end();
    let blank = part.len() - part.trim_start().len();
    let skipped = match part[..blank].rfind('\n') {
        Some(at) => at + 1,
        None if range.start == 0 || text.as_bytes()[range.start - 1] == b'\n' => 0,
        None => blank,
    };
    range.start + skipped..range.start + part.len()
}

/// Where the passage that starts `rest` should end: at the last of the strongest breaks within reach.
fn best_stop(text: &str, rest: &Range<usize>, code_blocks: &[Range<usize>]) -> usize {
    let window = first_chars(&text[rest.clone()], MAX_CHARS);
    if window.len() == rest.len() {
        return rest.end;
    }
    let in_code = |at: usize| {
        let next = code_blocks.partition_point(|block| block.end <= at + 1);
        code_blocks.get(next).is_some_and(|block| block.start < at)
    };
    // In source code, a blank line before an unindented one is where a definition starts.
    let unindented = |at: usize| !text[at..].trim_start_matches('\n').starts_with([' ', '\t']);
    let last = |pattern: &str, keep: usize, allowed: &dyn Fn(usize) -> bool| {
        let stops = window.rmatch_indices(pattern).map(|(at, _)| at + keep);
        stops.take_while(|&at| at > window.len() / 5).map(|at| rest.start + at).find(|&at| allowed(at))
    };
    last("\n\n", 0, &|at| !in_code(at) && unindented(at))
        .or_else(|| last("\n\n", 0, &|at| !in_code(at)))
        .or_else(|| last("\n", 0, &|at| !in_code(at) && !code_blocks.is_empty()))
        .or_else(|| last("\n\n", 0, &|_| true))
        .or_else(|| last("\n", 0, &|_| true))
        .or_else(|| [". ", "。", "? ", "; ", " "].iter().find_map(|mark| last(mark, mark.trim_end().len(), &|_| true)))
        .unwrap_or(rest.start + window.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::document::markdown;

    fn passages(text: &str) -> Vec<(&str, String)> {
        cut(text, &markdown::outline(text, 0)).into_iter().map(|span| (&text[span.range], span.heading)).collect()
    }

    #[test]
    fn a_heading_starts_a_passage_but_not_inside_code() {
        let found = passages("Intro\n\n# One\nA\n```sh\n# comment\n```\n\nTwo\n---\nB\n");
        assert_eq!(
            found,
            [("Intro", "".into()), ("# One\nA\n```sh\n# comment\n```", "One".into()), ("Two\n---\nB", "Two".into())]
        );
    }

    #[test]
    fn a_heading_keeps_its_braces_unless_they_are_an_anchor() {
        let headings: Vec<_> =
            passages("# GET /users/{id}\n# Two {#second}").into_iter().map(|found| found.1).collect();
        assert_eq!(headings, ["GET /users/{id}", "Two"]);
    }

    #[test]
    fn a_code_block_that_fits_stays_whole() {
        let code = format!("```\n{}```", "let x = 1;\n\n".repeat(80));
        let text = format!("{}\n\n{code}\n", "Words here. ".repeat(80));
        assert_eq!(passages(&text)[1].0, code);
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn passages_are_short_and_lose_only_white_space(
            pieces in prop::collection::vec(("(\n|\n\n|\r\n|\r|\n# |\n> ## |\n```\n|\n---\n| |\\. |。|\u{a0})", "[a貘é ]{0,9}", 0..300usize), 0..25),
        ) {
            let text: String = pieces.iter().map(|(mark, word, times)| format!("{mark}{}", word.repeat(*times))).collect();
            let mut done = 0;
            for span in cut(&text, &markdown::outline(&text, 0)) {
                prop_assert!(text[done..span.range.start].trim().is_empty());
                prop_assert!(text[span.range.clone()].chars().count() <= MAX_CHARS);
                done = span.range.end;
            }
            prop_assert!(text[done..].trim().is_empty());
        }
    }
}
