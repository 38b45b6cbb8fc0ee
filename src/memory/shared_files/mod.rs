//! `.boop/memories/`: one file for each line that is shared with the team. A file is written once under a fresh name
//! and never changed, so that git has nothing to merge.

mod folder;
mod follower;
mod format;

pub use self::{folder::SharedFolder, follower::SharedFollower, format::parse};
