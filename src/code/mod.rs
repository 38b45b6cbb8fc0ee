//! Parses source code with tree-sitter into an outline of its definitions.

mod grammar;
mod macros;
mod names;
mod walk;

use tree_sitter::{ParseOptions, Parser};

pub use self::grammar::Language;
use crate::document::{Outline, Role, is_minified};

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
    let blanked = matches!(language, Language::C | Language::Cpp).then(|| macros::blanked(text));
    let source = blanked.as_deref().unwrap_or(text.as_bytes());
    let mut read = |offset: usize, _| source.get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut count)))?;
    Some(walk::outline(language, text, tree.root_node()))
}

#[cfg(test)]
mod tests;
