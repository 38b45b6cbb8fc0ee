//! The supported languages. Each is a grammar, a query, and a row of [`Rules`].

use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};

use super::rules::{self, Rules};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Language {
    C,
    Cpp,
    CSharp,
    Dart,
    Elixir,
    Go,
    Java,
    JavaScript,
    Kotlin,
    Lua,
    Php,
    Python,
    Ruby,
    Rust,
    Scala,
    Shell,
    Swift,
    Tsx,
    TypeScript,
    /// The scripts of a Vue or Svelte file.
    Component,
}

macro_rules! queries {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("queries/", $name, ".scm"))),+)
    };
}

impl Language {
    pub fn of_file(path: &Path, text: &str) -> Option<Self> {
        let Some(extension) = path.extension() else { return Self::of_script(text) };
        Some(match extension.to_str()?.to_lowercase().as_str() {
            "h" if has_cpp_marks(text) => Self::Cpp,
            "c" | "h" => Self::C,
            "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => Self::Cpp,
            "cs" => Self::CSharp,
            "dart" => Self::Dart,
            "ex" | "exs" => Self::Elixir,
            "go" => Self::Go,
            "java" => Self::Java,
            "js" | "mjs" | "cjs" | "jsx" => Self::JavaScript,
            "kt" | "kts" => Self::Kotlin,
            "lua" => Self::Lua,
            "php" => Self::Php,
            "py" | "pyi" => Self::Python,
            "rb" | "rake" => Self::Ruby,
            "rs" => Self::Rust,
            "scala" => Self::Scala,
            "sh" | "bash" => Self::Shell,
            "swift" => Self::Swift,
            "tsx" => Self::Tsx,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "vue" | "svelte" => Self::Component,
            _ => return None,
        })
    }

    /// The language that a `#!` line names.
    fn of_script(text: &str) -> Option<Self> {
        let mut words = text.strip_prefix("#!")?.lines().next()?.split(['/', ' ']);
        words.find_map(|word| match word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "sh" | "bash" => Some(Self::Shell),
            "python" => Some(Self::Python),
            "ruby" => Some(Self::Ruby),
            "node" => Some(Self::JavaScript),
            _ => None,
        })
    }

    pub(super) fn grammar(self) -> tree_sitter::Language {
        tree_sitter::Language::new(match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE,
            Self::Dart => tree_sitter_dart::LANGUAGE,
            Self::Elixir => tree_sitter_elixir::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Kotlin => tree_sitter_kotlin_ng::LANGUAGE,
            Self::Lua => tree_sitter_lua::LANGUAGE,
            Self::Php => tree_sitter_php::LANGUAGE_PHP,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Ruby => tree_sitter_ruby::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Scala => tree_sitter_scala::LANGUAGE,
            Self::Shell => tree_sitter_bash::LANGUAGE,
            Self::Swift => tree_sitter_swift::LANGUAGE,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript | Self::Component => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        })
    }

    /// The query that marks definitions, scopes and references. `queries/README.md` lists its captures.
    pub(super) fn query(self) -> &'static str {
        match self {
            Self::C => queries!("c"),
            Self::Cpp => queries!("c", "cpp"),
            Self::CSharp => queries!("c_sharp"),
            Self::Dart => queries!("dart"),
            Self::Elixir => queries!("elixir"),
            Self::Go => queries!("go"),
            Self::Java => queries!("java"),
            Self::JavaScript => queries!("ecmascript", "javascript", "jsx"),
            Self::Kotlin => queries!("kotlin"),
            Self::Lua => queries!("lua"),
            Self::Php => queries!("php"),
            Self::Python => queries!("python"),
            Self::Ruby => queries!("ruby"),
            Self::Rust => queries!("rust"),
            Self::Scala => queries!("scala"),
            Self::Shell => queries!("shell"),
            Self::Swift => queries!("swift"),
            Self::Tsx => queries!("ecmascript", "typescript", "jsx"),
            Self::TypeScript | Self::Component => queries!("ecmascript", "typescript"),
        }
    }

    pub(super) fn rules(self) -> &'static Rules {
        match self {
            Self::C => &rules::C,
            Self::Cpp => &rules::CPP,
            Self::CSharp => &rules::C_SHARP,
            Self::Dart => &rules::DART,
            Self::Elixir => &rules::ELIXIR,
            Self::Go => &rules::GO,
            Self::Java => &rules::JAVA,
            Self::JavaScript | Self::Tsx | Self::TypeScript | Self::Component => &rules::JAVASCRIPT,
            Self::Kotlin => &rules::KOTLIN,
            Self::Lua => &rules::LUA,
            Self::Php => &rules::PHP,
            Self::Python => &rules::PYTHON,
            Self::Ruby => &rules::RUBY,
            Self::Rust => &rules::RUST,
            Self::Scala => &rules::SCALA,
            Self::Shell => &rules::SHELL,
            Self::Swift => &rules::SWIFT,
        }
    }
}

fn has_cpp_marks(header: &str) -> bool {
    ["\nnamespace ", "\nclass ", "template <", "template<", "std::"].iter().any(|mark| header.contains(mark))
}
