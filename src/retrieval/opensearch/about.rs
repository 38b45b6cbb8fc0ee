//! The metadata document that boop stores in each OpenSearch index.

use serde::{Deserialize, Serialize};

/// The id of the one document in an index that is not a block, but holds [`About`].
pub const ABOUT_ID: &str = "about";

/// What a server with no corpus of its own needs to know about an index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// The format and the language, which reader and writer must share.
    pub format: String,
    pub documents: usize,
    pub passages: usize,
    pub blocks: u64,
    pub terms: u64,
    /// The labels of the sources that have documents in it.
    pub sources: Vec<String>,
    /// The index is a copy, such as `_reindex` makes, and so lacks the fields that are indexed but not stored.
    #[serde(skip)]
    pub is_hollow: bool,
}
