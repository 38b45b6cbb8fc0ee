//! File system helpers: reading users' files safely, and writing boop's own privately and durably.

mod decoding;
mod location;
mod lock;
mod paths;
mod private;
mod replace;
mod sync;
mod versioned;

pub use self::{
    decoding::{NotUtf8, decode, decode_any, is_binary, is_noise, read_text},
    location::{Location, open_plain},
    lock::{lock, lock_by, try_lock_until},
    paths::{real_path, resolve, slashed, tidy},
    private::{create_private_folder, private},
    replace::{create_users_file, remove_drafts, replace, replace_users_file},
    sync::{sync, sync_folder},
    versioned::VersionedFile,
};
