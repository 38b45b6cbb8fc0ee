//! The definitions that somebody asks about.

use foldhash::HashSet;

use super::{BindingRef, Resolver, ScopeRef, SourceFile, names::Wanted, values::Value};
use crate::code::{
    Defined,
    symbols::{BindingKind, WHOLE_MODULE},
};

#[derive(Default)]
pub struct Target<'a> {
    pub(super) bindings: Vec<BindingRef<'a>>,
    pub(super) known: HashSet<BindingRef<'a>>,
    /// The bindings that only repeat an earlier one, such as a second assignment to `self.name`.
    pub(super) repeats: HashSet<BindingRef<'a>>,
    /// The types that have one of the bindings as a member.
    pub(super) owners: Vec<ScopeRef<'a>>,
    pub(super) has_member: bool,
    pub(super) has_non_member: bool,
    pub(super) has_field: bool,
}

impl<'a> Target<'a> {
    pub fn definitions(&self) -> impl Iterator<Item = (&'a SourceFile, Defined<'a>)> {
        self.bindings
            .iter()
            .filter(|binding| !self.repeats.contains(binding))
            .map(|binding| (binding.file, binding.defined()))
    }
}

impl<'a> Resolver<'a> {
    pub fn target(&self, definitions: impl IntoIterator<Item = (&'a SourceFile, Defined<'a>)>) -> Target<'a> {
        let mut target = Target::default();
        let asked = definitions.into_iter().map(|(file, defined)| file.binding(defined.id));
        let mut bindings: Vec<_> = asked.flat_map(|binding| self.same_symbol(binding)).collect();
        bindings.sort_by_key(|binding| binding.get().kind == BindingKind::Attribute);
        let mut defined = HashSet::default();
        for binding in bindings {
            if !target.known.insert(binding) {
                continue;
            }
            let kind = binding.get().kind;
            if !defined.insert((binding.scope(), binding.name())) && kind.is_data() && kind != BindingKind::Constant {
                target.repeats.insert(binding);
            }
            target.bindings.push(binding);
            target.owners.extend(self.types_with(binding));
            target.has_member |= binding.is_member();
            target.has_non_member |= !binding.is_member();
            target.has_field |= binding.is_member() && kind.is_data() && kind != BindingKind::Attribute;
        }
        target
    }

    /// The member `name` of a type, which may be inherited.
    pub fn inherited(
        &self,
        file: &'a SourceFile,
        of_type: Defined<'a>,
        name: &'a str,
    ) -> Vec<(&'a SourceFile, Defined<'a>)> {
        let members = self.members_of(&self.value_of(&[file.binding(of_type.id)]), Wanted::any(name));
        members.into_iter().map(|member| (member.file, member.defined())).collect()
    }

    /// An assignment to `self.name` defines nothing if the class or an ancestor declares that name.
    fn same_symbol(&self, binding: BindingRef<'a>) -> Vec<BindingRef<'a>> {
        if binding.get().kind != BindingKind::Attribute {
            return vec![binding];
        }
        self.members_of(&Value::Defined(vec![binding.scope()]), Wanted::any(binding.name()))
    }

    /// The names under which `file` imports or exports the target, where it writes `name` for it.
    /// `None` stands for a module's default export, which each importer names as it likes.
    pub fn aliases(&self, file: &'a SourceFile, name: &str, target: &Target<'a>) -> Vec<Option<&'a str>> {
        let mut aliases = Vec::new();
        for binding in (0..file.symbols.bindings.len() as u32).map(|id| file.binding(id)) {
            let Some(value) = binding.get().value.filter(|_| binding.get().kind.forwards()) else { continue };
            let renames = file.symbols.last_name(value).is_none_or(|written| written == name || written == "default");
            if renames
                && binding.name() != name
                && self.follow(binding).iter().any(|found| target.known.contains(found))
            {
                aliases.push(Some(binding.name()).filter(|alias| !["default", WHOLE_MODULE].contains(alias)));
            }
        }
        aliases
    }
}
