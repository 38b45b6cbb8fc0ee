//! Chooses and reads the part of a document that a URL asks for.

use std::ops::Range;

use serde_json::json;

use crate::{
    contracts::{CallError, Excerpt, MAX_TOKENS},
    site::visit::Visit,
    support::text::count_newlines,
    tools::client::read_on,
};

const WINDOW_LINES: usize = 400;
/// How many lines are shown above those that are cited.
const LEAD_LINES: usize = 30;
/// Likewise, within one long line. So many characters of any script fit in a window, with room to spare.
pub const LEAD_COLUMNS: usize = 6000;

/// A line and a column, both from 1.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Place(usize, usize);

pub struct Window {
    pub excerpt: Excerpt,
    /// The column at which the first line starts.
    pub column: usize,
    /// It starts where the document does, or its page if it has pages.
    pub is_at_start: bool,
}

impl Window {
    /// A document that `has_pages` is shown a page at a time.
    pub fn of(visit: &Visit, has_pages: bool) -> Result<Self, CallError> {
        let address = &visit.address;
        let first = address.number("first").unwrap_or(1);
        let page = match address.number("page") {
            None if has_pages => {
                Self::read(visit, None, Place(first, 1), Some(first + 1))?.excerpt.page.map(|page| page as usize)
            }
            page => page,
        };
        if let Some(line) = address.number("from") {
            return Self::starting(visit, page, Place(line, address.number("column").unwrap_or(1)));
        }
        if let Some(line) = address.number("before").filter(|&line| line > 1) {
            return Self::ending_before(visit, line);
        }
        let Place(line, column) = place_of_quote(visit, first)?.unwrap_or(Place(first, 1));
        let lead_line = if page.is_some() { 1 } else { line.saturating_sub(LEAD_LINES).max(1) };
        let window = Self::starting(visit, page, Place(lead_line, 1))?;
        let Excerpt { next_line, next_column, .. } = window.excerpt;
        let end_of_quote = Place(line, column + address.get("quote").len());
        // Long lines may have used up the budget before the cited place.
        if next_line.is_some_and(|next| Place(next, next_column.unwrap_or(1)) <= end_of_quote) {
            return Self::starting(visit, page, Place(line, column.saturating_sub(LEAD_COLUMNS).max(1)));
        }
        Ok(window)
    }

    fn starting(visit: &Visit, page: Option<usize>, start: Place) -> Result<Self, CallError> {
        Self::read(visit, page, start, page.is_none().then_some(start.0 + WINDOW_LINES))
    }

    /// As many of the lines before `end` as fit, so that none between the two is skipped.
    fn ending_before(visit: &Visit, end: usize) -> Result<Self, CallError> {
        let mut start = Place(end.saturating_sub(WINDOW_LINES).max(1), 1);
        loop {
            let window = Self::read(visit, None, start, Some(end))?;
            match (window.excerpt.next_line, window.excerpt.next_column) {
                (Some(next), _) if next < end && start.0 + 1 < end => start.0 = (start.0 + end - next).min(end - 1),
                // The last line alone is longer than a window.
                (Some(next), Some(column)) if next < end => start = Place(next, column),
                _ => return Ok(window),
            }
        }
    }

    /// Reads from `start` up to the line before `end`, or to the end of the `page`.
    fn read(visit: &Visit, page: Option<usize>, start: Place, end: Option<usize>) -> Result<Self, CallError> {
        let Place(line, column) = start;
        let arguments = json!({
            "id": visit.address.get("id"), "page": page, "from_line": line, "from_column": column,
            "to_line": end, "max_tokens": MAX_TOKENS,
        });
        let mut excerpt: Excerpt = visit.call("read", arguments)?;
        // The line `end` was read only to learn whether there is one.
        if Some(excerpt.lines[1]) == end {
            excerpt.text.truncate(excerpt.text.rfind('\n').unwrap_or(0));
            excerpt.next_line = end;
            excerpt.lines[1] -= 1;
        }
        Ok(Self { excerpt, column, is_at_start: start == Place(1, 1) })
    }

    /// Where in the window's text `quote` first stands, at or after the line `first`.
    pub fn find(&self, quote: &str, first: usize) -> Option<Range<usize>> {
        let Excerpt { text, lines, .. } = &self.excerpt;
        let from: usize = text.split_inclusive('\n').take(first.saturating_sub(lines[0])).map(str::len).sum();
        let start = from + text[from..].find(quote).filter(|_| !quote.is_empty())?;
        Some(start..start + quote.len())
    }
}

/// Finds the URL's `quote`, at or after the line `first`. A record has no lines to cite, and one line may be very long.
fn place_of_quote(visit: &Visit, first: usize) -> Result<Option<Place>, CallError> {
    let address = &visit.address;
    if !address.has("quote") {
        return Ok(None);
    }
    let quote = address.get("quote");
    let last = address.number("last").unwrap_or(usize::MAX);
    let read = read_on(visit.host, address.get("id"), first, |read| read.lines[1] > last || read.text.contains(quote))?;
    let place = read.text.split_once(quote).map(|(before, _)| {
        let in_line = before.rsplit('\n').next().unwrap_or_default();
        Place(first + count_newlines(before) as usize, 1 + in_line.chars().count())
    });
    Ok(place)
}
