//! `boop memory`: lists, corrects, pins, forgets and shares memories.

mod edit;
mod list;
mod share;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{call::call, output};
use crate::{
    Boop,
    config::Flags,
    support::{json, text::quoted},
    tools::client::Edit,
    workspace::RunMode,
};

#[derive(clap::Args)]
// The sources may be named before or after a subcommand.
#[command(mut_args(|argument| {
    let is_setting = argument.get_help_heading().is_some();
    argument.global(is_setting)
}))]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    listing: list::Arguments,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Supersede a memory or report, keeping its kind, files and pin
    #[command(after_help = "Example:\n  boop memory edit mem:core:3f2a91c07b64 \"We release on Thursdays.\"")]
    Edit {
        id: String,
        /// The new text [default: open $VISUAL or $EDITOR]
        text: Option<String>,
        /// A file or folder that it rests on, in place of those that it had. This confirms it; may be repeated
        #[arg(long, value_name = "PATH")]
        about: Vec<String>,
        /// Its title, which a correction does not keep otherwise
        #[arg(long)]
        title: Option<String>,
    },
    /// Send a memory to every session. That does not confirm it
    #[command(after_help = "Example:\n  boop memory pin mem:core:3f2a91c07b64")]
    Pin {
        id: String,
        /// Unpin it instead
        #[arg(long)]
        off: bool,
    },
    /// Retract memories or reports
    #[command(after_help = "Example:\n  boop memory forget mem:core:3f2a91c07b64")]
    Forget {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Write the shared files that the working tree lacks, as after `git clean`
    #[command(after_help = "Example:\n  boop memory share")]
    Share {
        /// Share these instead, even if they were not meant to be
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
}

pub fn run(arguments: Arguments) -> Result<()> {
    let boop = Boop::new(&arguments.flags, RunMode::Command)?;
    match arguments.action {
        None => list::run(&boop, arguments.listing),
        Some(Action::Edit { id, text, about, title }) => edit::run(
            &boop,
            &id,
            text,
            &Edit { title, about: Some(about).filter(|about| !about.is_empty()), pin: None },
        ),
        Some(Action::Pin { id, off }) => edit::pin(&boop, &id, !off),
        Some(Action::Forget { ids }) => forget(&boop, ids),
        Some(Action::Share { ids }) => share::run(&boop, &ids),
    }
}

fn forget(boop: &Boop, mut ids: Vec<String>) -> Result<()> {
    ids.sort();
    ids.dedup();
    let entries = boop.workspace.memory.entries()?;
    for id in &ids {
        ensure!(
            entries.overlay.find(id).is_some(),
            "the journal has no entry {}, so nothing was forgotten. `boop memory` lists them",
            quoted(id)
        );
    }
    drop(entries);
    for id in ids {
        let answer: Value = serde_json::from_str(&call(boop, "forget", json!({"id": id}))?)?;
        json::members(&answer["warnings"]).iter().filter_map(Value::as_str).for_each(output::tell);
        output::line(format_args!("Forgot {id}."))?;
    }
    output::tell("The text stays on disk until you run `boop compact`.");
    Ok(())
}
