//! Sources become documents, with warnings. Nothing here knows about indexes.

mod ignore_rules;
mod listing;
mod manifest;
mod read;
mod records;
mod report;
mod selection;
mod sink;
mod update;

pub use listing::{Corpus, Listing, SourceKind, is_skipped, unwatched_paths};
pub use manifest::{Ledger, Manifest};
pub use read::worker;
pub use report::{CorpusReport, Fault, SourceReport};
pub use selection::Selection;
pub use sink::{Discard, Origin, Sink};
pub use update::{read_all, update};
