//! A file for each page, or for a large part of one.

pub mod all_links;
pub mod document;
pub mod editing;
pub mod entry;
mod entry_parts;
mod folder;
pub mod graph;
pub mod health;
mod links;
pub mod memories;
mod nodes;
pub mod org;
pub mod path;
mod payload;
pub mod search;
pub mod usages;
