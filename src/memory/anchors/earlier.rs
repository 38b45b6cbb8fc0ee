//! Checks the anchors of format version 2 by the rules that made them.

use super::{
    anchor::Anchor,
    runs::Runs,
    words::{in_line, item_number_len},
};
use crate::support::text::composed;

pub struct EarlierWording {
    is_code: bool,
    runs: Runs,
    /// `line_ends[n]` is whether a line ends after the first `n` words. In code, a run must end with one.
    line_ends: Vec<bool>,
}

impl EarlierWording {
    pub fn of(text: &str, is_code: bool) -> Self {
        let mut wording = Self { is_code, runs: Runs::default(), line_ends: vec![true] };
        for line in text.split_inclusive('\n') {
            let content = if is_code { 0..comment_start(line) } else { item_number_len(line)..line.len() };
            for (_, word) in in_line(&line[content], is_code) {
                wording.runs.push(&composed(word).to_lowercase());
                wording.line_ends.push(false);
            }
            wording.line_ends[wording.runs.words()] = true;
        }
        wording
    }

    pub fn holds(&self, anchor: &Anchor) -> bool {
        let Ok(hash) = u64::from_str_radix(&anchor.hash, 16) else { return true };
        self.runs.all_of(anchor.words).any(|(run, own)| own == hash && (!self.is_code || self.line_ends[run.end]))
    }
}

/// Returns the offset at which a line's comment starts, or the line's length if it has none.
fn comment_start(line: &str) -> usize {
    if is_comment(line) {
        return 0;
    }
    [" // ", " # "].iter().filter_map(|mark| line.find(mark)).min().unwrap_or(line.len())
}

fn is_comment(line: &str) -> bool {
    matches!(line.trim(), "*" | "#")
        || ["//", "/*", "* ", "*/", "# "].iter().any(|mark| line.trim_start().starts_with(mark))
}
