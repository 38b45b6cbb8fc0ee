//! Every link of a document, a page at a time.

use maud::html;
use serde_json::json;

use crate::{
    contracts::{CallError, Excerpt},
    retrieval::MAX_LINKS,
    site::{address::PageAddress, frame::Page, pager::Pager, parts::id_list, visit::Visit},
};

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let pager = Pager::new(&visit.address, "offset", MAX_LINKS);
    let arguments =
        json!({"id": visit.address.get("id"), "to_line": 1, "link_offset": pager.offset, "max_tokens": 25_000});
    let Excerpt { id, links, backlinks, .. } = visit.call("read", arguments)?;
    let body = html! {
        .single {
            h1 { "The links of " a href=(PageAddress::document(&id)) { (id) } }
            @for (heading, ids) in [("Links to", &links), ("Linked from", &backlinks)] {
                @if !ids.is_empty() { h2.overline { (heading) } (id_list(ids)) }
            }
            (pager.open_ended(links.len().max(backlinks.len()).min(MAX_LINKS)))
        }
    };
    Ok(Page::new(&id, body))
}
