//! Routes each request to its page or form handler.

use std::sync::Arc;

use axum::{
    Router,
    body::{Bytes, to_bytes},
    extract::Request,
    http::{HeaderName, Method, StatusCode, header, request::Parts},
    response::{Html, IntoResponse, Redirect, Response},
};

use super::{
    address::PageAddress,
    frame::{NavSection, Page, Reply},
    guard,
    last_write::LastWrite,
    pages::{all_links, document, editing, entry, graph, health, memories, org, path, search, usages},
    visit::{Visit, check_host},
};
use crate::contracts::{CallError, McpHost};

/// The most bytes in a form's body: enough for the longest memory with every byte escaped.
const FORM_LIMIT: usize = 1 << 20;
const REFUSAL: &str = "Open the address that `boop view` printed. Each run makes a new one.\n";

pub fn router(host: Arc<dyn McpHost>, secret: String) -> Router {
    let last_write = Arc::new(LastWrite::default());
    Router::new().fallback(async move |request: Request| {
        let (head, body) = request.into_parts();
        let response = match guard::admit(&head, &secret) {
            None => (StatusCode::FORBIDDEN, REFUSAL).into_response(),
            Some("") => Redirect::to(&format!("/{secret}/")).into_response(),
            Some("/style.css") => ([(header::CONTENT_TYPE, "text/css")], include_str!("style.css")).into_response(),
            Some("/icon.svg") => ([(header::CONTENT_TYPE, "image/svg+xml")], include_str!("icon.svg")).into_response(),
            Some(path) => match (path.trim_start_matches('/').to_owned(), to_bytes(body, FORM_LIMIT).await) {
                (page, Ok(form)) => {
                    let answer = tokio::task::spawn_blocking(move || respond(&*host, &last_write, &page, &head, &form));
                    answer.await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
                }
                (_, Err(_)) => (StatusCode::PAYLOAD_TOO_LARGE, "That is too long to save. Go back, and shorten it.\n")
                    .into_response(),
            },
        };
        (guard::HEADERS, response)
    })
}

fn respond(host: &dyn McpHost, last_write: &LastWrite, page: &str, head: &Parts, form: &Bytes) -> Response {
    let is_post = head.method == Method::POST;
    let parameters = if is_post { form } else { head.uri.query().unwrap_or_default().as_bytes() };
    let visit = Visit::new(host, PageAddress::parse(page, parameters));
    let (section, outcome) = match check_host(host) {
        Err(error) => (NavSection::Health, Err(error)),
        Ok(()) if is_post => (NavSection::Memory, last_write.once(page, form, || write(&visit))),
        Ok(()) => read(&visit),
    };
    match outcome.unwrap_or_else(|error| Reply::Page(Page::failure(&error))) {
        Reply::Page(page) => (page.status, [new_cookie()], Html(page.framed(section).into_string())).into_response(),
        Reply::Redirect(address) => Redirect::to(&address).into_response(),
    }
}

/// On Back, Chromium shows a page as it was left, with whatever was typed since, unless a cookie has changed meanwhile.
fn new_cookie() -> (HeaderName, String) {
    (header::SET_COOKIE, format!("page={}; HttpOnly; SameSite=Strict", uuid::Uuid::new_v4().simple()))
}

fn read(visit: &Visit) -> (NavSection, Result<Reply, CallError>) {
    let (section, page) = match visit.address.page.as_str() {
        "" | "search" => (NavSection::Search, search::show(visit)),
        "document" => return (NavSection::Files, document::show(visit)),
        "usages" => (NavSection::Files, usages::show(visit)),
        "links" => (NavSection::Files, all_links::show(visit)),
        "graph" => (NavSection::Graph, graph::show(visit)),
        "path" => (NavSection::Graph, path::show(visit)),
        "org" => (NavSection::Org, org::show(visit)),
        "memory" => (NavSection::Memory, memories::show(visit)),
        "entry" => (NavSection::Memory, entry::show(visit)),
        "correct" => (NavSection::Memory, editing::offer_correction(visit)),
        "forget" => (NavSection::Memory, editing::ask_to_forget(visit)),
        "health" => (NavSection::Health, health::show(visit)),
        _ => (NavSection::Search, Err(no_such_page())),
    };
    (section, page.map(Reply::Page))
}

fn write(visit: &Visit) -> Result<Reply, CallError> {
    match visit.address.page.as_str() {
        "pin" => editing::save_again(visit, Some(true)),
        "unpin" => editing::save_again(visit, Some(false)),
        "confirm" => editing::save_again(visit, None),
        "correct" => editing::correct(visit),
        "forget" => editing::forget(visit),
        _ => Err(no_such_page()),
    }
}

fn no_such_page() -> CallError {
    CallError::Invalid("there is no such page".into())
}
