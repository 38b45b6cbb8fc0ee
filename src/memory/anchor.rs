//! Ties a memory to a run of words in a document. Anchors are stored in journals, so what counts as a word and how
//! a run is hashed must never change. They depend on nothing else: not on the analyzer, nor on how passages are cut.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::xxh3_64;

use crate::support::text::composed;

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
/// How many preceding words may be added to a run to make it unique in its document.
const MAX_CONTEXT: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Anchor {
    pub id: String,
    /// The number of words in the run. With 0, only the document's removal is noticed.
    pub words: usize,
    pub hash: String,
    /// The document is a record, whose id does not say which source it is from.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub record: bool,
    /// The run is in code or settings: operators count as words, comments do not, and the run must end at a line end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub code: bool,
}

/// A document's words as rolling hashes, which give the hash of any run of words in constant time.
pub struct Wording {
    is_code: bool,
    starts: Vec<usize>,
    /// `prefixes[n]` is the polynomial hash of the first `n` words.
    prefixes: Vec<u64>,
    /// `line_ends[n]` is whether a line ends after the first `n` words.
    line_ends: Vec<bool>,
}

impl Wording {
    pub fn of(text: &str, is_code: bool) -> Self {
        let mut wording = Self { is_code, starts: Vec::new(), prefixes: vec![0], line_ends: vec![true] };
        let mut hash = 0u64;
        let mut line_end = 0;
        for line in text.split_inclusive('\n') {
            let line_start = line_end;
            line_end += line.len();
            let content = if is_code { 0..comment_start(line) } else { item_number_len(line)..line.len() };
            for (start, word) in words(&line[content.clone()], is_code) {
                hash = hash.wrapping_mul(BASE).wrapping_add(xxh3_64(composed(word).to_lowercase().as_bytes()));
                wording.starts.push(line_start + content.start + start);
                wording.prefixes.push(hash);
                wording.line_ends.push(false);
            }
            wording.line_ends[wording.starts.len()] = true;
        }
        wording
    }

    /// Returns an anchor for the words that start in the byte range `stretch`. In code, it extends to the line's end.
    pub fn anchor(&self, id: &str, stretch: Range<usize>, record: bool) -> Anchor {
        let [first, mut end] = [stretch.start, stretch.end].map(|at| self.starts.partition_point(|&start| start < at));
        while self.is_code && first < end && !self.line_ends[end] {
            end += 1;
        }
        let hash_from = |start: usize| self.runs(end - start).nth(start).unwrap_or_default();
        // If the run occurred twice, the other occurrence would hide a change to this one.
        let is_unique = |&start: &usize| self.occurrences(end - start, hash_from(start)).nth(1).is_none();
        let start =
            (first.saturating_sub(MAX_CONTEXT)..=first).rev().filter(|_| first < end).find(is_unique).unwrap_or(first);
        Anchor {
            id: id.to_owned(),
            words: end - start,
            hash: format!("{:016x}", hash_from(start)),
            record,
            code: self.is_code,
        }
    }

    pub fn holds(&self, anchor: &Anchor) -> bool {
        u64::from_str_radix(&anchor.hash, 16)
            .ok()
            .is_none_or(|hash| self.occurrences(anchor.words, hash).next().is_some())
    }

    fn occurrences(&self, length: usize, hash: u64) -> impl Iterator {
        self.runs(length).zip(length..).filter(move |&(run, end)| run == hash && (!self.is_code || self.line_ends[end]))
    }

    /// The hash of each run of `length` words, in order.
    fn runs(&self, length: usize) -> impl Iterator<Item = u64> {
        let shift = BASE.wrapping_pow(length as u32);
        let ends = self.prefixes.get(length..).unwrap_or_default();
        self.prefixes.iter().zip(ends).map(move |(before, through)| through.wrapping_sub(before.wrapping_mul(shift)))
    }
}

/// Returns the offset at which a line's comment starts, or the line's length if it has none.
fn comment_start(line: &str) -> usize {
    if is_comment(line) {
        return 0;
    }
    [" // ", " # "].iter().filter_map(|mark| line.find(mark)).min().unwrap_or(line.len())
}

