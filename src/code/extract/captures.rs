//! Runs a language's query, and sorts what it captured by meaning. `queries/README.md` describes each capture.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use tree_sitter::{Node, Query, QueryCursor, StreamingIterator};

use crate::code::{
    Language,
    symbols::{BindingKind, Expected, Operation, ScopeKind},
};

/// What a capture's name means.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Capture {
    Define(BindingKind),
    Scope(ScopeKind),
    Form(Form),
    Mark(Mark),
    Part(Part),
    /// The capture only serves a predicate.
    Ignored,
}

/// The kind of expression that a node is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Name(Expected),
    Member(Expected),
    Label,
    /// Names joined by `.`, `::` or `\`.
    Path(Expected),
    AbsolutePath,
    /// A node that means what the node inside it means.
    Wrapper,
    /// A destructuring pattern. Each node inside it is bound.
    Pattern,
    Apply(Operation),
    Generic,
    Choice,
    Module,
    Builtin,
    Null,
    Super,
    Unknown,
}

/// A fact about a node that applies to whatever scope or binding lies around it or in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Base,
    Branch,
    Comment,
    Exported,
    Glob,
    Global,
    Hoisted,
    Loop,
    Nonlocal,
    Package,
    Private,
    Reassigned,
    Returned,
    String,
    WholeExport,
}

/// A node that completes the definition, scope or expression of the same match.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Name,
    Owner,
    Type,
    /// The bound value is this node's, after an operation if there is one.
    Value(Option<Operation>),
    Body,
    Extends,
    Receiver,
    Inner,
    Argument,
}

impl Capture {
    fn named(name: &str) -> Self {
        match name {
            "define.alias" => Self::Define(BindingKind::Alias),
            "define.attribute" => Self::Define(BindingKind::Attribute),
            "define.constant" => Self::Define(BindingKind::Constant),
            "define.constructor" => Self::Define(BindingKind::Constructor),
            "define.declaration" => Self::Define(BindingKind::Declaration),
            "define.export" => Self::Define(BindingKind::Export),
            "define.extension" => Self::Define(BindingKind::Extension),
            "define.field" => Self::Define(BindingKind::Field),
            "define.function" => Self::Define(BindingKind::Function),
            "define.import" => Self::Define(BindingKind::Import),
            "define.local" => Self::Define(BindingKind::Local),
            "define.module" => Self::Define(BindingKind::Module),
            "define.property" => Self::Define(BindingKind::Property),
            "define.test" => Self::Define(BindingKind::Test),
            "define.type" => Self::Define(BindingKind::Type),
            "define.type_parameter" => Self::Define(BindingKind::TypeParameter),
            "define.variable" => Self::Define(BindingKind::Variable),
            "define.variant" => Self::Define(BindingKind::Variant),

            "scope" => Self::Scope(ScopeKind::Block),
            "scope.closure" => Self::Scope(ScopeKind::Closure),
            "scope.extension" => Self::Scope(ScopeKind::Extension),
            "scope.function" => Self::Scope(ScopeKind::Function),
            "scope.namespace" => Self::Scope(ScopeKind::Module),
            "scope.type" => Self::Scope(ScopeKind::AnonymousType),

            "reference" => Self::Form(Form::Name(Expected::Anything)),
            "reference.method" => Self::Form(Form::Name(Expected::Method)),
            "reference.type" => Self::Form(Form::Name(Expected::Type)),
            "reference.variable" => Self::Form(Form::Name(Expected::Field)),
            "member" => Self::Form(Form::Member(Expected::Anything)),
            "member.field" => Self::Form(Form::Member(Expected::Field)),
            "member.method" => Self::Form(Form::Member(Expected::Method)),
            "member.type" => Self::Form(Form::Member(Expected::Type)),
            "label" => Self::Form(Form::Label),
            "path" => Self::Form(Form::Path(Expected::Anything)),
            "path.type" => Self::Form(Form::Path(Expected::Type)),
            "path.absolute" => Self::Form(Form::AbsolutePath),
            "wrapper" => Self::Form(Form::Wrapper),
            "pattern" => Self::Form(Form::Pattern),
            "call" => Self::Form(Form::Apply(Operation::Call)),
            "element" => Self::Form(Form::Apply(Operation::Element)),
            "index" => Self::Form(Form::Apply(Operation::Index)),
            "instance" => Self::Form(Form::Apply(Operation::Instance)),
            "generic" => Self::Form(Form::Generic),
            "choice" => Self::Form(Form::Choice),
            "module" => Self::Form(Form::Module),
            "builtin" => Self::Form(Form::Builtin),
            "null" => Self::Form(Form::Null),
            "unknown" => Self::Form(Form::Unknown),
            "super" => Self::Form(Form::Super),

            "base" => Self::Mark(Mark::Base),
            "branch" => Self::Mark(Mark::Branch),
            "comment" => Self::Mark(Mark::Comment),
            "exported" => Self::Mark(Mark::Exported),
            "exported.whole" => Self::Mark(Mark::WholeExport),
            "glob" => Self::Mark(Mark::Glob),
            "global" => Self::Mark(Mark::Global),
            "hoisted" => Self::Mark(Mark::Hoisted),
            "loop" => Self::Mark(Mark::Loop),
            "nonlocal" => Self::Mark(Mark::Nonlocal),
            "package" => Self::Mark(Mark::Package),
            "private" => Self::Mark(Mark::Private),
            "reassigned" => Self::Mark(Mark::Reassigned),
            "returned" => Self::Mark(Mark::Returned),
            "string" => Self::Mark(Mark::String),

            "name" => Self::Part(Part::Name),
            "owner" => Self::Part(Part::Owner),
            "type" => Self::Part(Part::Type),
            "value" => Self::Part(Part::Value(None)),
            "value.default" => Self::Part(Part::Value(Some(Operation::DefaultExport))),
            "value.element" => Self::Part(Part::Value(Some(Operation::Element))),
            "value.entered" => Self::Part(Part::Value(Some(Operation::Enter))),
            "value.index" => Self::Part(Part::Value(Some(Operation::Index))),
            "body" => Self::Part(Part::Body),
            "extends" => Self::Part(Part::Extends),
            "receiver" => Self::Part(Part::Receiver),
            "inner" => Self::Part(Part::Inner),
            "argument" => Self::Part(Part::Argument),

            _ if name.starts_with('_') => Self::Ignored,
            _ => panic!("a query has the unknown capture @{name}"),
        }
    }
}

