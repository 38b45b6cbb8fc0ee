//! Notices a passage that says the same as one that was delivered.
//!
//! Headings, sentence case, punctuation and layout are ignored. One word more or less is not: it may be the "never"
//! that tells two runbooks apart. Nor is the case of a flag.

use foldhash::HashSet;

use crate::contracts::ContextDocument;

#[derive(Default)]
pub struct Delivered(HashSet<u64>);

impl Delivered {
    /// Takes note of `document`, and tells whether it is news. An empty text is: its title is all there is to say.
    pub fn admit(&mut self, document: &ContextDocument) -> bool {
        let words =
            body(document).split_ascii_whitespace().enumerate().filter_map(|(place, word)| hash_of(word, place == 0));
        document.text.is_empty() || self.0.insert(words.fold(0, mix))
    }
}

/// Its text below its heading, unless there is none.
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

/// A sign or a letter that stands alone may be an argument, and so stays as it is.
fn hash_of(word: &str, is_first: bool) -> Option<u64> {
    const AROUND: [char; 10] = [',', ';', ':', '"', '\'', '*', '_', '`', '(', ')'];
    let bare = word.trim_start_matches(AROUND).trim_end_matches(|c| c == '.' || AROUND.contains(&c));
    let mut letters = if bare.is_empty() { word } else { bare }.chars();
    let first = letters.next()?;
    let first = first.to_lowercase().next().filter(|_| is_first || !letters.as_str().is_empty()).unwrap_or(first);
    Some(letters.fold(mix(0, first.into()), |hash, letter| mix(hash, letter.into())))
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
