//! What a query says: its weighted terms, and the names, places and task in it. No character is syntax.

mod intent;
mod mention;
mod parse;
mod place;
mod report;
mod terms;
mod trace;

use anyhow::{Result, ensure};

pub use self::{
    intent::{Intent, Name},
    mention::Mention,
    parse::{leading_terms, term_hashes},
    place::Place,
    terms::{ChangedFile, Query, Task, Term, TermStatistics},
};

const QUERY_LIMIT: usize = 256 << 10;

pub fn check_query(query: &str) -> Result<()> {
    ensure!(!query.trim().is_empty(), "`query` is blank. Give a few words to look for");
    check_query_size(query)
}

pub fn check_query_size(query: &str) -> Result<()> {
    ensure!(
        query.len() <= QUERY_LIMIT,
        "`query` is over the limit of 256 KiB. Leave out its logs, or give its key words"
    );
    Ok(())
}
