//! The outline of Markdown, which records and graph nodes may hold as well as files.

use std::path::Path;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::outline::{Heading, Outline, WrittenLink};

pub fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdx", "mdown", "mkd"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The outline of `text[start..]`, with offsets into `text`.
pub fn outline(text: &str, start: usize) -> Outline {
    let mut outline = Outline { body_start: start, ..Outline::default() };
    let mut in_heading = false;
    let options = Options::ENABLE_WIKILINKS | Options::ENABLE_FOOTNOTES;
    for (event, span) in Parser::new_ext(&text[start..], options).into_offset_iter() {
        let span = start + span.start..start + span.end;
        match (event, outline.headings.last_mut().filter(|_| in_heading)) {
            (Event::Start(Tag::Heading { .. }), _) => {
                let line_start = text[..span.start].rfind('\n').map_or(0, |at| at + 1).max(start);
                outline.headings.push(Heading { span: line_start..span.end, text: String::new() });
                in_heading = true;
            }
            (Event::Text(words) | Event::Code(words), Some(heading)) => heading.text.push_str(&words),
            (Event::SoftBreak, Some(heading)) => heading.text.push(' '),
            (Event::End(TagEnd::Heading(_)), Some(heading)) => {
                heading.text = crate::text::shorten(without_anchor(heading.text.trim()), 200);
                in_heading = false;
            }
            (Event::Start(Tag::CodeBlock(_)), _) => outline.code_blocks.push(span),
            (Event::Start(Tag::Link { link_type, dest_url, .. }), _) => {
                let is_wiki = matches!(link_type, LinkType::WikiLink { .. });
                outline.links.push(WrittenLink { span, target: dest_url.into_string(), is_wiki });
            }
            _ => {}
        }
    }
    outline
}

/// Most records are plain prose, which need not be parsed to learn that it has no structure.
pub fn outline_if_marked_up(text: &str) -> Outline {
    let is_marked_up = memchr::memchr3(b'#', b'`', b'[', text.as_bytes()).is_some();
    if is_marked_up { outline(text, 0) } else { Outline::default() }
}

/// `{#anchor}` is markup, but the `{id}` of `GET /users/{id}` is not.
fn without_anchor(heading: &str) -> &str {
    let split = heading.strip_suffix('}').and_then(|rest| rest.rsplit_once("{#"));
    split.map_or(heading, |(words, _)| words.trim_end())
}
