//! Where in a text a query matches.

use std::ops::Range;

use foldhash::HashMap;

use super::{
    analyzer::{Analyzer, words},
    query::term_hashes,
};

/// The words of `text` that match `query`, once for each term that they share with it.
fn matching_words(analyzer: &Analyzer, query: &str, text: &str) -> Vec<(Range<usize>, u32)> {
    let mut analyzer = analyzer.clone();
    let wanted = term_hashes(&mut analyzer, query);
    let mut found = Vec::new();
    for span in words(text) {
        let hashes = analyzer.word(&text[span.clone()]).1.iter().map(|token| token.hash());
        found.extend(hashes.filter(|hash| wanted.contains(hash)).map(|hash| (span.clone(), hash)));
    }
    found
}

/// Returns the byte ranges of the words of `text` that match `query`, in order and without overlaps.
pub fn matching_spans(analyzer: &Analyzer, query: &str, text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::<Range<usize>>::new();
    for (span, _) in matching_words(analyzer, query, text) {
        match spans.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => spans.push(span),
        }
    }
    spans
}

/// Returns the offset in `text` that is near the most query terms, preferring terms that are rare in `text`.
pub fn focus(analyzer: &Analyzer, query: &str, text: &str) -> usize {
    const REACH: usize = 80;
    let found = matching_words(analyzer, query, text);
    let mut term_frequencies = HashMap::<u32, f32>::default();
    for (_, hash) in &found {
        *term_frequencies.entry(*hash).or_default() += 1.0;
    }
    let worth = |centre: &Range<usize>| {
        let near = found[found.partition_point(|(span, _)| span.end + REACH < centre.start)..].iter();
        let mut hashes: Vec<_> =
            near.take_while(|(span, _)| span.start <= centre.end + REACH).map(|(_, hash)| hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        hashes.into_iter().map(|hash| 1.0 + 1.0 / term_frequencies[hash]).sum::<f32>()
    };
    let best = found
        .iter()
        .rev()
        .map(|(span, hash)| (worth(span) + 0.1 / term_frequencies[hash], span))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(0, |(_, span)| span.start.midpoint(span.end))
}
