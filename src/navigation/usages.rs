//! Answers `usages`.

use std::{cmp::Reverse, collections::BTreeSet};

use anyhow::{Result, ensure};
use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;
use typed_arena::Arena;

use super::{
    files::IndexedFiles,
    finder::{Definition, Finder, TiedLines, reading_order},
    occurrences::Needle,
    outline::LineIndex,
    page::{Counts, DefinitionRow, Row, Usages},
    reach::{self, Caller, Reach},
    subtypes,
    symbol::Symbol,
};
use crate::{
    code::{Files, Resolver, Target, Tie},
    contracts::{Lead, MAX_TOKENS},
    document::Role,
    retrieval::{Filter, Searcher},
    support::{deadline::Deadline, text::shorten},
};

const MAX_SYMBOL_BYTES: usize = 1000;
const MAX_HEADING_CHARS: usize = 100;

/// The arguments of `usages`. The field comments are what a model reads in the tool's schema.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UsagesRequest {
    /// A name, Owner.name, or any exact text.
    pub symbol: String,
    /// The file of the definition, among namesakes.
    pub defined_in: Option<String>,
    /// Only look in this folder, file or glob.
    pub path: Option<String>,
    /// 2 or more adds callers of callers, and tests.
    #[serde(default = "direct_uses")]
    #[schemars(range(min = 1, max = 5))]
    pub depth: usize,
    /// List less: code, without mentions; callers, by name; tests that reach it at any depth; subtypes or overrides.
    pub only: Option<Only>,
    #[serde(default)]
    pub offset: usize,
    #[serde(default = "default_budget")]
    #[schemars(range(min = 200, max = MAX_TOKENS))]
    pub max_tokens: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Only {
    Code,
    Callers,
    Tests,
    Subtypes,
}

fn direct_uses() -> usize {
    1
}

fn default_budget() -> usize {
    2000
}

pub fn usages(searcher: &Searcher, request: &UsagesRequest, deadline: Deadline) -> Result<Usages> {
    let written = &request.symbol;
    ensure!(!written.trim().is_empty(), "`symbol` is blank. Give a name, Owner.name, or any exact text");
    ensure!(written.len() <= MAX_SYMBOL_BYTES, "`symbol` is over the limit of 1,000 bytes. Give a part of one line");
    let files = IndexedFiles::new(&searcher.indexes);
    let arena = Arena::new();
    let resolver = Resolver::new(&files, &arena);
    let finder = Finder::new(searcher, &resolver, deadline);
    let filter = searcher.filter_of_path(request.path.as_deref())?;

    let symbol = Symbol::parse(written);
    let definitions = symbol.as_ref().map(|symbol| finder.definitions_of(symbol, request.defined_in.as_deref()));
    let target = resolver.target(definitions.transpose()?.unwrap_or_default());
    let (lines, near_name) = match &symbol {
        _ if target.definitions().next().is_none() => undefined(&finder, written, symbol.as_ref(), &filter)?,
        Some(symbol) if request.only != Some(Only::Subtypes) => {
            (finder.tied_lines(symbol.name, &target, &filter)?, None)
        }
        _ => (subtypes::lines(&finder, &target, &filter)?, None),
    };
    // What nothing defines has no callers or subtypes, and listing none of its lines would pass for "it is not used".
    let only = request.only.filter(|_| target.definitions().next().is_some());
    let depth = if only == Some(Only::Tests) { usize::MAX } else { request.depth };
    let has_reach = depth > 1 || only == Some(Only::Callers);
    let mut reach = has_reach.then(|| reach::callers(&finder, &target, depth, &filter)).transpose()?;

    let answer = Usages {
        counts: Counts::of(lines.values().map(|line| line.tie)),
        reached_by: reach.as_ref().map(|_| Default::default()),
        unfollowed: reach.as_ref().map(|reach| reach.unfollowed).filter(|left| *left != Default::default()),
        gaps: finder.gaps(),
        did_you_mean: near_name.map(|near| (written.clone(), near)).into_iter().collect(),
        stale: searcher.stale,
        ..Usages::default()
    };
    let lines = match &mut reach {
        Some(reach) if only == Some(Only::Tests) => std::mem::take(&mut reach.possible_tests),
        _ => lines,
    };
    let mut rows = definition_rows(&files, &target);
    rows.extend(reach.map(|reach| caller_rows(reach, only == Some(Only::Tests))).unwrap_or_default());
    let is_listed = |tie| match only {
        Some(Only::Callers | Only::Tests) => tie == Tie::Possible,
        Some(Only::Code | Only::Subtypes) => matches!(tie, Tie::Use | Tie::Possible),
        None => matches!(tie, Tie::Use | Tie::Possible | Tie::Mention),
    };
    rows.extend(line_rows(lines, &target, is_listed));
    files.check()?;
    answer.with_page(&rows, request.offset, request.max_tokens)
}

