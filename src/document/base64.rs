//! Finds embedded images, keys and other runs of base64, which hold no words.

use std::ops::Range;

/// A run of up to this many characters is kept, as it may be a word or a hash that someone searches for.
const LONGEST_WORD: usize = 256;
/// Mail wraps base64 at 76 characters, and PEM at 64.
const MIN_WRAPPED_LINE: usize = 60;

fn is_digit(byte: &&u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=-_".contains(byte)
}

pub fn runs(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut runs = Vec::new();
    // A run's first line has at least `MIN_WRAPPED_LINE` bytes, so probing at that interval cannot miss it.
    let mut probe = MIN_WRAPPED_LINE - 1;
    while probe < bytes.len() {
        let start = probe - bytes[..probe].iter().rev().take_while(is_digit).count();
        let first_line = start..probe + bytes[probe..].iter().take_while(is_digit).count();
        let run =
            start..if first_line.len() < MIN_WRAPPED_LINE { first_line.end } else { wrapped_end(text, first_line.end) };
        let has = |test: fn(&u8) -> bool| bytes[run.clone()].iter().any(test);
        probe = run.end + MIN_WRAPPED_LINE;
        // Require both cases, to exclude hex hashes, horizontal rules and single-case letter sequences.
        if run.len() > LONGEST_WORD && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) {
            runs.push(run);
        }
    }
    runs
}

/// Returns the end of the wrapped base64 lines after `end`. All must have one width, except a padded last line.
fn wrapped_end(text: &str, mut end: usize) -> usize {
    let mut width = None;
    // In a JSON string, a line break is written as an escape sequence.
    while let Some(rest) = ["\n", r"\n", r"\r\n"].iter().find_map(|line_end| text[end..].strip_prefix(line_end)) {
        let rest = rest.trim_start_matches([' ', '\t']);
        let line = &rest[..rest.as_bytes().iter().take_while(is_digit).count()];
        let is_full =
            line.len() >= MIN_WRAPPED_LINE && line.len() % 4 == 0 && *width.get_or_insert(line.len()) == line.len();
        if is_full || line.ends_with('=') {
            end = text.len() - rest.len() + line.len();
        }
        if !is_full {
            break;
        }
    }
    end
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_list_of_long_names_is_no_run() {
        let routes = (0..9).map(|number| {
            format!("/api/v2/organizations/ORG_ID/projects/PROJECT_ID/environments/{}\n", "x".repeat(number))
        });
        assert!(runs(&routes.collect::<String>()).is_empty());
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn long_runs_are_found_and_words_are_not(
            parts in prop::collection::vec(("([a-zé]{1,8}[ \n]){0,90}\\(", "aB[A-Za-z0-9+/]{0,700}==", prop::option::of("\n|\n  |\\\\n")), 0..4),
        ) {
            let mut text = String::new();
            let mut expected = Vec::new();
            for (words, digits, line_end) in parts {
                text += &words;
                let start = text.len();
                let lines: Vec<_> = digits.as_bytes().chunks(if line_end.is_some() { 76 } else { 1000 }).collect();
                text += str::from_utf8(&lines.join(line_end.unwrap_or_default().as_bytes())).unwrap();
                expected.extend(Some(start..text.len()).filter(|run| run.len() > LONGEST_WORD));
                text += ") ";
            }
            prop_assert_eq!(runs(&text), expected);
        }
    }
}
