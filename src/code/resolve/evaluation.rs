//! Works out what an expression is, as far as declarations and evident values tell.

use super::{
    BindingRef, ExpressionRef, Resolution, Resolver, ScopeRef, SourceFile,
    names::Wanted,
    values::{Library, LibraryKind, Value},
};
use crate::{
    code::{
        rules::{ModuleSystem, Rules},
        symbols::{BindingKind, Expected, Expression, ExpressionId, Identifier, Operation, ScopeKind},
    },
    support::text::is_among,
};

/// How many type arguments are kept, and how deeply nested. Each alias could otherwise double the size of a type.
const MAX_ARGUMENTS: usize = 6;
const MAX_ARGUMENT_DEPTH: usize = 2;

impl<'a> Resolver<'a> {
    pub(super) fn evaluate(&self, expression: ExpressionRef<'a>) -> Value<'a> {
        let file = expression.file;
        self.questions.ask(&self.values, expression, Value::Unknown, || match *expression.get() {
            Expression::Unknown | Expression::Label(..) => Value::Unknown,
            Expression::Null => Value::Null,
            Expression::Builtin => Value::library("", LibraryKind::Instance),
            Expression::Root => Value::Namespace(String::new()),
            Expression::Scope(scope) => Value::Defined(vec![file.scope(scope)]),
            Expression::Module(name) => self.module(file, name),
            Expression::Name(identifier) => match self.resolve(expression) {
                Resolution::Missing => self.unimported(file, identifier),
                resolution => self.value_of_resolution(resolution),
            },
            Expression::Member(..) | Expression::Apply(Operation::DefaultExport, _) => {
                self.value_of_resolution(self.resolve(expression))
            }
            Expression::This(offset) if is_rebound(file, offset, file.symbols.rules().self_names) => Value::Unknown,
            Expression::ThisType(offset) if is_rebound(file, offset, file.symbols.rules().self_type_names) => {
                Value::Unknown
            }
            Expression::This(offset) => self.instance(self.this_type(file, offset), file.symbols.rules()),
            Expression::ThisType(offset) => self.this_type(file, offset),
            Expression::Super(offset) => self.supertypes(&self.this_type(file, offset)),
            Expression::Choice(ref options) => {
                Value::agreed(options.iter().map(|&option| self.evaluate(file.expression(option))))
            }
            Expression::Generic(head, ref arguments) => self.generic(file, head, arguments),
            Expression::Apply(Operation::Call, callee) => self.call(file.expression(callee)),
            Expression::Apply(Operation::Instance, written) => self.instance_of(file.expression(written)),
            Expression::Apply(Operation::Element, list) => {
                self.argument(self.evaluate(file.expression(list)), <[_]>::first)
            }
            Expression::Apply(Operation::Index, list) => match self.evaluate(file.expression(list)) {
                // `Base[T]` is still the class.
                defined @ Value::Defined(_) if file.symbols.rules().constructs_by_call => defined,
                value => self.argument(value, <[_]>::last),
            },
            Expression::Apply(Operation::Enter, manager) => {
                let manager = self.evaluate(file.expression(manager));
                let methods = ["__enter__", "__aenter__"].map(|name| self.members_of(&manager, Wanted::any(name)));
                self.result(&self.value_of(&methods.concat()), Some(&manager))
            }
        })
    }

    fn value_of_resolution(&self, resolution: Resolution<'a>) -> Value<'a> {
        match resolution {
            Resolution::Bindings(bindings) => self.value_of(&bindings),
            Resolution::Unbound(value) => value,
            Resolution::Foreign | Resolution::Missing | Resolution::Unknown => Value::Unknown,
        }
    }

    /// What a name is that no scope or import provides.
    fn unimported(&self, file: &'a SourceFile, identifier: Identifier) -> Value<'a> {
        let (name, rules) = (file.symbols.name(identifier.name), file.symbols.rules());
        let is_type_or_path = identifier.expected == Expected::Type || name.starts_with(char::is_uppercase);
        if is_among(name, rules.builtins) {
            Value::library(name, LibraryKind::Module)
        } else if rules.modules == ModuleSystem::Rust && !name.starts_with(char::is_uppercase) && is_type_or_path {
            self.rust_crate(name)
        } else if rules.modules == ModuleSystem::None && is_type_or_path {
            Value::Namespace(self.namespace_named(file, identifier.offset, name))
        } else {
            Value::Unknown
        }
    }

    pub(super) fn value_of(&self, bindings: &[BindingRef<'a>]) -> Value<'a> {
        let has = |binding: &BindingRef, kind| binding.get().kind == kind;
        let written = |binding: &BindingRef<'a>, id: Option<ExpressionId>| id.map(|id| binding.file.expression(id));
        let value = |binding: &BindingRef<'a>| {
            let declared = written(binding, binding.get().declared_type);
            match binding.get().kind {
                BindingKind::Alias | BindingKind::TypeParameter => declared.map(|declared| self.evaluate(declared)),
                BindingKind::Variant => Some(Value::Instance(vec![binding.scope()])),
                _ if let Some(fixture) = self.fixture_of(*binding) => Some(self.value_of(&[fixture])),
                _ => written(binding, binding.get().value).map(|value| self.evaluate(value)),
            }
            .unwrap_or(Value::Unknown)
        };
        if let Some(getter) = bindings.iter().find(|binding| has(binding, BindingKind::Property)) {
            return self.result(&value(getter), None);
        }
        let data = bindings.iter().filter(|binding| binding.get().kind.is_data());
        let mut declared = data.filter_map(|binding| written(binding, binding.get().declared_type));
        if let Some(instance) = declared.find_map(|declared| self.instance_of(declared).known()) {
            return instance;
        }
        let values = bindings.iter().map(value);
        // Overloads, and the parts of a type, are one definition with several scopes.
        let is_part = |binding: &BindingRef| {
            binding.get().body.is_some() && !has(binding, BindingKind::Alias) && !has(binding, BindingKind::Variant)
        };
        if bindings.iter().all(is_part) {
            let scopes: Vec<_> = values.flat_map(|value| value.scopes().to_vec()).collect();
            return if scopes.is_empty() { Value::Unknown } else { Value::Defined(scopes) };
        }
        Value::agreed(values)
    }

    /// A value of the type that is written as `written`.
    fn instance_of(&self, written: ExpressionRef<'a>) -> Value<'a> {
        match written.get() {
            Expression::This(_) => self.evaluate(written),
            _ => self.instance(self.evaluate(written), written.file.symbols.rules()),
        }
    }

    pub(super) fn instance(&self, of_type: Value<'a>, rules: &Rules) -> Value<'a> {
        if let Some(whole) = self.whole_export(&of_type) {
            return Value::Instance(self.value_of(&[whole]).scopes().to_vec());
        }
        let library = match of_type {
            Value::Defined(scopes) => return Value::Instance(scopes),
            Value::Library(library) => library,
            Value::Namespace(path) => {
                let name = path.rsplit('.').next().unwrap_or_default().to_owned();
                Library { name, kind: LibraryKind::Instance, arguments: Vec::new() }
            }
            _ => return Value::Unknown,
        };
        if !library.name.is_empty() && is_among(&library.name, rules.opaque_types) {
            return Value::Unknown;
        }
        Value::Library(Library { kind: LibraryKind::Instance, ..library })
    }

    fn generic(&self, file: &'a SourceFile, head: ExpressionId, arguments: &[ExpressionId]) -> Value<'a> {
        let rules = file.symbols.rules();
        let head = self.evaluate(file.expression(head));
        match self.instance(head.clone(), rules) {
            Value::Library(library) if !library.name.is_empty() && is_among(&library.name, rules.transparent_types) => {
                arguments.first().map_or(Value::Unknown, |&first| self.evaluate(file.expression(first)))
            }
            Value::Library(library) => {
                let instance = |&argument| self.instance_of(file.expression(argument)).pruned(MAX_ARGUMENT_DEPTH);
                let arguments = arguments.iter().take(MAX_ARGUMENTS).map(instance).collect();
                Value::Library(Library { arguments, ..library })
            }
            _ => head,
        }
    }

    /// One of the type arguments of a library's container, or of the container that a type is derived from.
    fn argument(&self, container: Value<'a>, pick: for<'v> fn(&'v [Value<'a>]) -> Option<&'v Value<'a>>) -> Value<'a> {
        let library = match container {
            Value::Library(library) => Some(library),
            Value::Instance(scopes) => scopes.first().and_then(|&scope| {
                self.ancestry(scope).library_types.iter().find(|base| base.name.is_empty()).cloned()
            }),
            _ => None,
        };
        match library {
            Some(library) if library.name.eq_ignore_ascii_case("tuple") => Value::agreed(library.arguments),
            _ => library.and_then(|library| pick(&library.arguments).cloned()).unwrap_or(Value::Unknown),
        }
    }

    fn call(&self, callee: ExpressionRef<'a>) -> Value<'a> {
        let rules = callee.file.symbols.rules();
        let function = self.evaluate(callee);
        let Expression::Member(receiver, method) = *callee.get() else { return self.called(function, None, rules) };
        let receiver = self.evaluate(callee.file.expression(receiver));
        let is_one_of =
            |methods| function == Value::Unknown && is_among(callee.file.symbols.name(method.name), methods);
        // The project's own types get `clone` from a macro, where no definition shows.
        let identity_methods = if matches!(receiver, Value::Library(_)) { rules.identity_methods } else { "clone" };
        if is_one_of(identity_methods) {
            receiver
        } else if is_one_of(rules.first_argument_methods) {
            self.argument(receiver, <[_]>::first)
        } else if is_one_of(rules.last_argument_methods) {
            self.argument(receiver, <[_]>::last)
        } else {
            self.called(function, Some(&receiver), rules)
        }
    }

    fn called(&self, callee: Value<'a>, receiver: Option<&Value<'a>>, rules: &Rules) -> Value<'a> {
        let callee = self.whole_export(&callee).map_or(callee, |whole| self.value_of(&[whole]));
        match &callee {
            Value::Defined(scopes) if scopes.iter().all(|scope| scope.get().kind == ScopeKind::Type) => {
                // A Scala object or a Kotlin companion that is called may give anything.
                if rules.constructs_by_call { self.instance(callee, rules) } else { Value::Unknown }
            }
            Value::Library(Library { name, kind, .. }) => {
                let is_class = name.starts_with(char::is_uppercase) && *kind == LibraryKind::Item;
                if is_class && rules.constructs_by_call { self.instance(callee, rules) } else { Value::Unknown }
            }
            _ => self.result(&callee, receiver),
        }
    }

    /// What a function gives. If it has overloads, they must all give the same.
    fn result(&self, function: &Value<'a>, receiver: Option<&Value<'a>>) -> Value<'a> {
        let of_overload = |scope: &ScopeRef<'a>| {
            let written = |id, as_value: fn(&Self, ExpressionRef<'a>) -> Value<'a>| {
                let expression = scope.file.expression(id);
                match (expression.get(), receiver) {
                    (Expression::This(_) | Expression::ThisType(_), Some(receiver @ Value::Instance(_))) => {
                        receiver.clone()
                    }
                    _ => as_value(self, expression),
                }
            };
            let declared = scope.get().return_type.and_then(|declared| written(declared, Self::instance_of).known());
            let returned = || Value::agreed(scope.get().returned.iter().map(|&value| written(value, Self::evaluate)));
            if scope.get().kind.is_local() { declared.unwrap_or_else(returned) } else { Value::Unknown }
        };
        Value::agreed(function.scopes().iter().map(of_overload))
    }

    /// The type that `this` is an instance of at `offset`.
    fn this_type(&self, file: &'a SourceFile, offset: u32) -> Value<'a> {
        for scope in file.symbols.scopes_at(offset).map(|id| file.scope(id)) {
            let parent = scope.parent().filter(|parent| parent.get().kind.has_members());
            match (scope.get().kind, parent) {
                _ if scope.get().owner.is_some() && scope.get().kind != ScopeKind::Closure => {
                    return self.type_at(scope);
                }
                (ScopeKind::Type | ScopeKind::Extension, _) => return self.type_at(scope),
                (ScopeKind::Function, Some(parent)) => return self.type_at(parent),
                (ScopeKind::Function, None) if file.symbols.rules().functions_have_own_self => break,
                (ScopeKind::Module, _) if scope.binding().is_some() => return self.type_at(scope),
                _ => {}
            }
        }
        Value::Unknown
    }

    /// The type whose members are written in `scope`.
    pub(super) fn type_at(&self, scope: ScopeRef<'a>) -> Value<'a> {
        match scope.get().owner {
            Some(owner) => match self.evaluate(scope.file.expression(owner)) {
                Value::Instance(scopes) => Value::Defined(scopes),
                // The members of a library's type may be added to anywhere.
                Value::Library(_) | Value::Namespace(_) => Value::Unknown,
                value => value,
            },
            None => Value::Defined(vec![scope]),
        }
    }

    fn supertypes(&self, of_type: &Value<'a>) -> Value<'a> {
        let [scope] = *of_type.scopes() else { return Value::Unknown };
        match scope.get().bases[..] {
            [only] => self.instance_of(scope.file.expression(only)),
            // With several bases, each may have the member.
            _ => Value::Instance(
                scope
                    .get()
                    .bases
                    .iter()
                    .flat_map(|&base| self.evaluate(scope.file.expression(base)).scopes().to_vec())
                    .collect(),
            ),
        }
    }
}

/// Whether a function around `offset` assigns to one of `names`, as `for cls in …` does.
fn is_rebound(file: &SourceFile, offset: u32, names: &str) -> bool {
    let mut bindings = names.split(' ').flat_map(|name| file.bindings_named(name));
    bindings.any(|binding| {
        binding.get().reach.contains(&offset) && binding.get().offset >= binding.scope().get().body_start
    })
}
