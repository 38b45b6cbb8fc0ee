//! Reads one commit of a tantivy index.

use std::{
    ops::{AddAssign, SubAssign},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use anyhow::{Result, anyhow, ensure};
use borsh::{BorshDeserialize, BorshSerialize};
use tantivy::{DocAddress, Index, schema::IndexRecordOption};

use super::{
    near_terms::NearTerms,
    segment::Segment,
    top::{Cursor, TopBlocks},
};
use crate::{
    corpus::Origin,
    retrieval::{
        block::Block,
        filter::Filter,
        key::Key,
        meaning::Privacy,
        query::{Query, TermStatistics},
        reader::{BlockPredicate, BlockVisitor, Damaged, IndexReader, IndexSegment},
    },
    support::cache::VerifiedFiles,
};

/// How much is in an index. tantivy's own totals include what is deleted, and are only estimates after a merge.
#[derive(Clone, Copy, Default, BorshSerialize, BorshDeserialize)]
pub struct Totals {
    blocks: u64,
    terms: u64,
}

impl Totals {
    pub fn of(block: &Block) -> Self {
        Self { blocks: 1, terms: block.tokens.len() as u64 }
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.blocks += other.blocks;
        self.terms += other.terms;
    }
}

impl SubAssign for Totals {
    fn sub_assign(&mut self, other: Self) {
        self.blocks -= other.blocks;
        self.terms -= other.terms;
    }
}

pub struct TantivyReader {
    segments: Vec<Segment>,
    pub(super) totals: Totals,
    pub verified: Arc<VerifiedFiles>,
}

impl TantivyReader {
    pub(super) fn open(index: &Index, totals: Totals, verified: VerifiedFiles) -> Result<Self> {
        let verified = Arc::new(verified);
        let open = |segment| Segment::open(segment, verified.clone());
        let segments = index.searchable_segments()?.iter().map(open).collect::<Result<Vec<_>>>()?;
        let blocks: u64 = segments.iter().map(|segment| u64::from(segment.reader.num_docs())).sum();
        ensure!(blocks == totals.blocks, "it has {blocks} blocks, but should have {}", totals.blocks);
        Ok(Self { segments, totals, verified })
    }

    /// How much of the index is from `origin`.
    pub(super) fn totals_of(&self, origin: Origin) -> Result<Totals> {
        guarded(&self.verified, || {
            let mut totals = Totals::default();
            for segment in &self.segments {
                for doc in segment.with_origin(origin)? {
                    totals += Totals::of(&segment.block(doc)?);
                }
            }
            Ok(totals)
        })
    }

    fn find(&self, key: &Key, filter: &Filter, limit: usize) -> Result<Vec<Block>> {
        let mut found = Vec::new();
        for (number, segment) in (0..).zip(&self.segments) {
            let mut holders = segment.with_key(key.as_str())?.peekable();
            if holders.peek().is_some()
                && let Some(passes) = segment.predicate(filter)?
            {
                let admitted = holders.filter(|&doc| passes(doc));
                found.extend(admitted.map(|doc| (segment.sort_key(doc), DocAddress::new(number, doc))));
            }
        }
        if found.len() > limit {
            found.select_nth_unstable(limit);
            found.truncate(limit);
        }
        found.sort_unstable();
        self.blocks(&found.into_iter().map(|(_, address)| address).collect::<Vec<_>>())
    }

    fn blocks(&self, addresses: &[DocAddress]) -> Result<Vec<Block>> {
        addresses.iter().map(|address| self.segments[address.segment_ord as usize].block(address.doc_id)).collect()
    }

    fn top(&self, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<DocAddress>> {
        let mut top = TopBlocks::new(limit, (self.totals.terms as f32 / self.totals.blocks.max(1) as f32).max(1.0));
        for (number, segment) in (0..).zip(&self.segments) {
            let Some(passes) = segment.predicate(filter)? else { continue };
            let mut cursors = Vec::with_capacity(query.terms.len());
            for term in &query.terms {
                if let Some(info) = segment.terms.terms().get(&term.text)? {
                    let postings =
                        segment.terms.read_block_postings_from_terminfo(&info, IndexRecordOption::WithFreqs)?;
                    cursors.push(Cursor::new(postings, term.weight));
                }
            }
            let is_admitted = |doc| !segment.reader.is_deleted(doc) && passes(doc);
            top.search(number, cursors, &segment.lengths, is_admitted, |doc| segment.sort_key(doc));
        }
        Ok(top.into_addresses())
    }
}

impl IndexReader for TantivyReader {
    fn statistics(&self, terms: &[&str]) -> Result<TermStatistics> {
        let frequency = |term: &&str| self.segments.iter().map(|segment| segment.document_frequency(term)).sum();
        let frequencies = guarded(&self.verified, || terms.iter().map(frequency).collect())?;
        Ok(TermStatistics { blocks: self.totals.blocks, terms: self.totals.terms, frequencies })
    }

    fn best(&self, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<Block>> {
        guarded(&self.verified, || self.blocks(&self.top(query, filter, limit)?))
    }

    fn count(&self, query: &Query, filter: &Filter) -> Result<usize> {
        guarded(&self.verified, || {
            let mut count = 0;
            for segment in &self.segments {
                let Some(passes) = segment.predicate(filter)? else { continue };
                let mut docs = Vec::new();
                for term in &query.terms {
                    docs.extend(segment.with_term(&term.text)?);
                }
                docs.sort_unstable();
                docs.retain(|&doc| passes(doc));
                docs.dedup_by_key(|doc| *doc - segment.sort_key(*doc).block_number());
                count += docs.len();
            }
            Ok(count)
        })
    }

    fn lookup(&self, keys: &[Key], filter: &Filter, limit: usize) -> Result<Vec<Vec<Block>>> {
        guarded(&self.verified, || keys.iter().map(|key| self.find(key, filter, limit)).collect())
    }

    fn has_any(&self, keys: &[Key]) -> Result<bool> {
        guarded(&self.verified, || {
            for segment in &self.segments {
                for key in keys {
                    if segment.with_key(key.as_str())?.next().is_some() {
                        return Ok(true);
                    }
                }
            }
            Ok(false)
        })
    }

    fn count_holders(&self, keys: &[Key]) -> Result<Vec<u64>> {
        let count =
            |key: &Key| self.segments.iter().map(|segment| Ok(segment.with_key(key.as_str())?.count() as u64)).sum();
        guarded(&self.verified, || keys.iter().map(count).collect())
    }

    fn scan(&self, terms: &[String], filter: &Filter, visit: &mut BlockVisitor) -> Result<()> {
        for segment in &self.segments {
            let docs = guarded(&self.verified, || {
                let Some(passes) = segment.predicate(filter)? else { return Ok(Vec::new()) };
                let mut docs = segment.with_all_terms(terms)?;
                docs.extend(segment.with_key(Key::partly_indexed().as_str())?);
                docs.sort_unstable();
                docs.dedup();
                docs.retain(|&doc| passes(doc));
                Ok(docs)
            })?;
            for doc in docs {
                if visit(guarded(&self.verified, || segment.block(doc))?).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn terms_near(&self, term: &str) -> Result<Vec<String>> {
        let near = NearTerms::of(term);
        guarded(&self.verified, || {
            let found = self.segments.iter().map(|segment| near.within(segment.terms.terms()));
            Ok(found.collect::<Result<Vec<_>>>()?.concat())
        })
    }

    fn ids_from(&self, prefix: &str, limit: usize) -> Result<Vec<String>> {
        guarded(&self.verified, || {
            let start = Key::id(prefix);
            let mut ids = Vec::new();
            for segment in &self.segments {
                let enough = ids.len().saturating_add(limit);
                let mut keys = segment.keys.terms().range().ge(start.as_str()).into_stream()?;
                while ids.len() < enough && keys.advance() && keys.key().starts_with(start.as_str().as_bytes()) {
                    let key = str::from_utf8(keys.key())?;
                    if segment.with_key(key)?.next().is_some() {
                        ids.extend(Key::id_in(key).map(str::to_owned));
                    }
                }
            }
            ids.sort_unstable();
            ids.truncate(limit);
            Ok(ids)
        })
    }

    fn segments(&self) -> Vec<&dyn IndexSegment> {
        self.segments.iter().map(|segment| segment as _).collect()
    }
}

impl IndexSegment for Segment {
    fn id(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128(self.reader.segment_id().uuid_string().as_bytes())
    }

    fn privacy(&self) -> Privacy {
        Privacy::Shared
    }

    fn numbers(&self) -> u32 {
        self.reader.max_doc()
    }

    fn is_live(&self, number: u32) -> bool {
        !self.reader.is_deleted(number)
    }

    fn blocks(&self, number: u32) -> Result<Vec<Block>> {
        guarded(&self.verified, || Ok(vec![self.block(number)?]))
    }

    fn predicate<'a>(&'a self, filter: &'a Filter) -> Result<Option<BlockPredicate<'a>>> {
        guarded(&self.verified, || Ok(Segment::predicate(self, filter)?.map(|passes| Box::new(passes) as _)))
    }
}

/// Reading a mapped index fails only if it is damaged, and tantivy may then panic.
fn guarded<T>(files: &VerifiedFiles, read: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(anyhow!("it cannot be decoded")));
    outcome.map_err(|error| {
        files.report_damage();
        Damaged(format!("{error:#}")).into()
    })
}
