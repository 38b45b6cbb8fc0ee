use anyhow::Result;
use console::style;
use serde_json::json;

use crate::{
    Boop,
    cli::{call::call, output, results},
    contracts::{ContextDocument, Kind},
    memory::{Recall, is_own_title},
    support::{
        date,
        text::{printable, quoted},
    },
    workspace::retry_on_damage,
};

const USUAL_LIMIT: usize = 20;

#[derive(clap::Args)]
#[group(id = "listing")]
pub struct Arguments {
    /// Plain words [default: list the pinned ones, then the newest]
    #[arg(value_name = "QUERY")]
    words: Vec<String>,
    /// Only memories, or only reports
    #[arg(long, value_parser = ["memory", "report"])]
    kind: Option<String>,
    /// Only what this agent wrote
    #[arg(long, value_name = "ID")]
    author: Option<String>,
    /// Only reports with this status
    #[arg(long)]
    status: Option<String>,
    /// Only entries of this date or later
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only entries of this date or earlier
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Only memories whose documents have changed
    #[arg(long)]
    changed: bool,
    /// Only memories about this file or folder
    #[arg(long, value_name = "PATH")]
    about: Option<String>,
    /// Ask as this agent of the org
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// How many to show [default: 20, or all with --markdown]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print the `recall` tool's answer
    #[arg(long)]
    json: bool,
    /// The budget of that answer [default: 2000]
    #[arg(long, value_name = "N", requires = "json")]
    max_tokens: Option<usize>,
    /// Export every match as Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

pub fn run(boop: &Boop, arguments: Arguments) -> Result<()> {
    let Arguments {
        words,
        kind,
        author,
        status,
        since,
        until,
        changed,
        about,
        agent,
        limit,
        json,
        max_tokens,
        markdown,
    } = arguments;
    let query = Some(words.join(" ")).filter(|query| !query.trim().is_empty());
    let changed = changed.then_some(true);
    if json {
        let given = json!({
            "query": query, "kind": kind, "author": author, "status": status, "since": since, "until": until,
            "changed": changed, "about": about, "agent": agent, "limit": limit, "max_tokens": max_tokens,
        });
        return output::json(&call(boop, "recall", given)?);
    }
    let view = boop.view();
    let recall = Recall {
        query,
        kind: kind.map(|kind| if kind == "report" { Kind::Report } else { Kind::Memory }),
        author,
        status,
        period: date::period(since.as_deref(), until.as_deref())?,
        changed,
        about,
        scope: view.scope_of(agent.as_deref())?,
        limit: limit.unwrap_or(if markdown { usize::MAX } else { USUAL_LIMIT }),
        ..Recall::default()
    };
    let recalled = output::with_progress(boop, || retry_on_damage(&view, |view| recall.run(view)))?;
    recalled.entries.iter().try_for_each(if markdown { export } else { show })?;
    for gap in &recalled.gaps {
        output::tell(gap);
    }
    if recalled.total == 0 {
        let plain = if changed.is_some() { "is flagged" } else { "to list" };
        let outcome = recall.query.map_or(plain.into(), |query| format!("matches {}", quoted(&query)));
        output::tell(format_args!("Nothing {outcome}. The journal is {}.", boop.workspace.memory.places.journal));
    } else if recalled.entries.len() < recalled.total {
        output::tell(format_args!("{} of {}; --limit shows more.", recalled.entries.len(), recalled.total));
    }
    Ok(())
}

fn own_title(entry: &ContextDocument) -> Option<String> {
    is_own_title(&entry.title, &entry.text).then(|| entry.title.replace('\n', " "))
}

fn show(entry: &ContextDocument) -> Result<()> {
    let caption = style(printable(&results::caption(entry)));
    output::styled_line(if entry.changed.is_empty() { caption.dim() } else { caption.yellow() })?;
    let text = own_title(entry).map_or_else(|| entry.text.clone(), |title| format!("{title}\n{}", entry.text));
    output::line(format_args!("  {}", text.replace('\n', "\n  ")))?;
    for change in &entry.changes {
        match change.lines {
            Some([first, _]) => {
                output::line(format_args!(
                    "  {}:{first} now has:\n  | {}",
                    change.id,
                    change.text.replace('\n', "\n  | ")
                ))?;
            }
            None => output::line(format_args!("  What it rested on in {} is gone.", change.id))?,
        }
    }
    output::line("")
}

/// The text is quoted, so that no heading or open fence in it can take in the entries that follow.
fn export(entry: &ContextDocument) -> Result<()> {
    let title = own_title(entry).unwrap_or_else(|| entry.id.replace('\n', " "));
    output::line(format_args!("## {title}\n\n{}\n\n> {}\n", results::caption(entry), entry.text.replace('\n', "\n> ")))
}
