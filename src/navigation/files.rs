//! The indexed files, as the resolver asks for them.

use std::cell::RefCell;

use anyhow::{Error, Result};

use crate::{
    code::{Files, SymbolKey, Symbols},
    retrieval::{Block, Filter, Indexes, Key},
};

/// The most files that one key finds. OpenSearch gives no more.
const MAX_FILES: usize = 10_000;

pub struct IndexedFiles<'a> {
    indexes: &'a Indexes<'a>,
    /// The first failure of an index. To the resolver, such a file is only missing.
    failure: RefCell<Option<Error>>,
}

impl<'a> IndexedFiles<'a> {
    pub fn new(indexes: &'a Indexes) -> Self {
        Self { indexes, failure: RefCell::default() }
    }

    /// Fails if any earlier look-up did, since whatever was concluded from it may be wrong.
    pub fn check(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn or_default<T: Default>(&self, outcome: Result<T>) -> T {
        outcome.unwrap_or_else(|error| {
            self.failure.borrow_mut().get_or_insert(error);
            T::default()
        })
    }

    fn ids_with(&self, key: Key) -> Vec<String> {
        let blocks = self.indexes.lookup(&key, &Filter::default().of_first_blocks(), MAX_FILES);
        let mut ids: Vec<_> = self.or_default(blocks).into_iter().map(|block| block.header.id).collect();
        ids.sort_unstable();
        ids
    }
}

impl Files for IndexedFiles<'_> {
    fn symbols(&self, id: &str) -> Option<Symbols> {
        Symbols::decode(&self.or_default(self.indexes.first_block_of(id))?.symbols)
    }

    fn text(&self, id: &str) -> Option<String> {
        self.or_default(self.indexes.blocks_of(id)).map(|blocks| Block::whole_text(&blocks))
    }

    fn has_file(&self, id: &str) -> bool {
        self.or_default(self.indexes.has_any(&[Key::id(id)]))
    }

    fn has_folder(&self, id: &str) -> bool {
        self.or_default(self.indexes.has_any(&[Key::folder(id)]))
    }

    fn has_key(&self, key: SymbolKey) -> bool {
        self.or_default(self.indexes.has_any(&[Key::symbol(&key.to_string())]))
    }

    fn with_key(&self, key: SymbolKey) -> Vec<String> {
        self.ids_with(Key::symbol(&key.to_string()))
    }

    fn named(&self, file_name: &str) -> Vec<String> {
        self.ids_with(Key::file_name(file_name))
    }
}