/// The first few definitions that use the symbol `written`, source before tests.
pub fn users(searcher: &Searcher, written: &str, filter: &Filter, deadline: Deadline) -> Result<Vec<Lead>> {
    const MAX_USERS: usize = 100;
    let Some(symbol) = Symbol::parse(written) else { return Ok(Vec::new()) };
    let files = IndexedFiles::new(&searcher.indexes);
    let arena = Arena::new();
    let resolver = Resolver::new(&files, &arena);
    let finder = Finder::new(searcher, &resolver, deadline);
    let target = resolver.target(finder.definitions_of(&symbol, None)?);
    let callers = Vec::from_iter(reach::callers(&finder, &target, 1, filter)?.callers.into_iter().take(MAX_USERS));
    let mut leads = Vec::new();
    for of_file in callers.chunk_by(|a, b| a.id == b.id) {
        let lines = LineIndex::of(&files.text(&of_file[0].id).unwrap_or_default());
        for Caller { id, extent: [start, end], heading, .. } in of_file {
            let [first, last] = lines.of_range(*start..*end);
            leads.push((id.clone(), first as u32, last as u32, heading.clone()));
        }
    }
    files.check()?;
    Ok(leads)
}

/// The lines that have a text which nothing defines, and the name that may have been meant.
fn undefined(
    finder: &Finder,
    written: &str,
    symbol: Option<&Symbol>,
    filter: &Filter,
) -> Result<(TiedLines, Option<String>)> {
    let Some(symbol) = symbol else { return Ok((finder.plain_lines(Needle::Text(written), filter)?, None)) };
    let word = if symbol.owners.is_empty() { symbol.name } else { written.trim() };
    if finder.has_word(word)? {
        return Ok((finder.plain_lines(Needle::Word(word), filter)?, None));
    }
    Ok((finder.plain_lines(Needle::Text(written), filter)?, finder.near_name(symbol)?))
}

/// Tests are run by the file or by the name. Where there are many, each file gets its first few and a count.
fn caller_rows(reach: Reach, only_tests: bool) -> Vec<Row> {
    const MAX_NAMED_TESTS: usize = 40;
    const LEAST_PER_FILE: usize = 3;
    let callers = reach.callers.into_iter().filter(|caller| caller.is_test || !only_tests);
    let places: IndexSet<_> = callers.map(|caller| (caller.id, caller.heading)).collect();
    if !only_tests {
        return places.into_iter().map(|(id, heading)| Row::ReachedBy { id, heading }).collect();
    }
    let mut by_file = IndexMap::<_, Vec<_>>::new();
    places.into_iter().for_each(|(id, heading)| by_file.entry(id).or_default().push(heading));
    let per_file = (MAX_NAMED_TESTS / by_file.len().max(1)).max(LEAST_PER_FILE);
    let rows_of = |(id, mut headings): (String, Vec<String>)| {
        if headings.len() > per_file + 1 {
            // A test's title has spaces, or its name says what it is. The others are helpers, which nobody can run.
            headings.sort_by_key(|heading| !heading.contains(' ') && !heading.to_lowercase().contains("test"));
            let rest = headings.split_off(per_file);
            headings.push(format!("and {} more", rest.len()));
        }
        headings.into_iter().map(move |heading| Row::ReachedBy { id: id.clone(), heading })
    };
    by_file.into_iter().flat_map(rows_of).collect()
}

fn definition_rows(files: &IndexedFiles, target: &Target) -> Vec<Row> {
    let mut definitions: Vec<_> = target.definitions().collect();
    definitions
        .sort_by_cached_key(|(file, defined)| (reading_order(Role::of_file(&file.id, "")), &file.id, defined.offset()));
    let mut rows = Vec::new();
    for of_file in definitions.chunk_by(|(a, _), (b, _)| a.id == b.id) {
        let id = &of_file[0].0.id;
        let lines = LineIndex::of(&files.text(id).unwrap_or_default());
        let row = |(_, defined): &Definition| DefinitionRow {
            id: id.clone(),
            heading: defined.heading(),
            lines: lines.of_range(defined.extent()),
        };
        rows.extend(of_file.iter().map(row).map(Row::Definition));
    }
    rows
}

/// The lines to list: uses first, and source before tests. Of each kind, those beside a definition lead.
fn line_rows(lines: TiedLines, target: &Target, is_listed: impl Fn(Tie) -> bool) -> impl Iterator<Item = Row> {
    let homes: BTreeSet<_> = target.definitions().map(|(file, _)| file.id.as_str()).collect();
    let mut listed: Vec<_> = lines.into_iter().filter(|(_, line)| is_listed(line.tie)).collect();
    listed.sort_by_key(|((id, _), line)| (Reverse(line.tie), reading_order(line.role), !homes.contains(id.as_str())));
    listed.into_iter().map(|((id, number), line)| Row::Line {
        tie: line.tie,
        id,
        line: (number, shorten(&line.heading, MAX_HEADING_CHARS), line.text),
    })
}
