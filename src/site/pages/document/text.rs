//! A window's lines, and the buttons that lead to the lines before and after.

use maud::{Markup, html};

use super::{
    outline::Outline,
    window::{LEAD_COLUMNS, Window},
};
use crate::{
    contracts::Excerpt,
    site::{address::PageAddress, parts::number},
};

/// The bytes from which a line is too long to show a place by itself.
const LONG_LINE: usize = 500;

/// Renders the lines. Those that the URL cites stand out, or else the words that it quotes.
pub fn lines(address: &PageAddress, window: &Window, outline: &Outline) -> Markup {
    let Excerpt { text, lines: [start, _], .. } = &window.excerpt;
    let first = address.number("first");
    let is_cited = |line| first.is_some_and(|first| (first..=address.number("last").unwrap_or(first)).contains(&line));
    let quote = window.find(address.get("quote"), first.unwrap_or(1));
    let signatures = outline.signature_lines(&window.excerpt);
    let with_offsets =
        text.split('\n').scan(0, |end, line| Some((std::mem::replace(end, *end + line.len() + 1), line)));
    html! {
        .card.lines {
            @for (line, (offset, text)) in (*start..).zip(with_offsets) {
                @let text = text.trim_end_matches('\r');
                @let [from, to] = quote.as_ref().map_or([0; 2], |quote| [quote.start, quote.end]).map(|at| at.saturating_sub(offset).min(text.len()));
                @let starts_quote = quote.as_ref().is_some_and(|quote| quote.start == offset + from);
                div.cited[is_cited(line)] id=[(quote.is_none() && Some(line) == first).then_some("cited")] data-line=(line) {
                    span {
                        (text[..from])
                        @if from < to { span.quoted[!is_cited(line) || text.len() > LONG_LINE] id=[starts_quote.then_some("cited")] { (text[from..to]) } }
                        (text[to..])
                    }
                    @if let Some((_, usages)) = signatures.iter().find(|(at, _)| *at == line) { a.usages href=(usages) { "usages" } }
                }
            }
        }
    }
}

pub fn pager(address: &PageAddress, window: &Window) -> Markup {
    let Window { excerpt, column, is_at_start } = window;
    let [first, last] = excerpt.lines;
    let here = ["from", "column", "before", "quote", "done"]
        .into_iter()
        .fold(address.clone(), |here, name| here.with(name, ""));
    let from = |line: usize, column: usize| here.with("from", line).with("column", column);
    let later = excerpt.next_line.map(|line| from(line, excerpt.next_column.unwrap_or(1)));
    let earlier = match column {
        1 => format!("{}#end", here.with("before", first)),
        _ => from(first, column.saturating_sub(LEAD_COLUMNS).max(1)).to_string(),
    };
    html! {
        @if let Some(pages) = excerpt.pages {
            @let page = address.number("page").or(excerpt.page.map(|page| page as usize)).unwrap_or(1);
            (page_form(&excerpt.id, page, pages as usize, html! {
                @if !is_at_start { a.button href=(PageAddress::document(&excerpt.id).with("page", page)) { "Start of this page" } }
                @if let Some(later) = later { a.button href=(later.with("page", page)) { "More of this page" } }
            }))
        } @else if !is_at_start || later.is_some() {
            p.pager {
                @if !is_at_start { a.button href=(earlier) rel="prev" { "Earlier" } }
                span {
                    @if first == last { "Line " (number(first)) } @else { "Lines " (number(first)) " to " (number(last)) }
                    @if *column > 1 { ", from character " (number(*column)) }
                }
                @if let Some(later) = later { a.button href=(later) rel="next" { "Later" } }
            }
        }
    }
}

/// The way on from a place that the document does not have. `start` is its first line.
pub fn way_out(address: &PageAddress, start: &Excerpt) -> Markup {
    match start.pages {
        Some(pages) => page_form(&start.id, address.number("page").unwrap_or(1), pages as usize, html! {}),
        None => html! { p.pager { a.button href=(PageAddress::document(&start.id)) { "Open it at the start" } } },
    }
}

fn page_form(id: &str, page: usize, pages: usize, within_page: Markup) -> Markup {
    let address = |page: usize| PageAddress::document(id).with("page", page);
    html! {
        form.pager action="document" autocomplete="off" {
            input type="hidden" name="id" value=(id);
            @if page > 1 { a.button href=(address((page - 1).min(pages))) rel="prev" { "Previous" } }
            label { "Page " input type="number" name="page" min="1" max=(pages) value=(page); " of " (pages) }
            (within_page)
            @if page < pages { a.button href=(address(page + 1)) rel="next" { "Next" } }
        }
    }
}
