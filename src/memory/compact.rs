//! Rewrites the journal without what was forgotten.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::Path,
};

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::{Journal, line::Line};
use crate::{files, graph::Node};

impl Journal {
    /// Gives the number of entries removed. All other lines stay as they are, even unreadable ones.
    pub fn compact(&self) -> Result<usize> {
        if !self.path().exists() {
            return Ok(0);
        }
        let replace = || {
            let _turn = self.lock()?;
            // A draft that a killed compaction left may hold what has been forgotten since. The first release's had this name.
            fs::remove_file(self.path().with_added_extension("new")).ok();
            files::remove_drafts(self.path());
            files::replace(self.path(), |draft| rewrite(self.path(), draft))
        };
        replace().with_context(|| format!("cannot compact {}", self.path().display()))
    }
}

fn rewrite(path: &Path, draft: &File) -> io::Result<usize> {
    let lines = || Ok::<_, io::Error>(BufReader::new(File::open(path)?).split(b'\n'));
    let mut forgotten = HashSet::default();
    for bytes in lines()? {
        forgotten.extend(
            Line::parse(&String::from_utf8_lossy(&bytes?)).ok().and_then(|(line, _)| line.forget).map(String::from),
        );
    }

    let (mut out, mut removed) = (BufWriter::new(draft), 0);
    for bytes in lines()? {
        let bytes = bytes?;
        let text = String::from_utf8_lossy(&bytes);
        let line = Line::parse(&text).map(|(line, _)| line).unwrap_or_default();
        let id = line.node.and_then(|node| Node::parse(node.get()).ok()?.id());
        let is_forgotten = id.as_ref().or(line.by.as_ref()).is_some_and(|id| forgotten.contains(&**id));
        if is_forgotten {
            removed += usize::from(id.is_some());
            // What it superseded must not come back.
            if let Some(old) = line.supersedes.filter(|old| !forgotten.contains(&**old)) {
                writeln!(out, "{}", Line { supersedes: Some(old), ..Line::default() }.to_json())?;
            }
        } else if line.forget.is_none() || id.is_some() {
            out.write_all(&bytes)?;
            out.write_all(b"\n")?;
        }
    }
    out.flush()?;
    Ok(removed)
}
