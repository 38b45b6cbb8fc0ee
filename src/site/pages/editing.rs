//! The forms and handlers that pin, confirm, correct and forget memories.

use axum::http::StatusCode;
use maud::{Markup, html};
use serde_json::{Value, json};

use super::entry_parts::{rests_on, superseded_notice};
use crate::{
    contracts::{CallError, ContextDocument, Kind},
    site::{
        address::PageAddress,
        frame::{Page, Reply},
        parts::{problem, prose, warnings},
        visit::Visit,
    },
    tools::client::{Edit, Entry, Resaved},
};

/// Renders an entry's action buttons. `here` is the page to return to afterwards.
pub fn buttons(here: &PageAddress, entry: &ContextDocument) -> Markup {
    let back = here.with("done", "");
    let page = |name: &str| PageAddress::of(name).with("id", &entry.id).with("back", &back);
    let (pin_page, pin_label) = if entry.pinned { ("unpin", "Unpin") } else { ("pin", "Pin") };
    html! {
        form.actions method="post" action="confirm" {
            (hidden(&entry.id, &back))
            @if !entry.changed.is_empty() { button.primary title="It is still true" { "Confirm" } }
            @if entry.kind == Kind::Memory && !entry.in_snapshot { button formaction=(pin_page) { (pin_label) } }
            a.button href=(page("correct")) { "Correct" }
            @if !entry.in_snapshot { a.button href=(page("forget")) { "Forget" } }
        }
    }
}

