//! What the resolver concludes about names, expressions and types.

use super::handles::{BindingRef, ScopeRef};
use crate::{code::rules::Rules, support::text::is_among};

/// What a name refers to.
#[derive(Clone)]
pub enum Resolution<'a> {
    /// One binding, or several that the language does not tell apart by name, such as overloads.
    Bindings(Vec<BindingRef<'a>>),
    /// Something that no file binds: a library's item, a namespace, or a module that is a file.
    Unbound(Value<'a>),
    /// Something that is surely not a definition of the project's, but whose value may be anything.
    Foreign,
    /// No scope has the name.
    Missing,
    Unknown,
}

impl<'a> Resolution<'a> {
    pub fn into_bindings(self) -> Vec<BindingRef<'a>> {
        if let Self::Bindings(bindings) = self { bindings } else { Vec::new() }
    }
}

#[derive(Clone, PartialEq)]
pub enum Value<'a> {
    Unknown,
    Null,
    /// A function, type or module of the project. It has several scopes if it is overloaded or comes in parts.
    Defined(Vec<ScopeRef<'a>>),
    Instance(Vec<ScopeRef<'a>>),
    Library(Library<'a>),
    /// A dotted name, which files may or may not put anything in.
    Namespace(String),
    /// A Go package, or a Python package without an `__init__.py`.
    Folder(String),
}

/// Something that the project does not define.
#[derive(Clone, PartialEq)]
pub struct Library<'a> {
    /// The last name of its path. Empty for what is built into the syntax, such as an array.
    pub name: String,
    pub kind: LibraryKind,
    /// Instances of a generic type's arguments.
    pub arguments: Vec<Value<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LibraryKind {
    Module,
    /// A member of a module, which may be a type, a function or a variable.
    Item,
    Instance,
}

impl<'a> Value<'a> {
    pub fn library(name: &str, kind: LibraryKind) -> Self {
        Self::Library(Library { name: name.to_owned(), kind, arguments: Vec::new() })
    }

    pub fn scopes(&self) -> &[ScopeRef<'a>] {
        match self {
            Self::Defined(scopes) | Self::Instance(scopes) => scopes,
            _ => &[],
        }
    }

    /// The value with its type arguments unknown below `depth`.
    pub fn pruned(self, depth: usize) -> Self {
        let Self::Library(library) = self else { return self };
        let prune = |argument: Self| depth.checked_sub(1).map_or(Self::Unknown, |below| argument.pruned(below));
        Self::Library(Library { arguments: library.arguments.into_iter().map(prune).collect(), ..library })
    }

    pub fn known(self) -> Option<Self> {
        (self != Self::Unknown).then_some(self)
    }

    /// The one value that all of `values` are, unless they are null.
    pub fn agreed(values: impl IntoIterator<Item = Self>) -> Self {
        let mut values = values.into_iter().filter(|value| *value != Self::Null);
        let first = values.next().unwrap_or(Self::Null);
        if first != Self::Unknown && values.all(|value| value == first) { first } else { Self::Unknown }
    }
}

impl Library<'_> {
    pub fn is_builtin(&self, rules: &Rules) -> bool {
        self.name.is_empty() || is_among(&self.name, rules.builtins)
    }
}

/// A type and all of its supertypes.
#[derive(Default)]
pub struct Ancestry<'a> {
    /// The project's own types, in the order in which their members are looked for.
    pub types: Vec<ScopeRef<'a>>,
    pub library_types: Vec<Library<'a>>,
}
