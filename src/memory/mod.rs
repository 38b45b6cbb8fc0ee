//! The journal: the only data that boop owns. Append-only JSON Lines that any number of processes share.

mod anchor;
mod append;
mod compact;
mod credentials;
mod entries;
mod follower;
mod journal;
mod line;
mod marks;
mod notes;

pub use anchor::{Anchor, Wording};
pub use compact::Removed;
pub use credentials::seems_to_hold_credential;
pub use entries::Entries;
pub use journal::Journal;
pub use notes::{Memory, Report};
