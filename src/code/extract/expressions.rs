//! Turns captured syntax nodes into [`Expression`]s.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use tree_sitter::Node;

use super::{
    captures::{Captures, Form, Shape},
    paths::segments,
};
use crate::{
    code::{
        rules::Rules,
        symbols::{Expected, Expression, ExpressionId, Identifier, NameId, Operation, ScopeId},
    },
    support::text::is_among,
};

/// An expression that is nested more deeply than this is unknown.
const MAX_DEPTH: usize = 100;
/// The expressions that every file has, by their ids.
const COMMON: [Expression; 4] = [Expression::Unknown, Expression::Null, Expression::Builtin, Expression::Root];
const UNKNOWN: ExpressionId = 0;
const NULL: ExpressionId = 1;
const BUILTIN: ExpressionId = 2;
const ROOT: ExpressionId = 3;

pub struct ExpressionBuilder<'a, 'tree> {
    text: &'a str,
    rules: &'static Rules,
    captures: &'a Captures<'tree>,
    /// The scope that each node opens, by the node's id.
    scope_of_node: &'a HashMap<usize, ScopeId>,
    names: Vec<String>,
    name_ids: HashMap<&'a str, NameId>,
    expressions: Vec<Expression>,
    of_node: HashMap<usize, ExpressionId>,
    /// The reference that is written at each offset.
    references: HashMap<u32, ExpressionId>,
    depth: usize,
}

pub struct BuiltExpressions {
    pub names: Vec<String>,
    pub expressions: Vec<Expression>,
    pub references: Vec<ExpressionId>,
}

impl<'a, 'tree> ExpressionBuilder<'a, 'tree> {
    pub fn new(
        text: &'a str,
        rules: &'static Rules,
        captures: &'a Captures<'tree>,
        scope_of_node: &'a HashMap<usize, ScopeId>,
    ) -> Self {
        Self {
            text,
            rules,
            captures,
            scope_of_node,
            names: Vec::new(),
            name_ids: HashMap::default(),
            expressions: COMMON.into(),
            of_node: HashMap::default(),
            references: HashMap::default(),
            depth: 0,
        }
    }