/// One match of a `@define` or `@scope` capture.
#[derive(Clone, Copy)]
pub struct Construct<'tree, Kind> {
    /// The position of the match's pattern in the query. Where two disagree, the later one is right.
    pub pattern: usize,
    pub kind: Kind,
    pub node: Node<'tree>,
    pub name: Option<Node<'tree>>,
    pub owner: Option<Node<'tree>>,
    /// A variable's type, or a function's return type.
    pub declared_type: Option<Node<'tree>>,
    pub value: Option<(Node<'tree>, Option<Operation>)>,
    pub body: Option<Node<'tree>>,
    pub extends: Option<Node<'tree>>,
}

/// A node that is an expression, a type or a pattern.
pub struct Shape<'tree> {
    pattern: usize,
    pub form: Form,
    pub node: Node<'tree>,
    /// The receiver of a member, label or path, or the node inside a wrapper, operation or generic type.
    pub operand: Option<Node<'tree>>,
    /// The arguments of a generic type, the parts of a pattern, or the options of a choice.
    pub arguments: Vec<Node<'tree>>,
}

#[derive(Default)]
pub struct Captures<'tree> {
    pub definitions: Vec<Construct<'tree, BindingKind>>,
    pub scopes: Vec<Construct<'tree, ScopeKind>>,
    /// By the id of their node.
    pub shapes: HashMap<usize, Shape<'tree>>,
    marks: Vec<(Mark, Node<'tree>)>,
}

impl<'tree> Captures<'tree> {
    pub fn of(language: Language, root: Node<'tree>, source: &[u8]) -> Self {
        let compiled = CompiledQuery::of(language);
        let mut found = Self::default();
        let mut captured = Vec::new();
        let mut cursor = QueryCursor::new();
        let mut matches = cursor.matches(&compiled.query, root, source);
        while let Some(matched) = matches.next() {
            captured.clear();
            let meaning = |index: u32| compiled.captures[index as usize];
            captured.extend(matched.captures().iter().map(|capture| (meaning(capture.index), capture.node)));
            found.add(Match { pattern: matched.pattern_index, captured: &captured });
        }
        found.marks.sort_by_cached_key(|(_, node)| node.start_byte());
        found.definitions.sort_by_key(|definition| definition.pattern);
        found.scopes.sort_by_key(|scope| scope.pattern);
        found
    }

