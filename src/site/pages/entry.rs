//! The page that shows one memory or report in full.

use maud::html;

use super::{
    editing::{buttons, outcome},
    entry_parts::{badges, heading, rests_on, superseded_notice},
};
use crate::{
    contracts::CallError,
    site::{
        address::PageAddress,
        frame::Page,
        parts::{all_links_button, link_lists},
        visit::Visit,
    },
    tools::client::Entry,
};

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let entry = Entry::read(visit.host, visit.address.get("id"))?;
    let listed = entry.as_listed();
    let bucket = entry.field("cluster");
    let Entry(excerpt) = &entry;
    let title = heading(&listed);
    let body = html! {
        .single {
            (outcome(&visit.address))
            h1 { (title) }
            (superseded_notice(excerpt))
            article.card.entry.flagged[!listed.changed.is_empty()] {
                p.meta { (badges(&listed)) }
                p.text { (listed.text) }
                (rests_on(&listed))
                @if visit.can_write() && !excerpt.superseded { (buttons(&visit.address, &listed)) }
                @if visit.can_write() && excerpt.superseded && !excerpt.in_snapshot {
                    .actions { a.button href=(PageAddress::of("forget").with("id", &listed.id)) { "Forget" } }
                }
            }
            p.meta {
                code { (listed.id) }
                @if !bucket.is_empty() { span { "In the bucket " (bucket) } }
                @if excerpt.in_snapshot { span { "From the snapshot" } }
                a href=(PageAddress::node(&listed.id)) { "Show in the graph" }
            }
            (link_lists(excerpt))
            (all_links_button(excerpt))
        }
    };
    Ok(Page::new(title, body))
}
