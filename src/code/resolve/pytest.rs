//! pytest passes a fixture's value to each test or fixture that has a parameter of its name.

use super::{
    BindingRef, Resolver,
    ids::{ancestors, join},
};
use crate::code::{
    Language,
    symbols::{BindingKind, FILE_SCOPE},
};

impl<'a> Resolver<'a> {
    /// The fixture that `parameter` stands for: the nearest one in its class, its file or a `conftest.py` above it.
    pub(super) fn fixture_of(&self, parameter: BindingRef<'a>) -> Option<BindingRef<'a>> {
        let (file, function) = (parameter.file, parameter.scope());
        let is_parameter =
            parameter.get().kind == BindingKind::Local && parameter.get().offset < function.get().body_start;
        let own = function.binding().filter(|_| is_parameter && file.symbols.language == Language::Python)?;
        // The query makes a fixture a property, as it is called by being named.
        if !own.name().starts_with("test") && own.get().kind != BindingKind::Property {
            return None;
        }
        let around = file.symbols.scopes_from(own.get().scope).map(|id| file.scope(id));
        let conftests = ancestors(file.folder()).filter_map(|folder| self.file(&join(folder, "conftest.py")));
        let scopes = around.chain(conftests.map(|conftest| conftest.scope(FILE_SCOPE)));
        let mut named =
            scopes.flat_map(|scope| scope.bindings_named(parameter.name())).flat_map(|found| self.follow(found));
        named.find(|&found| found != own && found.get().kind == BindingKind::Property)
    }
}
