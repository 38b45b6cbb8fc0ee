//! The answer of `usages`, and how much of it fits in one page.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::reach::Unfollowed;
use crate::{
    code::Tie,
    contracts::BYTES_PER_TOKEN,
    support::{
        text::{largest, shorten},
        tokens::cost,
    },
};

/// The line number, heading and text of each line, by the id of its document.
pub type Lines = IndexMap<String, Vec<(u32, String, String)>>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Usages {
    pub definitions: Vec<DefinitionRow>,
    pub uses: Lines,
    pub possible: Lines,
    pub mentions: Lines,
    pub counts: Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reached_by: Option<IndexMap<String, Vec<String>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfollowed: Option<Unfollowed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub did_you_mean: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DefinitionRow {
    pub id: String,
    pub heading: String,
    pub lines: [usize; 2],
}

/// How many lines there are of each kind, on all pages.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    pub uses: usize,
    pub possible: usize,
    pub mentions: usize,
    pub others: usize,
}

impl Counts {
    pub fn of(ties: impl Iterator<Item = Tie>) -> Self {
        let mut counts = Self::default();
        for tie in ties {
            match tie {
                Tie::Use => counts.uses += 1,
                Tie::Possible => counts.possible += 1,
                Tie::Mention => counts.mentions += 1,
                Tie::Other => counts.others += 1,
                Tie::Definition => {}
            }
        }
        counts
    }
}

/// What `offset` counts.
#[derive(Clone)]
pub enum Row {
    Definition(DefinitionRow),
    ReachedBy { id: String, heading: String },
    Line { tie: Tie, id: String, line: (u32, String, String) },
}

impl Usages {
    /// Adds as many of `rows` as fit, from `offset` on.
    pub(super) fn with_page(mut self, rows: &[Row], offset: usize, max_tokens: usize) -> Result<Self> {
        /// No row takes fewer bytes.
        const SHORTEST_ROW: usize = 3;
        let budget = max_tokens * BYTES_PER_TOKEN;
        let rest = rows.get(offset..).unwrap_or_default();
        let gap_chars = budget / 4 / self.gaps.len().max(1);
        self.gaps = self.gaps.iter().map(|gap| shorten(gap, gap_chars)).collect();
        let page_of = |count: usize| {
            let mut page = Self { next_offset: (count < rest.len()).then(|| offset + count), ..self.clone() };
            rest[..count].iter().cloned().for_each(|row| page.add(row));
            page
        };
        let count = largest(rest.len().min(budget / SHORTEST_ROW), |count| cost(&page_of(count)) <= budget);
        let least = page_of(count.max(1).min(rest.len()));
        let needed = cost(&least).div_ceil(BYTES_PER_TOKEN);
        ensure!(needed <= max_tokens, "`max_tokens` is too small for one more line; give at least {needed}");
        Ok(least)
    }

    fn add(&mut self, row: Row) {
        match row {
            Row::Definition(definition) => self.definitions.push(definition),
            Row::ReachedBy { id, heading } => {
                self.reached_by.get_or_insert_default().entry(id).or_default().push(heading)
            }
            Row::Line { tie: Tie::Use, id, line } => self.uses.entry(id).or_default().push(line),
            Row::Line { tie: Tie::Possible, id, line } => self.possible.entry(id).or_default().push(line),
            Row::Line { id, line, .. } => self.mentions.entry(id).or_default().push(line),
        }
    }
}
