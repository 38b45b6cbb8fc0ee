//! Rewrites the journal without what was forgotten.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Write},
};

use anyhow::{Context, Result};
use foldhash::HashSet;
use serde_json::Value;

use super::{
    journal::Journal,
    line::{Line, pieces},
};
use crate::{
    deadline::Deadline,
    files::{self, Location},
    graph::Node,
};

impl Journal {
    /// Gives the number of entries removed. All other lines stay as they are, even unreadable ones, unless they hold
    /// something forgotten.
    pub fn compact(&self) -> Result<usize> {
        if !self.path().exists() {
            return Ok(0);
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
    /// Their ids and texts, as JSON strings.
    strings: BTreeSet<String>,
}

impl Forgotten {
    fn read(journal: &Location) -> io::Result<Self> {
        let mut forgotten = Self::default();
        for bytes in lines(journal)? {
            let text = String::from_utf8_lossy(&bytes?).into_owned();
            forgotten.ids.extend(pieces(&text).into_iter().filter_map(|piece| piece.line?.forget).map(String::from));
        }
        forgotten.strings.extend(forgotten.ids.iter().map(|id| Value::from(&**id).to_string()));
        for bytes in lines(journal)? {
            let text = String::from_utf8_lossy(&bytes?).into_owned();
            let nodes = pieces(&text).into_iter().filter_map(|piece| Node::parse(piece.line?.node?.get()).ok());
            for node in nodes.filter(|node| node.id().is_some_and(|id| forgotten.ids.contains(&*id))) {
                let fields = node.fields.iter().chain(node.data.iter());
                let texts = fields.filter(|(name, _)| matches!(*name, "label" | "text" | "summary"));
                let strings = texts.map(|(_, json)| json.get()).filter(|json| json.starts_with('"') && json.len() > 2);
                forgotten.strings.extend(strings.map(str::to_owned));
            }
        }
        Ok(forgotten)
    }

    /// A write that was torn and then repeated leaves a part of its text under another id.
    fn is_in(&self, unreadable: &str) -> bool {
        let unreadable = unreadable.trim_end_matches('\u{fffd}');
        let is_start_of_one = |torn: &str| {
            let mut from_here =
                self.strings.range::<str, _>((std::ops::Bound::Included(torn), std::ops::Bound::Unbounded));
            torn.len() > 1 && from_here.next().is_some_and(|string| string.starts_with(torn))
        };
        self.strings.iter().any(|string| unreadable.contains(string))
            || unreadable.match_indices('"').any(|(at, _)| is_start_of_one(&unreadable[at..]))
    }
}

fn lines(journal: &Location) -> io::Result<impl Iterator<Item = io::Result<Vec<u8>>>> {
    Ok(BufReader::new(journal.open()?).split(b'\n'))
}

fn rewrite(journal: &Location, forgotten: &Forgotten, draft: &File) -> io::Result<usize> {
    let mut out = BufWriter::new(draft);
    let mut removed = HashSet::default();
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
                kept.extend(Some(&text[piece.span]).filter(|unreadable| !forgotten.is_in(unreadable)));
                continue;
            };
            let id = line.node.and_then(|node| Node::parse(node.get()).ok()?.id());
            let is_forgotten = id.as_ref().or(line.by.as_ref()).is_some_and(|id| forgotten.ids.contains(&**id));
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
    Ok(removed.len())
}
