use std::mem::take;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    schema::default,
    tool::{Call, Tool},
};
use crate::{
    contracts::BYTES_PER_TOKEN,
    retrieval::Reading,
    text::{count_newlines, first_chars, json_len, json_prefix, quoted},
};

pub fn tools() -> Vec<Tool> {
    vec![Tool::new(
        "read",
        "Open a result by its id. Gives the whole text or a range of lines, with its links and backlinks; go on from next_line.",
        read,
    )]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    id: String,
    #[serde(default = "default::<1>")]
    #[schemars(range(min = 1))]
    from_line: usize,
    #[schemars(range(min = 1))]
    to_line: Option<usize>,
    /// Only to go on from next_column.
    #[serde(default = "default::<1>")]
    #[schemars(range(min = 1))]
    from_column: usize,
    #[serde(default = "default::<4000>")]
    #[schemars(range(min = 200, max = 25_000))]
    max_tokens: usize,
}

#[derive(Default, Serialize)]
struct Page {
    id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    title: String,
    text: String,
    lines: [usize; 2],
    #[serde(skip_serializing_if = "String::is_empty")]
    path: String,
    #[serde(skip_serializing_if = "Map::is_empty")]
    metadata: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    backlinks: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_column: Option<usize>,
    /// Some of what is said about the text did not fit beside it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stale: bool,
}

fn read(call: &Call, arguments: Arguments) -> Result<Page> {
    page(call.view.read(&arguments.id)?, &arguments)
}

fn page(reading: Reading, arguments: &Arguments) -> Result<Page> {
    let &Arguments { ref id, from_line, to_line, from_column, max_tokens } = arguments;
    let Reading { title, text, path, metadata, links, backlinks, stale, .. } = reading;
    let line_count = 1 + count_newlines(text.strip_suffix('\n').unwrap_or(&text)) as usize;
    let last_line = to_line.unwrap_or(line_count).min(line_count);
    ensure!(from_line <= line_count, "`from_line` is {from_line}, but {} ends at line {line_count}", quoted(id));
    ensure!(from_line <= last_line, "`to_line` is before `from_line`");

    let mut breaks = memchr::memchr_iter(b'\n', text.as_bytes());
    let line_start = from_line.checked_sub(2).and_then(|before| breaks.nth(before)).map_or(0, |at| at + 1);
    let end = breaks.nth(last_line - from_line).unwrap_or(text.len());
    let first_line = text[line_start..end].split('\n').next().unwrap_or_default();
    let wanted = &text[line_start + first_chars(first_line, from_column - 1).len()..end];

    // The page is measured with the widest numbers that it could have.
    let budget = max_tokens * BYTES_PER_TOKEN;
    let mut page = Page {
        id: id.clone(),
        title,
        lines: [from_line, last_line],
        path,
        metadata,
        links,
        backlinks,
        stale,
        next_line: Some(last_line),
        next_column: Some(text.len() + from_column.min(text.len())),
        ..Page::default()
    };
    page.shrink_to(budget - json_len(wanted).min(budget / 2));
    let room = budget.saturating_sub(json_len(&page));
    ensure!(
        room >= 8 || wanted.len() * 6 <= room && room > 0,
        "`max_tokens` is too small for this id; give at least {}",
        json_len(&page)
    );

    let fitting = json_prefix(wanted, room);
    let whole_lines = if wanted[fitting.len()..].starts_with('\n') { Some(fitting.len()) } else { fitting.rfind('\n') };
    let shown = if fitting.len() == wanted.len() { wanted } else { &wanted[..whole_lines.unwrap_or(fitting.len())] };
    page.lines[1] = from_line + count_newlines(shown) as usize;
    (page.next_line, page.next_column) = match whole_lines {
        _ if shown.len() == wanted.len() => (None, None),
        Some(_) => (Some(page.lines[1] + 1), None),
        None => (Some(from_line), Some(from_column + shown.chars().count())),
    };
    page.text = shown.to_owned();
    Ok(page)
}

impl Page {
    /// Leaves out what is said about the text, the least useful first, until the rest takes at most `size` bytes.
    fn shrink_to(&mut self, size: usize) {
        if json_len(self) <= size {
            return;
        }
        self.truncated = true;
        let metadata = take(&mut self.metadata);
        let links = take(&mut self.links);
        let backlinks = take(&mut self.backlinks);
        if json_len(self) > size {
            self.path.clear();
        }
        let excess = json_len(self).saturating_sub(size);
        self.title = json_prefix(&self.title, (json_len(&self.title) - 2).saturating_sub(excess)).to_owned();
        let mut room = size.saturating_sub(json_len(self) + r#","metadata":{},"links":[],"backlinks":[]"#.len());
        let mut fits = |bytes: usize| {
            let does_fit = bytes <= room;
            if does_fit {
                room -= bytes;
            }
            does_fit
        };
        self.metadata = metadata.into_iter().filter(|entry| fits(json_len(entry))).collect();
        [self.links, self.backlinks] =
            [links, backlinks].map(|ids| ids.into_iter().filter(|id| fits(json_len(id) + 1)).collect());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn pages_fit_their_budget_and_add_up_to_the_text(
            lines in prop::collection::vec(("[a\"貘\u{1}]{0,3}", 0..500usize), 1..12),
            title in "[t\u{1}]{0,500}",
            max_tokens in 200..600usize,
        ) {
            let text = lines.iter().map(|(word, times)| word.repeat(*times)).collect::<Vec<_>>().join("\n") + "\n";
            let mut arguments = Arguments { id: "d".into(), from_line: 1, to_line: None, from_column: 1, max_tokens };
            let mut joined = String::new();
            loop {
                let metadata = Map::from_iter([("long".into(), title.clone().into()), ("short".into(), 1.into())]);
                let page = page(Reading { title: title.clone(), text: text.clone(), path: "/d".into(), metadata, links: vec!["link".into(); 99], ..Reading::default() }, &arguments).unwrap();
                prop_assert!(json_len(&page) <= max_tokens * 4);
                joined += &page.text;
                joined.extend(page.next_column.is_none().then_some('\n'));
                let Some(next_line) = page.next_line else { break };
                arguments.from_line = next_line;
                arguments.from_column = page.next_column.unwrap_or(1);
            }
            prop_assert_eq!(joined, text);
        }
    }
}
