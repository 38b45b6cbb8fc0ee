//! Tells where a call of one method may end up in another.

use super::{
    BindingRef, Resolver, ScopeRef, SourceFile, Target,
    names::Wanted,
    values::{Library, LibraryKind, Value},
};
use crate::{
    code::{
        rules::{ModuleSystem, Rules},
        symbols::{BindingKind, ScopeKind},
    },
    support::text::is_among,
};

impl<'a> Resolver<'a> {
    /// Whether the name at `offset` is that of a member which overrides or implements the target, or may do so.
    pub fn is_override_at(&self, file: &'a SourceFile, offset: u32, target: &Target<'a>) -> bool {
        file.symbols.bindings_at(offset).any(|id| self.overrides(file.binding(id), target))
    }

    /// Whether the target overrides or implements `member`, or may do so.
    pub(super) fn is_overridden_by(&self, member: BindingRef<'a>, target: &Target<'a>) -> bool {
        if !member.is_member() || !target.has_member {
            return false;
        }
        let supertype = self.owner_of(member);
        let is_abstract = member.get().kind == BindingKind::Declaration;
        let has_subtype = |&supertype: &ScopeRef<'a>| {
            target.owners.iter().any(|&owner| self.is_subtype(owner, supertype, is_abstract))
        };
        supertype == Value::Unknown || supertype.scopes().iter().any(has_subtype)
    }

    /// Whether `member` overrides or implements the target, or may do so.
    pub(super) fn overrides(&self, member: BindingRef<'a>, target: &Target<'a>) -> bool {
        let is_abstract = target.bindings.iter().any(|binding| binding.get().kind == BindingKind::Declaration);
        // An object literal can stand in for any type.
        let is_literal =
            member.scope().get().kind == ScopeKind::AnonymousType && member.file.symbols.rules().has_structural_types;
        let has_supertype =
            |subtype| target.owners.iter().any(|&owner| is_literal || self.is_subtype(subtype, owner, is_abstract));
        self.types_with(member).into_iter().any(has_supertype)
    }

    /// Whether a member of a library's type may be the target: as an implementation of it, or as an addition to it.
    pub(super) fn may_be_behind(&self, library: &Library<'a>, rules: &Rules, target: &Target<'a>) -> bool {
        // What a library's types derive from is mostly not known, so one may be below any other.
        let may_derive = |base: &Library| {
            base.name == library.name || !base.name.is_empty() && !is_among(&base.name, rules.root_types)
        };
        let has_library_base = |&owner: &ScopeRef<'a>| self.ancestry(owner).library_types.iter().any(may_derive);
        let is_named_type = library.kind == LibraryKind::Instance
            && !library.name.is_empty()
            && !is_among(&library.name, rules.final_types);
        // A Go type implements an interface without naming it.
        let is_go_method = rules.modules == ModuleSystem::Go && target.has_member && !target.has_field;
        let may_be_added = |&binding: &BindingRef<'a>| {
            let is_in_own_type = binding.get().owner.is_some() && !self.owner_of(binding).scopes().is_empty();
            let is_free_function = !binding.is_member() && rules.modules == ModuleSystem::Rust;
            !binding.get().kind.is_data() && !is_in_own_type && !is_free_function
        };
        is_named_type && (is_go_method && !library.is_builtin(rules) || target.owners.iter().any(has_library_base))
            || rules.extends_library_types && target.bindings.iter().any(may_be_added)
    }

    /// The type that has `member`, and the extension that it is written in, whose traits count whatever the type is.
    pub(super) fn types_with(&self, member: BindingRef<'a>) -> Vec<ScopeRef<'a>> {
        let extension =
            Some(member.scope()).filter(|scope| member.is_member() && scope.get().kind == ScopeKind::Extension);
        self.owner_of(member).scopes().iter().copied().chain(extension).collect()
    }

    fn owner_of(&self, member: BindingRef<'a>) -> Value<'a> {
        match member.get().owner {
            _ if !member.is_member() => Value::Null,
            Some(owner) => self.evaluate(member.file.expression(owner)),
            None => Value::Defined(vec![member.scope()]),
        }
    }

    fn is_subtype(&self, subtype: ScopeRef<'a>, supertype: ScopeRef<'a>, is_interface: bool) -> bool {
        let ancestry = self.ancestry(subtype);
        if ancestry.types.contains(&supertype) {
            return true;
        }
        let symbols = &supertype.file.symbols;
        let members = symbols.bindings.iter().filter(|binding| binding.scope == supertype.id);
        let mut methods =
            members.filter(|member| member.kind == BindingKind::Declaration).map(|method| symbols.name(method.name));
        let has = |name| !self.members_of(&Value::Defined(vec![subtype]), Wanted::any(name)).is_empty();
        // A library's type may bring the methods that are missing.
        is_interface && symbols.rules().has_structural_types && (!ancestry.library_types.is_empty() || methods.all(has))
    }
}
