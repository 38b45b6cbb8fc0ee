//! Understands source code. One parse gives a file's outline and its [`Symbols`], and a [`Resolver`] ties the references
//! in those to their definitions.

mod definitions;
mod extract;
mod keys;
mod language;
mod opening;
mod preprocess;
mod resolve;
mod rules;
mod sections;
mod symbols;

use tree_sitter::{ParseOptions, Parser};

pub use self::{
    definitions::Defined,
    keys::{SymbolKey, module_path},
    language::Language,
    resolve::{Files, Resolver, SourceFile, Target, Tie},
    symbols::{BindingKind, Symbols},
};
use crate::document::{Outline, Role, SymbolTable, is_minified};

/// No person writes a file this long, and parsing one takes a hundred times its size in memory.
const MAX_BYTES: usize = 1 << 20;
/// The lower limit for generated and vendored code, which is often most of a repository's bytes and ranks last.
const MAX_BULK_BYTES: usize = 32 << 10;

pub fn is_worth_parsing(text: &str, role: Role) -> bool {
    text.len() <= if role == Role::Bulk { MAX_BULK_BYTES } else { MAX_BYTES } && !is_minified(text)
}

/// Parses `text`. Returns `None` if the parser exceeds a step budget proportional to the text's length.
pub fn outline(language: Language, text: &str) -> Option<Outline> {
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).ok()?;
    // tree-sitter calls the progress callback every 100 steps. Real code takes less than one step per byte.
    let mut reports_left = 100 + text.len() / 25;
    let mut count = |_: &_| {
        reports_left -= 1;
        if reports_left == 0 { std::ops::ControlFlow::Break(()) } else { std::ops::ControlFlow::Continue(()) }
    };
    let source = preprocess::preprocessed(language, text);
    let mut read = |offset: usize, _| source.get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut count)))?;
    let mut extracted = extract::extract(language, text, &source, tree.root_node());
    let outline = sections::outline(text, tree.root_node(), &mut extracted);
    let symbols = SymbolTable { encoded: borsh::to_vec(&extracted.symbols).ok()?, keys: extracted.symbols.keys() };
    Some(Outline { symbols, ..outline })
}

impl Symbols {
    /// Decodes [`SymbolTable::encoded`]. That is empty for a file that was not parsed.
    pub fn decode(encoded: &[u8]) -> Option<Self> {
        borsh::from_slice(encoded).ok()
    }
}

#[cfg(test)]
mod tests;
