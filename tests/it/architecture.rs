//! The map in `docs/architecture.md` is true: modules import only those below them, and no files form a circle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::{Item, UseTree, Visibility, visit::Visit};

/// A module's path from the crate's root.
type Module = Vec<String>;

#[derive(Default)]
struct SourceFile {
    /// Every path that it names, as written.
    paths: Vec<Vec<String>>,
    /// The paths that it only passes on.
    exports: Vec<Vec<String>>,
}

fn flatten(tree: &UseTree, prefix: &[String], paths: &mut Vec<Vec<String>>) {
    let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &with(&path.ident), paths),
        UseTree::Name(name) => paths.push(with(&name.ident)),
        UseTree::Rename(rename) => paths.push(with(&rename.ident)),
        UseTree::Glob(_) => paths.push(prefix.to_vec()),
        UseTree::Group(group) => {
            for item in &group.items {
                flatten(item, prefix, paths);
            }
        }
    }
}

impl Visit<'_> for SourceFile {
    fn visit_item(&mut self, item: &Item) {
        match item {
            // The only modules that are written in place are tests.
            Item::Mod(_) => {}
            Item::Use(import) if matches!(import.vis, Visibility::Inherited) => {
                flatten(&import.tree, &[], &mut self.paths)
            }
            Item::Use(export) => flatten(&export.tree, &[], &mut self.exports),
            other => syn::visit::visit_item(self, other),
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }
}

fn read_sources(folder: &Path, module: &Module, files: &mut BTreeMap<Module, SourceFile>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let own =
            if ["mod", "lib"].contains(&name) { module.clone() } else { [module, &[name.to_owned()][..]].concat() };
        if path.is_dir() {
            read_sources(&path, &own, files);
        } else if name != "main" && path.extension().is_some_and(|extension| extension == "rs") {
            files.entry(own).or_default().visit_file(&syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap());
        }
    }
}

/// The file that defines what `path` names in `from`, unless that is another crate's.
fn definer(files: &BTreeMap<Module, SourceFile>, from: &Module, path: &[String]) -> Option<Module> {
    let child = |module: &Module, name: &String| {
        Some([module, &[name.clone()][..]].concat()).filter(|child| files.contains_key(child))
    };
    if !["crate", "super", "self"].contains(&&*path[0]) && (path.len() == 1 || child(from, &path[0]).is_none()) {
        return None;
    }
    let mut module = from.clone();
    for name in path {
        match name.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ => match (child(&module, name), files[&module].exports.iter().find(|export| export.last() == Some(name)))
            {
                (Some(child), _) => module = child,
                (None, Some(export)) => return definer(files, &module, export),
                (None, None) => break,
            },
        }
    }
    Some(module)
}

fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let mut files = BTreeMap::new();
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Vec::new(), &mut files);
    let imports_of = |(module, file): (&Module, &SourceFile)| {
        let imported = file.paths.iter().filter_map(|path| definer(&files, module, path));
        (module.clone(), imported.filter(|other| other != module).collect())
    };
    files.iter().map(imports_of).collect()
}

#[test]
fn no_module_imports_one_above_it() {
    let page = include_str!("../../docs/architecture.md");
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
    let order: Vec<_> = rows.map(|(name, _)| name).collect();
    let level = |module: &Module| {
        order.iter().position(|name| *name == module[0]).unwrap_or_else(|| panic!("the map lacks {}", module[0]))
    };
    for (module, imported) in imports().iter().filter(|(module, _)| !module.is_empty()) {
        for other in imported {
            assert!(level(other) >= level(module), "{} imports {}", module.join("::"), other.join("::"));
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    assert!(left.values().map(BTreeSet::len).sum::<usize>() > left.len(), "imports were not found");
    // Whatever imports nothing that is left, or is imported by nothing that is left, is in no circle.
    while let Some(free) = left.keys().find(|module| {
        left[*module].iter().all(|other| !left.contains_key(other))
            || left.values().all(|imported| !imported.contains(*module))
    }) {
        left.remove(&free.clone());
    }
    assert_eq!(left.keys().map(|module| module.join("::")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_path_on_the_page_exists() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut paths = 0;
    for line in include_str!("../../docs/architecture.md").lines() {
        let quoted: Vec<_> = line.split('`').skip(1).step_by(2).collect();
        // In the map, a row's paths are below its module.
        let folder = if line.starts_with("| `") { sources.join(quoted[0]) } else { sources.clone() };
        for path in quoted.iter().filter(|path| path.ends_with(".rs") || path.ends_with('/') && **path != "src/") {
            assert!(folder.join(path).exists() || sources.join("..").join(path).exists(), "there is no {path}");
            paths += 1;
        }
    }
    assert!(paths > 50, "the paths were not found");
}
