//! The journal: the only data that boop owns. Append-only JSON Lines that any number of processes share.

mod append;
mod compact;
mod entries;
mod index;
mod journal;
mod line;
mod notes;
mod postings;

pub use index::JournalIndex;
pub use journal::Journal;
pub use notes::{Memory, Report};
