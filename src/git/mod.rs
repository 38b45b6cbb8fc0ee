//! What boop needs to know of a git checkout. It reads git's files itself, and never runs `git`.

mod checkout;
mod config;
mod objects;
mod patterns;
mod tracked;

pub use self::{
    checkout::Checkout,
    config::GitConfig,
    objects::{Commit, ObjectId, Repository},
    patterns::{Pattern, Patterns},
    tracked::TrackedFiles,
};
