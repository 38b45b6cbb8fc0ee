//! A file's definitions, as people name and read them.

use std::ops::Range;

use super::{
    Language,
    symbols::{Binding, BindingId, BindingKind, ScopeKind, Symbols},
};

/// A longer heading is cut at the front, because its innermost parts are the most specific.
const MAX_HEADING_BYTES: usize = 200;
const MAX_SIGNATURE_BYTES: usize = 160;

/// A function, type, constant or field, in the file that defines it.
#[derive(Clone, Copy)]
pub struct Defined<'a> {
    pub(super) symbols: &'a Symbols,
    pub(super) id: BindingId,
}

impl Symbols {
    fn all(&self) -> impl Iterator<Item = Defined<'_>> {
        (0..self.bindings.len() as BindingId).map(|id| Defined { symbols: self, id })
    }

    /// The definitions that make up the file's outline, in text order.
    pub fn outlined(&self) -> impl Iterator<Item = Defined<'_>> {
        self.all().filter(|defined| defined.kind().is_outlined())
    }

    /// The definitions that a memory can rest on: those of the outline, and the variables of the file.
    pub fn watchable(&self) -> impl Iterator<Item = Defined<'_>> {
        self.all().filter(|defined| match defined.kind() {
            BindingKind::Module | BindingKind::Test => false,
            kind => kind.is_outlined() || kind == BindingKind::Variable,
        })
    }

    /// The definitions called `name`, fields included.
    pub fn definitions_named(&self, name: &str) -> impl Iterator<Item = Defined<'_>> {
        let named = self.bindings_named(name).iter().map(|&id| Defined { symbols: self, id });
        named.filter(|defined| defined.is_definition())
    }

    /// The innermost outlined definition around `offset`.
    pub fn definition_around(&self, offset: u32) -> Option<Defined<'_>> {
        let after = self.bindings.partition_point(|binding| binding.offset <= offset) as BindingId;
        // A decorator or a return type comes before the name of its definition.
        let next = self.bindings[after as usize..].iter().take(8).position(|binding| binding.kind.is_outlined());
        let nearest = next.map(|skipped| after + skipped as BindingId).into_iter().chain(after.checked_sub(1));
        let candidates = nearest.flat_map(|id| Defined { symbols: self, id }.with_parents());
        let around =
            candidates.filter(|defined| defined.kind().is_outlined() && defined.extent().contains(&(offset as usize)));
        around.min_by_key(|defined| defined.extent().len())
    }

    /// Whether the name at `offset` is that of a supertype, where a subtype is declared.
    pub fn is_base_at(&self, offset: u32) -> bool {
        let bases = self.scopes.iter().flat_map(|scope| &scope.bases);
        bases.filter_map(|&base| self.last_identifier(base)).any(|identifier| identifier.offset == offset)
    }

    pub fn is_import_at(&self, offset: u32) -> bool {
        let is_around = |binding: &Binding| binding.range.contains(&offset) && binding.kind.forwards();
        self.bindings.iter().any(|binding| is_around(binding) && self.scope(binding.scope).kind == ScopeKind::Module)
            && self.definition_around(offset).is_none()
    }
}

