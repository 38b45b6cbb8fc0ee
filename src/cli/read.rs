use anyhow::Result;
use serde_json::{Value, json};

use super::{call::call, output};
use crate::{
    Boop,
    config::Flags,
    contracts::Excerpt,
    navigation::{FolderMap, OutlineAnswer},
    workspace::RunMode,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A document's id or path, a folder for its map, or . for a map of everything
    id: String,
    /// Only this definition or section
    #[arg(long, value_name = "NAME")]
    symbol: Option<String>,
    /// List the signatures or headings, with their lines
    #[arg(long)]
    outline: bool,
    /// Start at this line
    #[arg(long, value_name = "N")]
    from_line: Option<usize>,
    /// End at this line
    #[arg(long, value_name = "N")]
    to_line: Option<usize>,
    /// Go on within a line that was too long
    #[arg(long, value_name = "N")]
    from_column: Option<usize>,
    /// Only this page of a PDF
    #[arg(long, value_name = "N")]
    page: Option<u32>,
    /// Size limit of the answer [default: 4000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// Print the tool's answer as it is
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { id, symbol, outline, from_line, to_line, from_column, page, max_tokens, json, flags } = arguments;
    let given = json!({
        "id": id, "symbol": symbol, "outline": outline, "from_line": from_line, "to_line": to_line,
        "from_column": from_column, "page": page, "max_tokens": max_tokens,
    });
    let answer = call(&Boop::new(flags, RunMode::Command)?, "read", given)?;
    if *json {
        return output::json(&answer);
    }
    let answer: Value = serde_json::from_str(&answer)?;
    match (answer.get("map"), answer.get("outline")) {
        (Some(_), _) => print_map(&serde_json::from_value(answer)?),
        (_, Some(_)) => print_outline(&serde_json::from_value(answer)?),
        _ => print_excerpt(&serde_json::from_value(answer)?),
    }
}

fn print_map(folder: &FolderMap) -> Result<()> {
    for (id, summary) in &folder.map {
        output::line(format!("{id}  {summary}").trim_end())?;
    }
    if let Some(line) = folder.next_line {
        output::line(format_args!("There is more: read one of the folders, or add --from-line {line}"))?;
    }
    folder.gaps.iter().for_each(output::tell);
    Ok(())
}

fn print_outline(answer: &OutlineAnswer) -> Result<()> {
    print_place(&answer.id, answer.lines, answer.stale)?;
    let mut open = Vec::new();
    for (first, last, text) in &answer.outline {
        while open.pop_if(|end| *end < *last).is_some() {}
        output::line(format_args!("{}{first}-{last} {text}", "  ".repeat(open.len())))?;
        open.push(*last);
    }
    if answer.truncated {
        output::line("Some are left out: raise --max-tokens, or give --symbol")?;
    }
    answer.gaps.iter().for_each(output::tell);
    Ok(())
}

fn print_excerpt(excerpt: &Excerpt) -> Result<()> {
    print_place(&excerpt.id, excerpt.lines, excerpt.stale)?;
    output::line(&excerpt.text)?;
    if let Some(line) = excerpt.next_line {
        let column = excerpt.next_column.map(|column| format!(" --from-column {column}")).unwrap_or_default();
        output::line(format_args!("There is more: add --from-line {line}{column}"))?;
    }
    Ok(())
}

fn print_place(id: &str, [first, last]: [usize; 2], is_stale: bool) -> Result<()> {
    output::line(format_args!("{id}:{first}-{last}{}", if is_stale { " (an older copy)" } else { "" }))
}
