//! Decides how an occurrence of a name is tied to the definitions that somebody asks about.

use foldhash::HashSet;

use super::{
    BindingRef, ExpressionRef, Resolution, Resolver, ScopeRef, SourceFile,
    names::Wanted,
    values::{LibraryKind, Value},
};
use crate::code::{
    Defined,
    rules::{BareMembers, ModuleSystem},
    symbols::{BindingKind, Expected, Expression, ScopeKind, WHOLE_MODULE},
};

/// From the loosest tie to the firmest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// The name is in a comment or a string.
    Mention,
    /// The name refers to something else.
    Other,
    Possible,
    /// The name is that of one of the definitions itself.
    Definition,
    Use,
}

/// The definitions that somebody asks about.
#[derive(Default)]
pub struct Target<'a> {
    bindings: Vec<BindingRef<'a>>,
    known: HashSet<BindingRef<'a>>,
    /// The bindings that only repeat an earlier one, such as a second assignment to `self.name`.
    repeats: HashSet<BindingRef<'a>>,
    /// The types that have one of the bindings as a member.
    owners: Vec<ScopeRef<'a>>,
    has_member: bool,
    has_non_member: bool,
    has_field: bool,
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
            target.owners.extend(self.owner_of(binding).scopes());
            target.has_member |= is_member(binding);
            target.has_non_member |= !is_member(binding);
            target.has_field |= is_member(binding) && kind.is_data() && kind != BindingKind::Attribute;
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

    /// How the occurrence of `name` at `offset` is tied to `target`.
    pub fn tie(&self, file: &'a SourceFile, offset: u32, name: &str, target: &Target<'a>) -> Tie {
        let symbols = &file.symbols;
        let bindings = || symbols.bindings_at(offset).map(|id| file.binding(id));
        if bindings().any(|binding| target.known.contains(&binding) && !target.repeats.contains(&binding)) {
            return Tie::Definition;
        }
        let binding = bindings().find(|binding| binding.get().kind != BindingKind::Test);
        match (binding, symbols.reference_at(offset)) {
            // The word is only a part of a name, as in `$name` or `name?`.
            (_, Some((_, identifier))) if symbols.name(identifier.name) != name => Tie::Other,
            (Some(binding), None) if binding.name() != name => Tie::Other,
            (Some(binding), None) => self.tie_of_binding(binding, target),
            (Some(binding), Some(_)) if binding.get().kind.is_callable() => self.tie_of_binding(binding, target),
            (_, Some((reference, _))) => self.tie_of_reference(file.expression(reference), target),
            _ if symbols.is_comment_at(offset) || symbols.is_string_at(offset) => Tie::Mention,
            _ => Tie::Possible,
        }
    }

    /// The tie of a place that binds the name, but is none of the target's definitions.
    fn tie_of_binding(&self, binding: BindingRef<'a>, target: &Target<'a>) -> Tie {
        let kind = binding.get().kind;
        let is_prototype = kind == BindingKind::Declaration && binding.get().is_visible_outside && !is_member(binding);
        if kind == BindingKind::Constructor {
            self.tie_of_bindings(binding.scope().binding().as_slice(), target)
        } else if kind.forwards() || target.known.contains(&binding) {
            self.tie_of_bindings(&self.follow(binding), target)
        } else if is_prototype {
            let mut same = self.shared_with(binding.scope(), Wanted::any(binding.name()));
            same.retain(|other| other.get().kind != BindingKind::Declaration);
            self.tie_of_bindings(&same, target)
        } else if self.may_be_overridden(binding, target)
            || self.overrides(binding, target)
            || may_be_fixture(binding, target)
        {
            Tie::Possible
        } else {
            Tie::Other
        }
    }

    fn tie_of_reference(&self, reference: ExpressionRef<'a>, target: &Target<'a>) -> Tie {
        let file = reference.file;
        let rules = file.symbols.rules();
        let is_possible = match (self.resolve(reference), reference.get()) {
            (Resolution::Bindings(bindings), _) => return self.tie_of_bindings(&bindings, target),
            (Resolution::Unbound(_), Expression::Label(..)) => false,
            (_, Expression::Label(..)) => target.has_field,
            (Resolution::Unbound(Value::Namespace(_)), _) => {
                !rules.has_exact_namespaces || is_other_language(file, target)
            }
            (Resolution::Unbound(_), &Expression::Member(receiver, _)) => {
                self.may_be_behind(&self.evaluate(file.expression(receiver)), file, target)
            }
            (Resolution::Unbound(_), _) => false,
            (_, &Expression::Member(receiver, identifier)) => {
                let is_of_value = matches!(identifier.expected, Expected::Field | Expected::Method)
                    || rules.modules == ModuleSystem::Go
                        && !matches!(self.resolve(file.expression(receiver)), Resolution::Missing);
                target.has_member || rules.modules_are_values || !is_of_value || is_other_language(file, target)
            }
            _ => {
                target.has_non_member || rules.bare_members == BareMembers::InMethods || is_other_language(file, target)
            }
        };
        if is_possible { Tie::Possible } else { Tie::Other }
    }

    fn tie_of_bindings(&self, bindings: &[BindingRef<'a>], target: &Target<'a>) -> Tie {
        let is_wanted = |binding: &BindingRef<'a>| target.known.contains(binding);
        let is_minor =
            |binding: &BindingRef| matches!(binding.get().kind, BindingKind::Declaration | BindingKind::Attribute);
        if bindings.iter().any(is_wanted) {
            // A type and a constant may share a name in one scope, as overloads do.
            let is_twin = |binding: &BindingRef<'a>| {
                bindings.iter().any(|other| {
                    is_wanted(other)
                        && other.scope() == binding.scope()
                        && !binding.get().kind.forwards()
                        && binding.get().owner == other.get().owner
                })
            };
            let is_sure = bindings.iter().all(|binding| is_wanted(binding) || is_minor(binding) || is_twin(binding))
                || bindings.iter().any(|binding| is_wanted(binding) && binding.get().kind == BindingKind::Declaration);
            return if is_sure { Tie::Use } else { Tie::Possible };
        }
        let is_possible = |&binding: &BindingRef<'a>| {
            let is_lost = binding.get().kind.forwards()
                && match self.value_of(&[binding]) {
                    Value::Unknown => target.has_non_member || binding.file.symbols.rules().shared_namespace.is_some(),
                    Value::Namespace(_) => !binding.file.symbols.rules().has_exact_namespaces,
                    _ => false,
                };
            is_lost
                || self.may_be_overridden(binding, target)
                || binding.get().kind.is_data() && self.overrides(binding, target)
                || may_be_fixture(binding, target)
                || is_named_after_its_type(binding)
        };
        if bindings.iter().any(is_possible) { Tie::Possible } else { Tie::Other }
    }

    /// Whether a reference to `member` may reach the target, because the target overrides or implements it.
    fn may_be_overridden(&self, member: BindingRef<'a>, target: &Target<'a>) -> bool {
        if !is_member(member) || !target.has_member {
            return false;
        }
        let supertype = self.owner_of(member);
        let is_interface =
            member.get().kind == BindingKind::Declaration && member.file.symbols.rules().has_structural_types;
        supertype == Value::Unknown
            || supertype.scopes().iter().any(|&supertype| {
                target.owners.iter().any(|&owner| {
                    self.ancestry(owner).types.contains(&supertype)
                        || is_interface && self.has_methods_of(owner, supertype)
                })
            })
    }

    /// Whether `member` overrides or implements the target.
    fn overrides(&self, member: BindingRef<'a>, target: &Target<'a>) -> bool {
        if !is_member(member) {
            return false;
        }
        let is_structural = member.file.symbols.rules().has_structural_types;
        let is_interface = target.bindings.iter().any(|binding| binding.get().kind == BindingKind::Declaration);
        // The trait that an extension implements counts even if the extended type is a library's.
        let subtypes = [self.owner_of(member).scopes(), &[member.scope()]].concat();
        subtypes.into_iter().any(|subtype| {
            let is_literal = subtype.get().kind == ScopeKind::AnonymousType && is_structural;
            target.owners.iter().any(|&owner| {
                is_literal
                    || self.ancestry(subtype).types.contains(&owner)
                    || is_structural && is_interface && self.has_methods_of(subtype, owner)
            })
        })
    }

    fn has_methods_of(&self, implementor: ScopeRef<'a>, interface: ScopeRef<'a>) -> bool {
        let symbols = &interface.file.symbols;
        let methods = symbols
            .bindings
            .iter()
            .filter(|binding| binding.scope == interface.id && binding.kind == BindingKind::Declaration);
        let has_library_base = !self.ancestry(implementor).library_types.is_empty();
        let implementor = Value::Defined(vec![implementor]);
        has_library_base
            || methods
                .into_iter()
                .all(|method| !self.members_of(&implementor, Wanted::any(symbols.name(method.name))).is_empty())
    }

    /// Whether a member of a library's type may be the target: as an implementation of it, or as an addition to it.
    fn may_be_behind(&self, receiver: &Value<'a>, from: &'a SourceFile, target: &Target<'a>) -> bool {
        let Value::Library(library) = receiver else { return false };
        let rules = from.symbols.rules();
        let is_derived = |owner: &ScopeRef<'a>| {
            self.ancestry(*owner).library_types.iter().any(|base| base.name == library.name && !base.name.is_empty())
        };
        // A method of an `impl` block without a trait belongs to the project's own type.
        let is_inherent = |binding: &BindingRef<'a>| {
            let scope = binding.scope().get();
            let is_plain_extension = scope.kind == ScopeKind::Extension && scope.bases.is_empty();
            !binding.get().kind.is_callable()
                || rules.modules == ModuleSystem::Rust && !is_member(*binding)
                || (is_plain_extension || scope.kind == ScopeKind::Extension && rules.modules == ModuleSystem::Rust)
                    && !self.owner_of(*binding).scopes().is_empty()
        };
        // Go's interfaces are implemented without naming them, but are named by a convention.
        let is_go_interface = rules.modules == ModuleSystem::Go
            && library.kind == LibraryKind::Instance
            && (library.name.ends_with("er") || library.name == "error");
        target.owners.iter().any(is_derived)
            || is_go_interface && target.has_member
            || rules.extends_library_types && !target.bindings.iter().all(is_inherent)
    }

    /// The type that `member` belongs to.
    fn owner_of(&self, member: BindingRef<'a>) -> Value<'a> {
        match member.get().owner {
            Some(owner) => self.evaluate(member.file.expression(owner)),
            None if member.scope().get().kind.has_members() => Value::Defined(vec![member.scope()]),
            None => Value::Null,
        }
    }
}

