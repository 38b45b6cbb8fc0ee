//! Blanks out what a grammar cannot read. Byte offsets do not change.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

use super::Language;
use crate::support::text::pattern;

pub fn preprocessed(language: Language, text: &str) -> Cow<'_, [u8]> {
    match language {
        Language::C | Language::Cpp => without_declaration_macros(text).into(),
        Language::Rust => with_macros_as_calls(text).into(),
        Language::TypeScript => with_signatures_apart(text).into(),
        Language::Component => scripts_only(text).into(),
        _ => text.as_bytes().into(),
    }
}

/// A macro's arguments are parsed as mere tokens. Those of the usual macros are expressions, as a call's are.
fn with_macros_as_calls(source: &str) -> Vec<u8> {
    static USUAL: LazyLock<Regex> = LazyLock::new(|| {
        let names =
            "(debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format(_args)?|panic|unreachable|dbg|bail|ensure";
        pattern(&format!(r"\b(({names})!\(|vec!\[)"))
    });
    let mut bytes = source.as_bytes().to_vec();
    for call in USUAL.find_iter(source) {
        let bang = call.end() - 2;
        bytes[if call.as_str().ends_with('[') { call.start() } else { bang }..=bang].fill(b' ');
    }
    bytes
}

/// Without a semicolon, the grammar takes the `<T>` that opens a call signature for the arguments of the type before it.
fn with_signatures_apart(source: &str) -> Vec<u8> {
    let mut bytes = source.as_bytes().to_vec();
    let (mut line_start, mut follows_type) = (0, false);
    for line in source.split_inclusive('\n') {
        let code = line.trim();
        if follows_type && code.starts_with('<') && line.starts_with([' ', '\t']) {
            bytes[line_start] = b';';
        }
        if !code.is_empty() && !code.starts_with(['/', '*']) {
            follows_type =
                code.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '>' | ']')) && !code.ends_with("=>");
        }
        line_start += line.len();
    }
    bytes
}

/// Keeps the `<script>` elements of a Vue or Svelte file.
fn scripts_only(source: &str) -> Vec<u8> {
    static SCRIPT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?s)<script(?:\s(?:[^>"']|"[^"]*"|'[^']*')*)?>(.*?)</script"#));
    let mut bytes: Vec<_> = source.bytes().map(|byte| if byte == b'\n' { byte } else { b' ' }).collect();
    for script in SCRIPT.captures_iter(source).filter_map(|element| element.get(1)) {
        bytes[script.range()].copy_from_slice(script.as_str().as_bytes());
    }
    bytes
}

/// C and C++ are parsed without a preprocessor, so a macro such as `LIB_EXPORT` would break the parse of the definition
/// after it, and often of later ones.
fn without_declaration_macros(source: &str) -> Vec<u8> {
    let mut bytes = source.as_bytes().to_vec();
    let mut line_start = 0;
    for line in source.split_inclusive('\n') {
        let mut start = 0;
        let is_plain_code = line.is_ascii() && !line.trim_start().starts_with('#');
        for word in line.split(|c| !is_in_word(c)).take_while(|_| is_plain_code) {
            let end = start + word.len();
            if is_macro_name(word)
                && (start == 0 && line[end..].trim_start().is_empty() || opens_declaration(&line[end..]))
            {
                bytes[line_start + start..line_start + end].fill(b' ');
            }
            start = end + 1;
        }
        line_start += line.len();
    }
    bytes
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_macro_name(word: &str) -> bool {
    word.contains('_') && word.starts_with(|c: char| c.is_ascii_uppercase()) && !word.contains(char::is_lowercase)
}

/// Whether `rest` is a full declaration. If `rest` is only a name, the word before it is a type and not a macro.
fn opens_declaration(rest: &str) -> bool {
    let rest = rest.trim_start_matches(' ');
    let after_word = rest.trim_start_matches(is_in_word);
    rest.starts_with('~')
        || after_word.len() < rest.len() && !after_word.trim_start().starts_with(['(', ')', '[', ';', ',', '='])
}
