//! Every link of a document, a page at a time.

use maud::html;
use serde_json::json;

use crate::{
    contracts::{CallError, Excerpt, MAX_TOKENS},
    site::{address::PageAddress, frame::Page, pager::onward, parts::link_lists, visit::Visit},
};

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let address = &visit.address;
    let offset = address.number("offset").unwrap_or(0);
    let arguments = json!({"id": address.get("id"), "to_line": 1, "link_offset": offset, "max_tokens": MAX_TOKENS});
    let document: Excerpt = visit.call("read", arguments)?;
    let body = html! {
        .single {
            h1 { "The links of " a href=(PageAddress::document(&document.id)) { (document.id) } }
            @if document.links.is_empty() && document.backlinks.is_empty() { p.meta { "There are none." } }
            (link_lists(&document))
            (onward(address, "offset", document.next_link_offset))
        }
    };
    Ok(Page::new(&document.id, body))
}