fn is_comment(line: &str) -> bool {
    matches!(line.trim(), "*" | "#")
        || ["//", "/*", "* ", "*/", "# "].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// Returns the length of a list number such as `2.`. Anchors skip it, as it changes when an item is added above.
fn item_number_len(line: &str) -> usize {
    let number = line.trim_start();
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    if (1..=2).contains(&(number.len() - rest.len())) && (rest.starts_with(". ") || rest.starts_with(") ")) {
        line.len() - rest.len()
    } else {
        0
    }
}

/// Returns the words of a line, each with its byte offset.
fn words(line: &str, is_code: bool) -> impl Iterator<Item = (usize, &str)> {
    let mut done = 0;
    line.char_indices().filter_map(move |(start, first)| {
        if start < done {
            return None;
        }
        let rest = &line[start..];
        let is_leading = || !line[..start].ends_with(char::is_alphanumeric);
        let is_minus = || first == '-' && rest[1..].starts_with(|c: char| c.is_ascii_digit()) && is_leading();
        let length = match first {
            _ if is_unspaced(first) && first.is_alphanumeric() => {
                rest.char_indices().skip(1).find(|(_, c)| !is_combining_mark(*c)).map_or(rest.len(), |(at, _)| at)
            }
            _ if first.is_alphanumeric() => word_len(rest, is_code),
            // A leading underscore counts, because `_send` and `send` are different names.
            '_' if is_code => is_leading().into(),
            _ if is_code => "+-*/%<>=!&|^~?]}".contains(first).into(),
            _ => is_minus().into(),
        };
        done = start + length;
        (length > 0).then(|| (start, &rest[..length]))
    })
}

/// Whether `c` is of a script without spaces (Thai, Lao, CJK), where a line may break between any two letters.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3000}'..='\u{9fff}')
}

/// Returns the first word's length. A number stays whole, so `20` does not match `20.5` or, in prose, `20,000`.
fn word_len(text: &str, is_code: bool) -> usize {
    let is_letter = |c: char| c.is_alphanumeric() && !is_unspaced(c) || is_combining_mark(c);
    let mut rest = text.trim_start_matches(is_letter);
    while text[..text.len() - rest.len()].ends_with(|c: char| c.is_ascii_digit()) {
        let next = rest.strip_prefix(|c| c == '.' || c == ',' && !is_code);
        let Some(number) = next.filter(|after| after.starts_with(|c: char| c.is_ascii_digit())) else { break };
        rest = number.trim_start_matches(is_letter);
    }
    text.len() - rest.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn survives(before: &str, after: &str, is_code: bool) -> bool {
        Wording::of(after, is_code).holds(&Wording::of(before, is_code).anchor("d", 0..before.len(), false))
    }

    #[test]
    fn in_prose_layout_is_no_change_but_a_value_is() {
        for (before, after) in [
            ("* It takes _20_ s.", "> - It takes\n>   **20** s"),
            ("Caf\u{e9} 知识图谱", "cafe\u{301} 知识\n图谱"),
            ("1. Drain.\n2. Stop.", "2. Drain.\n3. Stop."),
        ] {
            assert!(survives(before, after, false), "{after}");
        }
        for after in ["It is 200", "It is 20.5", "It is 20,000", "It is -20"] {
            assert!(!survives("It is 20", after, false), "{after}");
        }
    }

    #[test]
    fn in_code_layout_and_comments_are_no_change_but_an_operator_or_a_longer_line_is() {
        let code = "if (a||n<20) f('b', [80,443])";
        assert!(survives(code, "if (a ||\n  // Why.\n  n < 20)\n  f(\"b\", [\n 80, 443,\n]); // Ports.", true));
        for (old, new) in [
            ("<", ">"),
            ("<", "<="),
            ("||", "&&"),
            ("(a", "(!a"),
            ("443", "443,8"),
            ("])", "]) * 2"),
            ("if", "// if"),
            ("f('", "_f('"),
        ] {
            assert!(!survives(code, &code.replace(old, new), true), "{new}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_run_is_found_exactly_where_its_words_follow_each_other(
            old in prop::collection::vec("[abc]", 1..8),
            new in prop::collection::vec("[abc]", 0..12),
            gap in "( |\n|, | \\* )",
            start: prop::sample::Index,
        ) {
            let anchor = Wording::of(&old.join(" "), false).anchor("d", 2 * start.index(old.len())..usize::MAX, false);
            let run = &old[old.len() - anchor.words..];
            prop_assert_eq!(old.windows(run.len()).filter(|other| *other == run).count(), 1);
            prop_assert_eq!(Wording::of(&new.join(&gap), false).holds(&anchor), new.windows(run.len()).any(|other| other == run));
        }

        #[test]
        fn any_text_holds_its_own_anchor(text in "(\\PC|[0-9 .,*<=!#/\n-]){0,30}", is_code: bool) {
            prop_assert!(survives(&text, &text, is_code));
        }
    }
}
