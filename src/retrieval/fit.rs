//! Finds the ranges of a document that a memory depends on: the definitions that the memory names, or else
//! the sentences or lines that share its words. Too long a range flags every edit; too short a one misses some.

use std::{cmp::Ordering, ops::Range, path::Path};

use foldhash::{HashMap, HashSet};

use super::{
    analyzer::{Analyzer, TermRole},
    block::Block,
    query::{Intent, Name},
};
use crate::{
    code::{BindingKind, Defined, Symbols},
    document::{Role, StatementSplitter, markdown::is_markdown},
    support::text::is_among,
};

const MAX_DEFINITIONS: usize = 6;
const MAX_NUMBERS: usize = 2;
const MAX_KEYS: usize = 3;
/// A memory that matches any line of a definition this short depends on the whole definition.
const SHORT_DEFINITION_BYTES: usize = 600;
/// How far into what a line of settings opens a memory may reach.
const MAX_NESTED_LINES: usize = 12;
/// The weight factors for a term that is not in a statement, but in its heading or elsewhere in its passage.
const IN_HEADING: f32 = 0.5;
const IN_PASSAGE: f32 = 0.25;
/// A neighbouring statement is included if its new terms weigh at least this fraction of the best statement's.
const WORTH_ADDING: f32 = 0.4;

type TermSet = HashSet<u32>;

/// A sentence or a line of code, with the terms that it shares with the memory.
struct Statement {
    range: Range<usize>,
    passage: usize,
    terms: TermSet,
}

struct ScoredPassage {
    /// The passage's byte range in the whole document.
    range: Range<usize>,
    heading_terms: TermSet,
    terms: TermSet,
}

struct Fit<'a> {
    is_prose: bool,
    text: &'a str,
    passages: Vec<ScoredPassage>,
    statements: Vec<Statement>,
    /// Each term's inverse frequency among the statements.
    weights: HashMap<u32, f32>,
    symbols: Option<&'a Symbols>,
}

/// Returns the ranges of `text`, the joined text of `blocks`, that `memory` depends on: none if they share no word.
pub fn best_stretches(
    analyzer: &Analyzer,
    blocks: &[Block],
    text: &str,
    symbols: Option<&Symbols>,
    memory: &str,
) -> Vec<Range<usize>> {
    let fit = Fit::new(analyzer, blocks, text, symbols, memory);
    let named = fit.named_definitions(memory);
    let mut stretches = if named.is_empty() { fit.echoed(memory).into_iter().collect() } else { named };
    for (written, value) in numbers_in(memory).take(MAX_NUMBERS) {
        let is_covered = stretches.iter().any(|stretch: &Range<usize>| has_number(&text[stretch.clone()], value));
        stretches.extend(fit.stating(value, &analyzer.key_terms(written)).filter(|_| !is_covered));
    }
    stretches.extend(stated_keys(analyzer, &text[..fit.passages[0].range.start], memory));
    stretches
}

/// The lines of `front_matter` whose values `memory` states, as "accepted" does for `status: accepted`.
fn stated_keys(analyzer: &Analyzer, front_matter: &str, memory: &str) -> Vec<Range<usize>> {
    let stated = analyzer.key_terms(memory);
    let is_stated = |line: &Range<usize>| {
        let value = front_matter[line.clone()].split_once([':', '=']).map(|(_, value)| analyzer.key_terms(value));
        value.is_some_and(|value| !value.is_empty() && value.is_subset(&stated))
    };
    let lines = StatementSplitter::new(false).split(front_matter, 0..front_matter.len());
    lines.into_iter().filter(is_stated).take(MAX_KEYS).collect()
}

impl<'a> Fit<'a> {
    fn new(analyzer: &Analyzer, blocks: &[Block], text: &'a str, symbols: Option<&'a Symbols>, memory: &str) -> Self {
        let wanted = analyzer.key_terms(memory);
        let mut analyzer = analyzer.clone();
        let mut shared = |part: &str| -> TermSet {
            let tokens = analyzer.terms(part).tokens.into_iter().filter(|token| token.role() != TermRole::Stopword);
            tokens.map(|token| token.hash()).filter(|hash| wanted.contains(hash)).collect()
        };
        let mut splitter = StatementSplitter::new(is_prose(&blocks[0]));
        let mut passages = Vec::new();
        let mut statements = Vec::new();
        for block in blocks {
            for span in &block.passages {
                let range = (block.offset + span.start) as usize..(block.offset + span.end) as usize;
                let mut terms = TermSet::default();
                for range in splitter.split(text, range.clone()) {
                    let statement = Statement { terms: shared(&text[range.clone()]), range, passage: passages.len() };
                    terms.extend(&statement.terms);
                    statements.push(statement);
                }
                passages.push(ScoredPassage { range, heading_terms: shared(&span.heading), terms });
            }
        }
        let mut weights = HashMap::default();
        for term in wanted {
            let holders = statements.iter().filter(|statement| statement.terms.contains(&term)).count();
            weights.insert(term, (1.0 + statements.len() as f32 / holders.max(1) as f32).ln());
        }
        Self { is_prose: is_prose(&blocks[0]), text, passages, statements, weights, symbols }
    }

