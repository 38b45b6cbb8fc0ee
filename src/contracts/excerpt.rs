use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::retrieval::{Change, Kind};

/// The answer of `read`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Excerpt {
    pub id: String,
    #[serde(skip_serializing_if = "is_document")]
    pub kind: Kind,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    pub text: String,
    pub lines: [usize; 2],
    /// The page of a PDF on which `text` starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// The number of the PDF's last page that has text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub converted: bool,
    /// `text` has `[secret]` where its file has a secret.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub masked: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub path: String,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub metadata: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub backlinks: Vec<String>,
    /// The `link_offset` from which further links may follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_link_offset: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub superseded: bool,
    /// The id of the entry that supersedes this one. Absent if that entry has been forgotten.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    /// The memory or report comes from the graph snapshot, and so cannot be forgotten.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_snapshot: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub author: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub status: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// The memory is the user's own, and is available in all of their projects.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub personal: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
    /// The live memories about a document.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memories: Vec<BriefMemory>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_column: Option<usize>,
    /// Some of the metadata or links were left out to fit the budget.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BriefMemory {
    pub id: String,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
}

fn is_document(kind: &Kind) -> bool {
    *kind == Kind::Document
}
