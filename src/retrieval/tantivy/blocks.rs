//! A segment's file of blocks, in place of tantivy's document store. A query fetches dozens of blocks, and fetching them
//! from the store makes a search take half as long again.
//!
//! The stored blocks lie end to end, and then comes a table with a row for each.

use std::{
    any::Any,
    io::{self, BufWriter, Write},
};

use tantivy::{
    DocId, PluginMergeContext, PluginWriter, PluginWriterContext, Segment, SegmentPlugin, SegmentReader,
    directory::{OwnedBytes, TerminatingWrite, WritePtr},
    index::SegmentComponent,
    indexer::DocIdMapping,
    schema::{Schema, document::ErasedDocument},
};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, little_endian::U64};

use super::document::BlockDocument;
use crate::retrieval::block::SortKey;

const EXTENSION: &str = "blocks";
/// Large writes leave large pages in the system's cache, which take fewer faults to map.
const BUFFER_BYTES: usize = 2 << 20;

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
struct Row {
    /// Where the block ends in the file.
    end: U64,
    /// With `hash`, its [`SortKey`].
    age: U64,
    hash: U64,
}

pub struct Blocks {
    stored: OwnedBytes,
    table: OwnedBytes,
}

impl Blocks {
    pub fn open(segment: &SegmentReader) -> tantivy::Result<Self> {
        let file = segment.open_read(SegmentComponent::Custom(EXTENSION.into()))?.read_bytes()?;
        let table_start = file.len().checked_sub(segment.max_doc() as usize * size_of::<Row>());
        let (stored, table) = file.split(table_start.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?);
        Ok(Self { stored, table })
    }

    fn row(&self, doc: DocId) -> &Row {
        &<[Row]>::ref_from_bytes(&self.table).expect("the table is whole rows")[doc as usize]
    }

    pub fn sort_key(&self, doc: DocId) -> SortKey {
        let row = self.row(doc);
        SortKey { age: row.age.get(), hash: row.hash.get() }
    }

    pub fn stored(&self, doc: DocId) -> &[u8] {
        let start = doc.checked_sub(1).map_or(0, |before| self.row(before).end.get());
        &self.stored[start as usize..self.row(doc).end.get() as usize]
    }
}

/// Makes tantivy write, merge and delete the file along with a segment's own.
pub struct BlocksPlugin;

impl SegmentPlugin for BlocksPlugin {
    fn extensions(&self) -> &[&str] {
        &[EXTENSION]
    }

    fn create_writer(&self, context: &PluginWriterContext) -> tantivy::Result<Box<dyn PluginWriter>> {
        Ok(Box::new(BlocksWriter::new(context.segment)?))
    }

    /// In an index that is not sorted, a merged segment has the live documents of each source in turn.
    fn merge(&self, context: PluginMergeContext) -> tantivy::Result<()> {
        let mut writer = BlocksWriter::new(context.target_segment)?;
        for source in context.readers {
            let blocks = Blocks::open(source)?;
            for doc in source.doc_ids_alive() {
                writer.push(blocks.stored(doc), blocks.sort_key(doc))?;
            }
        }
        Ok(writer.finish()?)
    }
}

struct BlocksWriter {
    file: BufWriter<WritePtr>,
    table: Vec<Row>,
}

impl BlocksWriter {
    fn new(segment: &Segment) -> tantivy::Result<Self> {
        let file = segment.open_write(SegmentComponent::Custom(EXTENSION.into()))?;
        Ok(Self { file: BufWriter::with_capacity(BUFFER_BYTES, file), table: Vec::new() })
    }

    fn push(&mut self, stored: &[u8], sort_key: SortKey) -> io::Result<()> {
        let start = self.table.last().map_or(0, |row| row.end.get());
        let end = start + stored.len() as u64;
        self.table.push(Row { end: end.into(), age: sort_key.age.into(), hash: sort_key.hash.into() });
        self.file.write_all(stored)
    }

    fn finish(mut self) -> io::Result<()> {
        self.file.write_all(self.table.as_bytes())?;
        self.file.into_inner()?.terminate()
    }
}

impl PluginWriter for BlocksWriter {
    fn add_document(&mut self, _: DocId, document: &dyn ErasedDocument, _: &Schema) -> tantivy::Result<()> {
        let block: &BlockDocument = document.as_any().downcast_ref().expect("only blocks are indexed");
        Ok(self.push(&block.stored, block.sort_key)?)
    }

    fn serialize(self: Box<Self>, _: &Segment, _: Option<&DocIdMapping>) -> tantivy::Result<()> {
        Ok(self.finish()?)
    }

    fn mem_usage(&self) -> usize {
        size_of_val(&*self.table)
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }
}
