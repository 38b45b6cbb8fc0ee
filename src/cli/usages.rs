use anyhow::Result;
use serde_json::json;

use super::{call::call, output, results};
use crate::{
    Boop,
    config::Flags,
    navigation::{Lines, Usages},
    workspace::RunMode,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A name, Owner.name, or any exact text. Put -- before a text that starts with a dash
    symbol: String,
    /// The file of the definition, among namesakes
    #[arg(long, value_name = "FILE")]
    defined_in: Option<String>,
    /// Only look in this folder, file or glob
    #[arg(long)]
    path: Option<String>,
    /// With 2 to 5, also list callers of callers, and tests
    #[arg(long, value_name = "STEPS")]
    depth: Option<usize>,
    /// List less: code, without mentions; callers, by name; tests that reach it at any depth; subtypes or overrides
    #[arg(long, value_parser = ["code", "callers", "tests", "subtypes"])]
    only: Option<String>,
    /// Go on where an earlier answer stopped
    #[arg(long, value_name = "N")]
    offset: Option<usize>,
    /// Size limit of the answer [default: 2000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// Print the tool's answer as it is
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { symbol, defined_in, path, depth, only, offset, max_tokens, json, flags } = arguments;
    let boop = Boop::new(flags, RunMode::Command)?;
    let given = json!({
        "symbol": symbol, "defined_in": defined_in, "path": path, "depth": depth, "only": only,
        "offset": offset, "max_tokens": max_tokens,
    });
    let answer = call(&boop, "usages", given)?;
    if *json {
        return output::json(&answer);
    }
    let found: Usages = serde_json::from_str(&answer)?;
    for definition in &found.definitions {
        let [first, last] = definition.lines;
        output::line(format_args!("{} is defined in {}:{first}-{last}", definition.heading, definition.id))?;
    }
    if let Some(reached_by) = found.reached_by.as_ref().filter(|files| !files.is_empty()) {
        output::line("\nReached by")?;
        for (id, headings) in reached_by {
            let names = headings.iter().map(|heading| if heading.is_empty() { "(top level)" } else { heading });
            output::line(format_args!("{id}: {}", Vec::from_iter(names).join(", ")))?;
        }
    }
    list("Uses", &found.uses)?;
    list("Possible uses", &found.possible)?;
    list("Mentions", &found.mentions)?;
    let counts = found.counts;
    output::line(format_args!(
        "\nLines in all: uses {}, possible {}, mentions {}, namesakes (not listed) {}",
        counts.uses, counts.possible, counts.mentions, counts.others
    ))?;
    if let Some(left) = found.unfollowed {
        output::line(format_args!("Not followed further: callers {}, possible uses {}", left.callers, left.possible))?;
    }
    if let Some(offset) = found.next_offset {
        output::line(format_args!("There is more: add --offset {offset}, or raise --max-tokens"))?;
    }
    results::suggest(&found.did_you_mean);
    found.gaps.iter().for_each(output::tell);
    Ok(())
}

fn list(title: &str, lines: &Lines) -> Result<()> {
    if !lines.is_empty() {
        output::line(format_args!("\n{title}"))?;
    }
    for (id, rows) in lines {
        output::line(id)?;
        for (number, heading, text) in rows {
            let place = if heading.is_empty() { String::new() } else { format!(" {heading}") };
            output::line(format_args!("  {number}{place}: {text}"))?;
        }
    }
    Ok(())
}
