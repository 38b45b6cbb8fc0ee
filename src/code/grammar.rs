//! The supported languages, and which tree-sitter node kinds are definitions in each.

use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
    C,
    Cpp,
    CSharp,
    Ruby,
    Php,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Type,
    Function,
    /// A binding. It defines a function or class if its value is one, and otherwise may be a non-local constant.
    Variable,
    /// A block such as `impl`, which names the owner of its members but does not define that owner.
    Scope,
    /// Declares a name that is defined elsewhere.
    Declaration,
    /// An anonymous function. The variables inside it are local.
    Closure,
}

impl Language {
    pub fn of_file(path: &Path, text: &str) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "rs" => Self::Rust,
            "py" | "pyi" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            "java" => Self::Java,
            "h" if ["\nnamespace ", "\nclass ", "template <", "template<", "std::"]
                .iter()
                .any(|mark| text.contains(mark)) =>
            {
                Self::Cpp
            }
            "c" | "h" => Self::C,
            "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => Self::Cpp,
            "cs" => Self::CSharp,
            "rb" | "rake" => Self::Ruby,
            "php" => Self::Php,
            _ => return None,
        })
    }

    pub(super) fn grammar(self) -> tree_sitter::Language {
        tree_sitter::Language::new(match self {
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE,
            Self::Ruby => tree_sitter_ruby::LANGUAGE,
            Self::Php => tree_sitter_php::LANGUAGE_PHP,
        })
    }

    /// Classifies a node kind. The grammars' `tags.scm` queries omit constants, and are slower to compile than a parse.
    pub(super) fn construct(self, node_kind: &str) -> Option<Construct> {
        use Construct::*;
        Some(match self {
            Self::Rust => match node_kind {
                "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item" => Type,
                "function_item" | "macro_definition" => Function,
                "const_item" | "static_item" => Variable,
                "impl_item" | "mod_item" => Scope,
                "function_signature_item" | "enum_variant" => Declaration,
                _ => return None,
            },
            Self::Python => match node_kind {
                "class_definition" | "type_alias_statement" => Type,
                "function_definition" => Function,
                "assignment" => Variable,
                _ => return None,
            },
            Self::JavaScript | Self::TypeScript | Self::Tsx => match node_kind {
                "class_declaration"
                | "abstract_class_declaration"
                | "interface_declaration"
                | "enum_declaration"
                | "type_alias_declaration"
                | "class" => Type,
                "function_declaration" | "generator_function_declaration" | "method_definition" => Function,
                "variable_declarator"
                | "assignment_expression"
                | "pair"
                | "field_definition"
                | "public_field_definition" => Variable,
                "function_signature" | "abstract_method_signature" | "method_signature" => Declaration,
                "function_expression" | "arrow_function" | "generator_function" => Closure,
                _ => return None,
            },
            Self::Go => match node_kind {
                "type_spec" | "type_alias" => Type,
                "function_declaration" | "method_declaration" => Function,
                "const_spec" | "var_spec" => Variable,
                "method_elem" => Declaration,
                "func_literal" => Closure,
                _ => return None,
            },
            Self::Java | Self::CSharp => match node_kind {
                "class_declaration"
                | "interface_declaration"
                | "enum_declaration"
                | "record_declaration"
                | "annotation_type_declaration"
                | "struct_declaration"
                | "delegate_declaration" => Type,
                "method_declaration"
                | "constructor_declaration"
                | "property_declaration"
                | "local_function_statement" => Function,
                "field_declaration" | "constant_declaration" => Variable,
                "enum_constant" | "enum_member_declaration" => Declaration,
                _ => return None,
            },
            Self::C | Self::Cpp => match node_kind {
                "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" | "type_definition"
                | "alias_declaration" | "concept_definition" => Type,
                "function_definition" | "preproc_function_def" => Function,
                "preproc_def" | "declaration" | "field_declaration" | "enumerator" => Variable,
                "lambda_expression" => Closure,
                _ => return None,
            },
            Self::Ruby => match node_kind {
                "class" => Type,
                "module" => Declaration,
                "method" | "singleton_method" => Function,
                "assignment" => Variable,
                _ => return None,
            },
            Self::Php => match node_kind {
                "class_declaration" | "interface_declaration" | "trait_declaration" | "enum_declaration" => Type,
                "function_definition" | "method_declaration" => Function,
                "const_element" => Variable,
                _ => return None,
            },
        })
    }
}
