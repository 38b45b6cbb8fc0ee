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
    let others = count(|c| c.is_ascii() && !c.is_ascii_digit() && c != ' ');
    let is_one_run = count(char::is_lowercase) == 0 && !text.contains(' ') && others > 20;
    others < 12
        || others * 3 < count(|c| c != ' ') * 2
        || count(|c| "aeiouAEIOU".contains(c)) * 5 > others && !is_one_run
}
