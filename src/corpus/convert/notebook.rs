//! Jupyter notebooks.

use serde::Deserialize;
use serde_json::Value;

use super::{
    html,
    outcome::{Converted, Refusal},
};
use crate::{
    corpus::exported,
    support::{files, json, text::first_chars},
};

const MAX_OUTPUT_CHARS: usize = 1000;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    #[serde(default)]
    source: Value,
    #[serde(default)]
    outputs: Vec<Value>,
}

pub fn convert(bytes: &[u8]) -> Result<Converted, Refusal> {
    let json = exported::parse(&files::decode(bytes).0).map_err(Refusal::damaged)?;
    if json.get("worksheets").is_some() {
        return Err(Refusal::Other("it is in a format from before 2015. Save it again with Jupyter"));
    }
    let notebook: Notebook = serde_json::from_value(json).map_err(Refusal::damaged)?;
    let language = notebook.metadata["language_info"]["name"].as_str().unwrap_or_default();
    let mut parts = Vec::new();
    for cell in &notebook.cells {
        let source = joined(&cell.source);
        if cell.cell_type == "markdown" {
            parts.push(without_images(&source));
        } else {
            parts.push(fenced(language, &source));
        }
        parts.extend(cell.outputs.iter().map(|output| fenced("output", &shown(output))));
    }
    parts.retain(|part| !part.trim().is_empty());
    Ok(Converted { text: parts.join("\n\n") + "\n", ..Converted::default() })
}

/// Joins a notebook's text field, which is either a string or a list of lines.
fn joined(text: &Value) -> String {
    json::members(text).iter().filter_map(Value::as_str).collect::<String>().trim_end().replace("\r\n", "\n")
}

fn shown(output: &Value) -> String {
    let is_picture = output["data"].as_object().is_some_and(|data| data.keys().any(|kind| kind.starts_with("image/")));
    let plain = joined(&output["data"]["text/plain"]);
    let text = match output["output_type"].as_str() {
        Some("stream") => joined(&output["text"]),
        Some("error") => format!("{}: {}", joined(&output["ename"]), joined(&output["evalue"])),
        _ if is_picture => String::new(),
        _ if !output["data"]["text/markdown"].is_null() => joined(&output["data"]["text/markdown"]),
        _ if plain.starts_with("<IPython.") => html::fragment(&joined(&output["data"]["text/html"])),
        _ => plain,
    };
    // A progress bar redraws its line after each carriage return, so keep only the last version.
    let lines: Vec<_> = text.lines().filter_map(|line| line.rsplit('\r').next()).collect();
    let text = console::strip_ansi_codes(&lines.join("\n")).into_owned();
    if first_chars(&text, MAX_OUTPUT_CHARS).len() == text.len() {
        return text;
    }
    // Keep the end as well as the start, because a log ends with its result.
    let end = &text[text.ceil_char_boundary(text.len() - MAX_OUTPUT_CHARS / 2)..];
    format!("{}\n…\n{end}", first_chars(&text, MAX_OUTPUT_CHARS / 2))
}

pub fn fenced(language: &str, code: &str) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    if code.trim().is_empty() { String::new() } else { format!("{fence}{language}\n{code}\n{fence}") }
}

/// Removes the `data:` URLs of embedded images.
fn without_images(markdown: &str) -> String {
    let mut pieces = markdown.split("data:image/");
    let first = pieces.next().into_iter();
    first
        .chain(
            pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || ";,+/=-.".contains(c))),
        )
        .collect()
}
