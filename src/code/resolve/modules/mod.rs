//! Finds the file or folder that an import names. A module that is neither found nor known to be a library's is unknown.

mod javascript;
mod python;
mod rust;

use super::{
    Resolver, SourceFile,
    ids::{ancestors, join, parent},
    values::{LibraryKind, Value},
};
use crate::code::{
    rules::ModuleSystem,
    symbols::{FILE_SCOPE, Identifier},
};

impl<'a> Resolver<'a> {
    pub(super) fn module(&self, file: &'a SourceFile, written: Identifier) -> Value<'a> {
        let name = file.symbols.name(written.name);
        let folder = file.folder();
        let find = match file.symbols.rules().modules {
            ModuleSystem::None => return Value::Unknown,
            ModuleSystem::Rust => return self.rust_module(file, written.offset, name),
            ModuleSystem::JavaScript if ["exports", "module.exports"].contains(&name) => {
                return Value::Defined(vec![file.scope(FILE_SCOPE)]);
            }
            ModuleSystem::Dart => Self::dart_library,
            ModuleSystem::Go => Self::go_package,
            ModuleSystem::JavaScript => Self::javascript_module,
            ModuleSystem::Lua => Self::lua_module,
            ModuleSystem::Python => Self::python_module,
        };
        self.questions.ask(&self.modules, (folder, name), Value::Unknown, || find(self, folder, name))
    }

    /// The module of the first of `ids` that is a file.
    fn first_file(&self, ids: impl IntoIterator<Item = String>) -> Option<Value<'a>> {
        let id = ids.into_iter().find(|id| self.files.has_file(id))?;
        Some(self.file(&id).map_or(Value::Unknown, |file| Value::Defined(vec![file.scope(FILE_SCOPE)])))
    }

    /// The folder and the text of each file called `file_name`.
    fn manifests_named(&self, file_name: &str) -> impl Iterator<Item = (String, String)> {
        let read = |id: String| Some((parent(&id).unwrap_or_default().to_owned(), self.files.text(&id)?));
        self.files.named(file_name).into_iter().filter_map(read)
    }

    fn go_package(&self, _: &str, path: &str) -> Value<'a> {
        let modules = self.manifests.go_modules.get_or_init(|| {
            let module_path = |text: &str| {
                let declared = text.lines().find_map(|line| line.trim().strip_prefix("module "))?;
                Some(declared.split_whitespace().next()?.trim_matches('"').to_owned())
            };
            self.manifests_named("go.mod").filter_map(|(folder, text)| Some((folder, module_path(&text)?))).collect()
        });
        let below = |module: &str| path.strip_prefix(module).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let own = modules
            .iter()
            .filter_map(|(folder, module)| Some((folder, below(module)?)))
            .min_by_key(|(_, rest)| rest.len());
        let is_standard = !path.split('/').next().unwrap_or_default().contains('.');
        match own {
            Some((folder, rest)) => Value::Folder(join(folder, rest)),
            None if modules.is_empty() && !is_standard => Value::Unknown,
            None => Value::library(path, LibraryKind::Module),
        }
    }

    fn lua_module(&self, from: &str, name: &str) -> Value<'a> {
        let path = name.replace('.', "/");
        let roots = ancestors(from).flat_map(|folder| ["", "lua", "src", "lib"].map(|below| join(folder, below)));
        let ids = roots.flat_map(|root| [".lua", "/init.lua"].map(|ending| join(&root, &format!("{path}{ending}"))));
        self.first_file(ids).unwrap_or(Value::Unknown)
    }

    fn dart_library(&self, from: &str, uri: &str) -> Value<'a> {
        let Some((package, path)) = uri.strip_prefix("package:").and_then(|rest| rest.split_once('/')) else {
            return self.first_file([join(from, uri)]).unwrap_or(Value::Unknown);
        };
        let is_it =
            |text: &str| text.lines().any(|line| line.strip_prefix("name:").is_some_and(|name| name.trim() == package));
        let folders = self.manifests_named("pubspec.yaml").filter(|(_, text)| is_it(text));
        self.first_file(folders.map(|(folder, _)| join(&folder, &format!("lib/{path}")))).unwrap_or(Value::Unknown)
    }
}
