//! git's history as a source: the messages of the commits that touch the corpus, and the files that they changed.

mod log;
mod tracked_source;

pub use self::{
    log::{Log, LogUpdate},
    tracked_source::TrackedSource,
};
