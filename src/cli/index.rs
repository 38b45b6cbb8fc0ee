use std::process::ExitCode;

use anyhow::Result;

use super::{output, status};
use crate::{
    Boop,
    config::Flags,
    support::{
        cache::{Progress, upkeep},
        text::counted,
    },
    workspace::RunMode,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Read every source again, whatever the index holds
    #[arg(long)]
    rebuild: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let boop = Boop::new(&arguments.flags, RunMode::Command)?;
    if arguments.rebuild {
        boop.workspace.distrust_caches();
    }
    let progress = Progress::default();
    let loaded = output::showing(
        || Some(("Indexing", progress.percent()?)),
        || boop.workspace.upload_corpus(arguments.rebuild, &progress),
    )?;
    let mut report = output::with_progress(&boop, || boop.status());
    report.warnings.extend(output::with_progress(&boop, || boop.workspace.index_history()));
    if let Some(loaded) = loaded {
        output::line(format_args!(
            "OpenSearch: sent {}, and deleted {}",
            counted(loaded.sent, "block"),
            loaded.deleted
        ))?;
        report.warnings.extend(loaded.warnings);
    }
    boop.workspace.tidy_caches();
    report.index.bytes = upkeep::bytes_in(&boop.workspace.settings.index_dir);
    status::print(&report)?;
    // Indexes the memories now, rather than at the next search.
    boop.workspace.memory.index.reader(boop.workspace.memory.entries()?);
    Ok(status::exit_code(&report))
}
