//! A parsed file, and handles to the bindings, scopes and expressions in it.

use std::{hash::Hash, marker::PhantomData};

use super::ids::parent;
use crate::code::{
    Defined, Symbols,
    symbols::{Binding, BindingId, BindingKind, Expression, ExpressionId, Scope, ScopeId},
};

pub struct SourceFile {
    pub id: String,
    pub symbols: Symbols,
}

/// A binding, scope or expression of a file. `Kind` says which.
pub struct InFile<'a, Kind> {
    pub file: &'a SourceFile,
    pub id: u32,
    kind: PhantomData<Kind>,
}

pub type BindingRef<'a> = InFile<'a, Binding>;
pub type ScopeRef<'a> = InFile<'a, Scope>;
pub type ExpressionRef<'a> = InFile<'a, Expression>;

impl SourceFile {
    pub(super) fn binding(&self, id: BindingId) -> BindingRef<'_> {
        InFile::new(self, id)
    }

    pub(super) fn scope(&self, id: ScopeId) -> ScopeRef<'_> {
        InFile::new(self, id)
    }

    pub(super) fn expression(&self, id: ExpressionId) -> ExpressionRef<'_> {
        InFile::new(self, id)
    }

    pub(super) fn bindings_named(&self, name: &str) -> impl Iterator<Item = BindingRef<'_>> + use<'_> {
        self.symbols.bindings_named(name).iter().map(|&id| self.binding(id))
    }

    pub(super) fn folder(&self) -> &str {
        parent(&self.id).unwrap_or_default()
    }
}

impl<'a, Kind> InFile<'a, Kind> {
    fn new(file: &'a SourceFile, id: u32) -> Self {
        Self { file, id, kind: PhantomData }
    }
}

impl<'a> BindingRef<'a> {
    pub(super) fn get(self) -> &'a Binding {
        self.file.symbols.binding(self.id)
    }

    pub(super) fn name(self) -> &'a str {
        self.file.symbols.name(self.get().name)
    }

    pub(super) fn scope(self) -> ScopeRef<'a> {
        self.file.scope(self.get().scope)
    }

    pub(super) fn is_member(self) -> bool {
        let is_local = matches!(self.get().kind, BindingKind::Local | BindingKind::TypeParameter);
        !is_local && (self.get().owner.is_some() || self.scope().get().kind.has_members())
    }

    pub(super) fn defined(self) -> Defined<'a> {
        Defined { symbols: &self.file.symbols, id: self.id }
    }
}

impl<'a> ScopeRef<'a> {
    pub(super) fn get(self) -> &'a Scope {
        self.file.symbols.scope(self.id)
    }

    pub(super) fn parent(self) -> Option<Self> {
        self.get().parent.map(|id| self.file.scope(id))
    }

    pub(super) fn binding(self) -> Option<BindingRef<'a>> {
        self.get().binding.map(|id| self.file.binding(id))
    }

    /// The scope's bindings of `name`, apart from members of other types that are written in it.
    pub(super) fn bindings_named(self, name: &str) -> impl Iterator<Item = BindingRef<'a>> + use<'a> {
        self.file.bindings_named(name).filter(move |binding| {
            let Binding { scope, owner, kind, .. } = binding.get();
            *scope == self.id && owner.is_none() && kind.is_nameable()
        })
    }
}

impl<'a> ExpressionRef<'a> {
    pub(super) fn get(self) -> &'a Expression {
        self.file.symbols.expression(self.id)
    }
}

// Deriving these would ask the same of `Kind`, and would compare whole files.
impl<Kind> Clone for InFile<'_, Kind> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Kind> Copy for InFile<'_, Kind> {}

impl<Kind> PartialEq for InFile<'_, Kind> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.file, other.file) && self.id == other.id
    }
}

impl<Kind> Eq for InFile<'_, Kind> {}

impl<Kind> Hash for InFile<'_, Kind> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.file), self.id).hash(state);
    }
}
