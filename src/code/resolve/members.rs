//! Looks a name up in a module, a namespace or a type.

use std::rc::Rc;

use foldhash::HashSet;

use super::{
    BindingRef, Resolution, Resolver, ScopeRef, SourceFile,
    names::Wanted,
    values::{Ancestry, Library, LibraryKind, Value},
};
use crate::code::{
    SymbolKey,
    keys::qualified,
    rules::{ModuleSystem, Rules},
    symbols::{BindingKind, Expression, ScopeKind},
};

impl<'a> Resolver<'a> {
    /// Looks for a member of `receiver`, which is written in the file `from`.
    pub(super) fn member(&self, receiver: &Value<'a>, from: &'a SourceFile, wanted: Wanted<'a>) -> Resolution<'a> {
        let found_or =
            |found: Vec<_>, otherwise| if found.is_empty() { otherwise } else { Resolution::Bindings(found) };
        match receiver {
            Value::Unknown | Value::Null => Resolution::Unknown,
            Value::Library(library) => library.member(wanted.name, from.symbols.rules()),
            Value::Defined(_) if wanted.name == "prototype" => Resolution::Unbound(receiver.clone()),
            Value::Defined(scopes) if scopes.iter().all(|scope| scope.get().kind == ScopeKind::Module) => {
                self.module_member(scopes, wanted)
            }
            Value::Defined(_) | Value::Instance(_) => found_or(self.members_of(receiver, wanted), Resolution::Unknown),
            Value::Namespace(namespace) => {
                let inner = Value::Namespace(qualified(namespace, wanted.name));
                found_or(self.in_namespace(from, namespace, wanted), Resolution::Unbound(inner))
            }
            Value::Folder(folder) if from.symbols.rules().modules == ModuleSystem::Go => {
                found_or(self.in_go_package(folder, wanted), Resolution::Unknown)
            }
            Value::Folder(folder) => self.python_submodule(folder, wanted.name),
        }
    }

    /// The field that a key or a named argument sets, when it is given to `receiver`.
    pub(super) fn labelled_field(&self, receiver: &Value<'a>, wanted: Wanted<'a>) -> Resolution<'a> {
        let has_parameter =
            |scope: &ScopeRef| scope.get().kind.is_local() && scope.bindings_named(wanted.name).next().is_some();
        match receiver {
            Value::Defined(scopes) if scopes.iter().all(has_parameter) => Resolution::Foreign,
            Value::Library(library) if library.name.starts_with(char::is_uppercase) => Resolution::Foreign,
            _ => {
                let mut fields = self.members_of(receiver, wanted);
                fields.retain(|field| field.get().kind.is_data() && field.get().kind != BindingKind::Attribute);
                if fields.is_empty() { Resolution::Unknown } else { Resolution::Bindings(fields) }
            }
        }
    }

    fn module_member(&self, scopes: &[ScopeRef<'a>], wanted: Wanted<'a>) -> Resolution<'a> {
        let scope = scopes[0];
        let modules = scope.file.symbols.rules().modules;
        if modules == ModuleSystem::Rust && wanted.name == "super" {
            return Resolution::Unbound(self.rust_parent(scope));
        }
        let mut found = self.in_modules(scopes, wanted, &mut HashSet::default());
        if let Some(folder) = scope.file.id.ends_with("__init__.py").then(|| scope.file.folder()) {
            // `from . import json` in a package finds the submodule, and not the name that it binds itself.
            found.retain(|&binding| !imports_from_own_package(binding));
            if found.is_empty() {
                return self.python_submodule(folder, wanted.name);
            }
        }
        if found.is_empty() {
            let whole = self.whole_export(&Value::Defined(scopes.to_vec())).map(|whole| self.value_of(&[whole]));
            found = self.members_of(&whole.unwrap_or_else(|| Value::Defined(scopes.to_vec())), wanted);
        }
        match scope.get().namespace.filter(|_| scope.binding().is_some()) {
            _ if !found.is_empty() => Resolution::Bindings(found),
            Some(namespace) => {
                Resolution::Unbound(Value::Namespace(qualified(scope.file.symbols.name(namespace), wanted.name)))
            }
            None => Resolution::Unknown,
        }
    }

    /// What modules offer to other files.
    pub(super) fn in_modules(
        &self,
        scopes: &[ScopeRef<'a>],
        wanted: Wanted<'a>,
        visited: &mut HashSet<ScopeRef<'a>>,
    ) -> Vec<BindingRef<'a>> {
        const MAX_VISITED: usize = 500;
        let mut found = Vec::new();
        for &scope in scopes {
            if visited.len() == MAX_VISITED || !visited.insert(scope) {
                continue;
            }
            let is_offered = |binding: &BindingRef| {
                let is_own = !matches!(binding.get().kind, BindingKind::Local | BindingKind::Field);
                is_own && binding.get().is_visible_outside && wanted.admits(*binding)
            };
            found.extend(scope.bindings_named(wanted.name).filter(is_offered));
            if scope.binding().is_some() {
                extend_with_new(&mut found, self.shared_with(scope, wanted));
            }
            if found.is_empty() {
                found = self.in_globs(scope, wanted, visited);
            }
        }
        found
    }