    /// Sums the weights of `terms` in sorted order, so that rounding breaks ties the same way on every run.
    fn weight<'b>(&self, terms: impl IntoIterator<Item = &'b u32>) -> f32 {
        let mut weights: Vec<_> = terms.into_iter().map(|term| self.weights[term]).collect();
        weights.sort_by(f32::total_cmp);
        weights.into_iter().sum()
    }

    fn statements_in(&self, range: &Range<usize>) -> &[Statement] {
        let from = &self.statements[self.statements.partition_point(|statement| statement.range.end <= range.start)..];
        &from[..from.partition_point(|statement| statement.range.start < range.end)]
    }

    fn definitions(&self) -> impl Iterator<Item = Defined<'a>> + use<'a> {
        self.symbols.into_iter().flat_map(Symbols::watchable)
    }

    fn is_comment(&self, statement: &Statement) -> bool {
        let start = statement.range.start;
        self.symbols
            .map_or_else(|| self.text[start..].starts_with(['#', '/']), |symbols| symbols.is_comment_at(start as u32))
    }

    /// Returns the ranges of the definitions that `memory` names. If owners share a name, the best wins.
    fn named_definitions(&self, memory: &str) -> Vec<Range<usize>> {
        let mut names = Intent::of(memory).names;
        // A type's name that opens a sentence looks like any other word.
        let opening = memory
            .split_whitespace()
            .next()
            .filter(|word| self.definitions().any(|defined| defined.name() == *word && is_type(defined)));
        names.extend(opening.map(|word| Name { written: word.to_owned() }));
        let owner_of = |defined: &Defined<'a>| defined.path().into_iter().nth_back(1).unwrap_or_default();
        let mut named = Vec::new();
        for name in names {
            let namesakes = self
                .definitions()
                .filter(|defined| defined.name() == name.symbol() && defined.kind() != BindingKind::Constructor);
            let score = |defined: &Defined<'a>| {
                let statements = self.statements_in(&defined.extent());
                let terms: TermSet = statements.iter().flat_map(|statement| &statement.terms).copied().collect();
                let owner = owner_of(defined);
                let has_owner = name.owner().map_or_else(|| has_word(memory, owner), |written| written == owner);
                (has_owner, owner.is_empty(), self.weight(&terms), defined.extent().len())
            };
            let mut scored: Vec<_> = namesakes.map(|defined| (score(&defined), defined)).collect();
            // On a tie the longest wins, so that an overload with a body beats the bare declarations before it.
            scored.sort_by(|(a, _), (b, _)| b.partial_cmp(a).unwrap_or(Ordering::Equal));
            // A name covers all of the best owner's definitions of it, such as overloads, or a getter and its setter.
            let siblings = scored.iter().filter(|(_, defined)| owner_of(defined) == owner_of(&scored[0].1));
            named.extend(siblings.map(|(_, defined)| defined.extent()).enumerate());
        }
        // Every name gets its first definition before any name gets a second.
        named.sort_by_key(|(rank, _)| *rank);
        let mut seen = HashSet::default();
        named
            .into_iter()
            .map(|(_, stretch)| stretch)
            .filter(|stretch| seen.insert(stretch.clone()))
            .take(MAX_DEFINITIONS)
            .collect()
    }

    fn echoed(&self, memory: &str) -> Option<Range<usize>> {
        let score = |statement: &Statement| {
            let ScoredPassage { heading_terms, terms, .. } = &self.passages[statement.passage];
            let elsewhere = terms.difference(&statement.terms).filter(|term| !heading_terms.contains(term));
            self.weight(&statement.terms)
                + IN_HEADING * self.weight(heading_terms.difference(&statement.terms))
                + IN_PASSAGE * self.weight(elsewhere)
        };
        let scored = self.statements.iter().map(score).enumerate().filter(|(_, score)| *score > 0.0);
        let (best, _) = scored.min_by(|a, b| b.1.total_cmp(&a.1))?;
        let statement = &self.statements[best];
        if let Some(stretch) = self.definition_behind(statement, memory) {
            return Some(stretch);
        }
        // The statement shares no term with the memory, so the match is with its heading or passage.
        if statement.terms.is_empty() {
            return Some(self.passages[statement.passage].range.clone());
        }
        let mut range = statement.range.clone();
        // A comment is about the line below it.
        if !self.is_prose
            && let Some(line) = self.statements[best..].iter().find(|line| !self.is_comment(line))
        {
            range.end = line.range.end;
        }
        let mut covered = statement.terms.clone();
        let least = WORTH_ADDING * self.weight(&covered);
        for other in self.neighbors_of(best) {
            if self.weight(other.terms.difference(&covered)) >= least {
                range = range.start.min(other.range.start)..range.end.max(other.range.end);
                covered.extend(&other.terms);
            }
        }
        Some(range)
    }

    /// The statements that may belong with the one numbered `best`.
    fn neighbors_of(&self, best: usize) -> Vec<&Statement> {
        let statement = &self.statements[best];
        let indent = |line: &Statement| self.text[..line.range.start].chars().rev().take_while(|&c| c == ' ').count();
        let is_item = |line: &Statement| self.text[line.range.start..].starts_with("- ");
        let is_settings = !self.is_prose && self.symbols.is_none();
        let below = self.statements[best + 1..].iter().take_while(|line| indent(line) > indent(statement));
        let nested: Vec<_> = below.take(if is_settings { MAX_NESTED_LINES } else { 0 }).collect();
        if !nested.is_empty() {
            return nested;
        }
        // One statement of code may take several lines, but a sentence in between is about something else.
        let steps: &[isize] = if self.is_prose { &[1, -1] } else { &[1, -1, 2, -2] };
        let near = steps.iter().filter_map(|&step| best.checked_add_signed(step)).filter(|&other| {
            let later = self.statements.get(other.min(best) + 1..=other.max(best));
            later.is_some_and(|later| !is_settings || !later.iter().any(is_item))
        });
        near.map(|other| &self.statements[other]).filter(|other| other.passage == statement.passage).collect()
    }

    /// Finds the best statement that has a number's `value`, and a term of the memory besides that number's `own_terms`.
    /// Numbers go out of date most often.
    fn stating(&self, value: &str, own_terms: &TermSet) -> Option<Range<usize>> {
        let holders = self.statements.iter().filter(|statement| {
            statement.terms.iter().any(|term| !own_terms.contains(term))
                && (self.is_prose || !self.is_comment(statement))
                && has_number(&self.text[statement.range.clone()], value)
        });
        Some(holders.min_by(|a, b| self.weight(&b.terms).total_cmp(&self.weight(&a.terms)))?.range.clone())
    }

    /// Returns the definition that contains `statement`, if the memory depends on that whole definition.
    fn definition_behind(&self, statement: &Statement, memory: &str) -> Option<Range<usize>> {
        let around = self.definitions().filter(|defined| defined.extent().contains(&statement.range.start));
        let defined = around.min_by_key(|defined| defined.extent().len()).filter(|defined| !is_type(*defined))?;
        let is_described = statement.range.start < defined.offset() && self.is_comment(statement);
        let is_whole =
            is_described || defined.extent().len() <= SHORT_DEFINITION_BYTES || has_word(memory, defined.name());
        is_whole.then(|| defined.extent())
    }
}