    /// The nodes that have `mark`, in text order.
    pub fn marked(&self, mark: Mark) -> impl Iterator<Item = Node<'tree>> {
        self.marks.iter().filter(move |(found, _)| *found == mark).map(|(_, node)| *node)
    }

    fn add(&mut self, matched: Match<'_, 'tree>) {
        for &(capture, node) in matched.captured {
            match capture {
                Capture::Define(kind) => self.definitions.push(matched.construct(kind, node)),
                Capture::Scope(kind) => self.scopes.push(matched.construct(kind, node)),
                Capture::Form(form) => self.add_shape(matched.shape(form, node)),
                Capture::Mark(mark) => self.marks.push((mark, node)),
                Capture::Part(_) | Capture::Ignored => {}
            }
        }
    }

    /// A pattern matches a node once for each of its arguments, so those matches are merged.
    fn add_shape(&mut self, shape: Shape<'tree>) {
        match self.shapes.get_mut(&shape.node.id()) {
            Some(known) if known.form == shape.form && !shape.arguments.is_empty() => {
                known.arguments.extend(shape.arguments);
            }
            Some(known) if known.pattern > shape.pattern => {}
            _ => drop(self.shapes.insert(shape.node.id(), shape)),
        }
    }
}

#[derive(Clone, Copy)]
struct Match<'a, 'tree> {
    pattern: usize,
    captured: &'a [(Capture, Node<'tree>)],
}

impl<'tree> Match<'_, 'tree> {
    fn parts(self, part: Part) -> impl Iterator<Item = Node<'tree>> {
        self.captured.iter().filter(move |(capture, _)| *capture == Capture::Part(part)).map(|(_, node)| *node)
    }

    fn construct<Kind>(self, kind: Kind, node: Node<'tree>) -> Construct<'tree, Kind> {
        let value = self.captured.iter().find_map(|&(capture, node)| match capture {
            Capture::Part(Part::Value(operation)) => Some((node, operation)),
            _ => None,
        });
        Construct {
            pattern: self.pattern,
            kind,
            node,
            name: self.parts(Part::Name).next(),
            owner: self.parts(Part::Owner).next(),
            declared_type: self.parts(Part::Type).next(),
            value,
            body: self.parts(Part::Body).next(),
            extends: self.parts(Part::Extends).next(),
        }
    }

    fn shape(self, form: Form, node: Node<'tree>) -> Shape<'tree> {
        let (operand, arguments) = match form {
            Form::Member(_) | Form::Label | Form::Path(_) => (self.parts(Part::Receiver).next(), Vec::new()),
            Form::Wrapper | Form::Apply(_) => (self.parts(Part::Inner).next(), Vec::new()),
            Form::Generic => (self.parts(Part::Inner).next(), self.parts(Part::Argument).collect()),
            Form::Pattern | Form::Choice => (None, self.parts(Part::Inner).collect()),
            _ => (None, Vec::new()),
        };
        Shape { pattern: self.pattern, form, node, operand, arguments }
    }
}

struct CompiledQuery {
    query: Query,
    /// The meaning of each of the query's captures.
    captures: Vec<Capture>,
}

impl CompiledQuery {
    /// Compiling a query takes longer than parsing most files, so each is compiled once, when it is first needed.
    fn of(language: Language) -> Arc<Self> {
        static COMPILED: Mutex<Option<HashMap<Language, Arc<CompiledQuery>>>> = Mutex::new(None);
        let compile = || {
            let query = Query::new(&language.grammar(), language.query()).expect("a test compiles every query");
            let captures = query.capture_names().iter().map(|name| Capture::named(name)).collect();
            Arc::new(Self { query, captures })
        };
        COMPILED.lock().get_or_insert_default().entry(language).or_insert_with(compile).clone()
    }
}
