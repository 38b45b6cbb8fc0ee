//! Answers `usages`: finds a name as grep would, and then asks the resolver what each occurrence means.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use typed_arena::Arena;

use super::{
    files::IndexedFiles,
    occurrences::{self, FoundLine, Needle, Occurrences},
    outline::LineIndex,
    page::{Counts, DefinitionRow, Row, Usages},
    reach,
    symbol::{Fit, Symbol},
};
use crate::{
    code::{BindingKind, Defined, Files, Resolver, SourceFile, Target, Tie},
    document::Role,
    retrieval::{Filter, Searcher},
    support::{
        deadline::Deadline,
        text::{nearest, quoted, shorten},
    },
};

const MAX_SYMBOL_BYTES: usize = 1000;
/// How many other names a symbol is followed under.
const MAX_ALIASES: usize = 50;
const CUT_SHORT: &str = "Time ran out, so some lines are missing. Narrow the search with `path` or `defined_in`.";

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

pub type Definition<'a> = (&'a SourceFile, Defined<'a>);

/// A line that has the symbol's name, or another name for it.
pub struct TiedLine {
    pub tie: Tie,
    pub role: Role,
    /// Where the occurrence with that tie starts in its document.
    pub offset: u32,
    pub heading: String,
    pub text: String,
}

/// By document id and line number.
pub type TiedLines = BTreeMap<(String, u32), TiedLine>;

pub struct Finder<'a> {
    searcher: &'a Searcher<'a>,
    pub resolver: &'a Resolver<'a>,
    deadline: Deadline,
    pub gaps: BTreeSet<String>,
}

pub fn usages(searcher: &Searcher, request: &UsagesRequest, deadline: Deadline) -> Result<Usages> {
    ensure!(!request.symbol.trim().is_empty(), "`symbol` is blank. Give a name, Owner.name, or any exact text");
    ensure!(
        request.symbol.len() <= MAX_SYMBOL_BYTES,
        "`symbol` is over the limit of 1,000 bytes. Give a part of one line"
    );
    let files = IndexedFiles::new(&searcher.indexes);
    let arena = Arena::new();
    let resolver = Resolver::new(&files, &arena);
    let mut finder = Finder { searcher, resolver: &resolver, deadline, gaps: BTreeSet::new() };
    let filter = searcher.filter_of_path(request.path.as_deref())?;

    let symbol = Symbol::parse(&request.symbol);
    let everywhere = symbol.as_ref().map(|symbol| finder.find(Needle::Word(symbol.name), &Filter::default()));
    let everywhere = everywhere.transpose()?.unwrap_or_default();
    let namesakes = symbol.as_ref().map_or_else(Vec::new, |symbol| finder.definitions_in(&everywhere, symbol.name));
    let chosen = symbol.as_ref().map(|symbol| finder.choose(symbol, &namesakes, request.defined_in.as_deref()));
    let target = resolver.target(chosen.transpose()?.unwrap_or_default());

    let mut did_you_mean = BTreeMap::new();
    let lines = match symbol.as_ref().filter(|_| target.definitions().next().is_some()) {
        Some(symbol) if request.path.is_none() => finder.tied_lines(symbol.name, everywhere, &target, &filter)?,
        Some(symbol) => {
            let within = finder.find(Needle::Word(symbol.name), &filter)?;
            finder.tied_lines(symbol.name, within, &target, &filter)?
        }
        None => {
            let is_word =
                symbol.as_ref().is_some_and(|symbol| symbol.owners.is_empty()) && !everywhere.files.is_empty();
            let needle = match &symbol {
                Some(symbol) if is_word => Needle::Word(symbol.name),
                _ => Needle::Text(&request.symbol),
            };
            let lines = finder.plain_lines(needle, &filter)?;
            if let Some(symbol) =
                symbol.as_ref().filter(|symbol| !is_word && (lines.is_empty() || symbol.owners.is_empty()))
            {
                did_you_mean.extend(finder.near_name(symbol, &namesakes)?.map(|near| (request.symbol.clone(), near)));
            }
            lines
        }
    };
    let reached_by = reach::callers(&mut finder, &target, &lines, request.depth, &filter)?;

    let mut rows = definition_rows(&files, &target);
    rows.extend(reached_by.into_iter().map(|(id, heading)| Row::ReachedBy { id, heading }));
    let counts = Counts::of(lines.values().map(|line| line.tie));
    rows.extend(line_rows(lines, &target));
    files.check()?;
    let gaps = searcher.gaps.iter().cloned().chain(finder.gaps).collect();
    let reached_by = (request.depth > 1).then(Default::default);
    Usages { counts, reached_by, gaps, did_you_mean, stale: searcher.stale, ..Usages::default() }
        .with_page(rows, request)
}

impl<'a> Finder<'a> {
    pub fn find(&mut self, needle: Needle, filter: &Filter) -> Result<Occurrences> {
        let found = occurrences::find(&self.searcher.indexes, needle, filter, &self.deadline)?;
        self.gaps.extend(found.is_cut_short.then(|| CUT_SHORT.to_owned()));
        Ok(found)
    }

