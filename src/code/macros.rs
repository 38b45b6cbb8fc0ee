//! Blanks macros in C and C++, which are parsed without a preprocessor. A macro such as `LIB_EXPORT` would otherwise
//! break the parse of the definition after it, and often of later ones.

/// Returns `source` with the macros before declarations replaced by spaces, so that byte offsets do not change.
pub fn blanked(source: &str) -> Vec<u8> {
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
