//! Reads whole documents from the index rather than the disk, so that only searchable documents can be read.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Map, Value};

use super::{block::Block, filter::Filter, indexes::Indexes, rank::rank};
use crate::{
    contracts::Kind,
    support::text::{first_chars, quoted, suggestion},
};

#[derive(Default)]
pub struct WholeDocument {
    pub id: String,
    pub kind: Kind,
    pub title: String,
    pub text: String,
    /// Empty unless the document is a file.
    pub path: String,
    pub is_converted: bool,
    pub is_masked: bool,
    /// The first and last line of each page that has text.
    pub pages: BTreeMap<u32, [u32; 2]>,
    pub metadata: Map<String, Value>,
    pub links: Vec<String>,
    pub backlinks: Vec<String>,
}

/// Reassembles a document from all of its `blocks`, which must be in order. Its links are not resolved.
pub fn read(blocks: &[Block]) -> WholeDocument {
    let first = &blocks[0];
    let mut pages = BTreeMap::new();
    for span in blocks.iter().flat_map(|block| &block.passages) {
        if let Some(page) = span.page {
            pages.entry(page).or_insert(span.lines)[1] = span.lines[1];
        }
    }
    WholeDocument {
        id: first.header.id.clone(),
        is_masked: first.header.is_masked,
        kind: first.header.kind(),
        title: first.header.title.clone(),
        text: Block::whole_text(blocks),
        path: first.header.path.clone(),
        is_converted: first.header.is_converted,
        pages,
        metadata: first.metadata(),
        ..WholeDocument::default()
    }
}

/// Returns the error message for an unknown `id`, with similar ids and any `gaps` that may explain it.
pub fn unknown_id(indexes: &Indexes, id: &str, gaps: &[String]) -> Result<String> {
    let near = ids_near(indexes, id)?;
    let near = suggestion(id, near.iter().map(String::as_str));
    Ok(if gaps.is_empty() {
        format!(
            "no document has the id {}.{near} Ids come from `search`. `boop status --files` says which files are left out",
            quoted(id)
        )
    } else {
        format!("no document has the id {}, but: {}{near}", quoted(id), gaps.join(" "))
    })
}

/// Returns ids that share a prefix with `id`, and the ids found by searching for its words.
fn ids_near(indexes: &Indexes, id: &str) -> Result<Vec<String>> {
    let id = first_chars(id, 200);
    let mut near = Vec::new();
    for length in [id.len().saturating_sub(2), id.len() * 3 / 4, id.len() / 2, 0] {
        for reader in &indexes.readers {
            near.extend(reader.ids_from(&id[..id.floor_char_boundary(length)], 300)?);
        }
    }
    let hits = rank(indexes, &indexes.query(id)?, &Filter::default(), 30)?;
    near.extend(hits.iter().map(|hit| hit.header().id.clone()));
    Ok(near)
}