impl<'a> Defined<'a> {
    pub(super) fn binding(self) -> &'a Binding {
        self.symbols.binding(self.id)
    }

    pub fn kind(self) -> BindingKind {
        self.binding().kind
    }

    pub fn name(self) -> &'a str {
        self.symbols.name(self.binding().name)
    }

    /// Where the name is written.
    pub fn offset(self) -> usize {
        self.binding().offset as usize
    }

    /// The whole definition, with the comments and attributes before it.
    pub fn extent(self) -> Range<usize> {
        self.binding().lead as usize..self.binding().range.end as usize
    }

    pub fn parent(self) -> Option<Self> {
        self.binding().parent.map(|id| Self { id, ..self })
    }

    /// This definition and those around it, innermost first.
    pub fn with_parents(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |defined| defined.parent())
    }

    /// The method with the longest name, if this is a Go interface.
    pub fn telltale_method(self) -> Option<Self> {
        let methods = self.symbols.outlined().filter(|method| method.kind() == BindingKind::Declaration);
        let own =
            methods.filter(|method| method.binding().parent == Some(self.id) && self.symbols.language == Language::Go);
        own.max_by_key(|method| method.name().len())
    }

    /// Whether other files can name the definition.
    pub fn is_top_level(self) -> bool {
        self.symbols.scope(self.binding().scope).kind == ScopeKind::Module && self.binding().owner.is_none()
    }

    /// Whether this is only a key of an object literal, rather than a declared field.
    pub fn is_key(self) -> bool {
        let Binding { kind, scope, declared_type, .. } = *self.binding();
        kind == BindingKind::Field
            && declared_type.is_none()
            && self.symbols.scope(scope).kind == ScopeKind::AnonymousType
    }

    /// The names of the definitions around this one, outermost first, and then its own.
    pub fn path(self) -> Vec<&'a str> {
        let mut names = Vec::new();
        // A field is named after its type, and not after the method that assigns to it.
        let is_skipped = |around: &Self| self.kind() == BindingKind::Attribute && around.kind() != BindingKind::Type;
        for defined in [self].into_iter().chain(self.with_parents().skip(1).skip_while(is_skipped)) {
            names.push(defined.name());
            names.extend(defined.written_owner());
            if defined.kind() == BindingKind::Test {
                break;
            }
        }
        names.reverse();
        names
    }

    pub fn heading(self) -> String {
        let heading = self.path().join(".");
        heading[heading.ceil_char_boundary(heading.len().saturating_sub(MAX_HEADING_BYTES))..].to_owned()
    }

    /// The definition up to its body, on one line. `text` is the file's.
    pub fn signature(self, text: &str) -> String {
        let Binding { range, offset, body, .. } = self.binding();
        let body_start = body.map(|body| self.symbols.scope(body).body_start).filter(|start| start > offset);
        let line_start = text[..*offset as usize].rfind('\n').map_or(0, |at| at + 1);
        // Modifiers such as `export` lie outside the definition, but another definition on its line is no part of it.
        let before = text.get(line_start..range.start as usize).unwrap_or_default();
        let line_start = line_start + before.rfind(['{', '}', ';']).map_or(0, |at| at + 1);
        let written = text.get(line_start..body_start.unwrap_or(range.end) as usize).unwrap_or_default();
        let mut signature = String::new();
        let code = (line_start..).zip(written.bytes()).filter(|&(at, _)| !self.symbols.is_comment_at(at as u32));
        let code = String::from_utf8_lossy(&Vec::from_iter(code.map(|(_, byte)| byte).take(1000))).into_owned();
        for word in code.split_whitespace() {
            let is_joined = signature.is_empty() || signature.ends_with('(') || word.starts_with(')');
            signature.extend((!is_joined).then_some(' '));
            signature.push_str(word);
        }
        let signature = signature.trim_end_matches([':', ';', ' ']).replace(",)", ")");
        if signature.len() <= MAX_SIGNATURE_BYTES {
            return signature;
        }
        format!("{}…", &signature[..signature.floor_char_boundary(MAX_SIGNATURE_BYTES - '…'.len_utf8())])
    }

    /// An owner that is written with the name, as in `Client::send`, rather than around it.
    fn written_owner(self) -> Option<&'a str> {
        let binding = self.binding();
        let is_inherited = self.symbols.scope(binding.scope).owner == binding.owner;
        let owner = binding.owner.filter(|_| !is_inherited && binding.kind != BindingKind::Extension)?;
        self.symbols.last_name(owner).filter(|name| *name != "exports")
    }

    fn is_definition(self) -> bool {
        let binding = self.binding();
        match binding.kind {
            BindingKind::Local | BindingKind::TypeParameter => false,
            // An embedded field is only a use of its type.
            BindingKind::Field => self.symbols.reference_at(binding.offset).is_none(),
            kind => kind.is_nameable() && !kind.forwards(),
        }
    }
}
