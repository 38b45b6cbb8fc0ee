use anyhow::{Result, ensure};

use super::output;
use crate::{
    config::{Flags, Settings},
    memory::Journal,
    workspace::JournalIndex,
};

pub fn run(flags: &Flags) -> Result<()> {
    let settings = Settings::resolve(flags)?;
    ensure!(!settings.read_only, "boop is read-only here, so the journal is left as it is");
    let journal = Journal::new(&settings.journal);
    let removed = journal.compact()?;
    // Even the hashes of a forgotten entry's words should go.
    std::fs::remove_dir_all(JournalIndex::cache_folder(&journal, &settings.index_dir)).ok();
    let copies = match removed.unreadable_lines {
        0 => String::new(),
        count => format!(" and {count} unreadable copies of them"),
    };
    output::line(format_args!(
        "{}: removed {} forgotten entries{copies}; {} remain",
        journal.path().display(),
        removed.entries,
        journal.entries()?.overlay.nodes().count()
    ))
}
