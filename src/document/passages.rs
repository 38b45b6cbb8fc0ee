//! Cuts a text into passages.

use std::ops::Range;

use super::{
    base64,
    outline::{Outline, Section},
};
use crate::support::text::{first_chars, shorten};

pub const MAX_CHARS: usize = 1500;

/// A passage's position and context in its document. Only white space and base64 lie between two passages.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub range: Range<usize>,
    /// The nearest heading above the passage, or the name of the enclosing definition.
    pub heading: String,
    /// The length in bytes of the heading at the passage's start; 0 if the passage continues a section.
    pub heading_len: usize,
    /// The ancestors of `heading`, one per line.
    pub ancestors: String,
    /// The header line of the table that contains the passage.
    pub columns: String,
    pub boilerplate_bytes: usize,
    pub page: Option<u32>,
    pub starts_section: bool,
    /// Whether the passage starts or introduces a function, list, table or code block that continues in the next one.
    pub leads_on: bool,
    /// Whether the passage continues a block that the previous passage started, introduced or continued.
    pub is_sequel: bool,
}

/// Splits `text` into passages. Returns at least one, even for an empty text.
/// A passage ends at a paragraph break, where there is one, rather than grow past `preferred_chars`.
pub fn cut(text: &str, outline: &Outline, preferred_chars: usize) -> Vec<Span> {
    let opening = Section { start: outline.body_start, ..Section::default() };
    let ends = outline.sections.iter().map(|section| section.start).chain([text.len()]);
    let mut blobs = base64::runs(text).into_iter().peekable();
    let mut spans = Vec::new();
    for (section, end) in std::iter::once(&opening).chain(&outline.sections).zip(ends) {
        let first = spans.len();
        let mut start = section.start;
        while start < end {
            while blobs.next_if(|blob| blob.end <= start).is_some() {}
            let blob = blobs.peek().filter(|blob| blob.start < end).cloned().unwrap_or(end..end);
            let mut rest = trim(text, start..blob.start.max(start));
            while !rest.is_empty() {
                let stop = best_stop(text, &rest, outline, preferred_chars);
                let range = trim(text, rest.start..stop);
                if !range.is_empty() {
                    spans.push(span(text, range, section, outline, spans.len() == first));
                }
                rest = trim(text, stop..rest.end);
            }
            start = blob.end;
        }
        mark_sequels(text, &mut spans[first..], outline);
    }
    if spans.is_empty() {
        spans.push(Span { range: text.len()..text.len(), ..Span::default() });
    }
    spans
}

fn span(text: &str, range: Range<usize>, section: &Section, outline: &Outline, starts_section: bool) -> Span {
    let tables = &outline.tables[outline.tables.partition_point(|table| table.span.end <= range.start)..];
    // The table may start up to two thirds into the passage, after a heading or an introduction.
    let table = tables.first().filter(|table| table.span.start <= range.start + range.len() * 2 / 3);
    let boilerplate = &outline.boilerplate[outline.boilerplate.partition_point(|part| part.end <= range.start)..];
    let within = boilerplate.iter().take_while(|part| part.start < range.end);
    Span {
        boilerplate_bytes: within.map(|part| part.end.min(range.end) - part.start.max(range.start)).sum(),
        heading: section.heading.clone(),
        heading_len: (section.start + section.heading_len).min(range.end).saturating_sub(range.start),
        ancestors: section.ancestors.clone(),
        columns: table.map(|table| shorten(text[table.header.clone()].trim(), 500)).unwrap_or_default(),
        page: section.page,
        starts_section,
        range,
        ..Span::default()
    }
}

