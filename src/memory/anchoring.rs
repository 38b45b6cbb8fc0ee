//! Finds the passages that a new memory is about, and makes anchors for them.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::{
    anchor::{Anchor, Wording},
    surroundings::{Served, Surroundings},
};
use crate::{
    document::wikilinks,
    retrieval::{Block, BlockBuilder, best_stretches, is_prose},
    support::text::quoted,
};

const MAX_DOCUMENTS: usize = 20;

/// Returns the anchors for a memory's `text`, and warnings. They point into the documents that `about` names (or,
/// without `about`, those of the `stored` anchors), and into the documents that the text links to.
pub fn anchors_for(
    around: &dyn Surroundings,
    text: &str,
    about: Option<&[String]>,
    stored: &[Anchor],
) -> Result<(Vec<Anchor>, Vec<String>)> {
    let named = about.unwrap_or_default();
    ensure!(named.len() <= MAX_DOCUMENTS, "`about` is over the limit of {MAX_DOCUMENTS} documents");
    let mut anchoring = Anchoring { around, memory: text, anchors: Vec::new(), warnings: Vec::new() };
    for name in named.iter().map(|name| name.trim()) {
        match anchoring.as_on_disk(name, false).context("`about`")? {
            Served { blocks: Some(blocks), is_in_doubt } => anchoring.add(&blocks, is_in_doubt),
            Served { blocks: None, .. } => bail!("`about`: {}", around.unknown_document(name)?),
        }
    }
    for old in stored.iter().filter(|_| about.is_none()) {
        match anchoring.as_on_disk(&old.id, old.record) {
            Ok(Served { blocks: Some(blocks), is_in_doubt: false }) => anchoring.add(&blocks, false),
            Ok(Served { blocks: None, is_in_doubt: false }) => {
                anchoring.warnings.push(format!("{} is gone, so the memory is no longer about it.", quoted(&old.id)));
            }
            _ => anchoring.anchors.push(old.clone()),
        }
    }
    let is_node = |name: &str| {
        around.entries().is_ok_and(|entries| entries.overlay.find(name).is_some())
            || around.indexed_snapshot().is_some_and(|(snapshot, _)| snapshot.find(name).is_some())
    };
    for (_, name) in wikilinks(text).filter(|(_, name)| !is_node(name)).take(MAX_DOCUMENTS) {
        match anchoring.as_on_disk(name, false) {
            Ok(Served { blocks: Some(blocks), is_in_doubt }) => anchoring.add(&blocks, is_in_doubt),
            Ok(_) => {}
            Err(error) => anchoring.warnings.push(format!("{} could not be looked up: {error}", quoted(name))),
        }
    }
    Ok((anchoring.anchors, anchoring.warnings))
}

struct Anchoring<'a> {
    around: &'a dyn Surroundings,
    memory: &'a str,
    anchors: Vec<Anchor>,
    warnings: Vec<String>,
}

impl Anchoring<'_> {
    /// Returns a document as it is on disk. Memories are often written just after an edit, while the index lags.
    fn as_on_disk(&self, name: &str, is_record: bool) -> Result<Served> {
        let served = self.around.document(name, is_record)?;
        let Some(blocks) = &served.blocks else { return Ok(served) };
        let header = &blocks[0].header;
        let Some(file) = self.around.corpus().text_file(&header.id, &header.path).filter(|_| !header.is_converted)
        else {
            return Ok(served);
        };
        if file.text().is_ok_and(|text| file.masked(text) == text_of(blocks)) {
            return Ok(Served { is_in_doubt: false, ..served });
        }
        let Ok(Some(document)) = file.document() else { return Ok(Served { is_in_doubt: true, ..served }) };
        let indexed = BlockBuilder { analyzer: self.around.analyzer().clone(), index_chars: None }.blocks(&document);
        Ok(Served { blocks: Some(indexed.into_iter().map(|indexed| indexed.block).collect()), is_in_doubt: false })
    }

    fn add(&mut self, blocks: &[Block], is_in_doubt: bool) {
        let header = &blocks[0].header;
        if self.anchors.iter().any(|anchor| anchor.id == header.id) {
            return;
        }
        let text = text_of(blocks);
        let is_record = header.path.is_empty();
        // Remove the document's id from the memory's text, since its words do not help to find the right passage.
        let memory = self.memory.replace(&header.id, " ");
        let mut stretches = best_stretches(self.around.analyzer(), blocks, &text, &memory);
        let obstacle = if is_in_doubt && !is_record {
            Some("has changed, and has not been read again yet")
        } else {
            stretches.is_empty().then_some("has no word of this memory")
        };
        if let Some(obstacle) = obstacle {
            self.warnings.push(format!("{} {obstacle}, so only its removal will be noticed.", quoted(&header.id)));
            stretches = vec![Range::default()];
        }
        let wording = Wording::of(&text, !is_prose(&blocks[0]));
        self.anchors.extend(stretches.into_iter().map(|stretch| wording.anchor(&header.id, stretch, is_record)));
    }
}

pub(super) fn text_of(blocks: &[Block]) -> String {
    blocks.iter().map(|block| block.text.as_str()).collect()
}
