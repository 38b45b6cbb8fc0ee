//! `boop view`: pages for a person, made from tool calls alone. They need no script.

mod address;
mod drawing;
mod frame;
mod guard;
mod pages;
mod parts;
mod routes;
mod visit;

pub use routes::router;
