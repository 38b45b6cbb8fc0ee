//! What agents have saved: the only data that boop owns.
//!
//! Every write is a line, which is first synced to a journal, and may then be copied to a shared file for the team to
//! commit. [`Store`] follows all the files that hold lines, and adds them up to [`Entries`].

mod anchors;
mod annotator;
mod clone_journals;
mod compaction;
mod entries;
mod file_lookup;
mod followers;
mod index;
mod journal;
mod line;
mod places;
mod recall;
mod shared_files;
mod sharing;
mod similar;
mod store;
mod surroundings;
mod writes;

pub use self::{
    anchors::{Basis, anchors_for},
    annotator::Annotator,
    entries::Entries,
    followers::Shortfall,
    journal::has_entries,
    places::Places,
    recall::{Recall, notes_about},
    similar::{Similar, similar_to},
    store::Store,
    surroundings::{Served, Surroundings},
    writes::{Memory, Report, Saved, is_own_title},
};
