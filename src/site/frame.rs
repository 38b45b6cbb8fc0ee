//! The layout that all pages share: the head, the navigation and the error page.

use axum::http::StatusCode;
use maud::{DOCTYPE, Markup, html};

use super::parts::prose;
use crate::{contracts::CallError, support::text::shorten};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NavSection {
    Search,
    Files,
    Graph,
    Org,
    Memory,
    Health,
}

const SECTIONS: [(NavSection, &str, &str); 6] = [
    (NavSection::Search, "Search", "search"),
    (NavSection::Files, "Files", "document?id=."),
    (NavSection::Graph, "Graph", "graph"),
    (NavSection::Org, "Org", "org"),
    (NavSection::Memory, "Memory", "memory"),
    (NavSection::Health, "Health", "health"),
];

#[derive(Clone)]
pub enum Reply {
    Page(Page),
    /// Redirects to a relative URL.
    Redirect(String),
}

#[derive(Clone)]
pub struct Page {
    title: String,
    body: Markup,
    pub status: StatusCode,
    /// The page shows progress, so the browser reloads it every few seconds.
    pub is_changing: bool,
}

impl Page {
    pub fn new(title: &str, body: Markup) -> Self {
        Self { title: shorten(title, 80), body, status: StatusCode::OK, is_changing: false }
    }

    pub fn failure(error: &CallError) -> Self {
        let (status, title) = match error {
            CallError::ReadOnly(_) => (StatusCode::FORBIDDEN, "This boop is read-only"),
            CallError::Unavailable(_) => (StatusCode::SERVICE_UNAVAILABLE, "boop cannot answer just now"),
            _ => (StatusCode::NOT_FOUND, "Nothing here"),
        };
        let body = html! {
            .empty {
                h1 { (title) }
                p role="alert" { (prose(&error.to_string())) }
                p { a href="search" { "Search" } ", or see " a href="health" { "Health" } " for the state of each source." }
            }
        };
        Self { status, ..Self::new(title, body) }
    }

    pub fn framed(&self, current: NavSection) -> Markup {
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    @if self.is_changing { meta http-equiv="refresh" content="3"; }
                    title { (self.title) " · boop" }
                    link rel="stylesheet" href="style.css";
                    link rel="icon" href="icon.svg";
                }
                body {
                    a.skip href="#main" { "Skip to the content" }
                    header.top {
                        a.brand href="search" aria-label="boop" { img src="icon.svg" alt="" width="22" height="22"; span { "boop" } }
                        nav aria-label="Sections" {
                            @for (section, name, address) in SECTIONS {
                                a href=(address) aria-current=[(section == current).then_some("page")] { (name) }
                            }
                        }
                    }
                    main #main { (self.body) }
                }
            }
        }
    }
}
