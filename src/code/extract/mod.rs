//! Makes a file's [`Symbols`] from its syntax tree. All that it knows of a language is in that language's query and rules.

mod captures;
mod drafts;
mod expressions;
mod paths;
mod scopes;

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use tree_sitter::Node;

use self::{
    captures::{Captures, Mark},
    drafts::Draft,
    expressions::ExpressionBuilder,
    paths::dotted,
    scopes::{ScopeTree, range_of},
};
use super::{
    Language,
    symbols::{
        Binding, BindingId, BindingKind, Expected, Expression, ExpressionId, FILE_SCOPE, Scope, ScopeId, ScopeKind,
        Symbols, WHOLE_MODULE, covers,
    },
};

pub struct Extracted {
    pub symbols: Symbols,
    /// The first binding that each node defines, by the node's id.
    pub defined_by: HashMap<usize, BindingId>,
}

/// `source` is what was parsed: `text` after preprocessing, with the same offsets.
pub fn extract(language: Language, text: &str, source: &[u8], root: Node) -> Extracted {
    let rules = language.rules();
    let captures = Captures::of(language, root, source);
    let drafts = drafts::drafts(text, rules, &captures);
    let ScopeTree { scopes, constructs, of_node } = ScopeTree::new(text.len(), &captures, &drafts);
    let ranges_of = |mark| outermost(captures.marked(mark).map(range_of));
    let symbols = Symbols {
        language,
        names: Vec::new(),
        scopes,
        bindings: Vec::new(),
        by_name: Vec::new(),
        expressions: Vec::new(),
        references: Vec::new(),
        comments: ranges_of(Mark::Comment),
        strings: ranges_of(Mark::String),
        loops: captures.marked(Mark::Loop).map(range_of).collect(),
        first_error: first_error(root),
    };
    let mut extractor = Extractor {
        text,
        captures: &captures,
        scope_of_node: &of_node,
        expressions: ExpressionBuilder::new(text, rules, &captures, &of_node),
        namespace_names: HashMap::default(),
        defined_by: HashMap::default(),
        symbols,
    };
    for (scope, construct) in (1..).zip(&constructs) {
        let return_type = construct.declared_type.map(|node| extractor.expressions.of(node));
        let base = construct.extends.map(|node| extractor.expressions.of(node));
        extractor.scope_mut(scope).return_type = return_type;
        extractor.scope_mut(scope).bases.extend(base);
        extractor.namespace_names.extend(construct.name.map(|name| (scope, dotted(extractor.text_of(name)))));
    }
    extractor.bind_all(&drafts);
    extractor.attach_marks();
    extractor.name_namespaces();
    extractor.finish()
}

struct Extractor<'a, 'tree> {
    text: &'a str,
    captures: &'a Captures<'tree>,
    scope_of_node: &'a HashMap<usize, ScopeId>,
    expressions: ExpressionBuilder<'a, 'tree>,
    /// The name that each scope adds to the namespace around it.
    namespace_names: HashMap<ScopeId, String>,
    defined_by: HashMap<usize, BindingId>,
    symbols: Symbols,
}

impl<'a, 'tree> Extractor<'a, 'tree> {
    fn text_of(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn scope_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.symbols.scopes[id as usize]
    }

    /// The innermost scope around `node` that is `wanted`, other than the one that `node` itself opens.
    fn scope_around(&self, node: Node, wanted: impl Fn(ScopeKind) -> bool) -> Option<ScopeId> {
        let is_around = |scope: &Scope| scope.range.end >= node.end_byte() as u32;
        let own = self.scope_of_node.get(&node.id());
        let mut scopes = self.symbols.scopes_at(node.start_byte() as u32).filter(|id| Some(id) != own);
        scopes.find(|&id| wanted(self.symbols.scope(id).kind) && is_around(self.symbols.scope(id)))
    }

    fn bind_all(&mut self, drafts: &[Draft<'a, 'tree>]) {
        let marked = |mark| self.captures.marked(mark);
        let function_of = |node| self.scope_around(node, ScopeKind::is_local);
        let nonlocal: HashSet<_> = marked(Mark::Nonlocal).map(|node| (function_of(node), self.text_of(node))).collect();
        let reassigned: HashSet<_> = marked(Mark::Reassigned).map(|node| self.text_of(node)).collect();
        let private: HashSet<_> = marked(Mark::Private).map(|node| node.id()).collect();
        let with_mark = |mark| marked(mark).map(move |node| (node.id(), mark));
        let lifts: HashMap<_, _> = with_mark(Mark::Global).chain(with_mark(Mark::Hoisted)).collect();
        let exported = outermost(marked(Mark::Exported).map(range_of));
        let mut branches = marked(Mark::Branch).map(range_of).peekable();
        let mut open_branches = Vec::new();

        for draft in drafts {
            let scope = self.scope_of(draft, lifts.get(&draft.construct.node.id()).copied());
            if nonlocal.contains(&(Some(scope), draft.name.text)) {
                continue;
            }
            let mut binding = self.binding(draft, scope);
            open_branches.extend(std::iter::from_fn(|| branches.next_if(|branch| branch.start <= binding.offset)));
            while open_branches.pop_if(|branch| branch.end <= binding.offset).is_some() {}
            binding.reach.end = binding.reach.end.min(open_branches.last().map_or(u32::MAX, |branch| branch.end));
            if binding.kind.is_data() && reassigned.contains(draft.name.text) {
                binding.value = None;
            }
            let is_in_module = self.symbols.scope(scope).kind == ScopeKind::Module;
            if self.symbols.rules().exports_explicitly && is_in_module && binding.owner.is_none() {
                binding.is_visible_outside = binding.kind == BindingKind::Export || covers(&exported, binding.offset);
            }
            binding.is_visible_outside &= !private.contains(&draft.construct.node.id());
            self.add(binding, draft);
        }
    }

