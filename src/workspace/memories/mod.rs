//! Memories and reports as a call sees them, beside the documents that they are about.

mod anchoring;
mod annotator;
mod recall;
mod similar;

pub use self::{annotator::Annotator, recall::Recall, similar::Similar};
