//! The definitions or headings of one document, with their lines.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::symbol::{Fit, Symbol};
use crate::{
    code::{BindingKind, Defined, Symbols},
    contracts::BYTES_PER_TOKEN,
    document::is_code,
    retrieval::Block,
    support::{
        text::{quoted, suggestion},
        tokens::cost,
    },
};

/// The answer of `read` with `outline`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OutlineAnswer {
    pub id: String,
    /// The lines that were outlined.
    pub lines: [usize; 2],
    /// The first line, the last line, and the signature or heading.
    pub outline: Vec<(usize, usize, String)>,
    /// If they were asked for: for each row, the symbol that `usages` takes, or "" if it defines none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

pub struct Outline {
    id: String,
    text: String,
    symbols: Option<Symbols>,
    lines: LineIndex,
    /// The sections of a document that is not code.
    sections: Vec<Entry>,
    /// Why definitions may be missing.
    gap: Option<String>,
}

#[derive(Clone, Default)]
struct Entry {
    lines: [usize; 2],
    depth: usize,
    text: String,
    /// Empty unless it defines a symbol.
    name: String,
}

impl Outline {
    /// `blocks` are all of one document's, in order.
    pub fn of(blocks: &[Block]) -> Self {
        let text = Block::whole_text(blocks);
        let symbols = Symbols::decode(&blocks[0].symbols);
        let sections = if symbols.is_none() { sections(blocks) } else { Vec::new() };
        let (header, lines) = (&blocks[0].header, LineIndex::of(&text));
        let gap = match symbols.as_ref().map(|symbols| symbols.first_error) {
            Some(Some(offset)) => {
                let [line, _] = lines.of_range(offset as usize..offset as usize);
                Some(format!("Line {line} could not be parsed, so definitions near it may be missing."))
            }
            None if is_code(&header.id) => {
                Some("The file is too large to parse, or its language is not known.".to_owned())
            }
            _ => None,
        };
        Self { id: header.id.clone(), lines, text, symbols, sections, gap }
    }

