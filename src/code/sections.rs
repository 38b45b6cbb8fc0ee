//! Divides source code into sections along its definitions, by walking its syntax tree.

use std::ops::Range;

use foldhash::HashMap;
use tree_sitter::Node;

use super::{
    definitions::Defined,
    extract::Extracted,
    symbols::{BindingId, BindingKind, Symbols},
};
use crate::document::{Definition, DefinitionKind, MAX_CHARS, Outline, Section};

/// Syntax nodes nested deeper than this are not visited.
const MAX_DEPTH: u16 = 120;
/// A function longer than this is treated as a module, so the functions inside it count as definitions.
const WRAPPER_BYTES: usize = 3 * MAX_CHARS;

/// A licence header must start within this many bytes of the start of the file.
const HEADER_BYTES: usize = 400;

/// Also records in `extracted` where the comments before each definition start.
pub fn outline(text: &str, root: Node, extracted: &mut Extracted) -> Outline {
    let Extracted { symbols, defined_by } = extracted;
    let mut walk = OutlineBuilder { text, symbols, defined_by, outline: Outline::default(), stretches: Vec::new() };
    walk.visit_children(root, &Scope { heading: String::new(), finds_definitions: true }, 0, 0);
    walk.finish()
}

struct OutlineBuilder<'a> {
    text: &'a str,
    symbols: &'a mut Symbols,
    defined_by: &'a HashMap<usize, BindingId>,
    outline: Outline,
    stretches: Vec<Stretch>,
}

/// A candidate section of the outline. It ends where the next one starts.
struct Stretch {
    start: usize,
    heading: String,
    /// Whether this continues an outer scope after a nested definition, rather than starting a definition.
    resumes: bool,
}

/// The definition that encloses a node.
struct Scope {
    heading: String,
    finds_definitions: bool,
}