    /// The members of the nearest of a type's ancestors that has any of that name.
    pub(super) fn members_of(&self, receiver: &Value<'a>, wanted: Wanted<'a>) -> Vec<BindingRef<'a>> {
        let mut found = Vec::new();
        for &scope in receiver.scopes() {
            let ancestry = self.ancestry(scope);
            let mut nearest = Vec::new();
            for &ancestor in &ancestry.types {
                let members = self.own_members(ancestor, wanted);
                // Assigning to `self.name` makes a field only if no ancestor declares one.
                if members.iter().any(|member| member.get().kind != BindingKind::Attribute) {
                    nearest = members;
                    break;
                } else if nearest.is_empty() {
                    nearest = members;
                }
            }
            extend_with_new(&mut found, nearest);
        }
        found
    }

    /// The members that a type has in its body, in its other parts, or written outside it.
    pub(super) fn own_members(&self, scope: ScopeRef<'a>, wanted: Wanted<'a>) -> Vec<BindingRef<'a>> {
        let has_body = scope.get().kind.has_members() || scope.binding().is_some() && !scope.get().kind.is_local();
        let is_member =
            |binding: &BindingRef| !matches!(binding.get().kind, BindingKind::Local | BindingKind::TypeParameter);
        let mut members: Vec<_> = scope.bindings_named(wanted.name).filter(is_member).filter(|_| has_body).collect();
        if has_body {
            extend_with_new(&mut members, self.shared_with(scope, wanted));
        }
        for file in self.files_extending(scope) {
            let is_added =
                |binding: &BindingRef<'a>| binding.get().kind.is_nameable() && self.is_owned_by(*binding, scope);
            members.extend(file.bindings_named(wanted.name).filter(is_added));
        }
        members.retain(|&member| wanted.admits(member));
        members
    }

    fn is_owned_by(&self, binding: BindingRef<'a>, scope: ScopeRef<'a>) -> bool {
        let owner = binding.get().owner.map(|owner| self.evaluate(binding.file.expression(owner)));
        matches!(owner, Some(Value::Defined(scopes)) if scopes.contains(&scope))
    }

    /// The type's own file, and those that add members to a type of its name.
    fn files_extending(&self, scope: ScopeRef<'a>) -> Vec<&'a SourceFile> {
        let ids = scope.binding().map(|binding| self.ids_with_key(SymbolKey::Extends(binding.name())));
        let others = ids.iter().flat_map(|ids| ids.iter()).filter(|id| **id != scope.file.id);
        [scope.file].into_iter().chain(others.filter_map(|id| self.file(id))).collect()
    }

    pub(super) fn ancestry(&self, scope: ScopeRef<'a>) -> Rc<Ancestry<'a>> {
        self.questions.ask(
            &self.ancestries,
            scope,
            Rc::new(Ancestry { types: vec![scope], ..Ancestry::default() }),
            || {
                let mut ancestry = Ancestry { types: vec![scope], ..Ancestry::default() };
                for base in self.bases(scope) {
                    if let Value::Library(library) = self.instance(base.clone(), scope.file.symbols.rules()) {
                        ancestry.library_types.push(library);
                    }
                    for inherited in base.scopes().iter().map(|&base| self.ancestry(base)) {
                        // An ancestor that two bases share comes after both.
                        ancestry.types.retain(|known| *known == scope || !inherited.types.contains(known));
                        ancestry.types.extend(inherited.types.iter().filter(|&&ancestor| ancestor != scope));
                        extend_with_new(&mut ancestry.library_types, inherited.library_types.clone());
                    }
                }
                Rc::new(ancestry)
            },
        )
    }

    /// The supertypes that a type names itself, and the traits that its extensions give it.
    fn bases(&self, scope: ScopeRef<'a>) -> Vec<Value<'a>> {
        let mut parts = vec![scope];
        if scope.file.symbols.rules().extends_library_types {
            for file in self.files_extending(scope) {
                let name = scope.binding().map_or("", BindingRef::name);
                let blocks = file.bindings_named(name).filter(|binding| binding.get().kind == BindingKind::Extension);
                let own = blocks.filter(|&block| self.is_owned_by(block, scope));
                parts.extend(own.filter_map(|block| block.get().body).map(|body| file.scope(body)));
            }
        }
        let written = parts.iter().flat_map(|part| part.get().bases.iter().map(|&base| part.file.expression(base)));
        let enumeration = scope.binding().filter(|binding| binding.get().kind == BindingKind::Variant);
        let enumeration = enumeration.map(|variant| Value::Defined(vec![variant.scope()]));
        written.map(|base| self.evaluate(base)).chain(enumeration).collect()
    }
}

impl<'a> Library<'a> {
    fn member(&self, name: &str, rules: &Rules) -> Resolution<'a> {
        let item =
            |kind| Resolution::Unbound(Value::Library(Library { name: name.to_owned(), kind, arguments: Vec::new() }));
        let may_pass_on = !self.is_builtin(rules) && !rules.has_exact_namespaces;
        match self.kind {
            LibraryKind::Module if rules.modules_are_values => item(LibraryKind::Item),
            LibraryKind::Module => item(LibraryKind::Module),
            // A library's variable, such as Django's `settings`, may hold the project's own objects.
            LibraryKind::Item if !self.name.starts_with(char::is_uppercase) => Resolution::Unknown,
            // A smart pointer or a proxy has the members of its argument.
            LibraryKind::Instance
                if may_pass_on && self.arguments.iter().any(|argument| !matches!(argument, Value::Library(_))) =>
            {
                Resolution::Unknown
            }
            LibraryKind::Item | LibraryKind::Instance => Resolution::Foreign,
        }
    }
}

fn imports_from_own_package(binding: BindingRef) -> bool {
    let symbols = &binding.file.symbols;
    let Some(Expression::Member(module, imported)) = binding.get().value.map(|value| symbols.expression(value)) else {
        return false;
    };
    let own_name = binding.file.folder().rsplit('/').next().unwrap_or_default();
    let is_own =
        |written: &str| written == "." || written.rsplit('.').next() == Some(own_name) && !written.starts_with('.');
    imported.name == binding.get().name
        && matches!(*symbols.expression(*module), Expression::Module(name) if is_own(symbols.name(name.name)))
}

fn extend_with_new<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
