//! Commits as results. A commit names only those of its files that the corpus has now, so none that is left out.

use std::sync::Arc;

use anyhow::Result;

use super::{block::Block, filter::Filter, indexes::Indexes, key::Key, reader::IndexReader};
use crate::{
    document::{COMMIT_DIGITS, COMMIT_PREFIX},
    support::{
        json::{self, scalar_text},
        text::first_chars,
    },
};

/// How many files a result names.
const MAX_FILES: usize = 20;
/// The shortest abbreviation of a hash that git takes.
const LEAST_DIGITS: usize = 4;

/// The index of git's history, if a call has it.
#[derive(Default)]
pub struct History {
    pub reader: Option<Arc<dyn IndexReader>>,
    pub gaps: Vec<String>,
}

impl History {
    /// The history as a collection of its own, so that commits change no statistics of the documents'.
    pub fn indexes<'a>(&self, documents: &Indexes<'a>) -> Indexes<'a> {
        Indexes {
            analyzer: documents.analyzer,
            readers: Vec::from_iter(self.reader.clone()),
            hidden: None,
            meaning: None,
            arrivals: None,
        }
    }
}

/// What a commit's first block says of it.
pub struct Commit {
    pub author: String,
    /// All the files that were stored with it.
    pub files: Vec<String>,
}

impl Commit {
    pub fn of(block: &Block) -> Self {
        let metadata = block.metadata();
        let texts =
            |key| metadata.get(key).into_iter().flat_map(json::members).filter_map(scalar_text).map(String::from);
        Self { author: texts("author").collect(), files: texts("files").collect() }
    }

    pub fn shown_files(&self, documents: &Indexes) -> Result<Vec<String>> {
        let present = |id: &String| documents.has_any(&[Key::id(id)]).map(|has| has.then(|| id.clone())).transpose();
        self.files.iter().filter_map(present).take(MAX_FILES).collect()
    }
}

/// Makes a filter on the files' ids one on the commits that changed them.
pub fn filter_by_files(mut filter: Filter) -> Filter {
    filter.groups.extend(filter.ids.take().map(|ids| ids.values().map(|id| Key::folder(id)).collect()));
    filter
}

/// The blocks of the only commit whose id starts with `name`, or is the start of it. So any abbreviation will do.
pub fn with_hash(history: &Indexes, name: &str) -> Result<Option<Vec<Block>>> {
    match &history.ids_from(first_chars(name, COMMIT_PREFIX.len() + COMMIT_DIGITS), 2)?[..] {
        [only] if name.len() >= COMMIT_PREFIX.len() + LEAST_DIGITS => history.blocks_of(only),
        _ => Ok(None),
    }
}