/// Sets `leads_on` and `is_sequel` on the passages of one section.
fn mark_sequels(text: &str, spans: &mut [Span], outline: &Outline) {
    for next in 1..spans.len() {
        let before = spans[next - 1].range.clone();
        let start = spans[next].range.start;
        let units = &outline.units[outline.units.partition_point(|unit| unit.end <= start)..];
        let unit_start =
            units.first().map(|unit| unit.start).filter(|&at| at <= start || text[start..at].trim_start().is_empty());
        let is_introduced = text[before.clone()].ends_with(':') || spans[next - 1].heading_len == before.len();
        spans[next].is_sequel = unit_start.is_some() || is_introduced;
        spans[next - 1].leads_on = unit_start.map_or(is_introduced, |at| at >= before.start);
    }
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

/// Returns where the first passage of `rest` ends: the last break of the strongest kind within the size limit.
fn best_stop(text: &str, rest: &Range<usize>, outline: &Outline, preferred_chars: usize) -> usize {
    let window = first_chars(&text[rest.clone()], MAX_CHARS);
    let preferred = first_chars(window, preferred_chars);
    let is_in_unit = |at: usize| {
        let next = outline.units.partition_point(|unit| unit.end <= at + 1);
        outline.units.get(next).is_some_and(|unit| unit.start < at)
    };
    // In source code, a blank line before an unindented one is where a definition starts.
    let is_unindented = |at: usize| !first_chars(&text[at..], 100).trim_start_matches('\n').starts_with([' ', '\t']);
    let last_in = |window: &str, pattern: &str, keep: usize, is_allowed: &dyn Fn(usize) -> bool| {
        let stops = memchr::memmem::rfind_iter(window.as_bytes(), pattern).map(|at| at + keep);
        stops.take_while(|&at| at > window.len() / 5).map(|at| rest.start + at).find(|&at| is_allowed(at))
    };
    let last =
        |pattern: &str, keep: usize, is_allowed: &dyn Fn(usize) -> bool| last_in(window, pattern, keep, is_allowed);
    let ends_paragraph = |at: usize| !is_in_unit(at) && is_unindented(at);
    if preferred.len() < window.len()
        && let Some(stop) = last_in(preferred, "\n\n", 0, &|at| ends_paragraph(at) && !text[..at].ends_with(':'))
    {
        return stop;
    }
    if window.len() == rest.len() {
        return rest.end;
    }
    last("\n\n", 0, &ends_paragraph)
        .or_else(|| last("\n\n", 0, &|at| !is_in_unit(at)))
        .or_else(|| last("\n", 0, &|at| !is_in_unit(at) && !outline.units.is_empty()))
        .or_else(|| shallowest_break(&outline.breaks, rest.start + window.len() / 3..rest.start + window.len()))
        .or_else(|| last("\n\n", 0, &|_| true))
        .or_else(|| last("\n", 0, &|_| true))
        .or_else(|| [". ", "。", "? ", "; ", " "].iter().find_map(|mark| last(mark, mark.trim_end().len(), &|_| true)))
        .unwrap_or(rest.start + window.len())
}

/// Returns the last of the least deeply nested breaks in `within`.
fn shallowest_break(breaks: &[(usize, u16)], within: Range<usize>) -> Option<usize> {
    let from = &breaks[breaks.partition_point(|&(at, _)| at <= within.start)..];
    let near = &from[..from.partition_point(|&(at, _)| at <= within.end)];
    near.iter().rev().min_by_key(|(_, depth)| depth).map(|&(at, _)| at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::document::markdown;

    fn passages(text: &str) -> Vec<(&str, String)> {
        cut(text, &markdown::outline(text, 0), MAX_CHARS)
            .into_iter()
            .map(|span| (&text[span.range], span.heading))
            .collect()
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
            pieces in prop::collection::vec(("(\n|\n\n|\n- |:\n\n|\n\\|a\\|\n\\|-\\|\n|\r\n|\r|\n# |\n> ## |\n```\n|\n---\n| |\\. |。|\u{a0})", "[a貘é ]{0,9}", 0..300usize), 0..25),
        ) {
            let text: String = pieces.iter().map(|(mark, word, times)| format!("{mark}{}", word.repeat(*times))).collect();
            let mut done = 0;
            for span in cut(&text, &markdown::outline(&text, 0), 900) {
                prop_assert!(text[done..span.range.start].trim().is_empty());
                prop_assert!(text[span.range.clone()].chars().count() <= MAX_CHARS);
                done = span.range.end;
            }
            prop_assert!(text[done..].trim().is_empty());
        }
    }
}