    pub fn has_time(&mut self) -> bool {
        let has_time = !self.deadline.remaining().is_zero();
        self.gaps.extend((!has_time).then(|| CUT_SHORT.to_owned()));
        has_time
    }

    fn definitions_in(&mut self, found: &Occurrences, name: &str) -> Vec<Definition<'a>> {
        let resolver = self.resolver;
        let in_time = found.files.iter().filter(|(_, file)| file.is_code).take_while(|_| self.has_time());
        let files = in_time.filter_map(|(id, _)| resolver.file(id));
        files.flat_map(|file| file.symbols.definitions_named(name).map(move |defined| (file, defined))).collect()
    }

    /// The definitions that `symbol` means, of all those with its name.
    fn choose(
        &mut self,
        symbol: &Symbol<'a>,
        namesakes: &[Definition<'a>],
        defined_in: Option<&str>,
    ) -> Result<Vec<Definition<'a>>> {
        let wanted_file = defined_in.map(|name| self.file_id(name)).transpose()?;
        let is_in_file = |file: &SourceFile| wanted_file.as_ref().is_none_or(|id| *id == file.id);
        let fit = |&(file, defined): &Definition<'a>| Some((symbol.fit(&file.id, defined)?, (file, defined)));
        let mut fitting: Vec<_> = namesakes.iter().filter(|(file, _)| is_in_file(file)).filter_map(fit).collect();
        // A bare name means all of its definitions. Within one file, it means the top-level one if there is one.
        let best = fitting.iter().map(|(fit, _)| *fit).max().unwrap_or(Fit::Exact);
        let least = if wanted_file.is_some() { best } else { best.min(Fit::Owner) };
        fitting.retain(|(fit, _)| *fit >= least);
        let mut chosen: Vec<_> = fitting.into_iter().map(|(_, definition)| definition).collect();
        if symbol.owners.is_empty() || chosen.iter().any(|(_, defined)| !defined.is_key()) {
            chosen.retain(|(_, defined)| !defined.is_key());
        }
        // A getter and its field may share a name. The field's lines are then possible, as they are not to be asked for.
        let place = |(file, defined): &Definition<'a>| (&file.id, defined.path());
        let methods: BTreeSet<_> =
            chosen.iter().filter(|(_, defined)| defined.kind().is_callable()).map(place).collect();
        chosen.retain(|definition| definition.1.kind() != BindingKind::Field || !methods.contains(&place(definition)));
        if let Some(owner) = symbol.owners.last().filter(|_| chosen.is_empty() && !namesakes.is_empty()) {
            let found = self.find(Needle::Word(owner), &Filter::default())?;
            let mut owners = self.definitions_in(&found, owner);
            owners.retain(|(file, defined)| is_in_file(file) && defined.kind() == BindingKind::Type);
            chosen
                .extend(owners.into_iter().flat_map(|(file, owner)| self.resolver.inherited(file, owner, symbol.name)));
        }
        if let Some(id) = wanted_file.filter(|_| chosen.is_empty() && !namesakes.is_empty()) {
            let places =
                namesakes.iter().take(5).map(|(file, defined)| format!("{} in {}", defined.heading(), file.id));
            bail!("{} does not define that symbol. There is {}", quoted(&id), Vec::from_iter(places).join(", "));
        }
        Ok(chosen)
    }

    fn file_id(&self, name: &str) -> Result<String> {
        let unknown = || format!("`defined_in`: {}", self.searcher.unknown_document(name).unwrap_or_default());
        Ok(self.searcher.document(name)?.with_context(unknown)?.swap_remove(0).header.id)
    }

    /// Ties each line in `found` to `target`, and adds the lines that use it under another name.
    pub fn tied_lines(
        &mut self,
        name: &'a str,
        found: Occurrences,
        target: &Target<'a>,
        filter: &Filter,
    ) -> Result<TiedLines> {
        let mut lines = TiedLines::new();
        let aliases = self.aliases(name, &found, target, filter)?;
        self.tie_all(name, found, target, &mut lines, |_| true);
        for alias in aliases {
            let found = self.find(Needle::Word(alias), filter)?;
            self.tie_all(alias, found, target, &mut lines, |tie| tie == Tie::Use);
        }
        Ok(lines)
    }

    /// The other names under which any file imports or exports `target`.
    fn aliases(
        &mut self,
        name: &'a str,
        found: &Occurrences,
        target: &Target<'a>,
        filter: &Filter,
    ) -> Result<Vec<&'a str>> {
        let ids_in = |found: &Occurrences| {
            Vec::from_iter(found.files.iter().filter(|(_, file)| file.is_code).map(|(id, _)| id.clone()))
        };
        let mut names = vec![name];
        // Each name with the files that have it. The file that makes an alias may be outside the filter.
        let mut pending = vec![(name, filter.admits_everything().then(|| ids_in(found)))];
        let mut searched = BTreeSet::from([name]);
        while let Some((word, ids)) = pending.pop() {
            let ids = match ids {
                Some(ids) => ids,
                None => ids_in(&self.find(Needle::Word(word), &Filter::default())?),
            };
            for file in ids.iter().filter_map(|id| self.resolver.file(id)) {
                for alias in self.resolver.aliases(file, word, target) {
                    names.extend(alias.filter(|alias| !names.contains(alias)));
                    // Whoever imports a default export has to write the name of its module.
                    let word = alias.unwrap_or_else(|| module_name(&file.id));
                    pending.extend((names.len() <= MAX_ALIASES && searched.insert(word)).then_some((word, None)));
                }
            }
        }
        if names.len() > MAX_ALIASES {
            self.gaps.insert(format!("The symbol has more than {MAX_ALIASES} other names, and not all were followed."));
        }
        Ok(names.split_off(1))
    }

    fn tie_all(
        &mut self,
        name: &str,
        found: Occurrences,
        target: &Target<'a>,
        lines: &mut TiedLines,
        keeps: fn(Tie) -> bool,
    ) {
        for (id, occurrences) in found.files {
            let file = occurrences.is_code.then(|| self.resolver.file(&id)).flatten();
            for (number, FoundLine { offsets, heading, text }) in occurrences.lines {
                if !self.has_time() {
                    return;
                }
                let unparsed = if occurrences.is_code { Tie::Possible } else { Tie::Mention };
                let tie_at = |&offset: &u32| {
                    (file.map_or(unparsed, |file| self.resolver.tie(file, offset, name, target)), offset)
                };
                let Some((tie, offset)) = offsets.iter().map(tie_at).max().filter(|(tie, _)| keeps(*tie)) else {
                    continue;
                };
                let key = (id.clone(), number);
                if lines.get(&key).is_none_or(|known| known.tie < tie) {
                    let heading = file.map_or(heading, |file| heading_at(file, offset));
                    lines.insert(key, TiedLine { tie, role: occurrences.role, offset, heading, text });
                }
            }
        }
    }

    /// Every line that has a text which the project does not define.
    fn plain_lines(&mut self, needle: Needle, filter: &Filter) -> Result<TiedLines> {
        let mut lines = TiedLines::new();
        for (id, occurrences) in self.find(needle, filter)?.files {
            let file = (occurrences.is_code && self.has_time()).then(|| self.resolver.file(&id)).flatten();
            let may_be_symbol = occurrences.is_code && file.is_none() && matches!(needle, Needle::Word(_));
            let tie = if may_be_symbol { Tie::Possible } else { Tie::Mention };
            for (number, FoundLine { offsets, heading, text }) in occurrences.lines {
                let heading = file.map_or(heading, |file| heading_at(file, offsets[0]));
                lines.insert(
                    (id.clone(), number),
                    TiedLine { tie, role: occurrences.role, offset: offsets[0], heading, text },
                );
            }
        }
        Ok(lines)
    }

    /// What may have been meant by a symbol that nothing defines.
    fn near_name(&self, symbol: &Symbol, namesakes: &[Definition]) -> Result<Option<String>> {
        let written = [&symbol.owners[..], &[symbol.name]].concat().join(".");
        let headings: Vec<_> = namesakes.iter().map(|(_, defined)| defined.heading()).collect();
        if let Some(first) = headings.first() {
            return Ok(Some(
                nearest(&written, headings.iter().map(String::as_str))
                    .first()
                    .map_or(first.as_str(), |near| near)
                    .to_owned(),
            ));
        }
        let near = self.searcher.near_word(symbol.name)?;
        Ok(near.map(|near| [&symbol.owners[..], &[&near]].concat().join(".")))
    }
}

