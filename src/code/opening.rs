//! Finds the comment or docstring in which a source file says what it is for.

use std::ops::Range;

use super::{BindingKind, Language, Symbols};

/// A comment with one of these words is addressed to lawyers or to tools.
const FORMALITIES: &str = "copyright licen coding: eslint @ts- go:build +build frozen_string noqa <? todo shellcheck";

impl Symbols {
    /// The first paragraph of the file's opening remark, without comment markers. `text` is the file's start.
    /// A comment on the first definition counts if that definition has the file's name, `stem`.
    pub fn opening_remark(&self, text: &str, stem: &str) -> Option<String> {
        let first_binding = self.bindings.first().map_or(text.len(), |binding| binding.lead as usize);
        let namesake = self.outlined().find(|defined| defined.kind() != BindingKind::Module);
        let namesake =
            namesake.filter(|defined| defined.name() == stem).map(|defined| defined.extent().start..defined.offset());
        let is_well_placed = |range: &Range<usize>| {
            let is_early =
                range.end <= first_binding || namesake.as_ref().is_some_and(|lead| lead.contains(&range.start));
            is_early && range.end <= text.len() && (range.start == 0 || text[..range.start].ends_with('\n'))
        };
        let docstring = self.strings.first().filter(|_| self.language == Language::Python);
        let ranges = docstring.into_iter().chain(&self.comments).map(|range| range.start as usize..range.end as usize);
        let remarks = joined(ranges.filter(is_well_placed)).into_iter().map(|range| &text[range]);
        remarks.filter(|remark| !is_formality(remark)).map(first_paragraph).find(|words| is_wordy(words))
    }
}

/// Makes one range of comments that are on successive lines.
fn joined(comments: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut runs = Vec::<Range<usize>>::new();
    for comment in comments {
        match runs.last_mut() {
            Some(run) if (run.end..=run.end + 1).contains(&comment.start) => run.end = comment.end,
            _ => runs.push(comment),
        }
    }
    runs
}

fn is_formality(remark: &str) -> bool {
    let lower = remark.to_lowercase();
    remark.starts_with("#!") || FORMALITIES.split(' ').any(|word| lower.contains(word))
}

/// One word says too little, and a logo in ASCII has none.
fn is_wordy(remark: &str) -> bool {
    remark.contains(' ') && 2 * remark.chars().filter(|c| c.is_alphanumeric()).count() > remark.chars().count()
}

fn first_paragraph(remark: &str) -> String {
    let is_marker = |c: char| c.is_whitespace() || "/*!#-=~^\"'".contains(c);
    let remark = remark.strip_prefix("r\"").unwrap_or(remark);
    let lines = remark
        .lines()
        .map(|line| line.trim_matches(is_marker))
        .skip_while(|line| line.is_empty() || line.starts_with('@'));
    Vec::from_iter(lines.take_while(|line| !line.is_empty() && !line.starts_with('@'))).join(" ")
}
