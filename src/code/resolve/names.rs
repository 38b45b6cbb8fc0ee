//! Looks a name up in the scopes around it, and follows imports to what they import.

use foldhash::HashSet;

use super::{BindingRef, ExpressionRef, Resolution, Resolver, ScopeRef, SourceFile, ids::parent, values::Value};
use crate::code::{
    SymbolKey,
    keys::{qualified, with_outer},
    rules::{BareMembers, ModuleSystem},
    symbols::{BindingKind, Expected, Expression, FILE_SCOPE, Identifier, Operation, ScopeKind, WHOLE_MODULE},
};

/// A name to look for.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub name: &'a str,
    pub expected: Expected,
}

impl<'a> Wanted<'a> {
    pub fn any(name: &'a str) -> Self {
        Self { name, expected: Expected::Anything }
    }

    pub fn written(file: &'a SourceFile, identifier: Identifier) -> Self {
        Self { name: file.symbols.name(identifier.name), expected: identifier.expected }
    }

    pub fn admits(self, binding: BindingRef) -> bool {
        let kind = binding.get().kind;
        match self.expected {
            Expected::Anything => true,
            Expected::Type => !kind.is_data() && !kind.is_callable() && kind != BindingKind::Property,
            Expected::Method => kind.is_callable() || kind.forwards() || kind == BindingKind::Property,
            Expected::Field => !kind.is_callable(),
        }
    }
}

