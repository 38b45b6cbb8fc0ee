//! Prints search results for a person to read.

use std::{
    collections::BTreeMap,
    fmt::Write as _,
    io::{self, Write},
};

use anyhow::Result;
use console::style;

use super::output::tell;
use crate::{
    Boop,
    contracts::{ContextDocument, Kind},
    memory::is_own_title,
    retrieval::{focus, matching_spans},
    support::text::{first_chars, printable, stretch_around},
    tools::client::citation,
};

/// Returns a one-line citation of a result. For a memory, a report or a commit it adds the author, date, status and flags.
pub fn caption(result: &ContextDocument) -> String {
    let mut parts = vec![citation(result)];
    if matches!(result.kind, Kind::Memory | Kind::Report | Kind::Commit) {
        let facts = [
            ("", if result.observation { "observation".into() } else { String::new() }),
            ("", result.category.clone()),
            ("by ", result.author.clone()),
            ("", first_chars(&result.date, 10).to_owned()),
            ("status ", result.status.clone()),
            ("", if result.pinned { "pinned".into() } else { String::new() }),
            ("", if result.personal { "personal".into() } else { String::new() }),
            ("about ", a_few(&result.about)),
            ("IN CONFLICT with ", a_few(&result.conflicts)),
            ("changing ", a_few(&result.files)),
            ("MAY BE OUT OF DATE after a change to ", a_few(&changed_places(result))),
        ];
        parts.extend(
            facts.iter().filter(|(_, value)| !value.is_empty()).map(|(label, value)| format!("{label}{value}")),
        );
    }
    parts.join(", ").replace('\n', " ")
}

/// The documents that a memory is flagged for, each with the lines of its first change if those are known.
fn changed_places(memory: &ContextDocument) -> Vec<String> {
    let place =
        |id: &String| match memory.changes.iter().find(|change| change.id == *id).and_then(|change| change.lines) {
            Some([first, last]) => format!("{id}:{first}-{last}"),
            None => id.clone(),
        };
    memory.changed.iter().map(place).collect()
}

fn a_few(ids: &[String]) -> String {
    match ids {
        [first, _, _, ..] => format!("{first} and {} more", ids.len() - 1),
        _ => ids.join(" and "),
    }
}

/// Lists results with their matches highlighted, each cut to about `most_bytes` if that is given.
pub fn documents(boop: &Boop, query: &str, documents: &[ContextDocument], most_bytes: Option<usize>) -> Result<()> {
    let analyzer = &boop.workspace.analyzer;
    let mut out = io::stdout().lock();
    for (rank, document) in (1..).zip(documents) {
        let ContextDocument { title, heading, text, score, .. } = document;
        let is_untitled = matches!(document.kind, Kind::Memory | Kind::Report) && !is_own_title(title, text);
        let title = if is_untitled { &format!("{:?}", document.kind) } else { title };
        let heading = Some(heading).filter(|heading| !heading.is_empty() && *heading != title);
        let name = heading.map_or_else(|| title.clone(), |heading| format!("{title} › {heading}"));
        let place = caption(document);
        let via = document.via.as_ref().map(|via| format!(", via {via}")).unwrap_or_default();
        let one_line = |text: &str| printable(text).replace('\n', " ");
        writeln!(
            out,
            "{rank}. {}  {}",
            style(one_line(&name)).bold(),
            style(one_line(&format!("{place} (score {score}{via})"))).dim()
        )?;

        let range = most_bytes.map_or(0..text.len(), |most| {
            stretch_around(text, focus(analyzer, query, text), |part| part.len() <= most)
        });
        let part = &text[range.clone()];
        if !document.columns.is_empty() && !part.contains(&document.columns) {
            writeln!(out, "   {}", style(one_line(&document.columns)).dim())?;
        }
        let mut shown = String::from(if range.start > 0 { "…" } else { "" });
        let mut done = 0;
        for span in matching_spans(analyzer, query, part) {
            let word = style(printable(&part[span.clone()])).yellow().bold();
            write!(shown, "{}{word}", printable(&part[done..span.start]))?;
            done = span.end;
        }
        write!(shown, "{}{}", printable(&part[done..]), if range.end < text.len() { "…" } else { "" })?;
        for text_line in shown.lines().filter(|text_line| most_bytes.is_none() || !text_line.trim().is_empty()) {
            writeln!(out, "   {text_line}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Explains on stderr why there are few results: unmatched words, a broken source, or nothing to search.
pub fn remarks(boop: &Boop, is_empty: bool, unmatched: &[String], gaps: &[String]) {
    let health = boop.health();
    if health.has_problem {
        for problem in boop.status().problems {
            tell(format_args!("Problem: {problem}"));
        }
    } else {
        for gap in gaps {
            tell(gap);
        }
    }
    if !boop.workspace.settings.has_something_to_search() && is_empty {
        tell("Add one with --corpus PATH; `boop status` says more.");
        return;
    }
    if is_empty && gaps.is_empty() && health.documents == 0 && boop.workspace.settings.snapshot.is_none() {
        tell("The corpus has no documents; `boop status --files` says why.");
    }
    if !unmatched.is_empty() {
        tell(format_args!("Words that no text has: {}", unmatched.join(", ")));
    }
    if is_empty {
        tell("No results. Try other words, or fewer filters.");
    }
}

pub fn suggest(did_you_mean: &BTreeMap<String, String>) {
    for (word, near) in did_you_mean {
        tell(format_args!("For {word}, did you mean {near}?"));
    }
}
