//! Ties references to their definitions, across files.
//!
//! The resolver never guesses. Where it cannot tell what a name or a receiver is, the answer is `Unknown`, and so is
//! whatever depends on it.

mod evaluation;
mod handles;
mod ids;
mod members;
mod memo;
mod modules;
mod names;
mod overrides;
mod pytest;
mod target;
mod ties;
mod values;

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
};

use foldhash::HashMap;
use typed_arena::Arena;

pub use self::{handles::SourceFile, target::Target, ties::Tie};
use self::{
    handles::{BindingRef, ExpressionRef, ScopeRef},
    memo::{Memo, Questions},
    values::{Ancestry, Resolution, Value},
};
use super::{SymbolKey, Symbols};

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

/// What the project's manifests say. Each kind is read when it is first needed.
#[derive(Default)]
struct Manifests {
    /// The folder and the module path of each `go.mod`.
    go_modules: OnceCell<Vec<(String, String)>>,
    /// The name and the root file of each library crate.
    crates: OnceCell<Vec<(String, String)>>,
    packages: OnceCell<Vec<Package>>,
}

/// A `package.json`.
struct Package {
    folder: String,
    manifest: serde_json::Value,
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

#[cfg(test)]
mod tests;