impl OutlineBuilder<'_> {
    /// `lead` is where `parent` starts, with whatever comments and attributes come before it.
    fn visit_children(&mut self, parent: Node, scope: &Scope, lead: usize, depth: u16) {
        let is_long = parent.byte_range().len() > MAX_CHARS / 2;
        if depth > MAX_DEPTH || !is_long && !scope.finds_definitions {
            return;
        }
        let mut preamble: Option<Range<usize>> = None;
        // A definition wrapped in a decorator or a template starts where its wrapper starts.
        let is_wrapper = matches!(parent.kind(), "decorated_definition" | "template_declaration");
        for child in parent.named_children(&mut parent.walk()) {
            let line_start = self.line_start(child.start_byte());
            let attached = preamble.take().filter(|preamble| self.is_adjacent(preamble.end, child.start_byte()));
            let is_on_first_line = depth > 0 && child.start_position().row == parent.start_position().row;
            let start = match attached {
                _ if is_wrapper => Some(lead),
                Some(preamble) => Some(preamble.start),
                None if is_on_first_line => Some(lead),
                None => line_start,
            };
            if depth == 0 && self.is_boilerplate(child) {
                self.outline.boilerplate.push(child.byte_range());
            }
            if is_preamble(child) {
                preamble = line_start.and(start).map(|start| start..child.end_byte());
            } else {
                self.visit(child, scope, start, depth + 1);
            }
            if is_long && let Some(at) = line_start.filter(|&at| Some(at) == start) {
                self.outline.breaks.push((at, depth));
            }
        }
    }

    /// `start` is `None` for a node in the middle of a line that it shares with others.
    fn visit(&mut self, node: Node, scope: &Scope, start: Option<usize>, depth: u16) {
        let lead = start.unwrap_or(node.start_byte());
        let Some(&id) = self.defined_by.get(&node.id()).filter(|_| scope.finds_definitions) else {
            return self.visit_children(node, scope, lead, depth);
        };
        self.symbols.bindings[id as usize].lead = lead as u32;
        let defined = Defined { symbols: self.symbols, id };
        self.outline.definitions.extend(ranked_definition(defined));
        let is_function = ranked_kind(defined) == Some(DefinitionKind::Function) || defined.kind() == BindingKind::Test;
        let is_listed = is_one_of_a_list(defined, node);
        let inner = Scope {
            heading: defined.heading(),
            finds_definitions: !is_function || node.byte_range().len() > WRAPPER_BYTES,
        };
        let Some(start) = start.filter(|&start| !is_listed && self.starts_stretch(start, scope)) else {
            return self.visit_children(node, &inner, lead, depth);
        };
        self.begin_stretch(start, &inner.heading, false);
        let own_stretch = self.stretches.len();
        self.visit_children(node, &inner, lead, depth);
        let end = self.line_end(node.end_byte());
        let own_end = self.stretches.get(own_stretch).map_or(end, |member| member.start);
        self.outline.units.push(start..own_end);
        self.begin_stretch(end, &scope.heading, true);
    }

    /// Whether the top-level `node` is an import or part of a licence header.
    fn is_boilerplate(&self, node: Node) -> bool {
        let text = self.text.get(node.byte_range()).unwrap_or_default();
        if node.kind().ends_with("comment") {
            // Each line of a licence header may be a separate comment node.
            let is_header = |last: &Range<usize>| {
                self.text
                    .get(last.start..)
                    .is_some_and(|words| words.get(..1) == text.get(..1) && !words.starts_with("#include"))
            };
            let continues = self
                .outline
                .boilerplate
                .last()
                .is_some_and(|last| is_header(last) && node.start_byte() <= last.end + 1);
            return continues
                || node.start_byte() < HEADER_BYTES
                    && ["Copyright", "Licensed ", "SPDX-"].iter().any(|mark| text.contains(mark));
        }
        node.kind().contains("import")
            || matches!(
                node.kind(),
                "use_declaration" | "using_directive" | "preproc_include" | "namespace_use_declaration"
            )
            || text.starts_with("require")
    }

    /// Whether a definition at `start` starts a section. One that shares its start or its line with another does not.
    fn starts_stretch(&self, start: usize, scope: &Scope) -> bool {
        let is_after =
            |last: &Stretch| last.start < start || last.start == start && last.resumes && last.heading == scope.heading;
        self.line_start(start) == Some(start) && self.stretches.last().is_none_or(is_after)
    }

    fn begin_stretch(&mut self, start: usize, heading: &str, resumes: bool) {
        while self.stretches.pop_if(|last| last.start >= start).is_some() {}
        self.stretches.push(Stretch { start, heading: heading.to_owned(), resumes });
    }

    /// Builds the outline. Text that only closes a block, such as `}` or `end`, stays in the previous section.
    fn finish(mut self) -> Outline {
        let ends: Vec<_> = self.stretches.iter().skip(1).map(|next| next.start).chain([self.text.len()]).collect();
        for (Stretch { start, heading, resumes }, end) in self.stretches.into_iter().zip(ends) {
            let mut words = self.text[start..end].split(|c: char| !c.is_alphanumeric());
            if !resumes || words.any(|word| !matches!(word, "" | "end" | "endif")) {
                self.outline.sections.push(Section { start, heading, ..Section::default() });
            }
        }
        self.outline.units.sort_by_key(|unit| unit.start);
        self.outline.breaks.sort_unstable();
        self.outline.definitions.sort_by_key(|definition| definition.offset);
        self.outline
    }

    /// Returns the offset of the line's start, if only indentation comes before `at`.
    fn line_start(&self, at: usize) -> Option<usize> {
        let before = self.text.get(..at)?.trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with('\n')).then_some(before.len())
    }

    /// Returns the offset just past the line that contains the byte before `at`.
    fn line_end(&self, at: usize) -> usize {
        let last = at.saturating_sub(1).min(self.text.len());
        memchr::memchr(b'\n', &self.text.as_bytes()[last..]).map_or(self.text.len(), |length| last + length + 1)
    }

    /// Whether there is no blank line between the offsets `end` and `start`.
    fn is_adjacent(&self, end: usize, start: usize) -> bool {
        self.text.get(self.line_end(end).min(start)..start).is_some_and(|between| !between.contains('\n'))
    }
}

fn is_preamble(node: Node) -> bool {
    node.kind().ends_with("comment") || matches!(node.kind(), "attribute_item" | "decorator")
}

/// Whether the definition is best read with its neighbours, as a variant, a method of an interface or `mod net;` is.
fn is_one_of_a_list(defined: Defined, node: Node) -> bool {
    defined.kind() == BindingKind::Variant
        || defined.kind() == BindingKind::Module && defined.binding().body.is_none()
        || matches!(node.kind(), "method_elem" | "method_signature" | "enumerator")
}

/// The definition as the ranking knows it.
fn ranked_definition(defined: Defined) -> Option<Definition> {
    let owner = defined.path().into_iter().nth_back(1).unwrap_or_default().to_owned();
    Some(Definition { offset: defined.offset(), name: defined.name().to_owned(), owner, kind: ranked_kind(defined)? })
}

fn ranked_kind(defined: Defined) -> Option<DefinitionKind> {
    match defined.kind() {
        BindingKind::Type | BindingKind::Alias => Some(DefinitionKind::Type),
        BindingKind::Function | BindingKind::Property | BindingKind::Constructor => Some(DefinitionKind::Function),
        BindingKind::Constant => Some(DefinitionKind::Constant),
        BindingKind::Declaration | BindingKind::Variant => Some(DefinitionKind::Declaration),
        BindingKind::Module => defined.binding().body.map(|_| DefinitionKind::Declaration),
        _ => None,
    }
}