fn is_type(defined: Defined) -> bool {
    matches!(defined.kind(), BindingKind::Type | BindingKind::Extension)
}

/// Each number as it is written, and its value, by which `five` and `5.0` are `5`. "One" is seldom meant as a number.
fn numbers_in(text: &str) -> impl Iterator<Item = (&str, &str)> {
    const SPELLED: &str = "two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11 twelve=12 \
        fifteen=15 twenty=20 thirty=30 forty=40 fifty=50 sixty=60 ninety=90";
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '.').map(|word| word.trim_matches('.'));
    words.filter(|word| !word.is_empty()).filter_map(|word| {
        if word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
            return Some((word, word.strip_suffix(".0").unwrap_or(word)));
        }
        let mut spelled = SPELLED.split(' ').filter_map(|pair| pair.split_once('='));
        spelled.find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, value)| (word, value))
    })
}

fn has_number(text: &str, value: &str) -> bool {
    numbers_in(text).any(|(_, other)| other == value)
}

fn has_word(text: &str, word: &str) -> bool {
    !word.is_empty() && text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|other| other == word)
}

/// Whether the block is prose, in which a line may break anywhere in a sentence.
pub fn is_prose(block: &Block) -> bool {
    let path = Path::new(&block.header.path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_plain = match name.rsplit_once('.') {
        Some((_, extension)) => is_among(extension, "txt rst adoc org tex"),
        // Not a script, nor a `Dockerfile` or a `Makefile`.
        None => block.header.role != Role::Code && !name.ends_with("file"),
    };
    is_plain || block.header.is_converted || is_markdown(path)
}
