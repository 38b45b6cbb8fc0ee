//! An anchor as a journal stores it. Add keys, and change none.

use serde::{Deserialize, Serialize};

/// The rules by which anchors are made now. Those of format version 2 have no number.
pub const RULES: u8 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Anchor {
    pub id: String,
    /// The number of words in the run. With 0, only the document's removal is noticed.
    pub words: usize,
    pub hash: String,
    /// The document is a record, whose id does not say which source it is from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub record: bool,
    /// The run is in code or settings, where marks count as words and comments do not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: u8,
    /// `id` is that of a folder, or of a file that is no document.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: bool,
    /// How often the memory had been confirmed against another text of this document. Each edition may be a branch's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edition: u32,
    /// If the run is a whole definition, its name after those of its owners.
    #[serde(default, skip_serializing_if = "is_default")]
    pub definition: String,
    /// A word by which the run is looked for in other files: the definition's name, or one that the memory has too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cue: String,
    /// The other files that had the run already.
    #[serde(default, skip_serializing_if = "is_default")]
    pub copies: Vec<String>,
    /// No other file had a definition of that name and owners, so one that turns up elsewhere is this one, edited or not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unique: bool,
    /// The hash of the whole document, which spares all other work while that is the same.
    #[serde(default, skip_serializing_if = "is_default")]
    pub whole: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub place: Place,
}

/// What tells where a run stands, or where it stood.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    #[serde(skip_serializing_if = "is_default")]
    pub line: u32,
    /// The length and the hash of the few words before a statement, and of those after it.
    #[serde(skip_serializing_if = "is_default")]
    pub before: (usize, u32),
    #[serde(skip_serializing_if = "is_default")]
    pub after: (usize, u32),
    /// The number and the hash of the run's lines as they were written, from the word before it to the word after it.
    #[serde(skip_serializing_if = "is_default")]
    pub lines: (usize, u32),
    /// For a definition, the hash of the line that names it.
    #[serde(skip_serializing_if = "is_default")]
    pub head: u32,
    /// For a long definition, a byte of the hash of its first sixteenth, of its first two, and so on, in hex.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Anchor {
    /// An anchor that notices only the removal of `id`.
    pub fn of_existence(id: &str, record: bool) -> Self {
        Self { id: id.to_owned(), hash: hex_hash(0), record, rules: RULES, ..Self::default() }
    }

    pub fn has_same_run(&self, other: &Self) -> bool {
        (&self.id, self.rules, self.words, &self.hash) == (&other.id, other.rules, other.words, &other.hash)
    }
}

pub fn hex_hash(hash: u64) -> String {
    format!("{hash:016x}")
}
