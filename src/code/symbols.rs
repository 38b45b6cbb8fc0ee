//! What one file says about itself: its scopes, the names that it binds, and its references.
//!
//! Nothing here depends on another file, so an edit changes only the edited file's symbols.

use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

use super::{Language, rules::Rules};

pub type NameId = u32;
pub type ScopeId = u32;
pub type BindingId = u32;
pub type ExpressionId = u32;

pub const FILE_SCOPE: ScopeId = 0;
/// The name of the export that stands for its whole module, as in `module.exports = …`.
pub const WHOLE_MODULE: &str = "=";

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Symbols {
    pub language: Language,
    pub(super) names: Vec<String>,
    /// In the order of their starts, outer ones first.
    pub(super) scopes: Vec<Scope>,
    /// In the order of their names' offsets.
    pub(super) bindings: Vec<Binding>,
    /// All bindings again, sorted by name and then by offset.
    pub(super) by_name: Vec<BindingId>,
    pub(super) expressions: Vec<Expression>,
    /// The expressions that are written names, in the order of their offsets.
    pub(super) references: Vec<ExpressionId>,
    pub comments: Vec<Range<u32>>,
    pub(super) strings: Vec<Range<u32>>,
    pub(super) loops: Vec<Range<u32>>,
    /// Where the first syntax error is, or the first syntax that the grammar does not know.
    pub first_error: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum ScopeKind {
    /// The file, or a module or namespace within it.
    Module,
    Type,
    /// A type without a name, such as an object literal.
    AnonymousType,
    /// A block that adds members to a type that is defined elsewhere, such as `impl`.
    Extension,
    Function,
    /// A function that shares the `this` of its surroundings.
    Closure,
    Block,
}

impl ScopeKind {
    pub fn has_members(self) -> bool {
        matches!(self, Self::Type | Self::AnonymousType | Self::Extension)
    }

    pub fn is_local(self) -> bool {
        matches!(self, Self::Function | Self::Closure | Self::Block)
    }
}

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Scope {
    pub kind: ScopeKind,
    pub range: Range<u32>,
    /// Where the signature ends.
    pub body_start: u32,
    pub parent: Option<ScopeId>,
    /// The definition whose scope this is.
    pub binding: Option<BindingId>,
    /// The type that this extension or method belongs to, if it is written outside that type.
    pub owner: Option<ExpressionId>,
    /// The dotted name under which other files can add to this scope.
    pub namespace: Option<NameId>,
    pub bases: Vec<ExpressionId>,
    /// The modules whose names are all imported here.
    pub globs: Vec<ExpressionId>,
    pub return_type: Option<ExpressionId>,
    pub returned: Vec<ExpressionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum BindingKind {
    Module,
    Type,
    /// Another name for a type.
    Alias,
    Function,
    /// A function without a body: a prototype, or a method of an interface.
    Declaration,
    /// A function that is called by naming it.
    Property,
    Constructor,
    Constant,
    Variant,
    /// A variable of a file or module.
    Variable,
    Field,
    /// A field that exists because a method assigns to it.
    Attribute,
    /// A local variable or a parameter.
    Local,
    TypeParameter,
    Import,
    /// A name that only other files see.
    Export,
    /// The heading of an extension. Its name is the extended type's.
    Extension,
    /// A test that has a title in place of a name.
    Test,
}

impl BindingKind {
    /// Whether the binding only passes on what another one means.
    pub fn forwards(self) -> bool {
        matches!(self, Self::Import | Self::Export)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Declaration)
    }

    pub fn is_data(self) -> bool {
        matches!(self, Self::Constant | Self::Variable | Self::Field | Self::Attribute | Self::Local)
    }

    /// Whether a reference can mean the binding.
    pub fn is_nameable(self) -> bool {
        !matches!(self, Self::Constructor | Self::Extension | Self::Test)
    }

    /// Whether the binding is a part of the file's outline, and names what lies within it.
    pub fn is_outlined(self) -> bool {
        !self.forwards() && !matches!(self, Self::Variant | Self::TypeParameter) && !self.is_data()
            || self == Self::Constant
    }
}

/// A place where a name is given a meaning.
#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Binding {
    pub kind: BindingKind,
    pub name: NameId,
    /// Where the name is written.
    pub offset: u32,
    /// The whole definition, without the comments before it.
    pub range: Range<u32>,
    /// Where the comments and attributes before the definition start.
    pub lead: u32,
    /// The scope that has the name.
    pub scope: ScopeId,
    /// The scope that the definition opens.
    pub body: Option<ScopeId>,
    /// The outlined definition around this one.
    pub parent: Option<BindingId>,
    /// The type that this is a member of, if it is written outside that type.
    pub owner: Option<ExpressionId>,
    pub declared_type: Option<ExpressionId>,
    pub value: Option<ExpressionId>,
    /// The code that cannot run unless this binding has been made.
    pub reach: Range<u32>,
    pub is_visible_outside: bool,
}

