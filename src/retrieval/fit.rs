//! Finds the ranges of a document that a memory depends on: the functions or constants that the memory names, or else
//! the sentences or lines that share its words. Too long a range flags every edit; too short a one misses some.

use std::{cmp::Ordering, ops::Range, path::Path};

use foldhash::{HashMap, HashSet};

use super::{
    analyzer::{Analyzer, TermRole},
    block::{Block, PassageSpan, StoredDefinition},
    query::Intent,
};
use crate::document::{DefinitionKind, StatementSplitter, markdown::is_markdown};

const MAX_DEFINITIONS: usize = 3;
const MAX_NUMBERS: usize = 2;
/// A memory that matches any line of a definition this short depends on the whole definition.
const SHORT_DEFINITION_BYTES: usize = 600;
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

struct ScoredPassage<'a> {
    span: &'a PassageSpan,
    /// The passage's byte range in the whole document.
    range: Range<usize>,
    heading_terms: TermSet,
    terms: TermSet,
}

struct Fit<'a> {
    is_prose: bool,
    text: &'a str,
    passages: Vec<ScoredPassage<'a>>,
    statements: Vec<Statement>,
    /// Each term's inverse frequency among the statements.
    weights: HashMap<u32, f32>,
    definitions: Vec<&'a StoredDefinition>,
}

/// Returns the ranges of `text`, the joined text of `blocks`, that `memory` depends on: none if they share no word.
pub fn best_stretches(analyzer: &Analyzer, blocks: &[Block], text: &str, memory: &str) -> Vec<Range<usize>> {
    let fit = Fit::new(analyzer, blocks, text, memory);
    let named = fit.named_definitions(memory);
    let mut stretches = if named.is_empty() { fit.echoed(memory).into_iter().collect() } else { named };
    for number in numbers_in(memory).take(MAX_NUMBERS) {
        let is_covered = stretches
            .iter()
            .any(|stretch: &Range<usize>| numbers_in(&text[stretch.clone()]).any(|other| other == number));
        stretches.extend(fit.stating(number).filter(|_| !is_covered));
    }
    stretches
}