fn is_member(binding: BindingRef) -> bool {
    let is_local = matches!(binding.get().kind, BindingKind::Local | BindingKind::TypeParameter);
    !is_local && (binding.get().owner.is_some() || binding.scope().get().kind.has_members())
}

/// Whether the target is written in another language than `file`, so that only a binding between the two could tie them.
fn is_other_language(file: &SourceFile, target: &Target) -> bool {
    let is_same = |binding: &BindingRef| std::ptr::eq(binding.file.symbols.rules(), file.symbols.rules());
    !target.bindings.iter().all(is_same)
}

/// pytest passes a fixture to each test that has a parameter of its name.
fn may_be_fixture(binding: BindingRef, target: &Target) -> bool {
    let is_python_test =
        |file: &SourceFile| file.symbols.rules().modules == ModuleSystem::Python && file.id.contains("test");
    let is_parameter =
        binding.get().kind == BindingKind::Local && binding.get().offset < binding.scope().get().body_start;
    let is_decorated =
        |fixture: &BindingRef| fixture.get().lead < fixture.get().range.start && fixture.get().kind.is_callable();
    is_parameter
        && is_python_test(binding.file)
        && target.bindings.iter().any(|fixture| is_python_test(fixture.file) && is_decorated(fixture))
}

/// In C#, `Color.Red` may mean the type even where a property is declared as `Color Color`.
fn is_named_after_its_type(binding: BindingRef) -> bool {
    let symbols = &binding.file.symbols;
    let declared = binding.get().declared_type.or_else(|| symbols.scope(binding.get().body?).return_type);
    symbols.language == crate::code::Language::CSharp
        && declared.and_then(|id| symbols.last_name(id)) == Some(binding.name())
}
