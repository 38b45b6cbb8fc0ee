//! The names in a report that may be those of definitions.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::{
    intent::Name,
    report::{Part, Report},
};
use crate::support::text::pattern;

const MAX_MENTIONS: usize = 100;

static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z_$][A-Za-z0-9_$]*(?:(?:\.|::|#)[A-Za-z_$][A-Za-z0-9_$]*)*"));

#[derive(Debug)]
pub struct Mention {
    pub name: Name,
    /// It is in the title, and is no plain word there.
    pub is_code_in_title: bool,
}

impl Mention {
    pub(super) fn all_in(report: &Report) -> Vec<Self> {
        let mut pieces: Vec<_> =
            report.pieces.iter().filter(|(part, _)| !matches!(part, Part::Frame | Part::Noise)).collect();
        pieces.sort_by_key(|(part, _)| (*part != Part::Title, *part != Part::Prose));
        let mut mentions = IndexMap::<String, Self>::new();
        for &(part, text) in pieces {
            for found in NAME.find_iter(text) {
                let (before, after) = (&text[..found.start()], &text[found.end()..]);
                let names: Vec<_> = found.as_str().split(['.', ':', '#']).filter(|name| !name.is_empty()).collect();
                let is_in_code = names.len() > 1 || before.ends_with(['`', '.', '@']) || after.starts_with('(');
                let opens_sentence = before.is_empty() || before.ends_with(". ");
                for (position, name) in names.iter().enumerate() {
                    let has_capital = name.chars().skip(usize::from(opens_sentence)).any(char::is_uppercase);
                    let is_marked = is_in_code || has_capital || name.contains('_');
                    if (is_marked || part == Part::Title) && name.len() > 1 && mentions.len() < MAX_MENTIONS {
                        let written = names[position.saturating_sub(1)..=position].join(".");
                        mentions.entry(written.clone()).or_insert(Self {
                            name: Name { written },
                            is_code_in_title: is_marked && part == Part::Title,
                        });
                    }
                }
            }
        }
        mentions.into_values().collect()
    }
}
