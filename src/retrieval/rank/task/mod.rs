//! Ranks files, and then their passages, by how likely a task is to change them.
//!
//! Each has a weighted sum of signals, which is the logarithm of its odds. Scores fall with that, so a payload is
//! short where one place stands out, and wide where none does.

mod evidence;
mod files;
mod passages;

use anyhow::Result;

pub use self::evidence::Evidence;
use self::{evidence::is_source, files::FileSignals};
use super::{
    hit::Hit,
    places::{self, Pointed},
    pool::Pool,
    score::Scorer,
    weights,
};
use crate::{
    contracts::Kind,
    document::Role,
    retrieval::{
        key::Key,
        query::{Name, Query, Task},
    },
};

/// How many blocks of source code the whole report proposes. Its title, and its history, each propose half as many.
const CANDIDATES: usize = 60;
const CHANGED_FILES: usize = 15;
/// A name that more blocks define than this points at none of them.
const MAX_NAMESAKES: u64 = 6;
/// How many of the likeliest files are read whole.
const OPENED_FILES: usize = 10;

impl<'a> Evidence<'a> {
    /// Adds the source files that any signal speaks for to the pool. `None` if the task is not about code after all.
    pub fn gather(pool: &mut Pool, query: &'a Query, task: &'a Task, pointed: &'a [Pointed]) -> Result<Option<Self>> {
        if !pool.indexes.has_any(&[Key::source_code()])? {
            return Ok(None);
        }
        let source = pool.filter.with_any_of([Key::source_code()]);
        pool.add_best(query, &source, CANDIDATES)?;
        if !is_about_code(pool, pointed) {
            return Ok(None);
        }
        pool.add_best(&task.title, &source, CANDIDATES / 2)?;
        let changed = [query, &task.title].into_iter().flat_map(|query| query.changed_files.iter().take(CHANGED_FILES));
        pool.add_best(query, &source.with_any_of(changed.map(|file| Key::id(&file.id))), CANDIDATES / 2)?;

        let keys_of =
            |name: &Name| ["", name.owner().unwrap_or_default()].map(|owner| Key::definition(owner, name.symbol()));
        let keys: Vec<_> = task.mentions.iter().flat_map(|mention| keys_of(&mention.name)).collect();
        let counts = pool.indexes.count_holders(&keys)?;
        let mut rare: Vec<_> =
            keys.into_iter().zip(&counts).filter(|(_, count)| **count <= MAX_NAMESAKES).map(|(key, _)| key).collect();
        rare.dedup();
        pool.add_holders(&rare, &source, MAX_NAMESAKES as usize)?;

        let namesakes = counts.as_chunks().0.to_vec();
        let evidence = Self { query, task, pointed, title_scorer: Scorer::new(&task.title), namesakes };
        let mut likeliest: Vec<_> =
            FileSignals::of(&pool.hits, &evidence).iter().map(FileSignals::log_odds).enumerate().collect();
        likeliest.retain(|&(position, _)| is_source(&pool.hits[position]));
        likeliest.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        for (position, _) in likeliest.into_iter().take(OPENED_FILES) {
            pool.add_whole(&pool.hits[position].header().id.clone())?;
        }
        Ok(Some(evidence))
    }

    /// The likeliest file takes the best score of all, so memories and nodes stay as near to the top as they were.
    pub fn rerank(&self, pool: &mut Pool) {
        let best_score = pool.hits.iter().map(|hit| hit.score).fold(1.0, f32::max);
        let log_odds: Vec<_> = FileSignals::of(&pool.hits, self).iter().map(FileSignals::log_odds).collect();
        let is_file = |hit: &Hit| hit.header().kind() == Kind::Document;
        let of_files = pool.hits.iter().zip(&log_odds).filter(|(hit, _)| is_file(hit));
        let highest = of_files.map(|(_, log_odds)| *log_odds).fold(f32::MIN, f32::max);
        for (position, (hit, log_odds)) in pool.hits.iter_mut().zip(log_odds).enumerate() {
            if is_file(hit) && (hit.score > 0.0 || self.pointed.iter().any(|pointed| pointed.hit == position)) {
                hit.score = best_score * ((log_odds - highest) / weights::FILE_TEMPERATURE).exp();
                if is_source(hit) {
                    passages::weigh(hit, position, self);
                }
            }
        }
        if let Some((position, number)) =
            places::frames(self.pointed).find(|&(position, _)| is_source(&pool.hits[position]))
        {
            let hit = &mut pool.hits[position];
            hit.score = hit.score.max(weights::INNERMOST_FRAME * best_score);
            passages::put_first(hit, number);
        }
    }
}

/// Whether source code matches nearly as well as any docs or notes do. A fault may also be a printer's.
fn is_about_code(pool: &Pool, pointed: &[Pointed]) -> bool {
    let best_of = |role| {
        let of_role = pool.hits.iter().filter(|hit| hit.header().role == role && hit.header().kind() == Kind::Document);
        of_role.map(|hit| hit.score).fold(0.0, f32::max)
    };
    best_of(Role::Code) > weights::ABOUT_CODE * best_of(Role::Text)
        || pointed.iter().any(|pointed| is_source(&pool.hits[pointed.hit]))
}
