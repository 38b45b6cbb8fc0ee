//! The modules of JavaScript and TypeScript: relative paths, the aliases in `tsconfig.json`, and workspace packages.

use serde_json::Value as Json;

use crate::{
    code::resolve::{
        Package, Resolver,
        ids::{ancestors, join, parent},
        values::{LibraryKind, Value},
    },
    support::text::is_among,
};

const EXTENSIONS: [&str; 11] = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs", "d.ts", "vue", "svelte"];
const NODE_MODULES: &str = "assert buffer child_process crypto events fs http https net os path stream url util zlib";
/// How many `tsconfig.json` files may extend each other.
const MAX_EXTENDED: usize = 5;

impl<'a> Resolver<'a> {
    pub(super) fn javascript_module(&self, from: &str, specifier: &str) -> Value<'a> {
        if specifier.starts_with('.') {
            let path = join(from, specifier);
            let package = || self.packages().iter().find(|package| package.folder == path);
            return self.script_at(&path).or_else(|| self.entry_of(package()?, "")).unwrap_or(Value::Unknown);
        }
        let name_parts = if specifier.starts_with('@') { 2 } else { 1 };
        let name_len = specifier.match_indices('/').nth(name_parts - 1).map_or(specifier.len(), |(at, _)| at);
        let (name, below) = specifier.split_at(name_len);
        if let Some(module) = self.aliased(from, specifier).into_iter().find_map(|path| self.script_at(&path)) {
            return module;
        }
        if let Some(own) = self.packages().iter().find(|package| package.manifest["name"] == name) {
            return self.entry_of(own, below).unwrap_or(Value::Unknown);
        }
        let is_dependency = self.packages().iter().any(|package| {
            let lists = ["dependencies", "devDependencies", "peerDependencies"];
            lists.iter().any(|list| package.manifest[list].get(name).is_some())
        });
        // Any other name may be a bundler's alias for a folder of the project.
        if is_dependency || name.starts_with("node:") || is_among(name, NODE_MODULES) {
            Value::library(name, LibraryKind::Module)
        } else {
            Value::Unknown
        }
    }

    fn packages(&self) -> &[Package] {
        self.manifests.packages.get_or_init(|| {
            let parse = |(folder, text): (String, String)| Some(Package { folder, manifest: parse_json(&text)? });
            self.manifests_named("package.json").filter_map(parse).collect()
        })
    }

    /// The source of `path`, which may lack its extension, have that of the compiled file, or be a folder.
    fn script_at(&self, path: &str) -> Option<Value<'a>> {
        let compiled = [".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|ending| path.strip_suffix(ending));
        let stems = [compiled.unwrap_or(path).to_owned(), join(path, "index")];
        let ids = stems.into_iter().flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
        self.first_file([path.to_owned()].into_iter().chain(ids))
    }

    /// The source of a workspace package, or of the path `below` it. Its manifest may name only files that a build makes.
    fn entry_of(&self, Package { folder, manifest }: &Package, below: &str) -> Option<Value<'a>> {
        let mut paths = Vec::new();
        let exports = &manifest["exports"];
        strings_in(
            exports.get(format!(".{below}")).unwrap_or(if below.is_empty() { exports } else { &Json::Null }),
            &mut paths,
        );
        if below.is_empty() {
            paths.extend(["source", "module", "main"].iter().filter_map(|key| manifest[key].as_str()));
        }
        let by_convention = [format!("src{below}"), format!(".{below}")];
        paths
            .into_iter()
            .chain(by_convention.iter().map(String::as_str))
            .find_map(|path| self.script_at(&join(folder, path)))
    }

    /// The paths that the nearest `tsconfig.json` or `jsconfig.json` gives `specifier`.
    fn aliased(&self, from: &str, specifier: &str) -> Vec<String> {
        let read = |id: String| Some((parse_json(&self.files.text(&id)?)?, id));
        let mut ids =
            ancestors(from).flat_map(|folder| ["tsconfig.json", "jsconfig.json"].map(|name| join(folder, name)));
        let extended = |(config, id): &(Json, String)| {
            let path = join(parent(id)?, config["extends"].as_str()?);
            read(if path.ends_with(".json") { path } else { path + ".json" })
        };
        let mut paths = Vec::new();
        for (config, id) in std::iter::successors(ids.find_map(read), extended).take(MAX_EXTENDED) {
            let options = &config["compilerOptions"];
            let base = join(parent(&id).unwrap_or_default(), options["baseUrl"].as_str().unwrap_or_default());
            for (pattern, targets) in options["paths"].as_object().into_iter().flatten() {
                let matched = match pattern.split_once('*') {
                    Some((start, end)) => specifier.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)),
                    None => (pattern == specifier).then_some(""),
                };
                let targets = targets.as_array().into_iter().flatten().filter_map(Json::as_str);
                paths.extend(targets.filter_map(|target| Some(join(&base, &target.replace('*', matched?)))));
            }
            paths.extend(options.get("baseUrl").map(|_| join(&base, specifier)));
        }
        paths
    }
}

fn parse_json(text: &str) -> Option<Json> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
}

/// Collects the paths of an entry of `exports`, whatever its conditions.
fn strings_in<'a>(entry: &'a Json, found: &mut Vec<&'a str>) {
    match entry {
        Json::String(path) => found.push(path),
        Json::Object(conditions) => {
            conditions.iter().filter(|(key, _)| !key.starts_with('.')).for_each(|(_, inner)| strings_in(inner, found));
        }
        _ => {}
    }
}
