//! Python's modules and packages.

use crate::code::{
    SymbolKey, module_path,
    resolve::{
        Resolution, Resolver,
        ids::{ancestors, join, parent},
        values::{LibraryKind, Value},
    },
};

impl<'a> Resolver<'a> {
    pub(super) fn python_module(&self, from: &str, name: &str) -> Value<'a> {
        let dotted = name.trim_start_matches('.');
        let path = dotted.replace('.', "/");
        if let Some(levels_up) = (name.len() - dotted.len()).checked_sub(1) {
            let package = ancestors(from).nth(levels_up);
            return package.and_then(|package| self.python_module_at(&join(package, &path))).unwrap_or(Value::Unknown);
        }
        // What is on the import path is not written down. It is usually a folder above the importer, or its `src`.
        let near = ancestors(from).flat_map(|folder| ["", "src", "lib"].map(|below| join(folder, below)));
        let mut near = near.filter(|root| !self.is_python_package(root));
        if let Some(module) = near.find_map(|root| self.python_module_at(&join(&root, &path))) {
            return module;
        }
        let top = path.split('/').next().unwrap_or_default();
        let ids = self.ids_with_key(SymbolKey::Module(top));
        let roots = ids.iter().filter(|id| id.ends_with(".py")).filter_map(|id| parent(module_path(id)));
        let roots: Vec<_> = roots.filter(|root| !self.is_python_package(root) || root.is_empty()).collect();
        match roots[..] {
            // The top folder may itself be the package.
            [] if self.is_python_package("") => Value::Unknown,
            [] => Value::library(dotted.rsplit('.').next().unwrap_or_default(), LibraryKind::Module),
            [only] => self.python_module_at(&join(only, &path)).unwrap_or(Value::Unknown),
            _ => Value::Unknown,
        }
    }

    pub(in crate::code::resolve) fn python_submodule(&self, package: &str, name: &str) -> Resolution<'a> {
        self.python_module_at(&join(package, name)).map_or(Resolution::Unknown, Resolution::Unbound)
    }

    fn python_module_at(&self, path: &str) -> Option<Value<'a>> {
        let ids = [join(path, "__init__.py"), format!("{path}.py"), format!("{path}.pyi"), join(path, "__init__.pyi")];
        self.first_file(ids).or_else(|| self.files.has_folder(path).then(|| Value::Folder(path.to_owned())))
    }

    fn is_python_package(&self, folder: &str) -> bool {
        self.files.has_file(&join(folder, "__init__.py"))
    }
}
