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
}

impl Indexes<'_> {
    pub fn query(&self, text: &str) -> Result<Query> {
        Query::new(self.analyzer, text, |terms| self.statistics(terms))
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
