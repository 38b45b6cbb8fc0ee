//! Reading people's files, and keeping boop's own private.

mod decoding;
mod location;
mod paths;
mod private;
mod replace;

pub use self::{
    decoding::{NotUtf8, decode, read_text},
    location::Location,
    paths::{resolve, tidy},
    private::{create_private_folder, lock, private},
    replace::{remove_drafts, replace, sync_folder},
};