/// Returns the HTML id of an entry's card, which the redirect after a write uses as its URL fragment.
pub fn anchor(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

/// Renders the success notice for the write that the URL's `done` parameter names.
pub fn outcome(address: &PageAddress) -> Markup {
    let message = match address.get("done") {
        "pin" => "Pinned. It now starts the session of every agent that sees it.",
        "unpin" => "Unpinned.",
        "confirm" => "Confirmed against its documents as they are now.",
        "correct" => "Saved. Agents get this text from now on.",
        "forget" => "Forgotten. The text stays in the journal's file until you run `boop compact`.",
        "forget-old" => "The older text is forgotten. This is what replaced it.",
        _ => return html! {},
    };
    html! { p.notice.success role="status" { (prose(message)) } }
}

pub fn save_again(visit: &Visit, pin: Option<bool>) -> Result<Reply, CallError> {
    let entry = Entry::read(visit.host, visit.address.get("id"))?;
    if entry.0.in_snapshot {
        return Err(CallError::Invalid("an entry of the snapshot can only be corrected".into()));
    }
    Ok(after_saving(visit, entry.save(visit.host, &entry.0.text, &Edit { pin, ..Edit::default() })?))
}

pub fn offer_correction(visit: &Visit) -> Result<Page, CallError> {
    require_writes(visit)?;
    let entry = Entry::read(visit.host, visit.address.get("id"))?;
    if entry.0.superseded {
        return Ok(Page::new(
            "Correct it",
            html! { .single { h1 { "It has been corrected" } (superseded_notice(&entry.0)) } },
        ));
    }
    Ok(correction_form(visit, Some(&entry), &entry.0.text, None))
}

pub fn correct(visit: &Visit) -> Result<Reply, CallError> {
    require_writes(visit)?;
    // A form sends every line end as CR LF.
    let text = visit.address.get("text").replace("\r\n", "\n");
    let refused = |entry, error| Reply::Page(correction_form(visit, entry, &text, Some(&error)));
    Ok(match Entry::read(visit.host, visit.address.get("id")) {
        Ok(entry) => match entry.save(visit.host, &text, &Edit::default()) {
            Ok(saved) => after_saving(visit, saved),
            Err(error) => refused(Some(&entry), error),
        },
        Err(error) => refused(None, error),
    })
}

/// Renders the correction form. After a `failure` it keeps the typed text, so that nothing is lost.
fn correction_form(visit: &Visit, entry: Option<&Entry>, text: &str, failure: Option<&CallError>) -> Page {
    let back = way_back(&visit.address);
    let body = html! {
        form.single method="post" action="correct" {
            h1 { "Correct it" }
            @if let Some(error) = failure { (problem(format!("This was not saved: {error}"))) }
            @if let Some(entry) = entry { (superseded_notice(&entry.0)) (rests_on(&entry.as_listed())) }
            (hidden(visit.address.get("id"), &back))
            textarea name="text" rows="10" required autofocus aria-label="The new text" { (text) }
            p.meta { "The new text takes its place, with the same author, kind, pin and documents, but without the old title." }
            .actions { button.primary { "Save" } a.button href=(back) { "Cancel" } }
        }
    };
    let mut page = Page::new("Correct it", body);
    page.status = if failure.is_some() { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
    page
}

pub fn ask_to_forget(visit: &Visit) -> Result<Page, CallError> {
    require_writes(visit)?;
    let Entry(entry) = Entry::read(visit.host, visit.address.get("id"))?;
    let back = way_back(&visit.address);
    let body = html! {
        form.single method="post" action="forget" {
            h1 { @if entry.in_snapshot { "This cannot be forgotten" } @else { "Forget this?" } }
            (superseded_notice(&entry))
            .card { p.text { (entry.text) } }
            (hidden(&entry.id, &back))
            @if entry.in_snapshot {
                p { "It is a part of the snapshot. Remove it from what the snapshot is built from, or correct it here." }
                .actions { a.button href=(PageAddress::of("correct").with("id", &entry.id).with("back", &back)) { "Correct" } a.button href=(back) { "Back" } }
            } @else {
                @if entry.superseded_by.is_some() {
                    p { "Only this older text is forgotten. What replaced it stays, unless you forget that too." }
                } @else {
                    p { "No agent will get it again, and this cannot be undone here." }
                }
                .actions { button.danger { "Forget it" } a.button href=(back) autofocus { "Keep it" } }
            }
        }
    };
    Ok(Page::new("Forget this?", body))
}

pub fn forget(visit: &Visit) -> Result<Reply, CallError> {
    require_writes(visit)?;
    let Entry(entry) = Entry::read(visit.host, visit.address.get("id"))?;
    visit.call::<Value>("forget", json!({"id": entry.id}))?;
    let back = Some(way_back(&visit.address)).filter(|back| back.page != "entry");
    let next = match &entry.superseded_by {
        Some(successor) => PageAddress::entry(successor).with("done", "forget-old"),
        None => back.unwrap_or_else(|| PageAddress::of("memory")).with("done", "forget"),
    };
    Ok(Reply::Redirect(next.to_string()))
}

fn after_saving(visit: &Visit, saved: Resaved) -> Reply {
    let back = way_back(&visit.address);
    let is_unchanged = visit.address.page == "correct" && saved.id == visit.address.get("id");
    let done = if is_unchanged { "confirm" } else { &visit.address.page };
    // A list of flagged memories would no longer have the new one.
    let shows_new_entry = back.page == "entry" || done == "correct" && back.has("changed");
    let next = if shows_new_entry { PageAddress::entry(&saved.id) } else { back }.with("done", done);
    if saved.warnings.is_empty() {
        return Reply::Redirect(format!("{next}#{}", anchor(&saved.id)));
    }
    let body = html! {
        .single {
            h1 { "Saved, but note this" }
            (warnings(&saved.warnings))
            .actions { a.button href=(next) { "Go on" } a.button href=(PageAddress::of("forget").with("id", &saved.id)) { "Forget" } }
        }
    };
    Reply::Page(Page::new("Saved", body))
}

/// Returns the page to go back to: `back` if it is a page of this site that shows memories, else the entry's page.
fn way_back(address: &PageAddress) -> PageAddress {
    let back = address.get("back");
    match back.split_once('?').unwrap_or((back, "")) {
        (page @ ("memory" | "entry" | "document"), query) => PageAddress::parse(page, query.as_bytes()),
        _ => PageAddress::entry(address.get("id")),
    }
}

fn hidden(id: &str, back: &PageAddress) -> Markup {
    html! {
        input type="hidden" name="id" value=(id);
        input type="hidden" name="back" value=(back);
        // This tells a second click from the same request on a later visit.
        input type="hidden" name="once" value=(uuid::Uuid::new_v4().simple());
    }
}

fn require_writes(visit: &Visit) -> Result<(), CallError> {
    if visit.can_write() { Ok(()) } else { Err(CallError::ReadOnly("nothing can be changed from here".into())) }
}
