//! What a document says now. Memories are often written and read just after an edit, while the index lags.

use std::io;

use anyhow::Result;

use super::wording::Wording;
use crate::{
    code::Symbols,
    corpus::TextFile,
    memory::surroundings::{Served, Surroundings},
    retrieval::{Block, BlockBuilder, is_prose},
};

/// The document with the id or path `name`, read from its file if the index is behind that.
pub fn as_on_disk(around: &dyn Surroundings, name: &str, is_record: bool) -> Result<Served> {
    let served = around.document(name, is_record)?;
    let header = served.blocks.as_ref().map(|blocks| &blocks[0].header).filter(|header| !header.is_converted);
    let Some(file) = header.and_then(|header| around.corpus().text_file(&header.id, &header.path)) else {
        return Ok(served);
    };
    let indexed = Block::whole_text(served.blocks.as_deref().unwrap_or_default());
    Ok(match file.text() {
        Ok(text) if text == indexed || file.masked(text.clone()) == indexed => Served { is_in_doubt: false, ..served },
        Err(error) if error.kind() == io::ErrorKind::NotFound && !served.is_in_doubt => {
            Served { blocks: None, ..served }
        }
        _ => read(around, &file).unwrap_or(Served { is_in_doubt: true, ..served }),
    })
}

/// Reads and parses `file`, with no index.
pub fn read(around: &dyn Surroundings, file: &TextFile) -> Option<Served> {
    let Some(document) = file.document().ok()? else {
        return file.text().ok()?.trim().is_empty().then_some(Served { blocks: None, is_in_doubt: false });
    };
    let indexed = BlockBuilder { analyzer: around.analyzer().clone(), index_chars: None }.blocks(&document);
    Some(Served { blocks: Some(indexed.into_iter().map(|indexed| indexed.block).collect()), is_in_doubt: false })
}

pub fn wording_of(blocks: &[Block]) -> Wording {
    let first = &blocks[0];
    Wording::new(&first.header.id, Block::whole_text(blocks), Symbols::decode(&first.symbols), !is_prose(first))
}
