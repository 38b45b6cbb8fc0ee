//! Shows the `get_context` payload for a query, and how its token budget was spent.

use std::ops::RangeInclusive;

use maud::{Markup, html};
use serde_json::{Value, json};

use crate::{
    contracts::{BYTES_PER_TOKEN, CallError, ContextDocument, ContextPayload, Kind, MAX_TOKENS},
    memory::is_own_title,
    site::{
        address::{PageAddress, link_to},
        filters::{Field, Input},
        parts::{counted, data, kind_name, number},
        visit::Visit,
    },
    support::text::{json_len, quoted, shorten},
    tools::client::citation,
};

pub const BUDGET: Field = Field { name: "budget", label: "Budget in tokens", input: Input::Text("2000") };
const USUAL_BUDGET: usize = 2000;
/// `get_context` would clamp any other budget, and a person should be told instead.
const BUDGETS: RangeInclusive<usize> = 200..=MAX_TOKENS;

/// The tokens that one part of a payload takes.
struct Share {
    name: &'static str,
    /// The CSS class that sets the part's colour.
    class: &'static str,
    tokens: usize,
}

pub struct Payload {
    sent: ContextPayload,
    budget: usize,
}

impl Payload {
    pub fn of(visit: &Visit) -> Result<Self, CallError> {
        let address = &visit.address;
        let budget = if address.has(BUDGET.name) { budget(address.get(BUDGET.name))? } else { USUAL_BUDGET };
        let mut arguments = json!({"query": address.get("q"), "max_tokens": budget});
        for name in ["kind", "path", "category", "agent"] {
            arguments[name] = Value::from(address.get(name));
        }
        Ok(Self { sent: visit.call("get_context", arguments)?, budget })
    }

    /// Renders whether an agent would be sent the passage of `hit`.
    pub fn badge_for(&self, hit: &ContextDocument) -> Markup {
        let parts: Vec<_> = self.sent.documents.iter().filter(|sent| sent.id == hit.id).collect();
        html! {
            @if parts.iter().any(|sent| sent.text.contains(&hit.text)) {
                span.badge.good.sent { "in the payload" }
            } @else if parts.iter().any(|sent| hit.text.contains(&sent.text)) {
                span.badge.good.sent { "partly in the payload" }
            } @else if parts.is_empty() {
                span.badge.sent { "not in the payload" }
            } @else {
                span.badge.sent { "the payload has another passage of it" }
            }
        }
    }

    pub fn card(&self, address: &PageAddress) -> Markup {
        let &Self { sent: ref payload, budget } = self;
        let shares = shares(payload);
        let starts = shares.iter().scan(0, |used, share| Some(std::mem::replace(used, *used + share.tokens)));
        html! {
            .card {
                p.spent { strong { (number(payload.session.tokens)) } " of " (number(budget)) " tokens" }
                svg.bar viewBox=(format!("0 0 {budget} 1")) preserveAspectRatio="none" aria-hidden="true" {
                    @for (start, share) in starts.zip(&shares) { rect.(share.class) x=(start) width=(share.tokens) height="1" {} }
                }
                ul.legend { @for share in &shares { li { span.dot.(share.class) {} (share.name) " " b { (number(share.tokens)) } } } }
                @if address.has("since") || address.has("until") { p.meta { "Dates filter the hits, but not a payload." } }
                ol.plain.packed { @for document in &payload.documents { li { (passage(document)) } } }
                @if payload.session.omitted > 0 {
                    p.meta #omitted { "Left out: at least " (counted(payload.session.omitted, "passage")) "." }
                }
                @if let Some(agent) = &payload.agent { details { summary { "The agent's rules" } (data(&json!(agent))) } }
                details { summary { "As JSON" } pre { (serde_json::to_string_pretty(payload).unwrap_or_default()) } }
            }
        }
    }
}

fn budget(written: &str) -> Result<usize, CallError> {
    written.trim().replace(',', "").parse().ok().filter(|budget| BUDGETS.contains(budget)).ok_or_else(|| {
        let [least, most] = [*BUDGETS.start(), *BUDGETS.end()].map(number);
        CallError::Invalid(format!("the budget must be a whole number from {least} to {most}, not {}", quoted(written)))
    })
}

fn tokens(part: &impl serde::Serialize) -> usize {
    json_len(part) / BYTES_PER_TOKEN
}

fn shares(payload: &ContextPayload) -> Vec<Share> {
    let of_kinds =
        |kinds: &[Kind]| payload.documents.iter().filter(|document| kinds.contains(&document.kind)).map(tokens).sum();
    let mut shares = vec![
        Share { name: "Documents", class: "document", tokens: of_kinds(&[Kind::Document, Kind::Commit]) },
        Share { name: "Memories", class: "memory", tokens: of_kinds(&[Kind::Memory, Kind::Report]) },
        Share { name: "Graph", class: "node", tokens: of_kinds(&[Kind::Node]) + tokens(&payload.links) },
        Share { name: "Rules", class: "rules", tokens: payload.agent.as_ref().map_or(0, tokens) },
        Share { name: "Tools", class: "tools", tokens: tokens(&payload.tools) },
    ];
    let rest = payload.session.tokens.saturating_sub(shares.iter().map(|share| share.tokens).sum());
    shares.push(Share { name: "Other", class: "other", tokens: rest });
    shares.retain(|share| share.tokens > 0);
    shares
}

fn passage(document: &ContextDocument) -> Markup {
    html! {
        details {
            summary {
                span.dot.(kind_name(document.kind)) {}
                span.place { @if document.kind == Kind::Document || document.title.is_empty() { (citation(document)) } @else if document.kind == Kind::Node || is_own_title(&document.title, &document.text) { (document.title) } @else { (shorten(&document.text, 80)) } }
                @if document.pinned { span.badge.pinned { "pinned" } }
                @if !document.changed.is_empty() { span.badge.warning { "may be out of date" } }
                @if document.truncated { span.badge { "cut" } }
                span.score { (number(tokens(document))) " tokens" }
            }
            p.passage { (document.text) }
            p { a href=(link_to(document, 0)) { "Open it" } }
        }
    }
}
