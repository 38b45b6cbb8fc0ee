//! Source code, cut along its definitions.

mod grammar;
mod macros;
mod names;
mod walk;

use tree_sitter::{ParseOptions, Parser};

pub use self::grammar::Language;
use crate::document::{Outline, Role, is_minified};

/// No person writes a file this long, and parsing one takes a hundred times its size in memory.
const MAX_BYTES: usize = 1 << 20;
/// Generated bindings and tables are most of the bytes in many a tree, and come last in any ranking.
const MAX_BULK_BYTES: usize = 32 << 10;

pub fn is_worth_parsing(text: &str, role: Role) -> bool {
    text.len() <= if role == Role::Bulk { MAX_BULK_BYTES } else { MAX_BYTES } && !is_minified(text)
}

/// `None` if the text does not parse in a number of steps that is in proportion to its length.
pub fn outline(language: Language, text: &str) -> Option<Outline> {
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).ok()?;
    // tree-sitter reports every hundred steps. Real code takes less than one step a byte.
    let mut reports_left = 100 + text.len() / 25;
    let mut count = |_: &_| {
        reports_left -= 1;
        if reports_left == 0 { std::ops::ControlFlow::Break(()) } else { std::ops::ControlFlow::Continue(()) }
    };
    let blanked = matches!(language, Language::C | Language::Cpp).then(|| macros::blanked(text));
    let source = blanked.as_deref().unwrap_or(text.as_bytes());
    let mut read = |offset: usize, _| source.get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut count)))?;
    Some(walk::outline(language, text, tree.root_node()))
}

#[cfg(test)]
mod tests;
