//! Nests a file's scopes.

use std::{cmp::Reverse, ops::Range};

use foldhash::HashMap;
use tree_sitter::Node;

use super::{
    captures::{Captures, Construct},
    drafts::Draft,
};
use crate::code::symbols::{BindingKind, FILE_SCOPE, Scope, ScopeId, ScopeKind};

pub struct ScopeTree<'tree> {
    pub scopes: Vec<Scope>,
    /// What the query says of each scope but the file's, by the scope's id less one.
    pub constructs: Vec<Construct<'tree, ScopeKind>>,
    /// The scope that each node opens, by the node's id.
    pub of_node: HashMap<usize, ScopeId>,
}

impl<'tree> ScopeTree<'tree> {
    pub fn new(text_len: usize, captures: &Captures<'tree>, drafts: &[Draft<'_, 'tree>]) -> Self {
        let mut by_node = HashMap::<usize, Construct<ScopeKind>>::default();
        for scope in captures.scopes.iter().copied().chain(drafts.iter().filter_map(scope_opened_by)) {
            let known = by_node.entry(scope.node.id()).or_insert(scope);
            *known = Construct {
                name: scope.name.or(known.name),
                declared_type: scope.declared_type.or(known.declared_type),
                body: scope.body.or(known.body),
                extends: scope.extends.or(known.extends),
                ..scope
            };
        }
        let mut constructs: Vec<_> = by_node.into_values().collect();
        constructs.sort_by_cached_key(|scope| {
            (scope.node.start_byte(), Reverse(scope.node.end_byte()), Reverse(scope.node.descendant_count()))
        });

        let mut scopes = vec![Scope::new(ScopeKind::Module, 0..text_len as u32, 0, None)];
        let mut of_node = HashMap::default();
        for construct in &constructs {
            let range = range_of(construct.node);
            let mut parent = scopes.len() as ScopeId - 1;
            while scopes[parent as usize].range.end < range.end && parent != FILE_SCOPE {
                parent = scopes[parent as usize].parent.unwrap_or(FILE_SCOPE);
            }
            let body = construct.body.or_else(|| construct.node.child_by_field_name("body"));
            let body_start = match body {
                Some(body) => body.start_byte() as u32,
                None if matches!(construct.kind, ScopeKind::AnonymousType | ScopeKind::Module) => range.start,
                None => range.end,
            };
            of_node.insert(construct.node.id(), scopes.len() as ScopeId);
            scopes.push(Scope::new(construct.kind, range, body_start, Some(parent)));
        }
        Self { scopes, constructs, of_node }
    }
}

/// A definition that has a value, such as `const send = () => {}`, leaves it to that value to open a scope.
fn scope_opened_by<'tree>(draft: &Draft<'_, 'tree>) -> Option<Construct<'tree, ScopeKind>> {
    use BindingKind::*;
    let Construct { pattern, kind, node, owner, declared_type, value, body, extends, .. } = draft.construct;
    let kind = match kind {
        _ if value.is_some() => return None,
        Module => ScopeKind::Module,
        Type | Variant => ScopeKind::Type,
        Extension => ScopeKind::Extension,
        Function | Declaration | Property | Constructor => ScopeKind::Function,
        Test => ScopeKind::Block,
        _ => return None,
    };
    Some(Construct { pattern, kind, node, name: None, owner, declared_type, value, body, extends })
}

impl Scope {
    fn new(kind: ScopeKind, range: Range<u32>, body_start: u32, parent: Option<ScopeId>) -> Self {
        Self {
            kind,
            range,
            body_start,
            parent,
            binding: None,
            owner: None,
            namespace: None,
            bases: Vec::new(),
            globs: Vec::new(),
            return_type: None,
            returned: Vec::new(),
        }
    }
}

pub fn range_of(node: Node) -> Range<u32> {
    node.start_byte() as u32..node.end_byte() as u32
}
