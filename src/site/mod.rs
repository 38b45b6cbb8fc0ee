//! `boop view`: web pages that are rendered from tool calls alone, and need no JavaScript.

mod address;
mod drawing;
mod frame;
mod guard;
mod pages;
mod parts;
mod routes;
mod visit;

pub use routes::router;
