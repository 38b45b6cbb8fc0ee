//! Finds every line that has a text, as grep would. The index says which blocks are worth reading.

use std::{collections::BTreeMap, ops::ControlFlow};

use anyhow::Result;

use crate::{
    document::{Role, is_code},
    retrieval::{Block, Filter, Indexes, is_unspaced},
    support::text::count_newlines,
};

const MAX_LINE_BYTES: usize = 160;

#[derive(Clone, Copy)]
pub enum Needle<'a> {
    Word(&'a str),
    Text(&'a str),
}

/// The lines of one document that have the needle.
pub struct FileOccurrences {
    pub role: Role,
    pub is_code: bool,
    pub lines: BTreeMap<u32, FoundLine>,
}

pub struct FoundLine {
    /// Where each occurrence starts in the document.
    pub offsets: Vec<u32>,
    /// The heading of the passage.
    pub heading: String,
    pub text: String,
}

/// By the documents' ids.
pub type Occurrences = BTreeMap<String, FileOccurrences>;

/// Stops early once there is no time left.
pub fn find(indexes: &Indexes, needle: Needle, filter: &Filter, has_time: &dyn Fn() -> bool) -> Result<Occurrences> {
    let terms = match needle {
        Needle::Word(word) => indexes.analyzer.terms_within(word),
        // The first and the last word may be parts of longer ones.
        Needle::Text(text) => indexes.analyzer.terms_within(text.trim_matches(|c: char| !c.is_whitespace())),
    };
    let mut found = Occurrences::default();
    for reader in &indexes.readers {
        reader.scan(&terms, filter, &mut |block| {
            if !has_time() {
                return ControlFlow::Break(());
            }
            add(&mut found, &block, needle);
            ControlFlow::Continue(())
        })?;
    }
    Ok(found)
}

fn add(found: &mut Occurrences, block: &Block, needle: Needle) {
    let (Needle::Word(wanted) | Needle::Text(wanted)) = needle;
    let text = block.text.as_str();
    let is_apart = |at: &usize| {
        let (before, after) = (text[..*at].chars().next_back(), text[at + wanted.len()..].chars().next());
        matches!(needle, Needle::Text(_)) || !before.into_iter().chain(after).any(is_in_name)
    };
    let mut starts = memchr::memmem::find_iter(text.as_bytes(), wanted).filter(is_apart).peekable();
    if starts.peek().is_none() {
        return;
    }
    let header = &block.header;
    let file = found.entry(header.id.clone()).or_insert_with(|| FileOccurrences {
        role: header.role,
        is_code: !header.path.is_empty() && (is_code(&header.id) || matches!(header.role, Role::Code | Role::Test)),
        lines: BTreeMap::new(),
    });
    let (mut line, mut counted) = (block.first_line(), 0);
    for start in starts {
        line += count_newlines(&text[std::mem::replace(&mut counted, start)..start]);
        let found = file.lines.entry(line).or_insert_with(|| {
            let passage = block.passages.partition_point(|passage| passage.start as usize <= start);
            let heading = passage.checked_sub(1).map(|passage| block.passages[passage].heading.clone());
            let text = line_around(text, start, wanted.len()).to_owned();
            FoundLine { offsets: Vec::new(), heading: heading.unwrap_or_default(), text }
        });
        found.offsets.push(block.offset + start as u32);
    }
}

/// Scripts that are written without spaces, such as Chinese, border a name without becoming a part of it.
fn is_in_name(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && !is_unspaced(c)
}

/// The trimmed line that has the `length` bytes at `start`. Of a long line, a part that has them.
fn line_around(text: &str, start: usize, length: usize) -> &str {
    let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let first = start - text[line_start..start].trim_start().len();
    let is_far = start + length > first + MAX_LINE_BYTES;
    let first =
        if is_far { text.ceil_char_boundary(first.max(start.saturating_sub(MAX_LINE_BYTES / 4))) } else { first };
    let part = &text[first..text.floor_char_boundary(first + MAX_LINE_BYTES)];
    part.lines().next().unwrap_or_default().trim()
}
