//! Finds the files and passages that a query's paths, frames and dotted modules point at.

use anyhow::Result;
use foldhash::HashMap;

use super::{pool::Pool, score::Scored, weights};
use crate::{
    code::{SymbolKey, module_path},
    document::Role,
    retrieval::{
        block::{DocumentHeader, PassageSpan},
        key::Key,
        query::{Place, Query},
    },
};

/// How many files of one name are compared with a path.
const MAX_NAMESAKES: usize = 300;
const MAX_POINTED: usize = 40;
/// How many of those that fit it equally well are opened, to see which has the frame's function.
const MAX_OPENED: usize = 4;
/// A path that is less surely the project's file than this is a library's. See [`PathFit::evidence`].
const LEAST_EVIDENCE: i32 = 2;

/// A file that the query points at.
pub struct Pointed {
    /// Its position in the pool.
    pub hit: usize,
    /// The passage's number in the document, unless the whole file is meant.
    pub passage: Option<u32>,
    /// It is written as a path, rather than as a dotted name.
    pub is_path: bool,
}

/// Adds all blocks of the files that the query points at to the pool. The innermost frame comes first.
pub fn retrieve(pool: &mut Pool, query: &Query) -> Result<Vec<Pointed>> {
    let mut finder = Finder { pool, namesakes: HashMap::default() };
    let mut found = Vec::new();
    for place in &query.places {
        if found.len() < MAX_POINTED {
            found.extend(finder.place(place)?);
        }
    }
    for names in &query.dotted_names {
        found.extend(finder.module(names)?);
    }
    Ok(found)
}

/// The hit and the passage of each frame, or other path with a line.
pub fn frames(pointed: &[Pointed]) -> impl Iterator<Item = (usize, u32)> {
    pointed.iter().filter(|pointed| pointed.is_path).filter_map(|pointed| Some((pointed.hit, pointed.passage?)))
}

/// Puts the passages that are pointed at before all others, in their order.
pub fn put_first(pool: &mut Pool, query: &Query, pointed: &[Pointed]) {
    let best = pool.hits.iter().map(|hit| hit.score).fold(1.0, f32::max);
    let mut passages = HashMap::<usize, Vec<(u32, f32)>>::default();
    for (depth, (hit, passage)) in (0..).zip(frames(pointed)) {
        passages.entry(hit).or_default().push((passage, weights::OUTER_FRAME.powi(depth)));
    }
    for (position, passages) in passages {
        let hit = &mut pool.hits[position];
        let (_, innermost) = passages[0];
        hit.score = best * (1.0 + weights::LOOKED_UP_FILE * innermost);
        hit.is_named = true;
        hit.is_looked_up = query.is_only_places;
        for scored in &mut hit.blocks {
            let own = passages
                .iter()
                .filter_map(|&(number, share)| Some((scored.block.index_of(number)?, share / innermost)));
            scored.defining = own.collect();
        }
        hit.keep_to_definitions();
    }
}

struct Finder<'a, 'b> {
    pool: &'a mut Pool<'b>,
    /// The files that have each key that was looked up. A trace names the same few again and again.
    namesakes: HashMap<String, Vec<DocumentHeader>>,
}

/// How the end of a written path fits a file's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PathFit {
    /// How many of the last folders, and the name, are the same.
    shared: usize,
    is_whole_path: bool,
    is_whole_file: bool,
    is_source: bool,
}

impl PathFit {
    /// `stem` takes from a path what need not fit.
    fn of(path: &str, file: &DocumentHeader, stem: fn(&str) -> &str) -> Self {
        let parts = |path| stem(path).rsplit('/').filter(|part| !matches!(*part, "" | "." | ".."));
        let shared = parts(path).zip(parts(&file.id)).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        let is_root_file = parts(&file.id).count() < file.id.split('/').count();
        Self {
            shared,
            is_whole_path: shared == parts(path).count(),
            is_whole_file: shared + usize::from(is_root_file) >= usize::from(file.depth),
            is_source: file.role == Role::Code,
        }
    }

    fn evidence(self) -> i32 {
        self.shared as i32 + i32::from(self.is_whole_path) + i32::from(self.is_whole_file)
    }
}

impl Finder<'_, '_> {
    /// The files that fit `path` best, and equally well.
    fn fitting(&mut self, path: &str, stem: fn(&str) -> &str) -> Result<Vec<(PathFit, DocumentHeader)>> {
        let module = SymbolKey::of_path(path).map(|key| Key::symbol(&key.to_string()));
        let mut fitting = Vec::<(PathFit, DocumentHeader)>::new();
        for key in module.into_iter().chain(path.rsplit('/').next().map(Key::file_name)) {
            let files = self.with_key(&key)?.iter().map(|file| (PathFit::of(path, file, stem), file));
            let new =
                files.filter(|(fit, file)| fit.shared > 0 && fitting.iter().all(|(_, known)| known.id != file.id));
            fitting.extend(Vec::from_iter(new.map(|(fit, file)| (fit, file.clone()))));
        }
        let has_extension = |file: &DocumentHeader| file.id.rsplit('.').next() == path.rsplit('.').next();
        fitting.sort_by_key(|(fit, file)| (std::cmp::Reverse((*fit, has_extension(file))), file.depth));
        let most_shared = fitting.first().map_or(0, |(fit, _)| fit.shared);
        fitting.retain(|(fit, _)| fit.shared == most_shared);
        Ok(fitting)
    }

