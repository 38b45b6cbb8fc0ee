//! One segment of an index, as if its deleted blocks had never been in it.

use std::{cell::RefCell, sync::Arc};

use anyhow::Result;
use tantivy::{
    DocId, DocSet, InvertedIndexReader, SegmentReader, TERMINATED, fieldnorm::FieldNormReader,
    postings::SegmentPostings, schema::IndexRecordOption,
};

use super::{
    blocks::Blocks,
    schema::{KEYS, ORIGIN, TERMS},
};
use crate::{
    corpus::Origin,
    retrieval::{
        block::{Block, SortKey},
        filter::Filter,
        key::Key,
    },
    support::cache::VerifiedFiles,
};

pub struct Segment {
    pub reader: SegmentReader,
    pub terms: Arc<InvertedIndexReader>,
    pub keys: Arc<InvertedIndexReader>,
    pub lengths: FieldNormReader,
    pub blocks: Blocks,
    /// The files of the whole index, which a failed read reports as damaged.
    pub verified: Arc<VerifiedFiles>,
    deleted: Vec<DocId>,
}

impl Segment {
    pub fn open(segment: &tantivy::Segment, verified: Arc<VerifiedFiles>) -> Result<Self> {
        let reader = SegmentReader::open(segment)?;
        let checked = if reader.has_deletes() { reader.max_doc() } else { 0 };
        Ok(Self {
            terms: reader.inverted_index(TERMS)?,
            keys: reader.inverted_index(KEYS)?,
            lengths: reader.get_fieldnorms_reader(TERMS)?,
            blocks: Blocks::open(&reader)?,
            deleted: (0..checked).filter(|&doc| reader.is_deleted(doc)).collect(),
            verified,
            reader,
        })
    }

    pub fn sort_key(&self, doc: DocId) -> SortKey {
        self.blocks.sort_key(doc)
    }

    pub fn block(&self, doc: DocId) -> Result<Block> {
        Block::from_bytes(self.blocks.stored(doc))
    }

    pub fn with_key(&self, key: &str) -> Result<impl Iterator<Item = DocId>> {
        Ok(self.live(postings(&self.keys, key)?))
    }

    pub fn with_term(&self, term: &str) -> Result<impl Iterator<Item = DocId>> {
        Ok(self.live(postings(&self.terms, term)?))
    }

    pub fn with_all_terms(&self, terms: &[String]) -> Result<Vec<DocId>> {
        let lists = terms.iter().map(|term| postings(&self.terms, term)).collect::<Result<Option<Vec<_>>>>()?;
        let Some(mut lists) = lists else { return Ok(Vec::new()) };
        lists.sort_by_key(|list| std::cmp::Reverse(list.doc_freq()));
        let Some(rarest) = lists.pop() else { return Ok(self.reader.doc_ids_alive().collect()) };
        Ok(self.live(Some(rarest)).filter(|&doc| lists.iter_mut().all(|list| has(list, doc))).collect())
    }

    pub fn with_origin(&self, origin: Origin) -> Result<impl Iterator<Item = DocId>> {
        let term = tantivy::Term::from_field_u64(ORIGIN, origin);
        Ok(self.live(self.reader.inverted_index(ORIGIN)?.read_postings(&term, IndexRecordOption::Basic)?))
    }

    fn live(&self, mut postings: Option<SegmentPostings>) -> impl Iterator<Item = DocId> {
        let next = move || {
            let postings = postings.as_mut().filter(|postings| postings.doc() != TERMINATED)?;
            let doc = postings.doc();
            postings.advance();
            Some(doc)
        };
        std::iter::from_fn(next).filter(|&doc| !self.reader.is_deleted(doc))
    }

    /// How many blocks have `term`. tantivy's own count includes deleted ones until they are merged away.
    pub fn document_frequency(&self, term: &str) -> Result<u64> {
        let Some(info) = self.terms.terms().get(term)? else { return Ok(0) };
        if self.deleted.is_empty() {
            return Ok(info.doc_freq.into());
        }
        let mut postings = self.terms.read_postings_from_terminfo(&info, IndexRecordOption::Basic)?;
        let count = if info.doc_freq as usize <= self.deleted.len() {
            self.live(Some(postings)).count()
        } else {
            info.doc_freq as usize - self.deleted.iter().filter(|&&doc| has(&mut postings, doc)).count()
        };
        Ok(count as u64)
    }

    /// A test for `filter`, which must be given blocks in rising order. `None` if no block can pass.
    ///
    /// A document's blocks lie in a row, and only the first has its keys, as in Lucene's block join.
    pub fn predicate(&self, filter: &Filter) -> Result<Option<impl Fn(DocId) -> bool>> {
        let filter = filter.prepare(|key: &Key| Ok(postings(&self.keys, key.as_str())?.map(RefCell::new)))?;
        if filter.admits_nothing() {
            return Ok(None);
        }
        let admits_everything = filter.admits_everything();
        let continuations = if admits_everything { None } else { postings(&self.keys, Key::continuation().as_str())? };
        let continuations = continuations.map(RefCell::new);
        Ok(Some(move |doc: DocId| {
            if admits_everything {
                return true;
            }
            let is_continuation = continuations.as_ref().is_some_and(|postings| has(&mut postings.borrow_mut(), doc));
            let first = if is_continuation { doc.saturating_sub(self.sort_key(doc).block_number()) } else { doc };
            !(is_continuation && filter.first_blocks_only)
                && filter.admits(|postings| has(&mut postings.borrow_mut(), first), || Some(self.sort_key(doc)))
        }))
    }
}

fn postings(index: &InvertedIndexReader, text: &str) -> Result<Option<SegmentPostings>> {
    let read = |info| index.read_postings_from_terminfo(&info, IndexRecordOption::Basic);
    Ok(index.terms().get(text)?.map(read).transpose()?)
}

/// Postings only move forward, so this must be asked in rising order.
fn has(postings: &mut SegmentPostings, doc: DocId) -> bool {
    postings.doc() == doc || postings.doc() < doc && postings.seek(doc) == doc
}
