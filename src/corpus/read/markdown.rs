//! Markdown files, and their front matter.

use std::path::Path;

use serde_json::{Map, Value};

use super::parsed::Parsed;
use crate::{document::markdown, text::Warnings};

pub fn read(path: &Path, text: String, warnings: &mut Warnings) -> Parsed {
    let mut parsed = Parsed::default();
    let mut body_start = 0;
    if let Some((yaml, end)) = front_matter(&text) {
        match parse_front_matter(yaml) {
            Ok(Some(keys)) => {
                parsed.metadata = keys;
                body_start = end;
            }
            Ok(None) => {}
            Err(reason) => {
                warnings.push(format!("{}: the front matter is left out: {reason}", path.display()));
                parsed.has_broken_front_matter = true;
                body_start = end;
            }
        }
    }
    if body_start == 0 && resembles_front_matter(&text) {
        let form = "it must start on the first line, be `key: value` lines, and end with ---";
        warnings.push(format!("{}: the front matter is read as text: {form}", path.display()));
        parsed.has_broken_front_matter = true;
    }
    Parsed { outline: markdown::outline(&text, body_start), text, ..parsed }
}

/// The YAML between the `---` lines that open `text`, and the offset of what follows them.
fn front_matter(text: &str) -> Option<(&str, usize)> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut end = start;
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((&text[start..end], end + line.len()));
        }
        end += line.len();
    }
    None
}

/// A rule, then something like a key.
fn resembles_front_matter(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.next() == Some("---")
        && lines.next().and_then(|line| line.split_once(':')).is_some_and(|(key, _)| !key.contains(' '))
}

/// `None` for prose between two rules, which only looks like front matter.
fn parse_front_matter(yaml: &str) -> Result<Option<Map<String, Value>>, String> {
    // The blank line stands for the opening `---`, so that an error's line number is the file's.
    Ok(match crate::text::parse_yaml(&format!("\n{yaml}"))? {
        Value::Object(mut keys) => {
            keys.retain(|_, value| !value.is_null());
            Some(keys)
        }
        Value::Null if yaml.trim().is_empty() => Some(Map::new()),
        _ => None,
    })
}