    fn scope_of(&self, draft: &Draft, lift: Option<Mark>) -> ScopeId {
        let node = draft.construct.node;
        match draft.construct.kind {
            BindingKind::Attribute => self.scope_around(node, |kind| kind == ScopeKind::Type),
            BindingKind::Export => self.scope_around(node, |kind| kind == ScopeKind::Module),
            _ if lift == Some(Mark::Global) => self.scope_around(node, |kind| kind == ScopeKind::Module),
            _ if lift == Some(Mark::Hoisted) => self.scope_around(node, |kind| kind != ScopeKind::Block),
            _ if self.opened_by(draft).is_some() => self.scope_around(node, |_| true),
            _ => self.symbols.scopes_at(draft.name.offset as u32).next(),
        }
        .unwrap_or(FILE_SCOPE)
    }

    /// The scope of the function, type or module that `draft` defines.
    fn opened_by(&self, draft: &Draft) -> Option<ScopeId> {
        let kind = draft.construct.kind;
        let node = draft.construct.value.map_or(draft.construct.node, |(value, _)| value);
        let has_scope = !kind.is_data() && !kind.forwards() && kind != BindingKind::TypeParameter;
        self.scope_of_node.get(&node.id()).copied().filter(|_| has_scope)
    }

    fn binding(&mut self, draft: &Draft<'a, 'tree>, scope: ScopeId) -> Binding {
        let Draft { construct, name, .. } = draft;
        let kind = kind_in(self.symbols.scope(scope).kind, draft);
        let body = self.opened_by(draft);
        let value = match construct.value {
            Some((node, operation)) => Some(self.expressions.applied(node, operation)),
            None if kind.forwards() => Some(self.expressions.of(name.node)),
            None if kind == BindingKind::Alias => None,
            None => body.map(|body| self.expressions.add(Expression::Scope(body))),
        };
        let has_own_type = body.is_none() || kind == BindingKind::Alias;
        let declared_type = construct.declared_type.filter(|_| has_own_type).map(|node| self.expressions.of(node));
        let owner = self.owner(draft, scope);
        let reach_end = construct.body.filter(|_| kind == BindingKind::Local).map(|body| body.end_byte() as u32);
        Binding {
            kind,
            name: self.expressions.intern(name.text),
            offset: name.offset as u32,
            range: range_of(construct.node),
            lead: construct.node.start_byte() as u32,
            scope,
            body,
            parent: None,
            owner,
            declared_type,
            value,
            reach: draft.visible_from as u32..reach_end.unwrap_or(self.symbols.scope(scope).range.end),
            is_visible_outside: true,
        }
    }

    fn owner(&mut self, Draft { construct, name, .. }: &Draft<'a, 'tree>, scope: ScopeId) -> Option<ExpressionId> {
        let is_qualified_member =
            !name.qualifier.is_empty() && (construct.kind.is_callable() || construct.kind.is_data());
        let around = self.symbols.scope(scope);
        if construct.kind == BindingKind::Extension {
            construct.name.map(|node| self.expressions.of(node))
        } else if let Some(owner) = construct.owner {
            Some(self.expressions.of(owner))
        } else if is_qualified_member {
            Some(self.expressions.path(name.node.start_byte(), name.qualifier, None, Expected::Type))
        } else {
            around.owner.filter(|_| around.kind == ScopeKind::Extension && construct.kind != BindingKind::TypeParameter)
        }
    }

    fn add(&mut self, binding: Binding, draft: &Draft) {
        let id = self.symbols.bindings.len() as BindingId;
        if let Some(body) = binding.body {
            let is_namespace = binding.kind == BindingKind::Module
                || binding.kind == BindingKind::Type && self.symbols.rules().types_are_namespaces;
            if is_namespace {
                self.namespace_names.insert(body, dotted(&[draft.name.qualifier, draft.name.text].concat()));
            }
            let scope = self.scope_mut(body);
            (scope.binding, scope.owner) = (Some(id), binding.owner);
        }
        if binding.kind.is_outlined() || binding.kind == BindingKind::Variant {
            self.defined_by.entry(draft.construct.node.id()).or_insert(id);
        }
        self.symbols.bindings.push(binding);
    }

