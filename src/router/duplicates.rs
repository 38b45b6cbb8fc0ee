//! Detects a passage that duplicates one that was already delivered.
//!
//! Headings, sentence case, punctuation and layout are ignored. Every word counts, since one "never" may be all that
//! distinguishes two runbooks. The case of a command-line flag counts too.

use foldhash::HashSet;

use crate::contracts::ContextDocument;

#[derive(Default)]
pub struct Delivered(HashSet<u64>);

impl Delivered {
    /// Records `document`, and returns whether it is new. An empty text always is, since only its title matters.
    pub fn admit(&mut self, document: &ContextDocument) -> bool {
        let words = body(document)
            .split_ascii_whitespace()
            .enumerate()
            .filter_map(|(position, word)| hash_of(word, position == 0));
        document.text.is_empty() || self.0.insert(words.fold(0, mix))
    }
}

/// Returns the document's text without its leading heading, if it has one.
fn body(document: &ContextDocument) -> &str {
    let text = &document.text;
    let below_heading = || {
        let (first, below) = text.split_once('\n').filter(|_| !document.heading.is_empty())?;
        if first.starts_with('#') && first.trim_start_matches('#').starts_with(' ') {
            return Some(below);
        }
        let (second, below) = below.split_once('\n')?;
        (first.trim() == document.heading && !second.contains(char::is_alphanumeric)).then_some(below)
    };
    below_heading().unwrap_or(text)
}

/// Hashes a word, ignoring punctuation around it and an initial capital.
/// A lone symbol or letter may be a command's argument, so it is hashed unchanged.
fn hash_of(word: &str, is_first: bool) -> Option<u64> {
    const AROUND: [char; 10] = [',', ';', ':', '"', '\'', '*', '_', '`', '(', ')'];
    let bare = word.trim_start_matches(|c| AROUND.contains(&c)).trim_end_matches(|c| c == '.' || AROUND.contains(&c));
    let mut letters = if bare.is_empty() { word } else { bare }.chars();
    let first = letters.next()?;
    let first = first.to_lowercase().next().filter(|_| is_first || !letters.as_str().is_empty()).unwrap_or(first);
    Some(letters.fold(mix(0, first.into()), |hash, letter| mix(hash, letter.into())))
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
