//! Whole documents, from the index rather than the disk: what can be read is what can be found.

use anyhow::{Result, bail};
use serde_json::{Map, Value};

use super::{
    Searcher,
    block::Block,
    key::{Filter, Key},
};
use crate::text::{first_chars, quoted, suggestion};

/// More than a document of the largest size has.
const MAX_BLOCKS: usize = 5000;

#[derive(Default)]
pub struct Reading {
    pub title: String,
    pub text: String,
    /// Empty unless the document is a file.
    pub path: String,
    pub metadata: Map<String, Value>,
    pub links: Vec<String>,
    pub backlinks: Vec<String>,
}

impl Searcher<'_> {
    pub fn read(&self, id: &str) -> Result<Reading> {
        let Some(blocks) = self.blocks_of(id)? else {
            let near = self.ids_near(id)?;
            bail!(
                "no document has the id {}.{} Ids come from `search`",
                quoted(id),
                suggestion(id, near.iter().map(String::as_str))
            );
        };
        let first = &blocks[0];
        Ok(Reading {
            title: first.header.title.clone(),
            text: blocks.iter().map(|block| &*block.text).collect(),
            path: first.header.path.clone(),
            metadata: first.metadata(),
            links: self.links_from(&blocks)?,
            backlinks: self.links_to(first)?,
        })
    }

    pub fn has(&self, id: &str) -> Result<bool> {
        Ok(self.blocks_of(id)?.is_some())
    }

    /// All of a document's blocks, in order.
    pub(super) fn blocks_of(&self, id: &str) -> Result<Option<Vec<Block>>> {
        for reader in &self.readers {
            let mut blocks = reader.lookup(&[Key::id(id)], &Filter::default(), MAX_BLOCKS)?.remove(0);
            blocks.sort_by_key(|block| block.offset);
            blocks.dedup_by_key(|block| block.offset);
            if !blocks.is_empty() {
                return Ok(Some(blocks));
            }
        }
        Ok(None)
    }

    /// Ids that start as `id` does, and those of documents that its words find.
    fn ids_near(&self, id: &str) -> Result<Vec<String>> {
        let (id, mut near) = (first_chars(id, 200), Vec::new());
        for length in [id.len().saturating_sub(2), id.len() * 3 / 4, id.len() / 2, 0] {
            for reader in &self.readers {
                near.extend(reader.ids_from(&id[..id.floor_char_boundary(length)], 300)?);
            }
        }
        let request = crate::contracts::RetrievalRequest { query: id.to_owned(), limit: 30, ..Default::default() };
        near.extend(self.search(&request).into_iter().flat_map(|found| found.results).map(|hit| hit.id));
        Ok(near)
    }
}