    /// Gives each scope its bases, its glob imports and the values that it returns.
    fn attach_marks(&mut self) {
        let is_function = |kind| matches!(kind, ScopeKind::Function | ScopeKind::Closure);
        for node in self.captures.marked(Mark::Base) {
            let base = self.expressions.of(node);
            if let Some(scope) = self.scope_around(node, |kind| kind.has_members() || kind == ScopeKind::Module) {
                self.scope_mut(scope).bases.push(base);
            }
        }
        for node in self.captures.marked(Mark::Glob) {
            let glob = self.expressions.of(node);
            let scope = self.scope_around(node, |_| true).unwrap_or(FILE_SCOPE);
            self.scope_mut(scope).globs.push(glob);
        }
        for node in self.captures.marked(Mark::Returned) {
            let returned = self.expressions.of(node);
            if let Some(scope) = self.scope_around(node, is_function) {
                self.scope_mut(scope).returned.push(returned);
            }
        }
        for node in self.captures.marked(Mark::WholeExport) {
            let range = range_of(node);
            self.symbols.bindings.push(Binding {
                kind: BindingKind::Export,
                name: self.expressions.intern(WHOLE_MODULE),
                // It has no written name, so it goes after all that have one.
                offset: u32::MAX,
                lead: range.start,
                reach: range.clone(),
                range,
                scope: FILE_SCOPE,
                body: None,
                parent: None,
                owner: None,
                declared_type: None,
                value: Some(self.expressions.of(node)),
                is_visible_outside: true,
            });
        }
    }

    fn name_namespaces(&mut self) {
        if self.symbols.rules().shared_namespace.is_none() {
            return;
        }
        let packages = self.captures.marked(Mark::Package).map(|node| dotted(self.text_of(node)));
        let mut namespaces = vec![Some(Vec::from_iter(packages).join("."))];
        for (id, scope) in (0..).zip(&self.symbols.scopes).skip(1) {
            let outer = scope.parent.and_then(|parent| namespaces[parent as usize].as_deref());
            let inner = outer.zip(self.namespace_names.get(&id));
            namespaces.push(inner.map(|(outer, name)| super::keys::qualified(outer, name)));
        }
        for (scope, namespace) in self.symbols.scopes.iter_mut().zip(namespaces) {
            scope.namespace = namespace.map(|namespace| self.expressions.add_name(namespace));
        }
    }

    fn finish(self) -> Extracted {
        let Self { mut symbols, expressions, defined_by, .. } = self;
        let built = expressions.finish(&symbols.bindings.iter().map(|binding| binding.offset).collect());
        (symbols.names, symbols.expressions, symbols.references) = (built.names, built.expressions, built.references);
        let mut by_name = Vec::from_iter(0..symbols.bindings.len() as BindingId);
        by_name.sort_by_key(|&id| symbols.name(symbols.binding(id).name));
        symbols.by_name = by_name;
        link_parents(&mut symbols.bindings);
        Extracted { symbols, defined_by }
    }
}

fn first_error(root: Node) -> Option<u32> {
    let way_down = std::iter::successors(Some(root).filter(Node::has_error), |node| {
        node.children(&mut node.walk()).find(Node::has_error)
    });
    way_down.last().map(|node| node.start_byte() as u32)
}

/// A query need not tell variables apart by where they stand.
fn kind_in(scope: ScopeKind, Draft { construct, name, .. }: &Draft) -> BindingKind {
    let has_plain_value = matches!(construct.value, Some((value, None)) if value != name.node);
    let is_shouted = !name.text.contains(char::is_lowercase);
    match construct.kind {
        BindingKind::Variable | BindingKind::Constant if scope.is_local() => BindingKind::Local,
        BindingKind::Variable if scope == ScopeKind::Module && has_plain_value => BindingKind::Constant,
        BindingKind::Variable if scope == ScopeKind::Type && has_plain_value && is_shouted => BindingKind::Constant,
        BindingKind::Variable if scope.has_members() => BindingKind::Field,
        kind => kind,
    }
}

/// Gives each binding the outlined definition around it.
fn link_parents(bindings: &mut [Binding]) {
    let mut open = Vec::<(BindingId, Range<u32>)>::new();
    // `exports.send = function …` is an export as well as a function, and must not close that.
    for (id, binding) in (0..).zip(bindings).filter(|(_, binding)| binding.kind != BindingKind::Export) {
        // Two names in one declaration lie side by side.
        let is_closed = |range: &Range<u32>| range.end <= binding.offset || *range == binding.range;
        while open.pop_if(|(_, range)| is_closed(range)).is_some() {}
        binding.parent = open.last().map(|(parent, _)| *parent);
        if binding.kind.is_outlined() {
            open.push((id, binding.range.clone()));
        }
    }
}

/// Drops the ranges that lie within others. `ranges` must be in the order of their starts.
fn outermost(ranges: impl Iterator<Item = Range<u32>>) -> Vec<Range<u32>> {
    let mut kept = Vec::<Range<u32>>::new();
    for range in ranges {
        match kept.last_mut() {
            Some(last) if range.start < last.end => last.end = last.end.max(range.end),
            _ => kept.push(range),
        }
    }
    kept
}
