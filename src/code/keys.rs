//! The keys under which an index files a source file, so that other files' references can find it.

use std::collections::BTreeSet;

use super::{
    rules::Rules,
    symbols::{Binding, BindingKind, Expression, ScopeKind, Symbols},
};

#[derive(Clone, Copy)]
pub enum SymbolKey<'a> {
    /// The file puts this dotted name in a namespace that it shares with other files.
    Shares { family: &'a str, name: &'a str },
    /// The file has code in this namespace, or in one within it.
    Opens { family: &'a str, name: &'a str },
    /// The file adds members to a type of this name, outside the type's own body.
    Extends(&'a str),
    /// The file is the module of this name, or the root file of a package of it.
    Module(&'a str),
    /// The file uses this name of another file's.
    Borrows(&'a str),
}

impl<'a> SymbolKey<'a> {
    /// The key that a file has by its path alone.
    pub fn of_path(id: &'a str) -> Option<Self> {
        module_path(id).rsplit('/').next().map(Self::Module)
    }
}

impl std::fmt::Display for SymbolKey<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Shares { family, name } => write!(out, "{family}:{name}"),
            Self::Opens { family, name } => write!(out, "{family}:{name}."),
            Self::Extends(name) => write!(out, "+{name}"),
            Self::Module(name) => write!(out, "/{name}"),
            Self::Borrows(name) => write!(out, "<{name}"),
        }
    }
}

/// The path by which a file is imported: its id without the extension, or the folder of a package's root file.
pub fn module_path(id: &str) -> &str {
    let path = id.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(id, |(path, _)| path);
    ["/__init__", "/index", "/init", "/mod"].iter().find_map(|root| path.strip_suffix(root)).unwrap_or(path)
}

pub fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() || name.is_empty() { [namespace, name].concat() } else { [namespace, name].join(".") }
}

/// A dotted name, and then each shorter one that it starts with.
pub fn with_outer(namespace: &str) -> impl Iterator<Item = &str> {
    let outer = namespace.rmatch_indices('.').map(|(dot, _)| &namespace[..dot]);
    [namespace].into_iter().chain(outer).filter(|name| !name.is_empty())
}

impl Symbols {
    pub(super) fn keys(&self) -> Vec<String> {
        let mut keys = BTreeSet::new();
        let Rules { shared_namespace, sees_outer_namespaces, .. } = self.rules();
        if let Some(family) = shared_namespace.filter(|_| *sees_outer_namespaces) {
            let opened =
                self.scopes.iter().filter_map(|scope| scope.namespace).flat_map(|id| with_outer(self.name(id)));
            keys.extend(opened.map(|name| SymbolKey::Opens { family, name }.to_string()));
        }
        for binding in &self.bindings {
            if let (Some(family), Some(name)) = (shared_namespace, self.shared_name(binding)) {
                keys.insert(SymbolKey::Shares { family, name: &name }.to_string());
            }
            let extended = binding.owner.and_then(|owner| self.last_name(owner));
            keys.extend(extended.map(|name| SymbolKey::Extends(name).to_string()));
        }
        keys.extend(self.borrowed_names().into_iter().map(|name| SymbolKey::Borrows(name).to_string()));
        keys.into_iter().collect()
    }

    /// The dotted name by which other files know `binding` without importing this file.
    pub(super) fn shared_name(&self, binding: &Binding) -> Option<String> {
        let is_local = matches!(binding.kind, BindingKind::Local | BindingKind::TypeParameter | BindingKind::Attribute);
        let is_shared = binding.is_visible_outside && binding.owner.is_none() && binding.kind.is_nameable();
        if !is_shared || is_local || binding.kind.forwards() {
            return None;
        }
        // `defmodule Shop.Cart` is known by its whole name.
        let opened = binding.body.map(|body| self.scope(body)).filter(|body| body.kind != ScopeKind::Function);
        match opened.and_then(|body| body.namespace) {
            Some(whole) => Some(self.name(whole).to_owned()),
            None => Some(qualified(self.name(self.scope(binding.scope).namespace?), self.name(binding.name))),
        }
    }

    /// The names that the file imports, takes from a module, or uses without defining them.
    fn borrowed_names(&self) -> BTreeSet<&str> {
        let is_foreign = |name| self.bindings_named(self.name(name)).iter().all(|&id| self.binding(id).kind.forwards());
        let is_module = |id| match *self.expression(id) {
            Expression::Name(receiver) => is_foreign(receiver.name),
            Expression::Module(_) => true,
            _ => false,
        };
        let borrowed = self.references.iter().filter_map(|&id| match *self.expression(id) {
            Expression::Name(identifier) if is_foreign(identifier.name) => Some(identifier.name),
            Expression::Member(receiver, identifier) if is_module(receiver) => Some(identifier.name),
            _ => None,
        });
        BTreeSet::from_iter(borrowed).into_iter().map(|name| self.name(name)).collect()
    }
}
