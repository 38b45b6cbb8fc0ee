use std::io;

use anyhow::{Context, Result};
use serde_json::Value;

use super::output;
use crate::{Boop, config::Flags, contracts::McpHost, workspace::RunMode};

#[derive(clap::Args)]
pub struct Arguments {
    tool: String,
    /// The tool's arguments as a JSON object, or - to read them from stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    json: String,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let json = if arguments.json == "-" { io::read_to_string(io::stdin())? } else { arguments.json.clone() };
    let given = crate::support::json::parse(&json)
        .context(r#"the arguments must be one JSON object, such as '{"query": "words"}'"#)?;
    output::json(&call(&Boop::new(&arguments.flags, RunMode::Command)?, &arguments.tool, given)?)
}

/// Calls a tool, with a progress bar if it has to wait for indexing.
pub fn call(boop: &Boop, tool: &str, arguments: Value) -> Result<String> {
    Ok(output::with_progress(boop, || boop.call(tool, arguments))?)
}
