//! Builds the outline of Markdown text, from a file, a record or a graph node.

use std::{ops::Range, path::Path};

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use unicode_normalization::char::is_combining_mark;

use super::outline::{Outline, Section, Table, WrittenLink};
use crate::support::text::shorten;

/// Each section copies its ancestor headings. The copies may total the text's length plus this many bytes.
const MAX_ANCESTOR_BYTES: usize = 64 << 10;

pub fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdx", "mdown", "mkd"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The outline of `text[start..]`, with offsets into `text`.
pub fn outline(text: &str, start: usize) -> Outline {
    let mut outline = Outline { body_start: start, ..Outline::default() };
    let mut open_headings = Vec::<(HeadingLevel, String)>::new();
    let mut in_heading = false;
    let mut ancestor_bytes = 0;
    let mut list_depth = 0u16;
    // The range of the current code block, link or image, inside which `#` does not start a tag.
    let mut literal = 0..0;
    // Look back at most 200 bytes for the line's start. A longer prefix is something else, such as a run of `>`.
    let line_start = |at: usize| {
        let near = text.floor_char_boundary(at.saturating_sub(200)).max(start);
        text[near..at].rfind('\n').map_or(if near == start { start } else { at }, |length| near + length + 1)
    };
    let options = Options::ENABLE_WIKILINKS | Options::ENABLE_FOOTNOTES | Options::ENABLE_TABLES;
    for (event, span) in Parser::new_ext(&text[start..], options).into_offset_iter() {
        let span = start + span.start..start + span.end;
        if matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::List(_) | Tag::Table(_)))
            && outline.units.last().is_none_or(|outer| outer.end <= span.start)
        {
            outline.units.push(span.start..span.start + text[span.clone()].trim_end().len());
        }
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Link { .. } | Tag::Image { .. }) if span.end > literal.end => {
                literal = span.clone()
            }
            Event::Text(_) if !literal.contains(&span.start) => {
                outline.tags.extend(tags_in(text, span.clone()).map(String::from))
            }
            _ => {}
        }
        match (event, outline.sections.last_mut().filter(|_| in_heading)) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                open_headings.retain(|(open, _)| *open < level);
                let lines = open_headings.iter().flat_map(|(_, heading)| [heading, "\n"]);
                let ancestors: String =
                    lines.take_while(|_| ancestor_bytes < MAX_ANCESTOR_BYTES + text.len()).collect();
                ancestor_bytes += ancestors.len();
                let start = line_start(span.start);
                outline.sections.push(Section {
                    start,
                    heading_len: span.end - start,
                    ancestors,
                    ..Section::default()
                });
                in_heading = true;
            }
            (Event::Text(words) | Event::Code(words), Some(section)) => section.heading.push_str(&words),
            (Event::SoftBreak, Some(section)) => section.heading.push(' '),
            (Event::End(TagEnd::Heading(level)), Some(section)) => {
                section.heading = shorten(without_anchor(section.heading.trim()), 200);
                open_headings.push((level, section.heading.clone()));
                in_heading = false;
            }
            (Event::Start(Tag::List(_)), _) => list_depth = list_depth.saturating_add(1),
            (Event::End(TagEnd::List(_)), _) => list_depth = list_depth.saturating_sub(1),
            (Event::Start(Tag::Item), _) => outline.breaks.push((line_start(span.start), list_depth)),
            (Event::Start(Tag::Table(_)), _) => {
                outline.tables.push(Table::new(text, line_start(span.start)..span.end, &['|']));
            }
            (Event::Start(Tag::Link { link_type, dest_url, .. }), _) => {
                let is_wiki = matches!(link_type, LinkType::WikiLink { .. });
                outline.links.push(WrittenLink { span, target: dest_url.into_string(), is_wiki });
            }
            (Event::Start(Tag::Image { link_type: LinkType::WikiLink { .. }, dest_url, .. }), _) => {
                outline.links.push(WrittenLink { span, target: dest_url.into_string(), is_wiki: true });
            }
            _ => {}
        }
    }
    outline
}

/// Returns the tags that start in `span`. As in Obsidian, a tag follows white space. Numbers and colours are not tags.
fn tags_in(text: &str, span: Range<usize>) -> impl Iterator<Item = &str> {
    let signs = text[span.clone()].match_indices('#').map(move |(at, _)| span.start + at);
    signs.filter(|&at| text[..at].chars().next_back().is_none_or(char::is_whitespace)).filter_map(|at| {
        let is_in_tag = |c: char| c.is_alphanumeric() || is_combining_mark(c) || matches!(c, '_' | '-' | '/');
        let tag = text[at + 1..].split(|c| !is_in_tag(c)).next()?.trim_end_matches(['-', '/']);
        let is_colour = tag.len() == 6 && tag.chars().all(|c| c.is_ascii_hexdigit()) && tag.contains(char::is_numeric);
        (tag.contains(char::is_alphabetic) && !is_colour).then_some(tag)
    })
}

/// Returns the outline of `text`, but skips the parse if `text` has no sign of markup, like most records.
pub fn outline_if_marked_up(text: &str) -> Outline {
    let is_marked_up = memchr::memchr3(b'#', b'`', b'[', text.as_bytes()).is_some()
        || text.len() > super::passages::MAX_CHARS && text.contains('\n');
    if is_marked_up { outline(text, 0) } else { Outline::default() }
}

/// Strips a trailing `{#anchor}` from a heading, but keeps other braces, as in `GET /users/{id}`.
fn without_anchor(heading: &str) -> &str {
    let split = heading.strip_suffix('}').and_then(|rest| rest.rsplit_once("{#"));
    split.map_or(heading, |(words, _)| words.trim_end())
}
