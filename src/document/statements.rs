//! Splits text into statements: sentences, list items, table rows or lines of code.

use std::ops::Range;

/// A sentence that reaches this length is probably a list of lines, so the next line starts a new statement.
const SENTENCE_BYTES: usize = 400;

/// Cuts prose into sentences, items and rows, and anything else into lines. Headings are left out.
pub struct StatementSplitter {
    is_prose: bool,
    is_in_fence: bool,
}

impl StatementSplitter {
    pub fn new(is_prose: bool) -> Self {
        Self { is_prose, is_in_fence: false }
    }

    /// Returns the statements of `passage`. Call it on passages in order, as code fences carry over between calls.
    pub fn split(&mut self, text: &str, passage: Range<usize>) -> Vec<Range<usize>> {
        let mut statements = Vec::<Range<usize>>::new();
        let mut is_open = false;
        let mut end = passage.start;
        for line in text[passage].split_inclusive('\n') {
            end += line.len();
            let content = line.trim_start();
            let is_fence = self.is_prose && (content.starts_with("```") || content.starts_with("~~~"));
            self.is_in_fence ^= is_fence;
            let is_flowing = self.is_prose && !self.is_in_fence && !content.starts_with('|');
            if is_fence
                || content.is_empty()
                || is_flowing && content.starts_with('#') && content.trim_start_matches('#').starts_with(' ')
            {
                is_open = false;
            } else if is_flowing {
                let item = without_bullet(content);
                is_open &= item.len() == content.len();
                let mut start = end - item.len();
                for sentence in sentences(item) {
                    match statements.last_mut().filter(|last| is_open && last.len() < SENTENCE_BYTES) {
                        Some(last) => last.end = start + sentence.len(),
                        None => statements.push(start..start + sentence.len()),
                    }
                    start += sentence.len();
                    is_open = !ends_sentence(sentence);
                }
            } else {
                statements.push(end - content.len()..end);
                is_open = false;
            }
        }
        statements
    }
}

/// Strips a list item's bullet or number. The number would change whenever an item is added above.
fn without_bullet(line: &str) -> &str {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let bullets = if after_number.len() < line.len() { &[". ", ") "][..] } else { &["- ", "* ", "+ "] };
    bullets.iter().find_map(|bullet| after_number.strip_prefix(bullet)).unwrap_or(line)
}

fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let breaks = line.match_indices([' ', '。']).map(|(at, mark)| at + mark.len());
    let ends = breaks.filter(|&end| ends_sentence(&line[..end]) && !line[end..].starts_with(char::is_lowercase));
    ends.chain([line.len()])
        .map(move |end| &line[std::mem::replace(&mut start, end)..end])
        .filter(|part| !part.trim().is_empty())
}

fn ends_sentence(text: &str) -> bool {
    text.trim_end().trim_end_matches(['"', ')', '*', '_', '”']).ends_with(['.', '!', '?', '。'])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn sentences_are_found_however_they_are_wrapped(
            parts in prop::collection::vec(("( |\n|\n\n|\n- |\n12\\. |\n\n## Heading\n)", "[A-C貘]a?(( |\n)[a-cé]{1,3}){0,4}[.?]"), 1..6),
        ) {
            let text: String = parts.iter().map(|(before, sentence)| format!("{before}{sentence}")).collect();
            let found: Vec<_> = StatementSplitter::new(true).split(&text, 0..text.len()).into_iter().map(|range| text[range].trim()).collect();
            prop_assert_eq!(found, parts.iter().map(|(_, sentence)| sentence.as_str()).collect::<Vec<_>>());
        }
    }
}