    fn with_key(&mut self, key: &Key) -> Result<&[DocumentHeader]> {
        if !self.namesakes.contains_key(key.as_str()) {
            let blocks = self.pool.indexes.lookup(key, &self.pool.filter.of_first_blocks(), MAX_NAMESAKES)?;
            self.namesakes.insert(key.as_str().to_owned(), blocks.into_iter().map(|block| block.header).collect());
        }
        Ok(&self.namesakes[key.as_str()])
    }

    /// One passage, or several for a range of lines. Nothing if the place is in no file of the project.
    fn place(&mut self, place: &Place) -> Result<Vec<Pointed>> {
        let mut best = None;
        for (fit, file) in self.fitting(&place.path, without_extension)?.into_iter().take(MAX_OPENED) {
            // Not even its function could make up for a path that fits so little.
            if fit.evidence() + i32::from(!place.function.is_empty()) < LEAST_EVIDENCE {
                continue;
            }
            let Some(hit) = self.pool.add_whole(&file.id)? else { continue };
            let of_function = evidence_of_function(&self.pool.hits[hit].blocks, place);
            // The project may be the installed package, but every package has its `lib/index.js`.
            let is_other_package = place.package().is_some_and(|(name, depth)| {
                let is_named_so = file.path.split(['/', '\\']).any(|folder| Key::is_same_symbol(folder, name));
                fit.shared < depth && !is_named_so && (fit.shared < 2 || of_function < 1)
            });
            let evidence = fit.evidence() + of_function;
            if evidence >= LEAST_EVIDENCE && !is_other_package && best.is_none_or(|(most, _)| evidence > most) {
                best = Some((evidence, hit));
            }
        }
        let Some((_, hit)) = best else { return Ok(Vec::new()) };
        let blocks = &self.pool.hits[hit].blocks;
        let first = passage_at(blocks, place);
        let last = place.last_line.map(|line| passage_with_line(blocks, line).map_or(u32::MAX, |(number, _)| number));
        let further = first.zip(last).into_iter().flat_map(|(first, last)| first + 1..=last).map(Some);
        Ok([first]
            .into_iter()
            .chain(further)
            .take(MAX_POINTED)
            .map(|passage| Pointed { hit, passage, is_path: true })
            .collect())
    }

    /// The module that the longest start of `names` stands for, and the definition in it that the rest does.
    fn module(&mut self, names: &[String]) -> Result<Option<Pointed>> {
        let names = if names[0] == "crate" { &names[1..] } else { names };
        for length in (2..=names.len()).rev() {
            let fitting = self.fitting(&names[..length].join("/"), module_path)?;
            let Some((_, file)) =
                fitting.iter().find(|(fit, _)| fit.shared > 1 || fit.is_whole_file && length == names.len())
            else {
                continue;
            };
            let Some(hit) = self.pool.add_whole(&file.id)? else { continue };
            let passage = definition_of(&self.pool.hits[hit].blocks, &names[length..], None);
            return Ok((length == names.len() || passage.is_some()).then_some(Pointed {
                hit,
                passage,
                is_path: false,
            }));
        }
        Ok(None)
    }
}

/// 1 if the file defines the frame's function, and -1 if it does not even have that word.
fn evidence_of_function(blocks: &[Scored], place: &Place) -> i32 {
    // Every class has a constructor.
    let Some(name) = place.function.last().filter(|name| !name.starts_with("__") && *name != "init") else { return 0 };
    if definition_of(blocks, &place.function, None).is_some() {
        1
    } else {
        -i32::from(!blocks.iter().any(|scored| scored.block.text.contains(name)))
    }
}

/// A built file has another extension than its source.
fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}

/// The first passage that reaches `line`, and its number.
fn passage_with_line(blocks: &[Scored], line: u32) -> Option<(u32, &PassageSpan)> {
    let spans = blocks.iter().flat_map(|Scored { block, .. }| (block.first_passage..).zip(&block.passages));
    spans.filter(|(_, span)| line <= span.lines[1]).min_by_key(|(number, _)| *number)
}

/// The passage with the place's line, unless that is no longer in the frame's function.
fn passage_at(blocks: &[Scored], place: &Place) -> Option<u32> {
    let at_line = place.line.and_then(|line| passage_with_line(blocks, line));
    let is_in_function =
        |heading: &str| place.function.last().is_none_or(|name| heading.split('.').any(|part| part == name));
    match at_line {
        Some((number, span)) if is_in_function(&span.heading) => Some(number),
        _ => definition_of(blocks, &place.function, place.line).or(at_line.map(|(number, _)| number)),
    }
}

/// The passage that defines the last of `names`. Among namesakes, the owner decides, and then the nearness to `line`.
fn definition_of(blocks: &[Scored], names: &[String], line: Option<u32>) -> Option<u32> {
    let (name, owners) = names.split_last()?;
    let namesakes = blocks.iter().flat_map(|Scored { block, .. }| {
        block.definitions.iter().filter(|definition| definition.name == *name).map(|definition| {
            let [first_line, _] = block.passages[definition.passage as usize].lines;
            let has_other_owner = owners.last().is_some_and(|owner| *owner != definition.owner);
            (has_other_owner, first_line.abs_diff(line.unwrap_or(0)), block.first_passage + definition.passage)
        })
    });
    namesakes.min().map(|(.., number)| number)
}
