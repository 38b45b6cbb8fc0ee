//! Finds the phrases of a text that could be another document's title.

use super::analyzer::{fold, words};

const MAX_WORDS: usize = 10;

/// Strips the qualifier in brackets from a title: `Mercury (planet)` becomes `Mercury`.
pub fn name_in(title: &str) -> &str {
    let title = title.trim();
    title.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).map_or(title, |(name, _)| name)
}

/// Normalises a phrase's case, accents and punctuation.
pub fn spelling(phrase: &str) -> String {
    let mut spelled = String::with_capacity(phrase.len());
    for span in words(phrase) {
        push_word(&mut spelled, &phrase[span]);
    }
    spelled
}

fn push_word(spelled: &mut String, word: &str) {
    if !spelled.is_empty() {
        spelled.push(' ');
    }
    spelled.push_str(&fold(word));
}

/// Whether a word is written as names are: with a capital or a digit, or as an identifier.
fn is_marked(word: &str) -> bool {
    word.contains(|c: char| c.is_uppercase() || c.is_ascii_digit() || c == '_')
}

/// The spelling of `title`, if it is written as a name. An everyday phrase, such as "Getting started", is not.
pub fn as_name(title: &str) -> Option<String> {
    let name = name_in(title);
    let written: Vec<_> = words(name).take(MAX_WORDS + 1).map(|span| &name[span]).collect();
    let is_name = written.len() <= MAX_WORDS && is_marked(written.first()?) && is_marked(written.last()?);
    (is_name && name.contains(char::is_alphabetic)).then(|| spelling(name))
}

/// A phrase that is written as a name.
pub struct Mention {
    pub spelling: String,
    /// The positions of the phrase's first and last word among the text's words.
    pub words: [usize; 2],
}

/// Returns every phrase whose first and last word are written as names, except single words of a longer name.
pub fn mentions(text: &str) -> Vec<Mention> {
    if !is_marked(text) {
        return Vec::new();
    }
    let spans: Vec<_> = words(text).collect();
    let word = |index: usize| &text[spans[index].clone()];
    // In an unspaced script words overlap, and there is no gap.
    let gap_before = |index: usize| {
        text.get(index.checked_sub(1).map_or(0, |before| spans[before].end)..spans[index].start).unwrap_or_default()
    };
    let opens_sentence = |index: usize| index == 0 || gap_before(index).contains(['.', '!', '?', ':', '\n']);
    let is_capitalised = |index: usize| word(index).starts_with(char::is_uppercase);
    let continues_name = |index: usize| {
        index < spans.len()
            && index > 0
            && gap_before(index) == " "
            && is_capitalised(index)
            && is_capitalised(index - 1)
    };

    let mut found = Vec::new();
    for first in (0..spans.len()).filter(|&first| is_marked(word(first))) {
        let mut spelled = String::new();
        let mut unmarked = 0;
        for last in (first..spans.len()).take(MAX_WORDS) {
            unmarked = if is_marked(word(last)) { 0 } else { unmarked + 1 };
            if unmarked > 3 || last > first && gap_before(last).contains("\n\n") {
                break;
            }
            push_word(&mut spelled, word(last));
            // A single word is a name only if it is not part of a longer one, nor capitalised just to open a sentence.
            let is_plain = || !word(first).chars().skip(1).any(|c| c.is_uppercase() || c.is_ascii_digit() || c == '_');
            let is_doubtful = first == last
                && (continues_name(first) && !opens_sentence(first - 1)
                    || continues_name(last + 1)
                    || opens_sentence(first) && is_plain());
            if unmarked == 0 && !is_doubtful {
                found.push(Mention { spelling: spelled.clone(), words: [first, last] });
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn is_mentioned(title: &str, text: &str) -> bool {
        as_name(title).is_some_and(|name| mentions(text).iter().any(|mention| mention.spelling == name))
    }

    #[test]
    fn names_are_mentions_and_everyday_words_are_not() {
        assert!(is_mentioned("Bank of Élan (firm)", "It borrowed from the Bank of Elan."));
        assert!(is_mentioned("parse_header", "parse_header is called first."));
        assert!(!is_mentioned("Overview", "Overview of the system. An overview follows."));
        assert!(!is_mentioned("York", "She moved to New York."));
        assert!(!is_mentioned("Getting started", "See Getting started."));
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_name_is_found_wherever_it_is_written(name in "[A-ZÉ][a-z]{1,4}(( of)? [A-Z][a-z]{1,4}){1,3}", before in "(\\PC|知识|A ){0,20}", after in "\\PC{0,20}") {
            let text = format!("{before} {name} {after}");
            prop_assert!(is_mentioned(&name, &text));
        }
    }
}
