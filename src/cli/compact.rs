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
    output::line(format_args!(
        "{}: removed {removed} forgotten entries; {} remain",
        journal.path().display(),
        journal.entries()?.overlay.nodes().count()
    ))
}
