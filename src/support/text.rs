//! Measuring, cutting and quoting text.

use std::{borrow::Cow, io, ops::Range, str::FromStr};

use serde::Serialize;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The length of `value` as compact JSON.
pub fn json_len(value: &(impl Serialize + ?Sized)) -> usize {
    struct Counter(usize);
    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).expect("answers have only string keys");
    counter.0
}

/// The first `count` characters.
pub fn first_chars(text: &str, count: usize) -> &str {
    if text.len() <= count {
        return text;
    }
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// `text` within `count` characters, with an ellipsis if it was cut.
pub fn shorten(text: &str, count: usize) -> String {
    if first_chars(text, count).len() == text.len() {
        return text.to_owned();
    }
    format!("{}…", first_chars(text, count.saturating_sub(1)))
}

pub fn first_sentence(description: &str) -> String {
    let line = description.trim().lines().next().unwrap_or_default();
    shorten(line.find(". ").map_or(line, |end| &line[..=end]), 200)
}

/// Shortens, escapes and quotes untrusted text for an error message.
pub fn quoted(text: &str) -> String {
    format!("{:?}", shorten(text, 80))
}

/// Binary-searches for the largest `n` up to `most` for which `fits(n)` holds. Returns 0 if there is none.
pub fn largest(most: usize, fits: impl Fn(usize) -> bool) -> usize {
    let mut low = 0;
    let mut high = most;
    while low < high {
        let middle = (low + high).div_ceil(2);
        if fits(middle) { low = middle } else { high = middle - 1 }
    }
    low
}

/// The longest stretch of `text` around the offset `focus` that `fits`, on word boundaries if it has any.
pub fn stretch_around(text: &str, focus: usize, fits: impl Fn(&str) -> bool) -> Range<usize> {
    let window = |width: usize| {
        let start = focus.saturating_sub(width / 2).min(text.len() - width);
        let start = text.ceil_char_boundary(start);
        start..text.floor_char_boundary(start + width)
    };
    let Range { mut start, mut end } = window(largest(text.len(), |width| fits(&text[window(width)])));
    let slack = (end - start) / 4;
    let is_space = |c: char| c.is_ascii_whitespace();
    if start > 0 {
        start += text[start..end].find(is_space).filter(|&at| at < slack).map_or(0, |at| at + 1);
    }
    if end < text.len() {
        end = text[start..end].rfind(is_space).map(|at| start + at).filter(|&at| end - at < slack).unwrap_or(end);
    }
    start..end
}

/// Normalises `text` to NFC, the form that people type. macOS often stores file names decomposed.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

/// Whether `word` is one of `words`, which are separated by spaces.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// `1 file` or `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {}", inflected(count, noun))
}

/// `noun`, in the plural unless `count` is 1.
pub fn inflected(count: usize, noun: &str) -> String {
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        _ if count == 1 => noun.to_owned(),
        Some(stem) => format!("{stem}ies"),
        None => format!("{noun}s"),
    }
}

/// `text` with one space between its words, and none around them.
pub fn single_spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

pub fn count_newlines(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

/// Up to three of `known` that `wanted` may have meant, nearest first.
pub fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let comparable = |name: &str| first_chars(name, 200).to_lowercase();
    let wanted = comparable(wanted);
    let mut scored: Vec<_> = known
        .into_iter()
        .map(|name| {
            let lower = comparable(name);
            let overlap = if lower.contains(&wanted) || wanted.contains(&lower) { 0.5 } else { 0.0 };
            (strsim::normalized_damerau_levenshtein(&wanted, &lower) + overlap, name)
        })
        .filter(|(similarity, _)| *similarity >= 0.5)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup();
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}

/// ` Did you mean …?`, or nothing if none of `known` is near.
pub fn suggestion<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let near: Vec<_> = nearest(wanted, known).into_iter().map(|name| format!("{:?}", shorten(name, 200))).collect();
    if near.is_empty() { String::new() } else { format!(" Did you mean {}?", near.join(" or ")) }
}

/// `text` with its control characters escaped, so that it cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Compiles a regular expression that is written in the source, for text or for bytes.
pub fn pattern<Regex: FromStr<Err = regex::Error>>(written: &str) -> Regex {
    written.parse().expect("the pattern is valid")
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_stretch_fits_and_holds_the_focus(before in "[ab貘 ]{0,200}", after in "[ab貘 ]{0,200}", room in 20..300usize) {
            let text = format!("{before}X{after}");
            let stretch = &text[stretch_around(&text, before.len(), |part| part.chars().count() <= room)];
            prop_assert!(stretch.chars().count() <= room && stretch.contains('X'));
        }
    }

    #[test]
    fn escapes_cannot_reach_a_terminal() {
        assert_eq!(printable("a\u{1b}[2J\r\n\tb"), "a\\u{1b}[2J\\r\n\tb");
    }
}
