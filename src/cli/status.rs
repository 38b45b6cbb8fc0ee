use std::process::ExitCode;

use anyhow::Result;
use indicatif::DecimalBytes;

use super::output::{self, line};
use crate::{
    Boop,
    config::Flags,
    support::text::counted,
    tools::{IndexState, Status},
    workspace::RunMode,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the `status` tool's answer
    #[arg(long)]
    json: bool,
    /// Also list every file that is left out and why, and those whose secrets are masked
    #[arg(long)]
    files: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let status = Boop::new(&arguments.flags, RunMode::Command).and_then(|boop| boop.inspect(arguments.files));
    if arguments.json {
        // A script that asked for JSON gets it, even when the settings themselves are the problem.
        let status = status.unwrap_or_else(|error| Status::failed(format!("{error:#}")));
        output::json(&serde_json::to_string(&status)?)?;
        return Ok(exit_code(&status));
    }
    let status = status?;
    print(&status)?;
    for file in status.files.iter().flat_map(|files| &files.left_out) {
        line(format_args!("left out {}: {}", file.path, file.reason))?;
    }
    for file in status.files.iter().flat_map(|files| &files.masked) {
        line(format_args!("masked   {file}"))?;
    }
    Ok(exit_code(&status))
}

pub fn exit_code(status: &Status) -> ExitCode {
    if status.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

pub fn print(status: &Status) -> Result<()> {
    line(format_args!("boop {}: {}", status.version, if status.ok { "healthy" } else { "not healthy" }))?;
    for source in &status.sources {
        let size = size(source.documents, source.passages);
        line(format_args!("corpus   {}: {size}, from {}", source.label(), source.path))?;
        let left_out = source.left_out();
        if !left_out.is_empty() {
            line(format_args!("         left out: {}", left_out.join(", ")))?;
        }
        if source.masked > 0 {
            line(format_args!("         files with secrets masked: {}", source.masked))?;
        }
    }
    if status.sources.is_empty() && status.documents > 0 {
        line(format_args!("corpus   {}", size(status.documents, status.passages)))?;
    }
    line(format_args!("graph    {}, {}", counted(status.nodes, "node"), counted(status.links, "link")))?;
    let mode = if status.read_only { ", read-only" } else { "" };
    line(format_args!("journal  {}: {}{mode}", status.journal.path, counted(status.journal.entries, "entry")))?;
    let state = if status.index.state == IndexState::Ready {
        "up to date"
    } else {
        "will be built on first use, or by `boop index`"
    };
    line(format_args!("index    {state}"))?;
    line(format_args!("cache    {}: {}", status.index.path, DecimalBytes(status.index.bytes)))?;
    let adapters = status.adapters.as_object().into_iter().flatten();
    for (name, probed) in adapters
        .chain(status.adapters["servers"].as_object().into_iter().flatten())
        .filter(|(_, probed)| probed["ok"].is_boolean())
    {
        line(format_args!("adapter  {name}: {probed}"))?;
    }
    status.warnings.iter().try_for_each(|warning| line(format_args!("warning  {warning}")))?;
    status.problems.iter().try_for_each(|problem| line(format_args!("problem  {problem}")))
}

fn size(documents: usize, passages: usize) -> String {
    format!("{}, {}", counted(documents, "document"), counted(passages, "passage"))
}
