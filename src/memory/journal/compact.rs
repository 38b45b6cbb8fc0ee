//! Rewrites a journal without what was forgotten.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, BufRead, BufReader, BufWriter, Write},
    ops::Bound,
};

use super::file::WriteLock;
use crate::{
    graph::Node,
    memory::line::{Line, pieces},
    support::files::{self, Location},
};

/// What a compaction erased.
#[derive(Default)]
pub struct Erased {
    pub ids: BTreeSet<String>,
    /// How many torn or damaged copies of forgotten entries were erased.
    pub unreadable_copies: usize,
}

impl WriteLock<'_> {
    /// Erases the entries that this journal retracts, and those among `also_forgotten`. All other lines stay as they
    /// are, even unreadable ones.
    pub fn compact(&self, also_forgotten: &Forgotten) -> io::Result<Erased> {
        // A temporary file left by a killed compaction may hold entries that have been forgotten since.
        files::remove_drafts(self.location)?;
        let mut forgotten = also_forgotten.clone();
        forgotten.learn_from(self.location)?;
        let erased = rewrite(self.location, &forgotten, io::sink())?;
        if erased.ids.is_empty() && erased.unreadable_copies == 0 {
            return Ok(erased);
        }
        files::replace(self.location, |draft| rewrite(self.location, &forgotten, BufWriter::new(draft)))
    }
}

#[derive(Clone, Default)]
pub struct Forgotten {
    ids: BTreeSet<String>,
    /// The forgotten entries' labels and texts, as JSON strings.
    strings: BTreeSet<String>,
}

impl<'a> FromIterator<&'a str> for Forgotten {
    fn from_iter<I: IntoIterator<Item = &'a str>>(ids: I) -> Self {
        Self { ids: ids.into_iter().map(str::to_owned).collect(), strings: BTreeSet::new() }
    }
}

impl Forgotten {
    fn learn_from(&mut self, journal: &Location) -> io::Result<()> {
        for bytes in lines(journal)? {
            let text = String::from_utf8_lossy(&bytes?).into_owned();
            self.ids.extend(pieces(&text).into_iter().filter_map(|piece| piece.line?.forget).map(String::from));
        }
        for bytes in lines(journal)? {
            let text = String::from_utf8_lossy(&bytes?).into_owned();
            let nodes = pieces(&text).into_iter().filter_map(|piece| Node::parse(piece.line?.node?.get()));
            for node in nodes.filter(|node| node.id().is_some_and(|id| self.ids.contains(&*id))) {
                let fields = node.fields.iter().chain(node.data.iter());
                let texts = fields.filter(|(name, _)| matches!(*name, "label" | "text" | "summary"));
                let strings = texts.map(|(_, json)| json).filter(|json| json.starts_with('"') && json.len() > 2);
                self.strings.extend(strings.map(str::to_owned));
            }
        }
        Ok(())
    }

    /// Whether the damaged `entry` is a copy of a forgotten one, by id or by text: a torn write that was retried leaves
    /// part of its text under another id. An equal title is not enough, as the line may be a live, repairable memory.
    pub fn has_copy(&self, entry: &str) -> bool {
        let entry = entry.trim_end_matches('\u{fffd}');
        let id = from_value_of("id", entry).and_then(|rest| rest[1..].split('"').next());
        let text = ["text", "summary", "label"].into_iter().find_map(|key| from_value_of(key, entry));
        id.is_some_and(|id| self.ids.contains(id)) || text.is_some_and(|rest| self.has_string_at_start_of(rest))
    }

    /// Whether `rest` starts with a forgotten string, or is a truncated prefix of one.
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

fn rewrite(journal: &Location, forgotten: &Forgotten, mut out: impl Write) -> io::Result<Erased> {
    let mut erased = Erased::default();
    let mut remains = BTreeSet::new();
    // The retracted ids, each with its `shared` flag. They are kept, so that merging an older copy revives nothing.
    let mut retractions = BTreeMap::<String, bool>::new();
    for bytes in lines(journal)? {
        let bytes = bytes?;
        let text = String::from_utf8_lossy(&bytes);
        let pieces = pieces(&text);
        let count = pieces.len();
        let mut kept = Vec::new();
        for piece in pieces {
            let written = &text[piece.span];
            let Some(line) = piece.line else {
                if written.split(r#"{"node":"#).any(|entry| forgotten.has_copy(entry)) {
                    erased.unreadable_copies += 1;
                } else {
                    kept.push(written);
                }
                continue;
            };
            if let Some(id) = &line.forget {
                *retractions.entry(id.to_string()).or_default() |= line.shared;
            }
            match line.subject() {
                Some(id) if forgotten.ids.contains(&id) => {
                    remains.extend(line.remains().map(|line| line.to_json()));
                    retractions.entry(id.clone()).or_default();
                    erased.ids.insert(id);
                }
                None if line.forget.is_some() && line.supersedes.is_none() => {}
                _ => kept.push(written),
            }
        }
        if count == 1 && kept.len() == 1 {
            out.write_all(&bytes)?;
            out.write_all(b"\n")?;
        } else {
            kept.iter().try_for_each(|piece| writeln!(out, "{piece}"))?;
        }
    }
    remains.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    for (id, shared) in retractions {
        writeln!(out, "{}", Line { forget: Some(id.into()), shared, ..Line::default() }.to_json())?;
    }
    out.flush()?;
    Ok(erased)
}
