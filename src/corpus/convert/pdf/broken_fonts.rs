//! Finds the text in fonts that do not say which letters they draw. It would read as noise.

use std::collections::{HashMap, HashSet};

use pdf_inspector::TextItem;

/// Removes such text from a page's `items`. Returns whether that was more than bullets and other symbols.
pub fn remove(items: &mut Vec<TextItem>, unmapped_fonts: &HashSet<String>) -> bool {
    let mut texts = HashMap::<String, String>::new();
    for item in items.iter() {
        *texts.entry(item.font.clone()).or_default() += &item.text;
    }
    let words = items.iter().filter(|item| item.text.split_whitespace().any(|word| word.chars().count() > 3));
    let with_words: HashSet<_> = words.map(|item| item.font.clone()).collect();
    texts.retain(|font, text| {
        with_words.contains(font) && (is_garbled(text) || unmapped_fonts.contains(font) && !could_be_words(text))
    });
    items.retain(|item| !texts.contains_key(&item.font));
    for item in items.iter_mut().filter(|item| item.text.contains(is_unprintable)) {
        item.text = item.text.replace(is_unprintable, " ");
    }
    !texts.is_empty()
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{fffd}' | '\u{e000}'..='\u{f8ff}')
}

fn is_garbled(text: &str) -> bool {
    let visible = || text.chars().filter(|c| !c.is_whitespace());
    visible().filter(|&c| is_unprintable(c)).count() * 3 > visible().count()
}

/// Glyph numbers that are read as ASCII have few vowels or no spaces. Other scripts and numeric tables pass.
fn could_be_words(text: &str) -> bool {
    let count = |test: fn(char) -> bool| text.chars().filter(|&c| test(c)).count();
    let ascii = count(|c| c.is_ascii() && !c.is_ascii_digit() && c != ' ');
    let is_too_short_to_tell = ascii < 12;
    let is_mostly_ascii = ascii * 3 >= count(|c| c != ' ') * 2;
    let has_vowels = count(|c| "aeiouAEIOU".contains(c)) * 5 > ascii;
    let is_one_run = count(char::is_lowercase) == 0 && !text.contains(' ') && ascii > 20;
    is_too_short_to_tell || !is_mostly_ascii || has_vowels && !is_one_run
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyph_numbers_are_told_from_words_numbers_and_other_scripts() {
        for text in ["The heron wades in the marsh.", "1,200 3,400 5,600 7,800", "Цапля стоит в болоте (fig. A)"]
        {
            assert!(could_be_words(text) && !is_garbled(text), "{text}");
        }
        assert!(!could_be_words("7KH KHURQ ZDGHV LQ WKH PDUVK"));
        assert!(is_garbled("a\u{e001}\u{e002} \u{3}b"));
    }
}
