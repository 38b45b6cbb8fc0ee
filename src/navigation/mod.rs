//! Finds one's way in the corpus: where a symbol is used, what a file defines, and what a folder holds.

mod choice;
mod files;
mod finder;
mod map;
mod occurrences;
mod outline;
mod page;
mod reach;
mod subtypes;
mod summary;
mod symbol;
mod usages;

pub use self::{
    map::{FolderMap, map},
    outline::{Outline, OutlineAnswer},
    page::{Lines, Usages},
    usages::{UsagesRequest, usages, users},
};
