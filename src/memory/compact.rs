//! Rewrites the journal without what was forgotten.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Write},
    ops::Bound,
};

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::{
    journal::Journal,
    line::{Line, pieces},
};
use crate::{
    deadline::Deadline,
    files::{self, Location},
    graph::Node,
};

/// What a compaction took out.
#[derive(Default)]
pub struct Removed {
    pub entries: usize,
    /// Torn or damaged copies of those entries.
    pub unreadable_lines: usize,
}

impl Journal {
    /// All other lines stay as they are, even unreadable ones.
    pub fn compact(&self) -> Result<Removed> {
        if !self.path().exists() {
            return Ok(Removed::default());
        }
        let replace = || {
            let _turn = self.take_turn(&Deadline::default())?;
            // A draft that a killed compaction left may hold what has been forgotten since.
            files::remove_drafts(&self.location)?;
            let (folder, draft_of_first_release) = self.location.with_added_extension("new").entry(false)?;
            folder.remove_file(draft_of_first_release).ok();
            let forgotten = Forgotten::read(&self.location)?;
            files::replace(&self.location, |draft| rewrite(&self.location, &forgotten, draft))
        };
        replace().with_context(|| format!("cannot compact {}", self.location))
    }
}

#[derive(Default)]
struct Forgotten {
    ids: BTreeSet<String>,
    /// Their labels and texts, as JSON strings.
    strings: BTreeSet<String>,
}

impl Forgotten {
    fn read(journal: &Location) -> io::Result<Self> {
        let mut forgotten = Self::default();
        for bytes in lines(journal)? {
            let text = String::from_utf8_lossy(&bytes?).into_owned();
            forgotten.ids.extend(pieces(&text).into_iter().filter_map(|piece| piece.line?.forget).map(String::from));
        }
        for bytes in lines(journal)? {
            let text = String::from_utf8_lossy(&bytes?).into_owned();
            let nodes = pieces(&text).into_iter().filter_map(|piece| Node::parse(piece.line?.node?.get()));
            for node in nodes.filter(|node| node.id().is_some_and(|id| forgotten.ids.contains(&*id))) {
                let fields = node.fields.iter().chain(node.data.iter());
                let texts = fields.filter(|(name, _)| matches!(*name, "label" | "text" | "summary"));
                let strings = texts.map(|(_, json)| json).filter(|json| json.starts_with('"') && json.len() > 2);
                forgotten.strings.extend(strings.map(str::to_owned));
            }
        }
        Ok(forgotten)
    }

    /// Whether what is left of an entry is one of these. A write that was torn and then repeated leaves a part of its
    /// text under another id. A shared title is not enough: the line may be a live memory that can be mended.
    fn has_copy(&self, entry: &str) -> bool {
        let entry = entry.trim_end_matches('\u{fffd}');
        let id = from_value_of("id", entry).and_then(|rest| rest[1..].split('"').next());
        let text = ["text", "summary", "label"].into_iter().find_map(|key| from_value_of(key, entry));
        id.is_some_and(|id| self.ids.contains(id)) || text.is_some_and(|rest| self.has_string_at_start_of(rest))
    }

    /// `rest` may end before the string does.
    fn has_string_at_start_of(&self, rest: &str) -> bool {
        let before = self.strings.range::<str, _>((Bound::Unbounded, Bound::Included(rest))).next_back();
        let after = self.strings.range::<str, _>((Bound::Included(rest), Bound::Unbounded)).next();
        before.is_some_and(|whole| rest.starts_with(whole)) || after.is_some_and(|torn| torn.starts_with(rest))
    }
}

/// The rest of `json`, from the opening quote of the string under `key`, if anything follows that quote.
fn from_value_of<'a>(key: &str, json: &'a str) -> Option<&'a str> {
    let (_, rest) = json.split_once(&format!("\"{key}\":"))?;
    Some(rest.trim_start()).filter(|rest| rest.starts_with('"') && rest.len() > 1)
}

fn lines(journal: &Location) -> io::Result<impl Iterator<Item = io::Result<Vec<u8>>>> {
    Ok(BufReader::new(journal.open()?).split(b'\n'))
}

fn rewrite(journal: &Location, forgotten: &Forgotten, draft: &File) -> io::Result<Removed> {
    let mut out = BufWriter::new(draft);
    let mut removed = HashSet::default();
    let mut unreadable_lines = 0;
    // What a forgotten entry superseded must not come back.
    let mut still_superseded = BTreeSet::new();
    for bytes in lines(journal)? {
        let bytes = bytes?;
        let text = String::from_utf8_lossy(&bytes);
        let pieces = pieces(&text);
        let count = pieces.len();
        let mut kept = Vec::new();
        for piece in pieces {
            let Some(line) = piece.line else {
                let unreadable = &text[piece.span];
                if unreadable.split(r#"{"node":"#).any(|entry| forgotten.has_copy(entry)) {
                    unreadable_lines += 1;
                } else {
                    kept.push(unreadable);
                }
                continue;
            };
            let id = line.node.and_then(|node| Node::parse(node.get())?.id());
            let subject = id.as_deref().or(line.by.as_deref()).or(line.amend.as_deref());
            let is_forgotten = subject.is_some_and(|id| forgotten.ids.contains(id));
            if is_forgotten || id.is_none() && line.forget.is_some() {
                removed.extend(id.map(String::from));
                still_superseded.extend(line.supersedes.map(String::from).filter(|old| !forgotten.ids.contains(old)));
            } else {
                kept.push(&text[piece.span]);
            }
        }
        if count == 1 && kept.len() == 1 {
            out.write_all(&bytes)?;
            out.write_all(b"\n")?;
        } else {
            kept.iter().try_for_each(|piece| writeln!(out, "{piece}"))?;
        }
    }
    for id in still_superseded {
        writeln!(out, "{}", Line { supersedes: Some(id.into()), ..Line::default() }.to_json())?;
    }
    // The retractions stay, so that merging in an older copy revives nothing.
    for id in &forgotten.ids {
        writeln!(out, "{}", Line { forget: Some(id.into()), ..Line::default() }.to_json())?;
    }
    out.flush()?;
    Ok(Removed { entries: removed.len(), unreadable_lines })
}
