use anyhow::{Result, ensure};

use super::output;
use crate::{
    config::{Flags, Settings},
    workspace::{RunMode, Workspace},
};

pub fn run(flags: &Flags) -> Result<()> {
    let workspace = Workspace::new(Settings::resolve(flags)?, RunMode::Command)?;
    ensure!(!workspace.settings.read_only, "boop is read-only here, so the journal is left as it is");
    let journal = &workspace.journal;
    let removed = workspace.compact()?;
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