fn heading_at(file: &SourceFile, offset: u32) -> String {
    file.symbols.definition_around(offset).map(Defined::heading).unwrap_or_default()
}

/// The last name in the path by which a script is imported.
fn module_name(id: &str) -> &str {
    let mut names = id.rsplit_once('.').map_or(id, |(stem, _)| stem).rsplit('/');
    names.find(|name| !["index", "init"].contains(name)).unwrap_or(id)
}

fn definition_rows(files: &IndexedFiles, target: &Target) -> Vec<Row> {
    let mut definitions: Vec<_> = target.definitions().collect();
    definitions
        .sort_by_cached_key(|(file, defined)| (rank_of(Role::of_file(&file.id, "")), &file.id, defined.offset()));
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
    listed
        .sort_by_key(|((id, _), line)| (std::cmp::Reverse(line.tie), rank_of(line.role), !homes.contains(id.as_str())));
    listed.into_iter().map(|((id, number), line)| Row::Line {
        tie: line.tie,
        id,
        line: (number, shorten(&line.heading, 100), line.text),
    })
}

pub fn rank_of(role: Role) -> u8 {
    match role {
        Role::Code => 0,
        Role::Text => 1,
        Role::Example => 2,
        Role::Test => 3,
        Role::Fixture | Role::Changelog | Role::Licence => 4,
        Role::LockFile | Role::Bulk => 5,
    }
}
