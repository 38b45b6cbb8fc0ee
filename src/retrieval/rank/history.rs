//! Commits that match a query lift the files that they changed.

use anyhow::Result;
use indexmap::IndexMap;

use super::{pool::Pool, roles, score::Scorer, weights};
use crate::retrieval::{
    commits::Commit,
    filter::Filter,
    indexes::Indexes,
    key::Key,
    query::{ChangedFile, Query},
};

const MAX_COMMITS: usize = 30;
/// A commit that changes more files than this says little about any one of them.
const MAX_FILES: usize = 20;
/// How many of the files join the candidates, if their own words have not brought them.
const MAX_ADDED: usize = 5;

/// The files that the best commits for `query` changed, the likeliest first. `query` has the history's statistics.
pub fn changed_files(history: &Indexes, query: &Query) -> Result<Vec<ChangedFile>> {
    let Some(reader) = history.readers.first().filter(|_| !query.terms.is_empty()) else { return Ok(Vec::new()) };
    let scorer = Scorer::new(query);
    let blocks = reader.best(query, &Filter::default(), MAX_COMMITS)?;
    let mut commits: Vec<_> = blocks.into_iter().map(|block| scorer.score(block, 0)).collect();
    commits.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut files = IndexMap::<String, ChangedFile>::new();
    for scored in commits {
        let Commit { files: ids, .. } = Commit::of(&scored.block);
        let gain = scored.score.powf(weights::COMMIT_POWER) / (ids.len() as f32).sqrt();
        let coverage = query.coverage(|term| scored.features[term] > 0.0);
        for id in ids.iter().filter(|_| ids.len() <= MAX_FILES) {
            let first = || ChangedFile { id: id.clone(), share: 0.0, commit: scored.block.header.id.clone(), coverage };
            files.entry(id.clone()).or_insert_with(first).share += gain;
        }
    }
    let best = files.values().map(|file| file.share).fold(f32::MIN_POSITIVE, f32::max);
    let mut files: Vec<_> =
        files.into_values().map(|file| ChangedFile { share: (file.share / best).sqrt(), ..file }).collect();
    files.sort_by(|a, b| b.share.total_cmp(&a.share));
    Ok(files)
}

pub fn lift(pool: &mut Pool, query: &Query) -> Result<()> {
    let is_close = |file: &&ChangedFile| file.coverage >= weights::CLOSE_MATCH;
    for file in query.changed_files.iter().take(MAX_ADDED).filter(is_close) {
        if pool.position_of(&file.id).is_none() {
            pool.add_best(query, &pool.filter.with_any_of([Key::id(&file.id)]), 1)?;
        }
        if pool.position_of(&file.id).is_none() {
            pool.add_holders(&[Key::id(&file.id)], &pool.filter.of_first_blocks(), 1)?;
        }
    }
    let best = pool.hits.iter().map(|hit| hit.score).fold(0.0, f32::max).max(1.0);
    for file in &query.changed_files {
        let Some(position) = pool.position_of(&file.id) else { continue };
        let hit = &mut pool.hits[position];
        if hit.score == 0.0 {
            hit.via = Some(file.commit.clone());
        }
        // Tests and changelogs are changed along with everything.
        let role = roles::factor(hit.header().role, &query.intent).min(1.0);
        hit.score += weights::HISTORY * file.share * file.coverage * role * best;
    }
    Ok(())
}
