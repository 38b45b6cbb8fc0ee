//! OpenSearch as the engine, for a corpus that has outgrown one machine. It is sent boop's own terms
//! and blocks, so the analyzer and the ranking are the same as with tantivy.

mod client;
mod load;
mod reader;

use serde::{Deserialize, Serialize};

pub use self::{load::Loaded, reader::OpenSearchReader};

/// The id of the one document in an index that is not a block, but holds [`About`].
const ABOUT_ID: &str = "about";

/// What a server with no corpus of its own needs to know about an index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// The format and the language, which reader and writer must share.
    format: String,
    pub documents: usize,
    pub passages: usize,
    blocks: u64,
    terms: u64,
}
