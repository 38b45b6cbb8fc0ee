//! Reads sources into documents and warnings. This module does not depend on any index.

mod conversion_queue;
mod conversions;
mod convert;
mod deny_rules;
mod exported;
mod ignore_rules;
mod listing;
mod manifest;
mod paths;
mod read;
mod records;
mod report;
pub mod secrets;
mod selection;
mod sink;
mod skip;
mod sources;
mod survey;
mod text_file;
mod update;
mod walk;
pub mod worker;

pub use conversion_queue::ConversionQueue;
pub use conversions::Conversions;
pub use convert::VERSION as CONVERTER_VERSION;
pub use listing::{ConversionPlan, Listing, SourceKind};
pub use manifest::{Manifest, RecordLedger};
pub use report::{CorpusReport, Fault, SourceReport};
pub use selection::Selection;
pub use sink::{Discard, Origin, Sink};
pub use sources::Corpus;
pub use text_file::TextFile;
pub use update::{read_all, update};
