//! A folder's map: what matters most in it, with a line on each.

use maud::html;
use serde_json::json;

use super::{health::FILE_LIST, usages::symbol_form};
use crate::{
    contracts::CallError,
    document::folders_of,
    navigation::FolderMap,
    site::{
        address::PageAddress,
        frame::Page,
        pager::onward,
        parts::{breadcrumbs, empty, warnings},
        visit::Visit,
    },
};

/// The first page is short, so that it has only what matters most.
const FIRST_PAGE_TOKENS: usize = 1200;
const PAGE_TOKENS: usize = 4000;

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let address = &visit.address;
    let budget = if address.has("from") { PAGE_TOKENS } else { FIRST_PAGE_TOKENS };
    let arguments = json!({"id": address.get("id"), "from_line": address.number("from"), "max_tokens": budget});
    let FolderMap { id, map, next_line, gaps, stale, .. } = visit.call("read", arguments)?;
    let is_everything = id == ".";
    let title = if is_everything { "Files" } else { &id };
    let body = html! {
        (symbol_form(&PageAddress::of("usages")))
        h1 { @if is_everything { (title) } @else { (breadcrumbs(&id)) } }
        p.meta {
            @if next_line.is_some() || address.has("from") { span { "Each page lists what matters most of what is left." } }
            @if stale { a.badge.warning href="health" { "an older copy" } }
            @if is_everything { a href=(FILE_LIST) { "Files that are not searched" } }
            @else { a href=(PageAddress::of("memory").with("about", &id)) { "Memories about it" } }
        }
        (warnings(&gaps))
        @if map.is_empty() && gaps.is_empty() && !address.has("from") { (empty("No documents", "Start boop in a git checkout, or name a folder with `--corpus docs`.")) }
        dl.map {
            @for (row, summary) in &map {
                @let depth = folders_of(row).filter(|folder| map.iter().any(|(listed, _)| listed == folder)).count();
                dt class={ "depth-" (depth.min(3)) } { a href=(PageAddress::document(row)) { (row.strip_prefix(&format!("{id}/")).unwrap_or(row)) } }
                dd { (summary) }
            }
        }
        (onward(address, "from", next_line))
    };
    Ok(Page::new(title, body))
}
