//! The journal: the only data that boop owns. Append-only JSON Lines that any number of processes share.

mod append;
mod compact;
mod entries;
mod follower;
mod journal;
mod line;
mod notes;

pub use entries::Entries;
pub use journal::Journal;
pub use notes::{Memory, Report};
