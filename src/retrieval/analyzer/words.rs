//! Finds the words of a text, and the parts of a word.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

/// Whether `c` belongs to a script that is written without spaces.
pub fn is_unspaced(c: char) -> bool {
    c >= '\u{e00}'
        && c.is_alphabetic()
        && matches!(c,
            '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' // Thai, Lao, Burmese, Khmer
            | '\u{1100}'..='\u{11ff}' | '\u{3130}'..='\u{318f}' | '\u{ac00}'..='\u{d7ff}' // Hangul
            | '\u{3005}'..='\u{30ff}' | '\u{31f0}'..='\u{31ff}' | '\u{ff66}'..='\u{ffdc}' // Kana
            | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}') // Han
}

/// Whether `c` is an invisible character, which must not split a word.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{640}')
}

/// Whether `c` is written as part of the character before it.
fn is_attached(c: char) -> bool {
    is_combining_mark(c) || is_invisible(c) || matches!(c, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}')
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c) && c != '\u{2bc}'
}

/// The length of the unspaced character that starts `text`, with its marks; 0 if there is none.
pub fn unspaced_len(text: &str) -> usize {
    let mut chars = text.char_indices();
    if !chars.next().is_some_and(|(_, c)| is_unspaced(c)) {
        return 0;
    }
    chars.find(|&(_, c)| !is_attached(c)).map_or(text.len(), |(at, _)| at)
}

/// Returns the byte range of each word. An identifier such as `max_open_files`, `1.2.3` or `c++` is one word.
/// In an unspaced script, each character starts a word that includes the next.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let byte = *text.as_bytes().get(at)?;
            let start = at;
            if byte.is_ascii() && !byte.is_ascii_alphanumeric() {
                at += 1;
                continue;
            }
            let c = text[at..].chars().next()?;
            if is_letter(c) {
                at = word_end(text, at);
                return Some(start..at);
            }
            if is_unspaced(c) {
                at += unspaced_len(&text[at..]);
                return Some(start..at + unspaced_len(&text[at..]));
            }
            at += c.len_utf8();
        }
    })
}

fn word_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    let starts_with = |at: usize, test: fn(char) -> bool| text[at..].chars().next().is_some_and(test);
    loop {
        at += bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let Some(c) = text[at..].chars().next() else { return at };
        let next = at + c.len_utf8();
        at = match c {
            ' ' => return at,
            '_' => {
                let after = at + bytes[at..].iter().take_while(|&&byte| byte == b'_').count();
                if !starts_with(after, is_letter) {
                    return at;
                }
                after
            }
            '-' | '\u{2010}' | '\u{2011}' if starts_with(next, is_letter) => next,
            '.' if bytes[at - 1].is_ascii_digit() && starts_with(next, |c| c.is_ascii_digit()) => next,
            '.' if text[next..].starts_with("js-") => return next + "js".len(),
            '.' if is_dotted_suffix(text, at) => next,
            '+' | '#' if bytes[at - 1].is_ascii_alphabetic() => {
                let sign = ["++", "#"].into_iter().find(|sign| text[at..].starts_with(sign));
                return sign
                    .map(|sign| at + sign.len())
                    .filter(|&end| !starts_with(end, char::is_alphabetic))
                    .unwrap_or(at);
            }
            _ if !c.is_ascii() && (is_letter(c) || is_attached(c)) => next,
            _ => return at,
        };
    }
}

/// Whether the dot at `at` joins a short ending to a word, as in `Node.js`, `ASP.NET` or `main.rs`.
fn is_dotted_suffix(text: &str, at: usize) -> bool {
    let bytes = text.as_bytes();
    let length = bytes[at + 1..].iter().take(4).take_while(|byte| byte.is_ascii_alphabetic()).count();
    let ends_there = !text[at + 1 + length..].starts_with(|c| is_letter(c) || is_attached(c) || "_(-".contains(c));
    (2..=3).contains(&length) && ends_there && at >= 2 && bytes[at - 2..at].iter().all(u8::is_ascii_alphanumeric)
}

/// The dotted number in a longer word, such as the `3.12.7` of `v3.12.7`.
pub fn version_in(word: &str) -> Option<&str> {
    let numbers = word.split(|c: char| !c.is_ascii_digit() && c != '.').map(|run| run.trim_matches('.'));
    numbers.into_iter().find(|run| run.contains('.') && run.len() < word.len())
}

/// Returns `7.0` for `7.0.3`, since people also search for a version without its patch number.
pub fn minor_version_of(version: &str) -> Option<&str> {
    let (minor, _) = version.rsplit_once('.')?;
    (minor.matches('.').count() == 1 && version.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
        .then_some(minor)
}

/// Splits at punctuation, at changes of case, and between letters and digits.
pub fn parts(word: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for run in word.split(|c: char| !is_letter(c) && !is_attached(c)).filter(|run| !run.is_empty()) {
        let chars: Vec<_> = run.char_indices().filter(|&(_, c)| !is_attached(c)).collect();
        let digit_edge = |at: usize| chars[at - 1].1.is_numeric() != chars[at].1.is_numeric();
        let is_lower = |at: usize| chars.get(at).is_some_and(|(_, c)| c.is_lowercase());
        // `HTTPHeader` splits before `Header`, but `URLs` is one word.
        let case_edge =
            |at: usize| chars[at].1.is_uppercase() && (is_lower(at - 1) || is_lower(at + 1) && is_lower(at + 2));
        // The parts of a hash or of base64 are noise.
        let is_opaque = chars.len() > 60 || (1..chars.len()).filter(|&at| digit_edge(at)).count() > 3;
        let mut start = 0;
        for at in (1..chars.len()).filter(|&at| !is_opaque && (digit_edge(at) || case_edge(at))) {
            found.push(&run[start..chars[at].0]);
            start = chars[at].0;
        }
        found.push(&run[start..]);
    }
    found
}
