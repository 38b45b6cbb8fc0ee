//! Reads one commit of a tantivy index.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use anyhow::Result;
use tantivy::{
    DocAddress, DocId, DocSet, Index, InvertedIndexReader, SegmentReader, TERMINATED, TantivyDocument,
    fieldnorm::FieldNormReader,
    postings::SegmentPostings,
    schema::{Field, IndexRecordOption, Value},
    store::StoreReader,
};

use super::{
    schema::{KEYS, ORIGIN, TERMS},
    top::{Cursor, Top},
};
use crate::{
    corpus::Origin,
    retrieval::{
        block::Block,
        filter::Filter,
        key::Key,
        query::{Query, TermStatistics},
        reader::{Damaged, IndexReader},
    },
};

pub struct TantivyReader {
    segments: Vec<Segment>,
    /// Deleted blocks count until a merge drops them, as they do in tantivy's term frequencies.
    blocks: u64,
    terms: u64,
}

struct Segment {
    reader: SegmentReader,
    terms: Arc<InvertedIndexReader>,
    keys: Arc<InvertedIndexReader>,
    lengths: FieldNormReader,
    store: StoreReader,
}

impl Segment {
    fn open(segment: &tantivy::Segment) -> Result<Self> {
        let reader = SegmentReader::open(segment)?;
        Ok(Self {
            terms: reader.inverted_index(TERMS)?,
            keys: reader.inverted_index(KEYS)?,
            lengths: reader.get_fieldnorms_reader(TERMS)?,
            store: reader.get_store_reader(0)?,
            reader,
        })
    }

    fn postings(&self, field: Field, text: &str) -> Result<Option<SegmentPostings>> {
        let index = if field == TERMS { &self.terms } else { &self.keys };
        let read = |info| index.read_postings_from_terminfo(&info, IndexRecordOption::Basic);
        Ok(index.terms().get(text)?.map(read).transpose()?)
    }

    /// The blocks that have `text` and are not deleted.
    fn live(&self, field: Field, text: &str) -> Result<impl Iterator<Item = DocId>> {
        let mut postings = self.postings(field, text)?;
        let next = move || {
            let postings = postings.as_mut().filter(|postings| postings.doc() != TERMINATED)?;
            let doc = postings.doc();
            postings.advance();
            Some(doc)
        };
        Ok(std::iter::from_fn(next).filter(|&doc| !self.reader.is_deleted(doc)))
    }

    /// A test for `filter`, which must be given blocks in rising order. `None` if no block can pass.
    fn sieve(&self, filter: &Filter) -> Result<Option<impl FnMut(DocId) -> bool>> {
        let filter = filter.prepare(|key| Ok(self.postings(KEYS, key.as_str())?.map(RefCell::new)))?;
        let has = |postings: &mut SegmentPostings, doc| {
            postings.doc() == doc || postings.doc() < doc && postings.seek(doc) == doc
        };
        Ok((!filter.admits_nothing())
            .then_some(move |doc| filter.admits(|postings| has(&mut postings.borrow_mut(), doc))))
    }
}

impl TantivyReader {
    pub fn open(index: &Index) -> Result<Self> {
        let segments = index.searchable_segments()?.iter().map(Segment::open).collect::<Result<Vec<_>>>()?;
        let blocks = segments.iter().map(|segment| u64::from(segment.reader.max_doc())).sum();
        let terms = segments.iter().map(|segment| segment.terms.total_num_tokens()).sum();
        Ok(Self { segments, blocks, terms })
    }

    pub fn origin_of(&self, id: &str) -> Option<Origin> {
        let address = *self.find(&Key::id(id), &Filter::default(), 1).ok()?.first()?;
        self.segments[address.segment_ord as usize]
            .store
            .get::<TantivyDocument>(address.doc_id)
            .ok()?
            .get_first(ORIGIN)?
            .as_u64()
    }

    fn find(&self, key: &Key, filter: &Filter, limit: usize) -> Result<Vec<DocAddress>> {
        let mut found = Vec::new();
        for (number, segment) in (0..).zip(&self.segments) {
            let mut live = segment.live(KEYS, key.as_str())?.peekable();
            if live.peek().is_some()
                && let Some(mut passes) = segment.sieve(filter)?
            {
                found.extend(
                    live.filter(|&doc| passes(doc)).take(limit - found.len()).map(|doc| DocAddress::new(number, doc)),
                );
            }
        }
        Ok(found)
    }

    /// The block is the last field stored, and can be read from its end. tantivy would copy it out a byte at a time.
    fn fetch(&self, address: DocAddress) -> Result<Block> {
        Block::from_end_of(&self.segments[address.segment_ord as usize].store.get_document_bytes(address.doc_id)?)
    }

    fn frequency(&self, term: &str) -> Result<u64> {
        let mut frequency = 0;
        for segment in &self.segments {
            // A word that only deleted blocks have is a word found nowhere.
            if !segment.reader.has_deletes() || segment.live(TERMS, term)?.next().is_some() {
                frequency += segment.terms.terms().get(term)?.map_or(0, |info| u64::from(info.doc_freq));
            }
        }
        Ok(frequency)
    }

    fn top(&self, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<DocAddress>> {
        let mut top = Top::new(limit, (self.terms as f32 / self.blocks.max(1) as f32).max(1.0));
        for (number, segment) in (0..).zip(&self.segments) {
            let Some(mut passes) = segment.sieve(filter)? else { continue };
            let mut cursors = Vec::with_capacity(query.terms.len());
            for term in &query.terms {
                if let Some(info) = segment.terms.terms().get(&term.text)? {
                    cursors.push(Cursor::new(
                        segment.terms.read_block_postings_from_terminfo(&info, IndexRecordOption::WithFreqs)?,
                        term.weight,
                    ));
                }
            }
            top.search(number, cursors, &segment.lengths, |doc| !segment.reader.is_deleted(doc) && passes(doc));
        }
        Ok(top.into_addresses())
    }
}

impl IndexReader for TantivyReader {
    fn statistics(&self, terms: &[&str]) -> Result<TermStatistics> {
        let frequencies = guarded(|| terms.iter().map(|term| self.frequency(term)).collect())?;
        Ok(TermStatistics { blocks: self.blocks, terms: self.terms, frequencies })
    }

    fn best(&self, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Block>> {
        guarded(|| self.top(query, filter, limit)?.into_iter().map(|address| self.fetch(address)).collect())
    }

    fn lookup(&self, keys: &[Key], filter: &Filter, limit: usize) -> Result<Vec<Vec<Block>>> {
        let blocks = |key| self.find(key, filter, limit)?.into_iter().map(|address| self.fetch(address)).collect();
        guarded(|| keys.iter().map(blocks).collect())
    }

    fn ids_from(&self, prefix: &str, limit: usize) -> Result<Vec<String>> {
        guarded(|| {
            let (start, mut ids) = (Key::id(prefix), Vec::new());
            for segment in &self.segments {
                let mut keys = segment.keys.terms().range().ge(start.as_str()).into_stream()?;
                while ids.len() < limit && keys.advance() && keys.key().starts_with(start.as_str().as_bytes()) {
                    let key = str::from_utf8(keys.key())?;
                    if segment.live(KEYS, key)?.next().is_some() {
                        ids.extend(Key::id_in(key).map(str::to_owned));
                    }
                }
            }
            Ok(ids)
        })
    }
}

/// Reading a mapped index fails only if it is damaged, and tantivy may then panic.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(outcome) => outcome.map_err(|error| Damaged(format!("{error:#}")).into()),
        Err(_) => Err(Damaged("it cannot be decoded".into()).into()),
    }
}
