//! Each fixture is a small project. `@@ id` starts a file, and each line that has the name ends in how it is tied.

use std::{collections::BTreeMap, path::Path};

use proptest::prelude::*;

use super::*;
use crate::{
    code::{self, Language},
    document::SymbolTable,
};

const MARKS: [(&str, Tie); 5] = [
    ("def", Tie::Definition),
    ("use", Tie::Use),
    ("maybe", Tie::Possible),
    ("other", Tie::Other),
    ("text", Tie::Mention),
];

struct Project(BTreeMap<String, (String, SymbolTable)>);

impl Project {
    fn of(fixture: &str) -> Self {
        let file = |part: &str| {
            let (id, marked) = part.split_once('\n').unwrap();
            let text: String = marked.lines().map(|line| format!("{}\n", line.split(" ←").next().unwrap())).collect();
            let outline = Language::of_file(Path::new(id), &text).and_then(|language| code::outline(language, &text));
            (id.to_owned(), (text, outline.unwrap_or_default().symbols))
        };
        Self(fixture.split("@@ ").skip(1).map(file).collect())
    }
}

impl Files for Project {
    fn symbols(&self, id: &str) -> Option<Symbols> {
        Symbols::decode(&self.0.get(id)?.1.encoded)
    }

    fn text(&self, id: &str) -> Option<String> {
        Some(self.0.get(id)?.0.clone())
    }

    fn has_file(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    fn has_folder(&self, id: &str) -> bool {
        self.0.keys().any(|file| file.starts_with(&format!("{id}/")))
    }

    fn has_key(&self, key: SymbolKey) -> bool {
        !self.with_key(key).is_empty()
    }

    fn with_key(&self, key: SymbolKey) -> Vec<String> {
        let key = key.to_string();
        let has = |id: &str, keys: &[String]| {
            keys.contains(&key) || SymbolKey::of_path(id).is_some_and(|own| own.to_string() == key)
        };
        self.0.iter().filter(|(id, (_, table))| has(id, &table.keys)).map(|(id, _)| id.clone()).collect()
    }

    fn named(&self, file_name: &str) -> Vec<String> {
        self.0.keys().filter(|id| id.rsplit('/').next() == Some(file_name)).cloned().collect()
    }
}

/// The fixture with the marks that the resolver gives it. The target is whatever is defined on a line marked `def`.
fn marked(name: &str, fixture: &str) -> String {
    let (project, arena) = (Project::of(fixture), Arena::new());
    let resolver = Resolver::new(&project, &arena);
    let mut lines = Vec::new();
    for part in fixture.split("@@ ").skip(1) {
        let (id, marked) = part.split_once('\n').unwrap();
        let mut start = 0;
        lines.push((None, 0..0, format!("@@ {id}"), false));
        for line in marked.lines() {
            let code = line.split(" ←").next().unwrap();
            lines.push((resolver.file(id), start..start + code.len(), code.to_owned(), line.ends_with("←def")));
            start += code.len() + 1;
        }
    }
    let definitions = lines.iter().filter(|line| line.3).flat_map(|(file, range, ..)| {
        let named = file.unwrap().symbols.definitions_named(name);
        named.filter(|defined| range.contains(&defined.offset())).map(|defined| (file.unwrap(), defined))
    });
    let target = resolver.target(definitions);
    let mark = |(file, range, code, _): &(Option<_>, std::ops::Range<usize>, String, bool)| {
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        let is_word = |&at: &usize| !code[..at].ends_with(is_letter) && !code[at + name.len()..].starts_with(is_letter);
        let words = code.match_indices(name).map(|(at, _)| at).filter(is_word);
        let tie = words.filter_map(|at| Some(resolver.tie((*file)?, (range.start + at) as u32, name, &target))).max();
        let mark = MARKS.iter().find(|(_, known)| Some(*known) == tie).map(|(mark, _)| format!(" ←{mark}"));
        format!("{code}{}\n", mark.unwrap_or_default())
    };
    lines.iter().map(mark).collect()
}

#[track_caller]
fn assert_ties(name: &str, fixture: &str) {
    let (expected, found) = (fixture.trim(), marked(name, fixture));
    let wrong: Vec<_> = expected.lines().zip(found.lines()).filter(|(expected, found)| expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

macro_rules! fixtures {
    ($($test:ident: $name:literal,)+) => {$(
        #[test]
        fn $test() {
            assert_ties($name, include_str!(concat!("fixtures/", stringify!($test), ".txt")));
        }
    )+};
}

fixtures! {
    c: "send",
    c_sharp: "Send",
    component: "send",
    cpp: "send",
    dart: "send",
    elixir: "send_it",
    go_functions: "Send",
    go_methods: "Send",
    java: "send",
    java_types: "Courier",
    javascript: "send",
    kotlin: "send",
    lua: "send",
    php: "send",
    python_fields: "limit",
    python_functions: "send",
    python_methods: "send",
    ruby: "post",
    rust_functions: "send",
    rust_methods: "send",
    scala: "send",
    shell: "send",
    swift: "send",
    typescript_functions: "send",
    typescript_methods: "send",
}

#[test]
fn a_chain_that_is_too_long_to_follow_is_possible() {
    let imports: String = (0..300).map(|n| format!("@@ m{n}.py\nfrom m{} import send\n", n + 1)).collect();
    let fixture = format!("{imports}@@ m300.py\ndef send(): pass ←def\n@@ calls.py\nx{}.send()\n", ".a()".repeat(5000));
    let found = marked("send", &fixture);
    assert!(found.contains("@@ m0.py\nfrom m1 import send ←maybe") && !found.contains("←other"));
}

#[test]
fn aliases_cannot_double_a_type_s_size_without_end() {
    let aliases: String =
        (0..40).map(|n| format!("type T{} = Map<T{n}, T{n}>\n(x: T{n}) => x.send()\n", n + 1)).collect();
    assert!(
        !marked("send", &format!("@@ a.ts\nclass T0 {{ send() {{}} }} ←def\n{}", aliases.replace("\n(", ";\n(")))
            .contains("T9) => x.send() ←use")
    );
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    /// Each module defines the name, or imports it from another, perhaps in a circle.
    #[test]
    fn imports_lead_where_a_plain_walk_does(sources in prop::collection::vec((prop::option::weighted(0.8, 0..6usize), any::<bool>()), 6)) {
        let origin = |start: usize| std::iter::successors(Some(start), |&at| sources[at].0).take(7).find(|&at| sources[at].0.is_none());
        let Some(wanted) = (0..6).find_map(origin) else { return Ok(()) };
        let file = |(number, &(source, is_glob)): (usize, &(Option<usize>, bool))| {
            let mark = match origin(number) {
                Some(found) => if found == wanted { "use" } else { "other" },
                None => "maybe",
            };
            let first = match source {
                None => format!("def send(): pass ←{}", if number == wanted { "def" } else { "other" }),
                Some(source) if is_glob => format!("from m{source} import *"),
                Some(source) => format!("from m{source} import send ←{mark}"),
            };
            format!("@@ m{number}.py\n{first}\nsend() ←{mark}\n")
        };
        assert_ties("send", &sources.iter().enumerate().map(file).collect::<String>());
    }
}
