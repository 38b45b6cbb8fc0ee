//! Where a symbol is defined and used.

use maud::{Markup, html};
use serde_json::json;

use crate::{
    contracts::CallError,
    navigation::{Lines, Usages},
    site::{
        address::PageAddress,
        filters::{Field, Input, query_form, with_filters},
        frame::Page,
        pager::onward,
        parts::{counted, empty, near_words, problem, warnings},
        visit::Visit,
    },
};

const ONLY: [[&str; 2]; 4] = [
    ["code", "Code"],
    ["callers", "Callers, by name"],
    ["tests", "Tests that reach it"],
    ["subtypes", "Subtypes and overrides"],
];
const FILTERS: [Field; 3] = [
    Field { name: "only", label: "List", input: Input::Choice(&ONLY) },
    Field { name: "defined_in", label: "Defined in", input: Input::Text("a file") },
    Field { name: "path", label: "Used in", input: Input::Text("a folder or file") },
];
const PAGE_TOKENS: usize = 8000;

pub fn symbol_form(address: &PageAddress) -> Markup {
    query_form(address, "Find the callers and other usages of a name", &FILTERS)
}

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let address = &visit.address;
    let title = if address.has("q") { format!("Usages of {}", address.get("q")) } else { "Usages".to_owned() };
    let body = html! {
        (symbol_form(address))
        h1 { (title) }
        @if address.has("q") { (found(visit).unwrap_or_else(problem)) } @else {
            (empty("Name a symbol", "Such as `send` or `Client.send`. Any exact text will do too."))
        }
    };
    Ok(Page::new(&title, body))
}

fn found(visit: &Visit) -> Result<Markup, CallError> {
    let address = &visit.address;
    let arguments = json!({"symbol": address.get("q"), "offset": address.number("offset"), "max_tokens": PAGE_TOKENS});
    let found: Usages = visit.call("usages", with_filters(arguments, address, &FILTERS))?;
    let counts = found.counts;
    Ok(html! {
        p.meta {
            span { (counted(counts.uses, "use")) }
            span { (counted(counts.possible, "possible use")) }
            span { (counted(counts.mentions, "mention")) }
            @if counts.others > 0 { span { (counted(counts.others, "line")) " of namesakes, not listed" } }
            @if found.stale { a.badge.warning href="health" { "an older copy" } }
        }
        @if !found.definitions.is_empty() {
            p.actions {
                @for [only, label] in [["", "Every line"]].iter().chain(&ONLY).filter(|[only, _]| *only != address.get("only")) {
                    a.button href=(address.with("offset", "").with("only", only)) { (label) }
                }
            }
        }
        (warnings(&found.gaps))
        (near_words(address, &found.did_you_mean))
        @if !found.definitions.is_empty() {
            h2.overline { "Defined in" }
            ul.plain.rows #definitions {
                @for definition in &found.definitions {
                    li {
                        a href=(PageAddress::document(&definition.id).citing(Some(definition.lines))) { (definition.id) ":" (definition.lines[0]) }
                        code { (definition.heading) }
                        @if found.definitions.len() > 1 { a.score href=(PageAddress::usages(&definition.heading, &definition.id)) { "Only this one" } }
                    }
                }
            }
        }
        @if let Some(callers) = &found.reached_by {
            h2.overline { "Reached by" }
            @if callers.is_empty() && !address.has("offset") { p.meta { "None was found." } }
            ul.plain.rows #callers {
                @for (id, headings) in callers {
                    li {
                        a href=(PageAddress::document(id)) { (id) }
                        span.meta { @for heading in headings { (reaching(address, id, heading)) } }
                    }
                }
            }
            @if let Some(unfollowed) = found.unfollowed.filter(|unfollowed| unfollowed.possible > 0) {
                p.notice { "There may be more: boop could not tie down " (counted(unfollowed.possible, "possible use")) " on the way." }
            }
        }
        (lines("uses", "Callers and other uses", &found.uses))
        (lines("possible", "Possible uses, which boop cannot tie down", &found.possible))
        (lines("mentions", "Mentions in comments, strings and documents", &found.mentions))
        (onward(address, "offset", found.next_offset))
    })
}

fn lines(name: &str, heading: &str, lines: &Lines) -> Markup {
    html! {
        @if !lines.is_empty() {
            section id=(name) {
                h2.overline { (heading) }
                @for (id, rows) in lines {
                    .card {
                        h3 { a href=(PageAddress::document(id)) { (id) } }
                        ul.plain.rows {
                            @for (line, heading, text) in rows {
                                li {
                                    a.line href=(PageAddress::document(id).citing(Some([line, line]))) { span { (line) } code { (text) } }
                                    @if !heading.is_empty() { span.score { "in " @if name == "mentions" { (heading) } @else { (caller(id, heading)) } } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Renders an item of `reached_by`. A test leads to its code, and the count of a file's further tests to those.
fn reaching(address: &PageAddress, id: &str, heading: &str) -> Markup {
    let is_test = address.get("only") == "tests" && !heading.is_empty();
    let is_count = heading.starts_with("and ") && heading.ends_with(" more");
    html! {
        @if !is_test { (caller(id, heading)) }
        @else if !is_count { a href=(PageAddress::document(id).with("symbol", heading)) { (heading) } }
        @else if address.get("path") == id { span { (heading) } }
        @else { a href=(address.with("offset", "").with("path", id)) { (heading) } }
    }
}

/// Renders the definition around a use, as a link to its own usages. A test's title has spaces, and is no symbol.
fn caller(id: &str, heading: &str) -> Markup {
    html! {
        @match heading {
            "" => span { "the top level" },
            _ if heading.contains(' ') => span { (heading) },
            _ => a href=(PageAddress::usages(heading, id)) title="Its own usages" { (heading) },
        }
    }
}
