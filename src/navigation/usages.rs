//! Answers `usages`.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use typed_arena::Arena;

use super::{
    files::IndexedFiles,
    finder::{Definition, Finder, TiedLines, reading_order},
    occurrences::Needle,
    outline::LineIndex,
    page::{Counts, DefinitionRow, Row, Usages},
    reach,
    symbol::Symbol,
};
use crate::{
    code::{Files, Resolver, Target, Tie},
    document::Role,
    retrieval::Searcher,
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
    #[serde(default)]
    pub offset: usize,
    #[serde(default = "default_budget")]
    #[schemars(range(min = 200, max = 25_000))]
    pub max_tokens: usize,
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
    let mut did_you_mean = BTreeMap::new();
    let lines = match &symbol {
        Some(symbol) if target.definitions().next().is_some() => finder.tied_lines(symbol.name, &target, &filter)?,
        Some(Symbol { owners, name }) if owners.is_empty() && finder.has_word(name)? => {
            finder.plain_lines(Needle::Word(name), &filter)?
        }
        _ => {
            let lines = finder.plain_lines(Needle::Text(written), &filter)?;
            if let Some(symbol) = symbol.as_ref().filter(|symbol| lines.is_empty() || symbol.owners.is_empty()) {
                did_you_mean.extend(finder.near_name(symbol)?.map(|near| (written.clone(), near)));
            }
            lines
        }
    };
    let callers = (request.depth > 1).then(|| reach::callers(&finder, &target, request.depth, &filter)).transpose()?;

    let answer = Usages {
        counts: Counts::of(lines.values().map(|line| line.tie)),
        reached_by: callers.as_ref().map(|_| Default::default()),
        gaps: finder.gaps(),
        did_you_mean,
        stale: searcher.stale,
        ..Usages::default()
    };
    let mut rows = definition_rows(&files, &target);
    rows.extend(callers.into_iter().flatten().map(|(id, heading)| Row::ReachedBy { id, heading }));
    rows.extend(line_rows(lines, &target));
    files.check()?;
    answer.with_page(&rows, request.offset, request.max_tokens)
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
fn line_rows(lines: TiedLines, target: &Target) -> impl Iterator<Item = Row> + use<> {
    let homes: BTreeSet<_> = target.definitions().map(|(file, _)| file.id.as_str()).collect();
    let mut listed: Vec<_> =
        lines.into_iter().filter(|(_, line)| !matches!(line.tie, Tie::Definition | Tie::Other)).collect();
    listed.sort_by_key(|((id, _), line)| (Reverse(line.tie), reading_order(line.role), !homes.contains(id.as_str())));
    listed.into_iter().map(|((id, number), line)| Row::Line {
        tie: line.tie,
        id,
        line: (number, shorten(&line.heading, MAX_HEADING_CHARS), line.text),
    })
}
