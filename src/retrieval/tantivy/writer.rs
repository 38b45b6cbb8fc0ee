//! Adds documents to an index and removes them, and keeps its totals exact.

use anyhow::Result;
use foldhash::HashMap;
use tantivy::{IndexWriter, TantivyDocument, Term, indexer::UserOperation};

use super::{
    reader::{TantivyReader, Totals},
    schema::{BLOCK, KEYS, ORIGIN, PLACE, TERMS},
};
use crate::{
    corpus::{Origin, Sink},
    document::Document,
    retrieval::{block::Place, block_builder::BlockBuilder},
};

pub struct Writer<'a> {
    pub inner: IndexWriter,
    pub totals: Totals,
    builder: BlockBuilder,
    base: Option<&'a TantivyReader>,
    /// What is not in `base`, should it be removed again.
    added: HashMap<Origin, Totals>,
}

impl<'a> Writer<'a> {
    pub fn new(inner: IndexWriter, builder: BlockBuilder, base: Option<&'a TantivyReader>) -> Self {
        Self {
            inner,
            totals: base.map(|base| base.totals).unwrap_or_default(),
            builder,
            base,
            added: HashMap::default(),
        }
    }
}

impl Sink for Writer<'_> {
    fn add(&mut self, origin: Origin, document: Document) -> Result<()> {
        let indexed = self.builder.build(&document);
        let added = self.added.entry(origin).or_default();
        let mut operations = Vec::with_capacity(indexed.blocks.len());
        for (number, entry) in indexed.blocks.into_iter().enumerate() {
            *added += Totals::of(&entry.block);
            self.totals += Totals::of(&entry.block);
            let bytes = entry.block.to_bytes();
            let mut fields = TantivyDocument::with_capacity(entry.terms.len() + bytes.len() + 256);
            fields.add_text(TERMS, &entry.terms);
            for key in entry.keys.iter().chain(if number == 0 { &indexed.keys[..] } else { &[] }) {
                fields.add_text(KEYS, key.as_str());
            }
            fields.add_u64(ORIGIN, origin);
            fields.add_u64(PLACE, Place::new(&document.id, number).0);
            fields.add_bytes(BLOCK, &bytes);
            operations.push(UserOperation::Add(fields));
        }
        // One batch stays in one segment, in a row, which filters depend on.
        self.inner.run(operations)?;
        Ok(())
    }

    fn remove(&mut self, origin: Origin) -> Result<()> {
        self.totals -= match (self.added.remove(&origin), self.base) {
            (None, Some(base)) => base.totals_of(origin)?,
            (added, _) => added.unwrap_or_default(),
        };
        self.inner.delete_term(Term::from_field_u64(ORIGIN, origin));
        Ok(())
    }
}