impl<'a> Fit<'a> {
    fn new(analyzer: &Analyzer, blocks: &'a [Block], text: &'a str, memory: &str) -> Self {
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
                passages.push(ScoredPassage { span, range, heading_terms: shared(&span.heading), terms });
            }
        }
        let mut weights = HashMap::default();
        for term in wanted {
            let holders = statements.iter().filter(|statement| statement.terms.contains(&term)).count();
            weights.insert(term, (1.0 + statements.len() as f32 / holders.max(1) as f32).ln());
        }
        Self {
            is_prose: is_prose(&blocks[0]),
            text,
            passages,
            statements,
            weights,
            definitions: blocks.iter().flat_map(|block| &block.definitions).collect(),
        }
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

    /// Returns the ranges of the functions and constants that `memory` names. If owners share a name, the best wins.
    fn named_definitions(&self, memory: &str) -> Vec<Range<usize>> {
        let mut named = Vec::new();
        for name in Intent::of(memory).names {
            let namesakes =
                self.definitions.iter().filter(|definition| definition.name == name.symbol() && is_member(definition));
            let score = |definition: &&StoredDefinition| {
                let stretch = self.stretch_of(definition);
                let terms: TermSet =
                    self.statements_in(&stretch).iter().flat_map(|statement| &statement.terms).copied().collect();
                let has_owner =
                    name.owner().map_or_else(|| has_word(memory, &definition.owner), |owner| owner == definition.owner);
                (has_owner, self.weight(&terms), stretch.len())
            };
            let mut scored: Vec<_> = namesakes.map(|definition| (score(definition), definition)).collect();
            // On a tie the longest wins, so that an overload with a body beats the bare declarations before it.
            scored.sort_by(|(a, _), (b, _)| b.partial_cmp(a).unwrap_or(Ordering::Equal));
            // A name covers all of the best owner's definitions of it, such as overloads, or a getter and its setter.
            let siblings = scored.iter().filter(|(_, definition)| definition.owner == scored[0].1.owner);
            named.extend(siblings.map(|(_, definition)| self.stretch_of(definition)).enumerate());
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

    /// Returns a definition's range from the line of its name, without trailing comments or its class's closing brace.
    fn stretch_of(&self, definition: &StoredDefinition) -> Range<usize> {
        let line_start = |at: usize| self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let name = definition.offset as usize;
        let start = line_start(name);
        let later = &self.passages[self.passages.partition_point(|passage| passage.range.start <= name)..];
        let next_section = later.iter().find(|passage| passage.span.starts_section).map(|passage| passage.range.start);
        let next_definitions =
            &self.definitions[self.definitions.partition_point(|other| other.offset <= definition.offset)..];
        let next_definition =
            next_definitions.iter().map(|other| line_start(other.offset as usize)).find(|&line| line > start);
        let end = next_section.into_iter().chain(next_definition).min().unwrap_or(self.text.len());

        let indent = |line: &str| line.len() - line.trim_start().len();
        let mut lines: Vec<_> = self.text[start..end].split_inclusive('\n').collect();
        while let [first, .., last] = lines[..]
            && (last.trim().is_empty() || is_comment(last) || indent(last) < indent(first))
        {
            lines.pop();
        }
        start..start + lines.iter().map(|line| line.len()).sum::<usize>()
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
            && let Some(line) = self.statements[best..].iter().find(|line| !is_comment(&self.text[line.range.clone()]))
        {
            range.end = line.range.end;
        }
        let mut covered = statement.terms.clone();
        let least = WORTH_ADDING * self.weight(&covered);
        // One statement of code may take several lines, but a sentence in between is about something else.
        let steps: &[isize] = if self.is_prose { &[1, -1] } else { &[1, -1, 2, -2] };
        let near = steps.iter().filter_map(|&step| self.statements.get(best.checked_add_signed(step)?));
        for other in near.filter(|other| other.passage == statement.passage) {
            if self.weight(other.terms.difference(&covered)) >= least {
                range = range.start.min(other.range.start)..range.end.max(other.range.end);
                covered.extend(&other.terms);
            }
        }
        Some(range)
    }

    /// Finds the best statement that has `number` and another term of the memory. Numbers go out of date most often.
    fn stating(&self, number: &str) -> Option<Range<usize>> {
        let has_number =
            |statement: &&Statement| numbers_in(&self.text[statement.range.clone()]).any(|other| other == number);
        // `3.10` is three terms: the whole, and each part.
        let own_terms = if number.contains('.') { number.split('.').count() + 1 } else { 1 };
        let holders = self.statements.iter().filter(|statement| statement.terms.len() > own_terms).filter(has_number);
        Some(holders.min_by(|a, b| self.weight(&b.terms).total_cmp(&self.weight(&a.terms)))?.range.clone())
    }

    /// Returns the definition that contains or follows `statement`, if the memory depends on that whole definition.
    fn definition_behind(&self, statement: &Statement, memory: &str) -> Option<Range<usize>> {
        let section = self.passages[..=statement.passage].iter().rfind(|passage| passage.span.starts_section)?;
        let is_described = is_comment(&self.text[statement.range.clone()]);
        let near = self.definitions.iter().filter(|definition| definition.offset as usize >= section.range.start);
        let candidates =
            near.take_while(|definition| (definition.offset as usize) < self.passages[statement.passage].range.end);
        let (definition, stretch) = candidates
            .map(|definition| (definition, self.stretch_of(definition)))
            .find(|(_, stretch)| statement.range.start < stretch.end)?;
        let is_within = stretch.start <= statement.range.start;
        let is_whole = is_described
            || is_within && (stretch.len() <= SHORT_DEFINITION_BYTES || has_word(memory, &definition.name));
        (is_member(definition) && is_whole).then_some(stretch)
    }
}

fn is_member(definition: &StoredDefinition) -> bool {
    matches!(definition.kind, DefinitionKind::Function | DefinitionKind::Constant)
}

fn numbers_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '.').map(|word| word.trim_matches('.'));
    words.filter(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
}

fn has_word(text: &str, word: &str) -> bool {
    !word.is_empty() && text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|other| other == word)
}

fn is_comment(line: &str) -> bool {
    ["//", "/*", "* ", "*/", "# "].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// Whether the block is prose, in which a line may break anywhere in a sentence.
pub fn is_prose(block: &Block) -> bool {
    let path = Path::new(&block.header.path);
    let is_plain = path
        .extension()
        .is_none_or(|extension| ["txt", "rst", "adoc", "org", "tex"].iter().any(|known| extension == *known));
    is_plain || block.header.is_converted || is_markdown(path)
}
