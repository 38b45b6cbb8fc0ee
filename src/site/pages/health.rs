//! Sources, progress, problems, and what was left out.

use indicatif::DecimalBytes;
use maud::{Markup, html};
use serde_json::json;

use crate::{
    contracts::CallError,
    corpus::SourceReport,
    site::{
        frame::Page,
        pager::Pager,
        parts::{counted, data, empty, number, problem, prose, warnings},
        visit::Visit,
    },
    tools::{Files, MAX_FILES, Status},
};

pub const FILE_LIST: &str = "health?files=yes#left-out";

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    let pager = Pager::new(&visit.address, "left-out", MAX_FILES);
    let arguments = if visit.address.has("files") { json!({"files": true, "offset": pager.offset}) } else { json!({}) };
    let status: Status = visit.call("status", arguments)?;
    let mut figures = vec![
        ("Documents", status.documents),
        ("Passages", status.passages),
        ("Memories in the journal", status.memories),
    ];
    if visit.has_snapshot() {
        figures.extend([("Nodes", status.nodes), ("Links", status.links)]);
    }
    let body = html! {
        h1 { span.dot.(if status.ok { "good" } else { "bad" }) {} @if status.ok { "Healthy" } @else { "Not healthy" } }
        p.meta { span { "boop " (status.version) } @if status.read_only || !visit.can_write() { span.badge { "read-only" } } }
        @for message in &status.problems { (problem(message)) }
        @if status.is_building() { (progress(&status)) }
        dl.figures { @for (name, count) in figures { .card { dt { (name) } dd { (number(count)) } } } }
        h2.overline { "Sources" }
        @if status.sources.is_empty() && status.documents == 0 && !status.is_building() {
            (empty("No documents", "Name a folder with `--corpus docs`, or run `boop init` in your project."))
        }
        @for source in &status.sources { (source_card(source)) }
        @if !status.warnings.is_empty() { h2.overline { "Warnings" } (warnings(&status.warnings)) }
        @if !status.sources.is_empty() { h2.overline #left-out { "Left out" } (left_out(&status, &pager)) }
        h2.overline { "Storage and adapters" }
        .card {
            dl.data {
                dt { "cache" } dd { code { (status.index.path) } @if status.index.bytes > 0 { ", " (DecimalBytes(status.index.bytes)) } }
                dt { "journal" } dd { code { (status.journal.path) } }
                @for (name, adapter) in status.adapters.as_object().into_iter().flatten().filter(|(_, adapter)| **adapter != json!({})) {
                    dt { (name) }
                    dd { (data(if adapter.as_object().is_some_and(|keys| keys.len() == 1 && keys.contains_key("adapter")) { &adapter["adapter"] } else { adapter })) }
                }
            }
        }
    };
    let mut page = Page::new("Health", body);
    page.is_changing = status.is_building() && status.files.is_none();
    Ok(page)
}

fn progress(status: &Status) -> Markup {
    let embeddings = &status.adapters["embeddings"];
    let embedded = || (embeddings["embedded"].as_u64()? * 100).checked_div(embeddings["passages"].as_u64()?);
    let (activity, percent) = match (status.index.percent, embedded()) {
        (None, Some(percent)) if percent < 100 => ("Embedding", Some(percent)),
        (percent, _) => ("Indexing", percent),
    };
    html! { label.notice.progress { (activity) progress max="100" value=[percent] {} } }
}

fn source_card(source: &SourceReport) -> Markup {
    html! {
        .card {
            h3 { @if source.name.is_empty() { "The project" } @else { (source.name) } }
            p.meta {
                code { (source.path) }
                span { (counted(source.documents, "document")) }
                span { (counted(source.passages, "passage")) }
                @for files in source.left_out() { a.badge href=(FILE_LIST) { "left out: " (files) } }
            }
            @if let Some(fault) = &source.fault { p.notice.problem { (prose(fault)) } }
        }
    }
}

fn left_out(status: &Status, pager: &Pager) -> Markup {
    let Some(Files { left_out, left_out_more, masked, masked_more }) = &status.files else {
        return html! { a.button href=(FILE_LIST) { "List the files that are not searched" } };
    };
    let faulty: Vec<_> =
        status.sources.iter().filter(|source| source.fault.is_some()).map(SourceReport::label).collect();
    html! {
        @if !faulty.is_empty() { p.notice.problem { "Not searched in full: " (faulty.join(", ")) "." } }
        @if left_out.is_empty() && pager.offset == 0 && faulty.is_empty() {
            p.meta { @if status.ok && !status.is_building() { "Every file is searched." } @else { "No file is known to be left out." } }
        }
        ul.plain.rows { @for file in left_out { li { code { (file.path) } span.score { (prose(&file.reason)) } } } }
        @if !masked.is_empty() {
            h2.overline { "Searched with their secrets masked" }
            ul.plain.ids { @for path in masked { li { code { (path) } } } }
        }
        @let shown = left_out.len().max(masked.len());
        (pager.of_total(shown, pager.offset + shown + left_out_more.max(masked_more).unwrap_or(0)))
    }
}