impl<'a> Resolver<'a> {
    /// What a written name refers to, once imports have been followed.
    pub(super) fn resolve(&self, reference: ExpressionRef<'a>) -> Resolution<'a> {
        let file = reference.file;
        self.questions.ask(&self.resolutions, reference, Resolution::Unknown, || {
            let (found, wanted) = match *reference.get() {
                Expression::Name(identifier) => {
                    let wanted = Wanted::written(file, identifier);
                    (self.look_up(file, identifier.offset, wanted), wanted)
                }
                Expression::Member(receiver, identifier) => {
                    let wanted = Wanted::written(file, identifier);
                    (self.member(&self.evaluate(file.expression(receiver)), file, wanted), wanted)
                }
                Expression::Label(receiver, identifier) => {
                    let wanted = Wanted::written(file, identifier);
                    (self.labelled_field(&self.evaluate(file.expression(receiver)), wanted), wanted)
                }
                Expression::Apply(Operation::DefaultExport, module) => {
                    (self.default_export(&self.evaluate(file.expression(module))), Wanted::any("default"))
                }
                _ => return Resolution::Unknown,
            };
            let Resolution::Bindings(bindings) = found else { return found };
            let mut followed: Vec<_> = bindings.into_iter().flat_map(|binding| self.follow(binding)).collect();
            // An import brings both a type and a value if they share their name.
            if followed.iter().any(|&binding| wanted.admits(binding)) {
                followed.retain(|&binding| wanted.admits(binding));
            }
            // `pub use send::send` passes on a function, which is not what a path through the module `send` means.
            if wanted.expected == Expected::Type
                && followed.iter().any(|binding| binding.get().kind == BindingKind::Module)
            {
                followed.retain(|binding| !binding.get().kind.forwards());
            }
            Resolution::Bindings(followed)
        })
    }

    /// The definitions that an import or export stands for. Any other binding stands for itself, as does an import of
    /// something that the project does not define.
    pub(super) fn follow(&self, binding: BindingRef<'a>) -> Vec<BindingRef<'a>> {
        let value = binding.get().value.filter(|_| binding.get().kind.forwards());
        let Some(value) = value.map(|value| binding.file.expression(value)) else { return vec![binding] };
        let resolution = match *value.get() {
            Expression::Scope(scope) => return vec![binding.file.scope(scope).binding().unwrap_or(binding)],
            Expression::Module(_) => self.questions.ask(&self.resolutions, value, Resolution::Unknown, || {
                let whole = self.whole_export(&self.evaluate(value));
                whole.map_or(Resolution::Unknown, |whole| Resolution::Bindings(self.follow(whole)))
            }),
            _ => self.resolve(value),
        };
        match resolution {
            Resolution::Bindings(found) => found,
            _ => vec![binding],
        }
    }

    /// The export that stands for all of `module`, as `module.exports = …` does.
    pub(super) fn whole_export(&self, module: &Value<'a>) -> Option<BindingRef<'a>> {
        let Value::Defined(scopes) = module else { return None };
        scopes.iter().find_map(|scope| scope.bindings_named(WHOLE_MODULE).last())
    }

    fn default_export(&self, module: &Value<'a>) -> Resolution<'a> {
        let Value::Defined(scopes) = module else { return Resolution::Unbound(module.clone()) };
        let named = scopes.iter().find_map(|scope| scope.bindings_named("default").next());
        named
            .or(self.whole_export(module))
            .map_or(Resolution::Unbound(module.clone()), |export| Resolution::Bindings(vec![export]))
    }

    fn look_up(&self, file: &'a SourceFile, offset: u32, wanted: Wanted<'a>) -> Resolution<'a> {
        let rules = file.symbols.rules();
        let (mut is_in_function, mut may_be_inherited) = (false, false);
        for scope in file.symbols.scopes_at(offset).map(|id| file.scope(id)) {
            let kind = scope.get().kind;
            let is_in_body = offset >= scope.get().body_start;
            let is_type_parameter = |binding: &BindingRef| binding.get().kind == BindingKind::TypeParameter;
            let mut found: Vec<_> = scope.bindings_named(wanted.name).filter(is_type_parameter).collect();
            found.retain(|&binding| wanted.admits(binding));
            let is_function = matches!(kind, ScopeKind::Function | ScopeKind::Closure);
            if is_function && rules.signature_is_outside && !is_in_body && found.is_empty() {
                continue;
            }
            if found.is_empty() {
                found = match (kind, rules.bare_members) {
                    (ScopeKind::Module, _) => self.in_module(scope, offset, wanted),
                    _ if kind.is_local() => in_local_scope(scope, offset, wanted, is_in_function),
                    (_, BareMembers::InBody) if is_in_body && !is_in_function => in_class_body(scope, offset, wanted),
                    _ => Vec::new(),
                };
            }
            let sees_members = kind.has_members() && is_in_body || is_function && scope.get().owner.is_some();
            if found.is_empty() && sees_members && rules.bare_members == BareMembers::InMethods {
                found = self.members_of(&self.type_at(scope), wanted);
            }
            if found.is_empty() && !rules.exports_explicitly {
                found = self.in_globs(scope, wanted, &mut HashSet::default());
            }
            if found.is_empty() && kind == ScopeKind::Module {
                found = self.in_outer_namespaces(scope, wanted);
            }
            if !found.is_empty() {
                return if may_be_inherited && sees_members {
                    Resolution::Unknown
                } else {
                    Resolution::Bindings(found)
                };
            }
            // An inner class may have the method from a library's type, and then that hides the outer class's.
            may_be_inherited |= wanted.expected == Expected::Method
                && kind.has_members()
                && !self.ancestry(scope).library_types.is_empty();
            is_in_function |= is_function;
        }
        Resolution::Missing
    }

    /// The bindings of a file or namespace that code inside it sees.
    fn in_module(&self, scope: ScopeRef<'a>, offset: u32, wanted: Wanted<'a>) -> Vec<BindingRef<'a>> {
        let is_visible = |binding: &BindingRef| match binding.get().kind {
            BindingKind::Export | BindingKind::Local | BindingKind::Field | BindingKind::Attribute => false,
            // In `use rand::rand`, the first name is not the import itself.
            BindingKind::Import => !binding.get().range.contains(&offset),
            _ => wanted.admits(*binding),
        };
        let own: Vec<_> = scope.bindings_named(wanted.name).filter(is_visible).collect();
        let hides_others = |binding: &BindingRef| {
            let is_whole = binding.get().kind != BindingKind::Declaration && scope.file.symbols.rules().own_file_wins;
            binding.get().kind.forwards() || !binding.get().is_visible_outside || is_whole
        };
        if own.iter().any(hides_others) {
            return own;
        }
        let shared = self.shared_with(scope, wanted);
        if shared.is_empty() { own } else { shared }
    }

    /// What all files together put in the namespace that `scope` opens.
    pub(super) fn shared_with(&self, scope: ScopeRef<'a>, wanted: Wanted<'a>) -> Vec<BindingRef<'a>> {
        let file = scope.file;
        match scope.get().namespace {
            Some(_) if file.symbols.rules().modules == ModuleSystem::Go => self.in_go_package(file.folder(), wanted),
            Some(namespace) => self.in_namespace(file, file.symbols.name(namespace), wanted),
            None => Vec::new(),
        }
    }

    /// What the files of `from`'s language put in `namespace`.
    pub(super) fn in_namespace(&self, from: &SourceFile, namespace: &str, wanted: Wanted<'a>) -> Vec<BindingRef<'a>> {
        let Some(family) = from.symbols.rules().shared_namespace else { return Vec::new() };
        self.sharers(family, &qualified(namespace, wanted.name), wanted, |_| true)
    }

    pub(super) fn in_go_package(&self, folder: &str, wanted: Wanted<'a>) -> Vec<BindingRef<'a>> {
        self.sharers("go", wanted.name, wanted, |id| parent(id).unwrap_or_default() == folder)
    }

    fn sharers(
        &self,
        family: &str,
        name: &str,
        wanted: Wanted<'a>,
        takes: impl Fn(&str) -> bool,
    ) -> Vec<BindingRef<'a>> {
        let ids = self.ids_with_key(SymbolKey::Shares { family, name });
        let files = ids.iter().filter(|id| takes(id)).filter_map(|id| self.file(id));
        let is_it =
            |binding: &BindingRef| binding.file.symbols.shared_name(binding.get()).is_some_and(|shared| shared == name);
        files
            .flat_map(|file| file.bindings_named(wanted.name))
            .filter(is_it)
            .filter(|&binding| wanted.admits(binding))
            .collect()
    }

    /// The namespace that a path starts with, which may be one within those around `offset`.
    pub(super) fn namespace_named(&self, file: &'a SourceFile, offset: u32, name: &str) -> String {
        let symbols = &file.symbols;
        let innermost = symbols.scopes_at(offset).find_map(|scope| symbols.scope(scope).namespace);
        let around = innermost.filter(|_| symbols.rules().sees_outer_namespaces).map_or("", |id| symbols.name(id));
        let family = symbols.rules().shared_namespace.unwrap_or_default();
        let mut candidates = with_outer(around).map(|outer| qualified(outer, name));
        candidates.find(|name| self.files.has_key(SymbolKey::Opens { family, name })).unwrap_or_else(|| name.to_owned())
    }

    /// Looks in the namespaces that a dotted name opens in passing, as `namespace A.B` opens `A`, and in the global one.
    fn in_outer_namespaces(&self, scope: ScopeRef<'a>, wanted: Wanted<'a>) -> Vec<BindingRef<'a>> {
        let symbols = &scope.file.symbols;
        let namespace = scope.get().namespace.map_or("", |namespace| symbols.name(namespace));
        let outer = with_outer(namespace).skip(1);
        let global = (scope.id == FILE_SCOPE && !namespace.is_empty()).then_some("");
        let namespaces = outer.filter(|_| symbols.rules().sees_outer_namespaces).chain(global);
        namespaces
            .map(|outer| self.in_namespace(scope.file, outer, wanted))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// Looks in the modules that `scope` imports whole.
    pub(super) fn in_globs(
        &self,
        scope: ScopeRef<'a>,
        wanted: Wanted<'a>,
        visited: &mut HashSet<ScopeRef<'a>>,
    ) -> Vec<BindingRef<'a>> {
        let in_glob = |&glob| match self.evaluate(scope.file.expression(glob)) {
            Value::Defined(scopes) if scopes.iter().all(|scope| scope.get().kind == ScopeKind::Module) => {
                self.in_modules(&scopes, wanted, visited)
            }
            other => self.member(&other, scope.file, wanted).into_bindings(),
        };
        // In Python a later glob hides an earlier one. Where functions are overloaded, they add up.
        let globs = if scope.file.symbols.rules().shared_namespace.is_some() { usize::MAX } else { 1 };
        scope.get().globs.iter().rev().map(in_glob).filter(|found| !found.is_empty()).take(globs).flatten().collect()
    }
}

/// The bindings of a function or block that may be in force at `offset`, which may be `in_nested_function`.
fn in_local_scope<'a>(
    scope: ScopeRef<'a>,
    offset: u32,
    wanted: Wanted<'a>,
    in_nested_function: bool,
) -> Vec<BindingRef<'a>> {
    let is_own_import = |binding: &BindingRef| binding.get().kind.forwards() && binding.get().range.contains(&offset);
    let is_local = |binding: &BindingRef| binding.get().kind == BindingKind::Local;
    let mut all: Vec<_> = scope.bindings_named(wanted.name).filter(|binding| wanted.admits(*binding)).collect();
    all.retain(|binding| binding.get().kind != BindingKind::Field && !is_own_import(binding));
    let is_reached = |binding: &BindingRef| binding.get().reach.contains(&offset);
    if !scope.file.symbols.rules().hoists_variables {
        // Each declaration makes a new variable, which hides the one before.
        let latest = all.iter().copied().rfind(|binding| is_local(binding) && is_reached(binding));
        all.retain(|binding| latest.map_or(!is_local(binding), |latest| *binding == latest));
        return all;
    }
    let latest = all.iter().copied().rfind(|binding| binding.get().reach.start <= offset);
    if let Some(latest) = latest.filter(|latest| is_local(latest) && is_reached(latest) && !in_nested_function) {
        // In a loop, what is assigned further down may come first after all.
        let loops =
            || scope.file.symbols.loops.iter().filter(|run| run.contains(&offset) && run.start > latest.get().offset);
        let may_loop_back = |later: &BindingRef| loops().any(|run| run.contains(&later.get().offset));
        all.retain(|binding| *binding == latest || binding.get().declared_type.is_some() || may_loop_back(binding));
    }
    all
}

/// The names that a Python class body has bound before `offset`.
fn in_class_body<'a>(scope: ScopeRef<'a>, offset: u32, wanted: Wanted<'a>) -> Vec<BindingRef<'a>> {
    let is_bound =
        |binding: &BindingRef| binding.get().kind != BindingKind::Attribute && binding.get().range.end <= offset;
    scope.bindings_named(wanted.name).filter(is_bound).collect()
}
