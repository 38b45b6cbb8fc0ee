//! Decides how an occurrence of a name is tied to the definitions that somebody asks about.

use super::{BindingRef, ExpressionRef, Resolution, Resolver, SourceFile, Target, names::Wanted, values::Value};
use crate::code::{
    Language,
    rules::{BareMembers, ModuleSystem},
    symbols::{BindingKind, Expected, Expression, ScopeKind},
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

impl<'a> Resolver<'a> {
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
            // `{ name }` is a key as well as a reference.
            (Some(binding), Some((reference, _)))
                if binding.get().kind.forwards() && self.overrides(binding, target) =>
            {
                self.tie_of_reference(file.expression(reference), target).max(Tie::Possible)
            }
            // A shell script's commands and arguments are only words to a definition in another language.
            _ if symbols.language == Language::Shell && is_other_language(file, target) => Tie::Mention,
            (_, Some((reference, _))) => self.tie_of_reference(file.expression(reference), target),
            _ if symbols.is_comment_at(offset) || symbols.is_string_at(offset) => Tie::Mention,
            _ => Tie::Possible,
        }
    }

    /// The tie of a place that binds the name, but is none of the target's definitions.
    fn tie_of_binding(&self, binding: BindingRef<'a>, target: &Target<'a>) -> Tie {
        let kind = binding.get().kind;
        let is_prototype = kind == BindingKind::Declaration && binding.get().is_visible_outside && !binding.is_member();
        if kind == BindingKind::Constructor {
            self.tie_of_bindings(binding.scope().binding().as_slice(), target)
        } else if kind.forwards() || target.known.contains(&binding) {
            self.tie_of_bindings(&self.follow(binding), target)
        } else if let Some(fixture) = self.fixture_of(binding) {
            self.tie_of_bindings(&[fixture], target)
        } else if is_prototype {
            let mut same = self.shared_with(binding.scope(), Wanted::any(binding.name()));
            same.retain(|other| other.get().kind != BindingKind::Declaration);
            self.tie_of_bindings(&same, target)
        } else if self.is_overridden_by(binding, target) || self.overrides(binding, target) {
            Tie::Possible
        } else {
            Tie::Other
        }
    }

    fn tie_of_reference(&self, reference: ExpressionRef<'a>, target: &Target<'a>) -> Tie {
        let is_possible = match self.resolve(reference) {
            Resolution::Bindings(bindings) => match self.tie_of_bindings(&bindings, target) {
                Tie::Other => {
                    target.has_member
                        && bindings.iter().any(|binding| binding.is_member())
                        && may_have_other_self(reference)
                }
                tie => return tie,
            },
            Resolution::Unbound(value) => self.may_lead_back(reference, &value, target),
            Resolution::Foreign => self.may_lead_back(reference, &Value::Unknown, target),
            Resolution::Missing | Resolution::Unknown => self.may_name(reference, target),
        };
        if is_possible { Tie::Possible } else { Tie::Other }
    }

    /// Whether a reference to something that the project does not define may reach the target all the same.
    fn may_lead_back(&self, reference: ExpressionRef<'a>, value: &Value<'a>, target: &Target<'a>) -> bool {
        let file = reference.file;
        let rules = file.symbols.rules();
        match (value, reference.get()) {
            (Value::Namespace(_), _) => !rules.has_exact_namespaces || is_other_language(file, target),
            (_, &Expression::Member(receiver, _)) => match self.evaluate(file.expression(receiver)) {
                Value::Library(library) => self.may_be_behind(&library, rules, target),
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether a reference that could not be resolved has a form that could name the target.
    fn may_name(&self, reference: ExpressionRef<'a>, target: &Target<'a>) -> bool {
        let file = reference.file;
        let rules = file.symbols.rules();
        match *reference.get() {
            // The key of a Go map or in a Rust macro looks like a field's.
            Expression::Label(..) => {
                let has_constant = target.bindings.iter().any(|binding| binding.get().kind == BindingKind::Constant);
                target.has_field || has_constant && matches!(rules.modules, ModuleSystem::Go | ModuleSystem::Rust)
            }
            _ if is_other_language(file, target) => true,
            Expression::Member(receiver, member) => {
                let is_go_value = rules.modules == ModuleSystem::Go
                    && !matches!(self.resolve(file.expression(receiver)), Resolution::Missing);
                let is_of_value = is_go_value || matches!(member.expected, Expected::Field | Expected::Method);
                target.has_member || rules.modules_are_values || !is_of_value
            }
            _ => target.has_non_member || rules.bare_members == BareMembers::InMethods,
        }
    }

    fn tie_of_bindings(&self, bindings: &[BindingRef<'a>], target: &Target<'a>) -> Tie {
        let (wanted, others): (Vec<BindingRef>, Vec<_>) =
            bindings.iter().partition(|binding| target.known.contains(binding));
        if wanted.is_empty() {
            let is_possible = others.into_iter().any(|other| self.may_stand_for(other, target));
            return if is_possible { Tie::Possible } else { Tie::Other };
        }
        let is_declaration = |binding: &BindingRef| binding.get().kind == BindingKind::Declaration;
        // These are no rivals of a definition: its prototype, the module that is named after it, and a namesake in its own scope.
        let is_same_symbol = |other: &BindingRef<'a>| {
            let is_beside =
                wanted.iter().any(|own| own.scope() == other.scope() && own.get().owner == other.get().owner);
            is_declaration(other)
                || other.get().kind == BindingKind::Module
                || is_beside && !other.get().kind.forwards()
        };
        if wanted.iter().any(is_declaration) || others.iter().all(is_same_symbol) { Tie::Use } else { Tie::Possible }
    }

    /// Whether a reference to `binding`, which is not the target, may still concern it.
    fn may_stand_for(&self, binding: BindingRef<'a>, target: &Target<'a>) -> bool {
        let rules = binding.file.symbols.rules();
        if binding.get().kind.forwards() {
            return match self.value_of(&[binding]) {
                Value::Unknown => target.has_non_member || rules.shared_namespace.is_some(),
                Value::Namespace(_) => !rules.has_exact_namespaces,
                Value::Defined(scopes) => {
                    scopes.iter().filter_map(|scope| scope.binding()).any(|found| target.known.contains(&found))
                }
                _ => false,
            };
        }
        self.is_overridden_by(binding, target)
            || binding.get().kind.is_data() && self.overrides(binding, target)
            || is_named_after_its_type(binding)
            || !target.has_field && self.is_copy_of(binding, target)
    }

    /// Whether a variable takes its name and its value from a member that may be the target, as in `const { send } = post`.
    fn is_copy_of(&self, variable: BindingRef<'a>, target: &Target<'a>) -> bool {
        let symbols = &variable.file.symbols;
        let copied =
            symbols.reference_at(variable.get().offset).map(|(reference, _)| reference).or(variable.get().value);
        let copied = copied
            .filter(|&copied| variable.get().kind.is_data() && symbols.last_name(copied) == Some(variable.name()));
        let Some(copied) = copied.map(|copied| variable.file.expression(copied)) else { return false };
        match self.resolve(copied) {
            _ if variable.is_member() || !matches!(copied.get(), Expression::Member(..)) => false,
            Resolution::Bindings(found) => found.iter().any(|found| target.known.contains(found)),
            Resolution::Unknown => self.may_name(copied, target),
            _ => false,
        }
    }
}

/// Whether the target is written in another language than `file`, so that only a binding between the two could tie them.
fn is_other_language(file: &SourceFile, target: &Target) -> bool {
    let is_same = |binding: &BindingRef| std::ptr::eq(binding.file.symbols.rules(), file.symbols.rules());
    !target.bindings.iter().all(is_same)
}

/// Whether a bare member is in a block that may run on another object, as with Kotlin's `apply` or Ruby's `instance_eval`.
fn may_have_other_self(reference: ExpressionRef) -> bool {
    let symbols = &reference.file.symbols;
    let offset = match *reference.get() {
        Expression::Name(identifier) => identifier.offset,
        Expression::Member(receiver, _) if let Expression::This(offset) = *symbols.expression(receiver) => offset,
        _ => return false,
    };
    matches!(symbols.language, Language::Kotlin | Language::Ruby)
        && symbols.scopes_at(offset).any(|scope| symbols.scope(scope).kind == ScopeKind::Closure)
}

/// In C#, `Color.Red` may mean the type even where a property is declared as `Color Color`.
fn is_named_after_its_type(binding: BindingRef) -> bool {
    let symbols = &binding.file.symbols;
    let declared = binding.get().declared_type.or_else(|| symbols.scope(binding.get().body?).return_type);
    symbols.language == Language::CSharp && declared.and_then(|id| symbols.last_name(id)) == Some(binding.name())
}
