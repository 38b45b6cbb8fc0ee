//! A document's definitions or headings, with links to their lines and usages.

use maud::{Markup, html};
use serde_json::json;

use crate::{
    contracts::{Excerpt, MAX_TOKENS},
    navigation::OutlineAnswer,
    site::{address::PageAddress, parts::warnings, visit::Visit},
    support::text::first_chars,
};

/// The style sheet indents this many levels.
const MAX_DEPTH: usize = 3;

#[derive(Default)]
pub struct Outline {
    answer: OutlineAnswer,
    /// The whole is too long, so this covers only the lines that are shown.
    is_partial: bool,
}

impl Outline {
    /// A document whose outline cannot be had is still worth showing, so a failure gives an empty one.
    pub fn of(visit: &Visit, shown: &Excerpt) -> Self {
        let read = |lines: Option<[usize; 2]>| {
            let (first, last) = lines.map(Into::<(usize, usize)>::into).unzip();
            let arguments = json!({"id": shown.id, "outline": true, "names": true, "from_line": first, "to_line": last, "max_tokens": MAX_TOKENS});
            visit.call::<OutlineAnswer>("read", arguments).unwrap_or_default()
        };
        match read(None) {
            whole if whole.truncated => Self { answer: read(Some(shown.lines)), is_partial: true },
            whole => Self { answer: whole, is_partial: false },
        }
    }

    /// Each row's lines and text, and the page of its usages if it defines a symbol.
    fn rows(&self) -> impl Iterator<Item = ([usize; 2], &str, Option<PageAddress>)> {
        let OutlineAnswer { id, outline, names, .. } = &self.answer;
        outline.iter().enumerate().map(|(row, (first, last, text))| {
            let name = names.get(row).filter(|name| !name.is_empty());
            ([*first, *last], text.as_str(), name.map(|name| PageAddress::usages(name, id)))
        })
    }

    /// The line of each signature that `shown` has, and the page of its usages. A definition starts at its comments.
    pub fn signature_lines(&self, shown: &Excerpt) -> Vec<(usize, PageAddress)> {
        let texts: Vec<_> = shown.text.split('\n').collect();
        let line_of = |([first, last], signature, usages): ([usize; 2], &str, Option<PageAddress>)| {
            let start = first_chars(signature.split('(').next()?, 24);
            let has_it = |line: &usize| texts.get(line - shown.lines[0]).is_some_and(|text| text.contains(start));
            let mut lines = first.max(shown.lines[0])..=last.min(shown.lines[1]);
            lines.find(has_it).or(Some(first)).zip(usages)
        };
        self.rows().filter_map(line_of).collect()
    }

    pub fn list(&self) -> Markup {
        let mut open_until = Vec::new();
        let mut depth_of = |last: usize| {
            while open_until.pop_if(|end| *end < last).is_some() {}
            open_until.push(last);
            (open_until.len() - 1).min(MAX_DEPTH)
        };
        html! {
            @if !self.answer.outline.is_empty() {
                h2.overline { @if self.is_partial { "Outline of these lines" } @else { "Outline" } }
                (warnings(&self.answer.gaps))
                ol.plain.outline {
                    @for (lines, text, usages) in self.rows() {
                        li.(format!("depth-{}", depth_of(lines[1]))) {
                            a href=(PageAddress::document(&self.answer.id).citing(Some(lines))) title=(text) { (text) }
                            @if let Some(usages) = usages { a.usages href=(usages) { "usages" } }
                        }
                    }
                }
            }
        }
    }
}
