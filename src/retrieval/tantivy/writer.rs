//! Adds documents to an index and removes them, and keeps its totals exact.

use anyhow::Result;
use foldhash::HashMap;
use parking_lot::Mutex;
use tantivy::{IndexWriter, Term, indexer::UserOperation};

use super::{
    document::BlockDocument,
    reader::{TantivyReader, Totals},
    schema::ORIGIN,
};
use crate::{
    corpus::{Origin, Sink},
    document::Document,
    retrieval::{
        block::SortKey,
        block_builder::{BlockBuilder, IndexedBlock, IndexedDocument},
        key::Key,
    },
};

pub struct Writer<'a> {
    pub inner: IndexWriter<BlockDocument>,
    builder: BlockBuilder,
    /// A builder remembers the words that it has seen, so each thread takes one, and puts it back.
    idle_builders: Mutex<Vec<BlockBuilder>>,
    base: Option<&'a TantivyReader>,
    counts: Mutex<Counts>,
}

struct Counts {
    totals: Totals,
    /// The totals of what this writer has added, by origin, in case that origin is removed before the commit.
    added: HashMap<Origin, Totals>,
}

impl<'a> Writer<'a> {
    pub fn new(inner: IndexWriter<BlockDocument>, builder: BlockBuilder, base: Option<&'a TantivyReader>) -> Self {
        let counts = Counts { totals: base.map(|base| base.totals).unwrap_or_default(), added: HashMap::default() };
        Self { inner, builder, idle_builders: Mutex::default(), base, counts: Mutex::new(counts) }
    }

    pub fn totals(&self) -> Totals {
        self.counts.lock().totals
    }
}

impl Sink for Writer<'_> {
    fn add(&self, origin: Origin, document: Document) -> Result<()> {
        let mut builder = self.idle_builders.lock().pop().unwrap_or_else(|| self.builder.clone());
        let IndexedDocument { keys: document_keys, blocks } = builder.build(&document);
        self.idle_builders.lock().push(builder);

        let mut added = Totals::default();
        let mut operations = Vec::with_capacity(blocks.len());
        for (number, IndexedBlock { block, terms, keys: own_keys }) in blocks.into_iter().enumerate() {
            added += Totals::of(&block);
            let mut keys = String::with_capacity(160);
            for key in own_keys.iter().chain(if number == 0 { &document_keys[..] } else { &[] }) {
                keys.push_str(key.as_str());
                keys.push(Key::TERMINATOR.into());
            }
            let sort_key = SortKey::new(&block.header, number);
            operations.push(UserOperation::Add(BlockDocument {
                terms,
                keys,
                origin,
                sort_key,
                stored: block.to_bytes(),
            }));
        }
        // One batch stays in one segment, in a row, which filters depend on.
        self.inner.run(operations)?;
        let mut counts = self.counts.lock();
        counts.totals += added;
        *counts.added.entry(origin).or_default() += added;
        Ok(())
    }

    fn remove(&self, origin: Origin) -> Result<()> {
        let mut counts = self.counts.lock();
        let removed = match (counts.added.remove(&origin), self.base) {
            (None, Some(base)) => base.totals_of(origin)?,
            (added, _) => added.unwrap_or_default(),
        };
        counts.totals -= removed;
        self.inner.delete_term(Term::from_field_u64(ORIGIN, origin));
        Ok(())
    }
}
