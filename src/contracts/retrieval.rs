use std::{collections::BTreeMap, ops::RangeInclusive};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Where a result comes from: the corpus, one of three sorts of graph node, or git's history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    #[default]
    Document,
    Memory,
    Report,
    Node,
    Commit,
}

/// An excerpt of one document, and where it came from. Empty fields are left out of its JSON.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ContextDocument {
    pub id: String,
    pub kind: Kind,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// The document's text, verbatim.
    pub text: String,
    pub score: f32,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub heading: String,
    /// The header line of the table that `text` is from.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub columns: String,
    /// The first and last line of `text` in its file, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<[u32; 2]>,
    /// The page of a PDF that `text` is on, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// `text` and `lines` refer to the converted text that `read` returns, not to the file's own contents.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub converted: bool,
    /// `text` has `[secret]` where its file has a secret.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub masked: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub category: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub date: String,
    /// Who wrote a memory, a report or a commit.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub author: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub status: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// The memory is the user's own, and is available in all of their projects.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub personal: bool,
    /// The memory is a graph node of the type `observation`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub observation: bool,
    /// Set by `recall` for an entry that comes from the graph snapshot, and so cannot be pinned or forgotten.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_snapshot: bool,
    /// The ids of the documents that a memory is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<String>,
    /// The ids in `about` whose relevant text has changed since the memory was written or last confirmed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// What now stands where the memory's text stood.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// The ids of other live memories that correct the same one as this does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
    /// The ids of up to 20 of the files that a commit changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// If the query does not match this document, the id of the hit that led to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// `text` is only the part of a passage that fitted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

/// What has become of a part of a document that a memory rests on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Change {
    pub id: String,
    /// The first and last line of `text`, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<[u32; 2]>,
    /// Up to 400 bytes of what stands in that place now.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// Nothing stands there, or the document is gone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub gone: bool,
}

/// A candidate for a payload.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Passage {
    pub document: ContextDocument,
    /// The passage's position in its document, from 0.
    pub number: u32,
    /// The white space between this passage and the next, so that the two can be joined verbatim.
    pub gap: String,
    /// More than white space lies between this passage and the next, so the two cannot be joined.
    pub(crate) is_cut_off: bool,
    /// The passage is from a memory that is packed first, so that documents cannot crowd it out.
    pub(crate) has_first_call: bool,
    /// The passage matches, but is not worth sending. A payload only counts or lists it.
    pub(crate) is_spare: bool,
    /// The passages that complete this one, such as the rest of a function, the most needed first.
    pub(crate) rest: Vec<Passage>,
    /// The passage is so surely the answer that its `rest` comes before other candidates, and not only after them.
    pub(crate) is_sure: bool,
}

/// A query and the filters that narrow it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RetrievalRequest {
    pub query: String,
    /// How many documents to rank.
    pub limit: usize,
    pub category: Option<String>,
    pub kind: Option<Kind>,
    /// The id or path of a folder or file, or a glob.
    pub path: Option<String>,
    /// Metadata values that must match; a list matches by any member.
    pub metadata: Map<String, Value>,
    /// Keep only documents whose `outcome` is "solved" or absent.
    pub only_solved: bool,
    /// Leave out memories that have a cluster, unless it is one of these.
    pub scope: Option<Vec<String>>,
    /// Keep only documents dated within this range, in milliseconds since 1970.
    pub period: Option<RangeInclusive<i64>>,
}

/// Ranked results, best first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Retrieved<T> {
    pub results: Vec<T>,
    /// The query's words that no index contains.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<String>,
    /// For an unmatched word, the word of the documents that it is a slip of, or the start of.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub did_you_mean: BTreeMap<String, String>,
    /// If the request has a period, how many matches were left out for having no date that can be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undated: Option<usize>,
    /// An index that was searched is older than its source.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// One sentence for each source that was not searched, was searched in part, or has an outdated index.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
    /// How many passages match at least, be they results or not.
    #[serde(skip)]
    pub(crate) least_matching: usize,
    /// If the query is only the name of a symbol, the definitions that use it.
    #[serde(skip)]
    pub(crate) users: Vec<Lead>,
}

/// Where else to read: a file's id, the first and the last line, and the heading.
pub type Lead = (String, u32, u32, String);

/// Finds the passages that answer a query.
pub trait QueryRetriever: Send + Sync {
    /// The passages worth reading in the best `request.limit` documents, best first.
    fn retrieve(&self, request: &RetrievalRequest) -> Result<Retrieved<Passage>>;

    /// The byte offset in `text` around which `query` matches best.
    fn focus(&self, query: &str, text: &str) -> usize;
}
