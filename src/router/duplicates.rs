//! Notices a passage that says nothing new.
//!
//! Case, punctuation and layout are ignored, and so is an excerpt of what was delivered. One changed
//! word is not: it may be the "never" or the number that tells two runbooks apart.

use foldhash::HashSet;

/// A text with fewer phrases than this must be the same throughout to count as a duplicate.
const FEW_PHRASES: usize = 10;

#[derive(Default)]
pub struct Delivered {
    texts: HashSet<u64>,
    /// Of five words each.
    phrases: HashSet<u64>,
}

impl Delivered {
    /// Takes note of `text`, and tells whether it is news. An empty text is: its title is all there is to say.
    pub fn admit(&mut self, text: &str) -> bool {
        let hash = |word: &str| {
            let bare = word.trim_matches(['.', ',', ';', ':', '"', '\'', '*', '_', '`', '#', '(', ')']);
            (!bare.is_empty()).then(|| bare.bytes().fold(0, |hash, byte| mix(hash, byte.to_ascii_lowercase().into())))
        };
        let words: Vec<_> = text.split_ascii_whitespace().filter_map(hash).collect();
        let joined = |words: &[u64]| words.iter().copied().fold(0, mix);
        if text.is_empty() || !self.texts.insert(joined(&words)) {
            return text.is_empty();
        }
        let known = self.phrases.len();
        self.phrases.extend(words.windows(5).map(joined));
        self.phrases.len() > known || words.windows(5).len() < FEW_PHRASES
    }
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
