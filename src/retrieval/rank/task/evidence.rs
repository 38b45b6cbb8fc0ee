//! What the signals of files and passages are drawn from.

use crate::{
    document::Role,
    retrieval::{
        query::{Query, Task},
        rank::{hit::Hit, places::Pointed, score::Scorer},
    },
};

/// What is known of a task, besides the scores of the pool's hits.
pub struct Evidence<'a> {
    pub query: &'a Query,
    pub task: &'a Task,
    pub pointed: &'a [Pointed],
    pub title_scorer: Scorer<'a>,
    /// For each of the task's mentions, how many blocks define its name, and how many do so with its owner.
    pub namesakes: Vec<[u64; 2]>,
}

pub fn is_source(hit: &Hit) -> bool {
    hit.header().role == Role::Code
}
