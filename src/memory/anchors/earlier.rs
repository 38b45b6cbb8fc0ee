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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::anchors::anchor::hex_hash;

    fn survives(before: &str, after: &str, is_code: bool) -> bool {
        let runs = EarlierWording::of(before, is_code).runs;
        let anchor = Anchor { words: runs.words(), hash: hex_hash(runs.hash(0..runs.words())), ..Anchor::default() };
        EarlierWording::of(after, is_code).holds(&anchor)
    }

    #[test]
    fn in_prose_layout_is_no_change_but_a_value_is() {
        for (before, after) in [
            ("* It takes _20_ s.", "> - It takes\n>   **20** s"),
            ("Caf\u{e9} 知识图谱", "cafe\u{301} 知识\n图谱"),
            ("1. Drain.\n2. Stop.", "2. Drain.\n3. Stop."),
        ] {
            assert!(survives(before, after, false), "{after}");
        }
        for after in ["It is 200", "It is 20.5", "It is 20,000", "It is -20"] {
            assert!(!survives("It is 20", after, false), "{after}");
        }
    }

    #[test]
    fn in_code_layout_and_comments_are_no_change_but_an_operator_or_a_longer_line_is() {
        let code = "if (a||n<20) f('b', [80,443])";
        assert!(survives(code, "if (a ||\n  // Why.\n  n < 20)\n  f(\"b\", [\n 80, 443,\n]); // Ports.", true));
        for (old, new) in [("<", "<="), ("||", "&&"), ("(a", "(!a"), ("])", "]) * 2"), ("if", "// if"), ("f('", "_f('")]
        {
            assert!(!survives(code, &code.replace(old, new), true), "{new}");
        }
    }
}
