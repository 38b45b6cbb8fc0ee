use anyhow::{Result, ensure};

use crate::{Boop, cli::output, corpus::secrets, tools::client::Entry};

pub fn run(boop: &Boop, ids: &[String]) -> Result<()> {
    ensure!(!boop.workspace.settings.read_only, "boop is read-only here, so nothing can be shared");
    let memory = &boop.workspace.memory;
    if ids.is_empty() {
        let names = memory.share_missing()?;
        names.iter().try_for_each(|name| output::line(format_args!("Wrote .boop/memories/{name}")))?;
        output::tell(if names.is_empty() {
            "No file is missing. To share a memory from before boop.json, or a report, give its id."
        } else {
            "Commit these files."
        });
    }
    for id in ids {
        if !memory.share(id)? {
            output::line(format_args!("{id} is shared already."))?;
            continue;
        }
        output::line(format_args!("Shared {id}. Commit .boop/memories."))?;
        if Entry::read(boop, id).is_ok_and(|entry| secrets::is_in_note(&entry.0.text)) {
            output::tell(
                "Its text seems to hold a credential. If it does, forget it and run `boop compact` before you commit.",
            );
        }
    }
    Ok(())
}
