//! Rust's crates and modules.

use crate::code::{
    resolve::{
        Resolver, ScopeRef, SourceFile,
        ids::{join, parent},
        values::{LibraryKind, Value},
    },
    symbols::{BindingKind, FILE_SCOPE, ScopeKind},
};

/// Modules are nested no deeper than this.
const MAX_NESTING: usize = 32;

impl<'a> Resolver<'a> {
    /// `self`, `super`, `crate`, or the module that `mod name;` declares.
    pub(super) fn rust_module(&self, file: &'a SourceFile, offset: u32, name: &str) -> Value<'a> {
        let scopes = file.symbols.scopes_at(offset).map(|id| file.scope(id));
        let modules: Vec<_> = scopes.filter(|scope| scope.get().kind == ScopeKind::Module).collect();
        match name {
            "self" => Value::Defined(vec![modules[0]]),
            "super" => self.rust_parent(modules[0]),
            "crate" => {
                let files = std::iter::successors(Some(file), |file| self.declaring_file(file)).take(MAX_NESTING);
                Value::Defined(files.last().map(|root| root.scope(FILE_SCOPE)).into_iter().collect())
            }
            _ => {
                let inline = modules.iter().rev().filter_map(|module| module.binding()).map(|binding| binding.name());
                let path = Vec::from_iter(inline.chain([name])).join("/");
                // The root of a test or an example keeps its modules beside it, as `mod.rs` does.
                let folders = [file.id.strip_suffix(".rs").unwrap_or_default(), file.folder()];
                let ids =
                    folders.map(|folder| [".rs", "/mod.rs"].map(|ending| join(folder, &format!("{path}{ending}"))));
                self.first_file(ids.concat()).unwrap_or(Value::Unknown)
            }
        }
    }

    pub(in crate::code::resolve) fn rust_parent(&self, module: ScopeRef<'a>) -> Value<'a> {
        let file = module.file;
        let mut around = file.symbols.scopes_from(module.id).skip(1).map(|id| file.scope(id));
        let parent = around.find(|scope| scope.get().kind == ScopeKind::Module);
        let parent = parent.or_else(|| Some(self.declaring_file(file)?.scope(FILE_SCOPE)));
        parent.map_or(Value::Unknown, |parent| Value::Defined(vec![parent]))
    }

    pub(in crate::code::resolve) fn rust_crate(&self, name: &str) -> Value<'a> {
        let crates = self.manifests.crates.get_or_init(|| {
            self.manifests_named("Cargo.toml").filter_map(|(folder, text)| library_of(&folder, &text)).collect()
        });
        match crates.iter().find(|(known, _)| known == name) {
            Some((_, root)) => self.first_file([root.clone()]).unwrap_or(Value::Unknown),
            None if crates.is_empty() && !["std", "core", "alloc"].contains(&name) => Value::Unknown,
            None => Value::library(name, LibraryKind::Module),
        }
    }

    /// The file that has `file` as a module. Of several, one that says so in plain sight, and not within a macro.
    fn declaring_file(&self, file: &SourceFile) -> Option<&'a SourceFile> {
        let path = file.id.strip_suffix("/mod.rs").or_else(|| file.id.strip_suffix(".rs"))?;
        let (folder, name) = (parent(path)?, path.rsplit('/').next()?);
        if ["lib", "main"].contains(&name) && !file.id.ends_with("/mod.rs") {
            return None;
        }
        let ids = [join(folder, "mod.rs"), format!("{folder}.rs"), join(folder, "lib.rs"), join(folder, "main.rs")];
        let files: Vec<_> = ids.iter().filter_map(|id| self.file(id)).collect();
        let declares =
            |file: &&SourceFile| file.bindings_named(name).any(|binding| binding.get().kind == BindingKind::Module);
        files.iter().copied().find(declares).or(files.first().copied())
    }
}

/// The name and the root file of the library that a manifest in `folder` describes.
fn library_of(folder: &str, manifest: &str) -> Option<(String, String)> {
    let manifest: toml_edit::DocumentMut = manifest.parse().ok()?;
    let setting = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
    let name = setting("lib", "name").or(setting("package", "name"))?.replace('-', "_");
    Some((name, join(folder, setting("lib", "path").unwrap_or("src/lib.rs"))))
}
