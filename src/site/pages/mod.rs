//! A file for each page, or for a large part of one.

pub mod document;
pub mod editing;
pub mod entry;
pub mod graph;
pub mod health;
mod links;
pub mod memories;
mod nodes;
pub mod org;
pub mod path;
mod payload;
pub mod search;
