//! Reading people's files, and keeping boop's own private.

mod decoding;
mod location;
mod lock;
mod paths;
mod private;
mod replace;

pub use self::{
    decoding::{NotUtf8, decode, read_text},
    location::Location,
    lock::{lock, lock_by, try_lock_until},
    paths::{resolve, tidy},
    private::{create_private_folder, private},
    replace::{remove_drafts, replace, sync_folder},
};
