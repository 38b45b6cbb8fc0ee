use anyhow::{Result, ensure};

use super::output;
use crate::{
    config::{Flags, Settings},
    support::text::counted,
    workspace::{RunMode, Workspace},
};

pub fn run(flags: &Flags) -> Result<()> {
    let workspace = Workspace::new(Settings::resolve(flags)?, RunMode::Command)?;
    ensure!(!workspace.settings.read_only, "boop is read-only here, so the journal is left as it is");
    let report = workspace.memory.compact()?;
    for (path, erased) in &report {
        let copies = match erased.unreadable_copies {
            0 => String::new(),
            count => format!(" and {}", counted(count, "unreadable copy")),
        };
        let entries = counted(erased.ids.len(), "forgotten entry");
        output::line(format_args!("{}: removed {entries}{copies}", path.display()))?;
    }
    let remaining = workspace.memory.entries()?.overlay.nodes().count();
    let outcome = if report.is_empty() { "There was nothing to remove; " } else { "" };
    output::line(format_args!("{outcome}{} left", counted(remaining, "entry")))?;
    if report.iter().any(|(path, _)| path.is_dir()) {
        output::line("Commit the changes in .boop/memories.")?;
    }
    if workspace.settings.project.checkout.is_some() {
        output::line(
            "If a forgotten text was ever committed or stashed, git's history, other worktrees and other clones may still have it.",
        )?;
    }
    Ok(())
}
