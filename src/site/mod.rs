//! `boop view`: web pages that are rendered from tool calls alone, and need no JavaScript.

mod address;
mod drawing;
mod filters;
mod frame;
mod guard;
mod last_write;
mod pager;
mod pages;
mod parts;
mod routes;
mod visit;

pub use self::{routes::router, visit::check_host};