    pub fn intern(&mut self, name: &'a str) -> NameId {
        *self.name_ids.entry(name).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.names.len() as NameId - 1
        })
    }

    pub fn add_name(&mut self, name: String) -> NameId {
        self.names.push(name);
        self.names.len() as NameId - 1
    }

    pub fn add(&mut self, expression: Expression) -> ExpressionId {
        self.expressions.push(expression);
        self.expressions.len() as ExpressionId - 1
    }

    pub fn of(&mut self, node: Node) -> ExpressionId {
        if let Some(&known) = self.of_node.get(&node.id()) {
            return known;
        }
        if self.depth == MAX_DEPTH {
            return UNKNOWN;
        }
        self.depth += 1;
        let built = match (self.scope_of_node.get(&node.id()), self.captures.shapes.get(&node.id())) {
            (_, Some(shape)) => self.build(shape),
            (Some(&scope), None) => self.add(Expression::Scope(scope)),
            (None, None) => UNKNOWN,
        };
        self.depth -= 1;
        self.of_node.insert(node.id(), built);
        built
    }

    pub fn applied(&mut self, node: Node, operation: Option<Operation>) -> ExpressionId {
        let operand = self.of(node);
        operation.map_or(operand, |operation| self.add(Expression::Apply(operation, operand)))
    }

    /// The expression for the text of a path that starts at `offset`.
    pub fn path(
        &mut self,
        offset: usize,
        path: &'a str,
        mut receiver: Option<ExpressionId>,
        last: Expected,
    ) -> ExpressionId {
        if path.starts_with(['\\', ':']) {
            receiver = Some(ROOT);
        }
        let mut segments = segments(path).peekable();
        while let Some((start, name)) = segments.next() {
            let expected = if segments.peek().is_some() { Expected::Type } else { last };
            let identifier = Identifier { name: self.intern(name), offset: (offset + start) as u32, expected };
            receiver = Some(match receiver {
                Some(receiver) => self.reference(Expression::Member(receiver, identifier)),
                None => self.name(identifier),
            });
        }
        receiver.unwrap_or(UNKNOWN)
    }

    /// Adds the references that are no part of a definition, apart from the names at `bound_offsets`.
    pub fn finish(mut self, bound_offsets: &HashSet<u32>) -> BuiltExpressions {
        let is_reference = |shape: &&Shape| match shape.form {
            Form::Member(_) => true,
            Form::Name(_) | Form::Label | Form::Path(_) | Form::AbsolutePath => {
                !bound_offsets.contains(&(shape.node.start_byte() as u32))
            }
            _ => false,
        };
        let mut shapes: Vec<_> = self.captures.shapes.values().filter(is_reference).collect();
        // A path goes before the names in it, which would otherwise pass for references of their own.
        let is_path = |shape: &Shape| matches!(shape.form, Form::Path(_) | Form::AbsolutePath);
        shapes.sort_by_cached_key(|shape| (shape.node.start_byte(), Reverse(shape.node.end_byte()), !is_path(shape)));
        for shape in shapes {
            if !self.references.contains_key(&(shape.node.start_byte() as u32)) {
                self.of(shape.node);
            }
        }
        let mut references = Vec::from_iter(self.references);
        references.sort_unstable();
        let references = references.into_iter().map(|(_, id)| id).collect();
        BuiltExpressions { names: self.names, expressions: self.expressions, references }
    }

    fn build(&mut self, shape: &Shape) -> ExpressionId {
        let offset = shape.node.start_byte();
        let text = self.text.get(shape.node.byte_range()).unwrap_or_default();
        let operand = shape.operand.map(|operand| self.of(operand));
        let mut identifier = |expected| Identifier { name: self.intern(text), offset: offset as u32, expected };
        match shape.form {
            Form::Name(expected) => {
                let identifier = identifier(expected);
                self.name(identifier)
            }
            Form::Member(expected) => {
                let member = Expression::Member(operand.unwrap_or(UNKNOWN), identifier(expected));
                self.reference(member)
            }
            Form::Label => {
                let label = Expression::Label(operand.unwrap_or(UNKNOWN), identifier(Expected::Field));
                self.reference(label)
            }
            Form::Path(expected) => self.path(offset, text, operand, expected),
            Form::AbsolutePath => self.path(offset, text, Some(ROOT), Expected::Anything),
            Form::Wrapper => operand.unwrap_or(UNKNOWN),
            Form::Apply(operation) => self.add(Expression::Apply(operation, operand.unwrap_or(UNKNOWN))),
            Form::Generic => {
                let mut nodes = shape.arguments.clone();
                nodes.sort_by_key(Node::start_byte);
                let arguments = nodes.into_iter().map(|node| self.of(node)).collect();
                self.add(Expression::Generic(operand.unwrap_or(BUILTIN), arguments))
            }
            Form::Choice => {
                let options = shape.arguments.iter().map(|&node| self.of(node)).collect();
                self.add(Expression::Choice(options))
            }
            Form::Module => {
                let name = self.intern(text.trim_matches(['"', '\'']));
                self.add(Expression::Module(Identifier { name, offset: offset as u32, expected: Expected::Type }))
            }
            Form::Super => self.add(Expression::Super(offset as u32)),
            Form::Builtin => BUILTIN,
            Form::Null => NULL,
            Form::Pattern | Form::Unknown => UNKNOWN,
        }
    }

    fn name(&mut self, identifier: Identifier) -> ExpressionId {
        let is_one_of = |words| is_among(&self.names[identifier.name as usize], words);
        if is_one_of(self.rules.self_names) {
            self.add(Expression::This(identifier.offset))
        } else if is_one_of(self.rules.self_type_names) {
            self.add(Expression::ThisType(identifier.offset))
        } else if is_one_of(self.rules.super_names) {
            self.add(Expression::Super(identifier.offset))
        } else {
            self.reference(Expression::Name(identifier))
        }
    }

    fn reference(&mut self, expression: Expression) -> ExpressionId {
        let offset = expression.identifier().expect("a reference has a name").offset;
        let id = self.add(expression);
        self.references.entry(offset).or_insert(id);
        id
    }
}