/// What a name must be, judging by where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Expected {
    Anything,
    Type,
    Method,
    Field,
}

/// A name as it is written in an expression.
#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
pub struct Identifier {
    pub name: NameId,
    pub offset: u32,
    pub expected: Expected,
}

/// As much of an expression or a type as it takes to tell what its members are.
#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub enum Expression {
    Unknown,
    /// `None`, `null` and the like, which have no members.
    Null,
    /// A value or type that is built into the language.
    Builtin,
    Name(Identifier),
    Member(ExpressionId, Identifier),
    /// The key of a named argument or of a literal, which is at most a field of that callee or type.
    Label(ExpressionId, Identifier),
    /// The name of a module to import.
    Module(Identifier),
    /// The namespace from which absolute paths start.
    Root,
    /// The function, type or module whose scope this is.
    Scope(ScopeId),
    /// `this` or `self`, at an offset.
    This(u32),
    /// `Self` or `cls`, at an offset.
    ThisType(u32),
    Super(u32),
    Generic(ExpressionId, Vec<ExpressionId>),
    /// One of several values, as `a or b` is.
    Choice(Vec<ExpressionId>),
    Apply(Operation, ExpressionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Operation {
    Call,
    /// A value of the type.
    Instance,
    /// What iterating over or unwrapping the value gives.
    Element,
    Index,
    /// What `with` binds.
    Enter,
    DefaultExport,
}

impl Expression {
    pub fn identifier(&self) -> Option<Identifier> {
        match *self {
            Self::Name(identifier) | Self::Member(_, identifier) | Self::Label(_, identifier) => Some(identifier),
            _ => None,
        }
    }
}

impl Symbols {
    pub(super) fn rules(&self) -> &'static Rules {
        self.language.rules()
    }

    pub(super) fn name(&self, id: NameId) -> &str {
        &self.names[id as usize]
    }

    pub(super) fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id as usize]
    }

    pub(super) fn binding(&self, id: BindingId) -> &Binding {
        &self.bindings[id as usize]
    }

    pub(super) fn expression(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id as usize]
    }

    pub(super) fn bindings_named(&self, name: &str) -> &[BindingId] {
        let name_of = |&id: &BindingId| self.name(self.binding(id).name);
        let rest = &self.by_name[self.by_name.partition_point(|id| name_of(id) < name)..];
        &rest[..rest.partition_point(|id| name_of(id) == name)]
    }

    /// The bindings whose written name `offset` lies in.
    pub(super) fn bindings_at(&self, offset: u32) -> impl Iterator<Item = BindingId> {
        let earlier = (0..self.bindings.partition_point(|binding| binding.offset <= offset) as BindingId).rev();
        earlier.take_while(move |&id| offset - self.binding(id).offset < self.name(self.binding(id).name).len() as u32)
    }

    /// The written name that `offset` lies in.
    pub(super) fn reference_at(&self, offset: u32) -> Option<(ExpressionId, Identifier)> {
        let identifier = |id: ExpressionId| self.expression(id).identifier().expect("a reference has a name");
        let after = self.references.partition_point(|&id| identifier(id).offset <= offset);
        let id = self.references[after.checked_sub(1)?];
        let found = identifier(id);
        (offset < found.offset + self.name(found.name).len() as u32).then_some((id, found))
    }

    /// The scopes around `offset`, innermost first.
    pub(super) fn scopes_at(&self, offset: u32) -> impl Iterator<Item = ScopeId> {
        let last_started = self.scopes.partition_point(|scope| scope.range.start <= offset).saturating_sub(1);
        let is_around = move |&id: &ScopeId| id == FILE_SCOPE || offset < self.scope(id).range.end;
        self.scopes_from(last_started as ScopeId).filter(is_around)
    }

    /// `scope` and the scopes around it, innermost first.
    pub(super) fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&id| self.scope(id).parent)
    }

    /// The last name in a path or type: `Client` in `net::Client<T>`.
    pub(super) fn last_identifier(&self, id: ExpressionId) -> Option<Identifier> {
        match *self.expression(id) {
            Expression::Member(receiver, member) if self.name(member.name) == "prototype" => {
                self.last_identifier(receiver)
            }
            Expression::Generic(inner, _) | Expression::Apply(Operation::Index, inner) => self.last_identifier(inner),
            ref other => other.identifier(),
        }
    }

    pub(super) fn last_name(&self, id: ExpressionId) -> Option<&str> {
        self.last_identifier(id).map(|identifier| self.name(identifier.name))
    }

    pub fn is_comment_at(&self, offset: u32) -> bool {
        covers(&self.comments, offset)
    }

    pub fn is_string_at(&self, offset: u32) -> bool {
        covers(&self.strings, offset)
    }
}

/// Whether one of `ranges`, which are in order and do not overlap, has `offset`.
pub(super) fn covers(ranges: &[Range<u32>], offset: u32) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= offset)).is_some_and(|range| range.start <= offset)
}
