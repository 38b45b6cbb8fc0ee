//! Sources become documents, with warnings. Nothing here knows about indexes.

mod listing;
mod manifest;
mod read;
mod records;

pub use listing::{Corpus, Listing, SourceKind, unwatched_paths};
pub use manifest::{CorpusReport, Discard, Manifest, Origin, Sink, SourceReport};
