//! Several indexes as one collection, with one set of term statistics.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::{
    analyzer::Analyzer,
    block::{Block, SortKey},
    filter::Filter,
    key::Key,
    meaning::Meaning,
    query::{Query, TermStatistics, leading_terms},
    reader::IndexReader,
};

pub struct Indexes<'a> {
    pub analyzer: &'a Analyzer,
    /// Where two readers have a document with the same id, the earlier reader's is shown.
    pub readers: Vec<Arc<dyn IndexReader>>,
    /// Ids that can be read, but are never results.
    pub hidden: Option<&'a HashSet<String>>,
    /// The query's vector, if this call searches by meaning.
    pub meaning: Option<Meaning>,
    pub arrivals: Option<&'a dyn Arrivals>,
}

/// Knows which memories have followed what they rest on to another file.
pub trait Arrivals {
    /// Their ids. `text` is some of the file's.
    fn memories_moved_to(&self, id: &str, text: &str) -> Vec<String>;
}

impl Indexes<'_> {
    pub fn query(&self, text: &str) -> Result<Query> {
        Query::new(self.analyzer, text, &|terms| self.statistics(terms))
    }

    fn statistics(&self, terms: &[&str]) -> Result<Vec<TermStatistics>> {
        self.readers.iter().map(|reader| reader.statistics(terms)).collect()
    }

    /// For each of `phrases`, how many blocks would have all of its words if words fell by chance.
    pub fn expected_holders(&self, phrases: &[String]) -> Result<Vec<f32>> {
        let mut analyzer = self.analyzer.clone();
        let terms: Vec<_> = phrases.iter().map(|phrase| leading_terms(&mut analyzer, phrase)).collect();
        let all: Vec<_> = terms.iter().flatten().map(String::as_str).collect();
        let statistics = self.statistics(&all)?;
        let blocks = statistics.iter().map(|index| index.blocks).sum::<u64>() as f32;
        let mut shares = (0..all.len())
            .map(|term| statistics.iter().map(|index| index.frequencies[term]).sum::<u64>() as f32 / blocks);
        Ok(terms.iter().map(|phrase| blocks * shares.by_ref().take(phrase.len()).product::<f32>()).collect())
    }

    /// For each of `terms`, how many blocks have it.
    pub fn frequencies(&self, terms: &[&str]) -> Result<Vec<u64>> {
        Ok(summed(terms.len(), self.statistics(terms)?.into_iter().map(|index| index.frequencies)))
    }

    /// For each of `keys`, how many blocks have it.
    pub fn count_holders(&self, keys: &[Key]) -> Result<Vec<u64>> {
        let counts = self.readers.iter().map(|reader| reader.count_holders(keys)).collect::<Result<Vec<_>>>()?;
        Ok(summed(keys.len(), counts))
    }

    /// How many documents pass `filter` and have any term of `query`.
    pub fn count(&self, query: &Query, filter: &Filter) -> Result<usize> {
        self.readers.iter().map(|reader| reader.count(query, filter)).sum()
    }

    /// How many documents would count but for the filter's period, because they have no date. `None` without a period.
    pub fn count_undated(&self, query: &Query, filter: &Filter) -> Result<Option<usize>> {
        if filter.period.is_none() {
            return Ok(None);
        }
        let mut shown = filter.clone();
        shown.without.extend(self.hidden.into_iter().flatten().map(|id| Key::id(id)));
        let within = |period| self.count(query, &Filter { period, ..shown.clone() });
        // The least moment stands for no date.
        let any_date = i64::MIN + 1..=i64::MAX;
        Ok(Some(within(None)?.saturating_sub(within(Some(any_date))?)))
    }

    pub fn has_any(&self, keys: &[Key]) -> Result<bool> {
        for reader in self.readers.iter().filter(|_| !keys.is_empty()) {
            if reader.has_any(keys)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Up to `limit` blocks of each index that have `key` and pass `filter`.
    pub fn lookup(&self, key: &Key, filter: &Filter, limit: usize) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        for reader in &self.readers {
            blocks.extend(reader.lookup(std::slice::from_ref(key), filter, limit)?.remove(0));
        }
        Ok(blocks)
    }

    /// The first `limit` ids that start with `prefix`, in order.
    pub fn ids_from(&self, prefix: &str, limit: usize) -> Result<Vec<String>> {
        let mut ids =
            self.readers.iter().map(|reader| reader.ids_from(prefix, limit)).collect::<Result<Vec<_>>>()?.concat();
        ids.sort_unstable();
        ids.dedup();
        ids.truncate(limit);
        Ok(ids)
    }

    pub fn first_block_of(&self, id: &str) -> Result<Option<Block>> {
        Ok(self.lookup(&Key::id(id), &Filter::default().of_first_blocks(), 1)?.into_iter().next())
    }

    /// All of a document's blocks, in order.
    pub fn blocks_of(&self, id: &str) -> Result<Option<Vec<Block>>> {
        for reader in &self.readers {
            let mut blocks = reader.lookup(&[Key::id(id)], &Filter::default(), SortKey::MAX_BLOCKS)?.remove(0);
            // Two ids that differ only in how their accents are written have one key.
            let own_id =
                blocks.iter().map(|block| &block.header.id).min_by_key(|found| (*found != id, *found)).cloned();
            blocks.retain(|block| Some(&block.header.id) == own_id.as_ref());
            blocks.sort_by_key(|block| block.offset);
            blocks.dedup_by_key(|block| block.offset);
            if !blocks.is_empty() {
                return Ok(Some(blocks));
            }
        }
        Ok(None)
    }
}

/// Adds up lists of `length` counts, position by position.
fn summed(length: usize, lists: impl IntoIterator<Item = Vec<u64>>) -> Vec<u64> {
    lists
        .into_iter()
        .fold(vec![0; length], |sums, list| sums.iter().zip(list).map(|(sum, count)| sum + count).collect())
}
