//! A journal: one file of lines, which any number of processes append to and follow.

mod append;
mod compact;
mod file;
mod follower;

pub use self::{
    compact::{Erased, Forgotten},
    file::{Journal, WriteLock, has_entries},
    follower::{Follower, Outcome},
};
