//! Finds a name as grep would, and then asks the resolver what each occurrence means.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use anyhow::Result;
use foldhash::HashMap;

use super::occurrences::{self, FileOccurrences, Needle, Occurrences};
use crate::{
    code::{Defined, Resolver, SourceFile, Symbols, Target, Tie, module_path},
    document::Role,
    retrieval::{Filter, Searcher},
    support::deadline::Deadline,
};

/// How many other names a symbol is followed under.
const MAX_ALIASES: usize = 50;
const CUT_SHORT: &str = "Time ran out, so some lines are missing. Narrow the search with `path` or `defined_in`.";

pub type Definition<'a> = (&'a SourceFile, Defined<'a>);

/// A line that has the symbol's name, or another name for it.
#[derive(Clone)]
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
    pub searcher: &'a Searcher<'a>,
    pub resolver: &'a Resolver<'a>,
    deadline: Deadline,
    /// The occurrences in the whole corpus of the last few words that were looked for.
    recent: RefCell<HashMap<String, Rc<Occurrences>>>,
    gaps: RefCell<BTreeSet<String>>,
}

impl<'a> Finder<'a> {
    pub fn new(searcher: &'a Searcher<'a>, resolver: &'a Resolver<'a>, deadline: Deadline) -> Self {
        Self { searcher, resolver, deadline, recent: RefCell::default(), gaps: RefCell::default() }
    }

    pub fn note_gap(&self, gap: String) {
        self.gaps.borrow_mut().insert(gap);
    }

    /// All that the answer lacks, be it for want of a source or of time.
    pub fn gaps(&self) -> Vec<String> {
        self.searcher.gaps.iter().chain(&*self.gaps.borrow()).cloned().collect()
    }

    fn has_time(&self) -> bool {
        let has_time = !self.deadline.remaining().is_zero();
        if !has_time {
            self.note_gap(CUT_SHORT.to_owned());
        }
        has_time
    }

    fn find(&self, needle: Needle, filter: &Filter) -> Result<Rc<Occurrences>> {
        const MAX_RECENT: usize = 8;
        let search = || occurrences::find(&self.searcher.indexes, needle, filter, &|| self.has_time()).map(Rc::new);
        let (Needle::Word(word), true) = (needle, filter.admits_everything()) else { return search() };
        let mut recent = self.recent.borrow_mut();
        if !recent.contains_key(word) {
            if recent.len() == MAX_RECENT {
                recent.clear();
            }
            recent.insert(word.to_owned(), search()?);
        }
        Ok(recent[word].clone())
    }

    pub fn has_word(&self, word: &str) -> Result<bool> {
        Ok(!self.find(Needle::Word(word), &Filter::default())?.is_empty())
    }

    /// The parsed files that have `word`.
    fn files_with(&self, word: &str) -> Result<Vec<&'a SourceFile>> {
        let found = self.find(Needle::Word(word), &Filter::default())?;
        Ok(found.iter().filter_map(|(id, occurrences)| self.parsed(id, occurrences)).collect())
    }

    fn parsed(&self, id: &str, occurrences: &FileOccurrences) -> Option<&'a SourceFile> {
        (occurrences.is_code && self.has_time()).then(|| self.resolver.file(id))?
    }

    pub fn definitions_named(&self, name: &str) -> Result<Vec<Definition<'a>>> {
        let in_file = |file: &'a SourceFile| file.symbols.definitions_named(name).map(move |defined| (file, defined));
        Ok(self.files_with(name)?.into_iter().flat_map(in_file).collect())
    }

    /// Ties each line that has `name` to `target`, and adds the lines that use it under another name.
    pub fn tied_lines(&self, name: &'a str, target: &Target<'a>, filter: &Filter) -> Result<TiedLines> {
        let mut lines = TiedLines::new();
        for word in self.names_of(name, target)? {
            let tie_at = |file: Option<&'a SourceFile>, is_code: bool, offset: u32| match file {
                Some(file) if self.has_time() => self.resolver.tie(file, offset, word, target),
                _ if is_code => Tie::Possible,
                _ => Tie::Mention,
            };
            for (key, line) in self.lines(Needle::Word(word), filter, tie_at)? {
                let counts = word == name || line.tie == Tie::Use;
                if counts && lines.get(&key).is_none_or(|known| known.tie < line.tie) {
                    lines.insert(key, line);
                }
            }
        }
        Ok(lines)
    }

    /// Every line that has a text which the project does not define. A word may still be defined in code that was not parsed, or not wholly.
    pub fn plain_lines(&self, needle: Needle, filter: &Filter) -> Result<TiedLines> {
        let is_word = matches!(needle, Needle::Word(_));
        let may_be_code = |symbols: &Symbols, offset| {
            symbols.first_error.is_some() && !symbols.is_comment_at(offset) && !symbols.is_string_at(offset)
        };
        self.lines(needle, filter, |file, is_code, offset| {
            let is_possible = is_word && is_code && file.is_none_or(|file| may_be_code(&file.symbols, offset));
            if is_possible { Tie::Possible } else { Tie::Mention }
        })
    }

    /// The lines that have `needle`, each with the firmest tie of its occurrences.
    fn lines(
        &self,
        needle: Needle,
        filter: &Filter,
        tie_at: impl Fn(Option<&'a SourceFile>, bool, u32) -> Tie,
    ) -> Result<TiedLines> {
        let mut lines = TiedLines::new();
        for (id, occurrences) in self.find(needle, filter)?.iter() {
            let file = self.parsed(id, occurrences);
            for (&number, found) in &occurrences.lines {
                let ties = found.offsets.iter().map(|&offset| (tie_at(file, occurrences.is_code, offset), offset));
                let Some((tie, offset)) = ties.max() else { continue };
                let heading = match file {
                    Some(file) => file.symbols.definition_around(offset).map(Defined::heading).unwrap_or_default(),
                    None => found.heading.clone(),
                };
                let line = TiedLine { tie, role: occurrences.role, offset, heading, text: found.text.clone() };
                lines.insert((id.clone(), number), line);
            }
        }
        Ok(lines)
    }

    /// `name`, and the other names under which any file imports or exports `target`.
    fn names_of(&self, name: &'a str, target: &Target<'a>) -> Result<Vec<&'a str>> {
        let mut names = vec![name];
        let mut searched = vec![name];
        let mut pending = vec![name];
        while let Some(word) = pending.pop() {
            for file in self.files_with(word)? {
                for alias in self.resolver.aliases(file, word, target) {
                    if names.len() > MAX_ALIASES {
                        self.note_gap(format!("Only {MAX_ALIASES} of the symbol's other names were followed."));
                        return Ok(names);
                    }
                    names.extend(alias.filter(|alias| !names.contains(alias)));
                    // Whoever imports a default export has to write the name of its module.
                    let next = alias.unwrap_or_else(|| module_path(&file.id).rsplit('/').next().unwrap_or_default());
                    if !searched.contains(&next) {
                        searched.push(next);
                        pending.push(next);
                    }
                }
            }
        }
        Ok(names)
    }
}

/// Source comes before tests.
pub fn reading_order(role: Role) -> u8 {
    match role {
        Role::Code => 0,
        Role::Text => 1,
        Role::Example => 2,
        Role::Test => 3,
        Role::Fixture | Role::Changelog | Role::Licence => 4,
        Role::LockFile | Role::Bulk => 5,
    }
}