    /// The definitions or sections that start in `lines`. If not all fit, the inner ones are left out first.
    pub fn answer(&self, lines: [usize; 2], with_names: bool, stale: bool, max_tokens: usize) -> Result<OutlineAnswer> {
        let gaps = Vec::from_iter(self.gap.clone());
        let answer = OutlineAnswer { id: self.id.clone(), lines, truncated: true, stale, gaps, ..Default::default() };
        let room = (max_tokens * BYTES_PER_TOKEN)
            .checked_sub(cost(&answer) + if with_names { r#","names":[]"#.len() } else { 0 });
        let mut room = room.with_context(|| {
            format!("`max_tokens` is too small for this id; give at least {}", cost(&answer).div_ceil(BYTES_PER_TOKEN))
        })?;
        let within = lines[0]..=lines[1];
        let definitions = self.symbols.iter().flat_map(Symbols::outlined).map(|defined| Entry {
            lines: self.lines.of_range(defined.extent()),
            depth: defined.with_parents().count(),
            text: defined.signature(&self.text),
            name: if with_names { symbol_of(defined) } else { String::new() },
        });
        let all = definitions.chain(self.sections.iter().cloned());
        let mut entries: Vec<_> = all.filter(|entry| within.contains(&entry.lines[0])).enumerate().collect();
        entries.dedup_by(|(_, a), (_, b)| a.lines == b.lines && a.text == b.text);
        entries.sort_by_key(|(_, entry)| entry.depth);
        let mut rows = Vec::new();
        let count = entries.len();
        for (position, Entry { lines: [first, last], text, name, .. }) in entries {
            let row = (first, last, text);
            let Some(left) = room.checked_sub(cost(&row) + 1 + if with_names { cost(&name) + 1 } else { 0 }) else {
                break;
            };
            room = left;
            rows.push((position, row, name));
        }
        rows.sort_unstable();
        let truncated = rows.len() < count;
        let (outline, names) = rows.into_iter().map(|(_, row, name)| (row, name)).unzip();
        Ok(OutlineAnswer { truncated, outline, names: if with_names { names } else { Vec::new() }, ..answer })
    }

    /// The lines of the definition or section called `written`. Of several, the one that has `line` is meant.
    pub fn lines_of(&self, written: &str, line: Option<usize>) -> Result<[usize; 2]> {
        let mut found = self.named(written);
        // Overloads, or a getter and its setter, are read together.
        found.dedup_by(|next, joined| {
            let is_next = self.symbols.is_some() && next.text == joined.text && next.lines[0] <= joined.lines[1] + 3;
            joined.lines[1] = if is_next { next.lines[1].max(joined.lines[1]) } else { joined.lines[1] };
            is_next
        });
        let has_line = |entry: &&Entry| line.is_some_and(|line| (entry.lines[0]..=entry.lines[1]).contains(&line));
        match (&found[..], found.iter().find(has_line)) {
            ([only], _) | (_, Some(only)) => Ok(only.lines),
            ([], _) => {
                let headings = self.symbols.iter().flat_map(Symbols::outlined).map(Defined::heading);
                let known: Vec<_> = headings.chain(self.sections.iter().map(|section| section.text.clone())).collect();
                let last_names = known.iter().filter_map(|heading| heading.rsplit('.').next());
                let near = suggestion(written, last_names.chain(known.iter().map(String::as_str)));
                let advice = self.gap.as_deref().unwrap_or("`outline` lists them all");
                bail!("{} has no definition or heading {}.{near} {advice}", quoted(&self.id), quoted(written))
            }
            (several, _) => {
                let places = several
                    .iter()
                    .take(20)
                    .map(|Entry { text, lines: [first, last], .. }| format!("{text} at {first}-{last}"));
                let places = Vec::from_iter(places).join(", ");
                bail!("{} has several: {places}. Give a `from_line` within one", quoted(&self.id))
            }
        }
    }

    fn named(&self, written: &str) -> Vec<Entry> {
        let Some(symbols) = &self.symbols else {
            let wanted = written.trim_start_matches('#').trim().to_lowercase();
            return self.sections.iter().filter(|section| section.text.to_lowercase() == wanted).cloned().collect();
        };
        let mut fitting = Vec::new();
        if let Some(symbol) = Symbol::parse(written) {
            let named = symbols.definitions_named(symbol.name);
            fitting.extend(named.filter_map(|defined| Some((symbol.fit(&self.id, defined)?, defined))));
        }
        // A test's title, a constructor or an operator is no symbol, but is a heading.
        if fitting.is_empty() {
            let is_it = |defined: &Defined| defined.heading() == written || defined.name() == written;
            fitting.extend(symbols.outlined().filter(is_it).map(|defined| (Fit::Exact, defined)));
        }
        let rank = |(fit, defined): &(Fit, Defined)| (defined.kind().is_outlined(), *fit);
        let best = fitting.iter().map(rank).max();
        let entry = |(_, defined): &(Fit, Defined)| Entry {
            lines: self.lines.of_range(defined.extent()),
            text: defined.heading(),
            ..Entry::default()
        };
        fitting.iter().filter(|found| Some(rank(found)) == best).map(entry).collect()
    }
}

/// The symbol by which `usages` finds `defined` in its file. An extension, a test's title and an operator have none.
fn symbol_of(defined: Defined) -> String {
    let is_named = !matches!(defined.kind(), BindingKind::Extension | BindingKind::Test);
    let spellings = [defined.heading(), defined.name().to_owned()];
    spellings.into_iter().find(|written| is_named && Symbol::parse(written).is_some()).unwrap_or_default()
}

/// Each heading's section, which takes in the sections below it.
fn sections(blocks: &[Block]) -> Vec<Entry> {
    let mut sections = Vec::<Entry>::new();
    let mut open = Vec::<usize>::new();
    for passage in blocks.iter().flat_map(|block| &block.passages) {
        if passage.starts_section && !passage.heading.is_empty() {
            let depth = usize::from(passage.depth);
            while open.pop_if(|section| sections[*section].depth >= depth).is_some() {}
            open.push(sections.len());
            sections.push(Entry {
                lines: passage.lines.map(|line| line as usize),
                depth,
                text: passage.heading.clone(),
                ..Entry::default()
            });
        }
        for &section in &open {
            sections[section].lines[1] = passage.lines[1] as usize;
        }
    }
    sections
}

/// Where the lines of a text end.
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn of(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    /// The first and the last line of a range of bytes, from 1.
    pub fn of_range(&self, range: Range<usize>) -> [usize; 2] {
        let last = range.end.saturating_sub(1).max(range.start);
        [range.start, last].map(|offset| self.0.partition_point(|&newline| newline < offset) + 1)
    }
}
