//! Ties references to their definitions, across files.
//!
//! The resolver never guesses. Where it cannot tell what a name or a receiver is, the answer is `Unknown`, and so is
//! whatever depends on it.

mod members;
mod memo;
mod modules;
mod names;
mod ties;
mod values;

use std::{cell::RefCell, hash::Hash, rc::Rc};

use foldhash::HashMap;
use typed_arena::Arena;

pub use self::ties::{Target, Tie};
use self::{
    members::Ancestry,
    memo::{Memo, Questions},
    modules::Manifests,
    values::Value,
};
use super::{
    Defined, SymbolKey, Symbols,
    symbols::{Binding, BindingId, Expression, ExpressionId, Scope, ScopeId},
};

/// The files of a project, by their ids.
pub trait Files {
    fn symbols(&self, id: &str) -> Option<Symbols>;
    fn text(&self, id: &str) -> Option<String>;
    fn has_file(&self, id: &str) -> bool;
    fn has_folder(&self, id: &str) -> bool;
    fn has_key(&self, key: SymbolKey) -> bool;
    fn with_key(&self, key: SymbolKey) -> Vec<String>;
    /// The ids of the files that have this name, in any folder.
    fn named(&self, file_name: &str) -> Vec<String>;
}

pub struct SourceFile {
    pub id: String,
    pub symbols: Symbols,
}

/// A binding, scope or expression of a file. `Kind` says which.
struct InFile<'a, Kind> {
    file: &'a SourceFile,
    id: u32,
    kind: std::marker::PhantomData<Kind>,
}

type BindingRef<'a> = InFile<'a, Binding>;
type ScopeRef<'a> = InFile<'a, Scope>;
type ExpressionRef<'a> = InFile<'a, Expression>;

/// What a name refers to.
#[derive(Clone)]
enum Resolution<'a> {
    /// One binding, or several that the language does not tell apart by name, such as overloads.
    Bindings(Vec<BindingRef<'a>>),
    /// Something that no file binds: a library's item, a namespace, or a module that is a file.
    Unbound(Value<'a>),
    /// No scope has the name.
    Missing,
    Unknown,
}

/// Answers questions about one version of a project, and remembers its answers.
pub struct Resolver<'a> {
    files: &'a dyn Files,
    arena: &'a Arena<SourceFile>,
    loaded: RefCell<HashMap<String, Option<&'a SourceFile>>>,
    keyed: RefCell<HashMap<String, Rc<[String]>>>,
    /// By the importing file's folder and the module's name.
    modules: Memo<(&'a str, &'a str), Value<'a>>,
    manifests: Manifests,
    resolutions: Memo<ExpressionRef<'a>, Resolution<'a>>,
    values: Memo<ExpressionRef<'a>, Value<'a>>,
    ancestries: Memo<ScopeRef<'a>, Rc<Ancestry<'a>>>,
    questions: Questions,
}

impl<'a> Resolver<'a> {
    /// `arena` keeps the files that the resolver loads.
    pub fn new(files: &'a dyn Files, arena: &'a Arena<SourceFile>) -> Self {
        Self {
            files,
            arena,
            loaded: RefCell::default(),
            keyed: RefCell::default(),
            modules: Memo::default(),
            manifests: Manifests::default(),
            resolutions: Memo::default(),
            values: Memo::default(),
            ancestries: Memo::default(),
            questions: Questions::default(),
        }
    }

    /// The file `id`, if it was parsed.
    pub fn file(&self, id: &str) -> Option<&'a SourceFile> {
        if let Some(&known) = self.loaded.borrow().get(id) {
            return known;
        }
        let file = self.files.symbols(id).map(|symbols| &*self.arena.alloc(SourceFile { id: id.to_owned(), symbols }));
        self.loaded.borrow_mut().insert(id.to_owned(), file);
        file
    }

    fn ids_with_key(&self, key: SymbolKey) -> Rc<[String]> {
        self.keyed.borrow_mut().entry(key.to_string()).or_insert_with(|| self.files.with_key(key).into()).clone()
    }
}

impl SourceFile {
    fn binding(&self, id: BindingId) -> BindingRef<'_> {
        InFile::new(self, id)
    }

    fn scope(&self, id: ScopeId) -> ScopeRef<'_> {
        InFile::new(self, id)
    }

    fn expression(&self, id: ExpressionId) -> ExpressionRef<'_> {
        InFile::new(self, id)
    }

    fn bindings_named(&self, name: &str) -> impl Iterator<Item = BindingRef<'_>> + use<'_> {
        self.symbols.bindings_named(name).iter().map(|&id| self.binding(id))
    }

    fn folder(&self) -> &str {
        modules::parent(&self.id).unwrap_or_default()
    }
}

impl<'a, Kind> InFile<'a, Kind> {
    fn new(file: &'a SourceFile, id: u32) -> Self {
        Self { file, id, kind: std::marker::PhantomData }
    }
}

impl<'a> BindingRef<'a> {
    fn get(self) -> &'a Binding {
        self.file.symbols.binding(self.id)
    }

    fn name(self) -> &'a str {
        self.file.symbols.name(self.get().name)
    }

    fn scope(self) -> ScopeRef<'a> {
        self.file.scope(self.get().scope)
    }

    fn defined(self) -> Defined<'a> {
        Defined { symbols: &self.file.symbols, id: self.id }
    }
}

impl<'a> ScopeRef<'a> {
    fn get(self) -> &'a Scope {
        self.file.symbols.scope(self.id)
    }

    fn parent(self) -> Option<Self> {
        self.get().parent.map(|id| self.file.scope(id))
    }

    fn binding(self) -> Option<BindingRef<'a>> {
        self.get().binding.map(|id| self.file.binding(id))
    }

    /// The scope's bindings of `name`, apart from members of other types that are written in it.
    fn bindings_named(self, name: &str) -> impl Iterator<Item = BindingRef<'a>> + use<'a> {
        self.file.bindings_named(name).filter(move |binding| {
            let Binding { scope, owner, kind, .. } = binding.get();
            *scope == self.id && owner.is_none() && kind.is_nameable()
        })
    }
}

impl<'a> ExpressionRef<'a> {
    fn get(self) -> &'a Expression {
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
