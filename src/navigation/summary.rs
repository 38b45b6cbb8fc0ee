//! One line on what a file holds.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::{
    code::{BindingKind, Defined, SymbolKey, Symbols},
    document::Role,
    retrieval::{Block, Indexes, Key},
    support::text::{counted, first_sentence, shorten},
};

pub const MAX_SUMMARY_CHARS: usize = 90;
pub const MAX_NAMES: usize = 4;

pub struct Summary {
    pub text: String,
    /// How many other files use the name of the file's main definition.
    pub users: u64,
}

/// `block` is the file's first.
pub fn of_file(indexes: &Indexes, block: &Block) -> Result<Summary> {
    let Some(symbols) = Symbols::decode(&block.symbols) else { return Ok(Summary { text: title(block), users: 0 }) };
    let opening = opening(&symbols, block);
    let names = if block.header.role == Role::Test { Vec::new() } else { main_names(indexes, &symbols)? };
    let shown = names.len().min(if opening.is_empty() { MAX_NAMES } else { MAX_NAMES / 2 });
    let mut listed = Vec::from_iter(names[..shown].iter().map(|(name, _)| *name)).join(", ");
    if shown < names.len() {
        listed += &format!(" +{}", names.len() - shown);
    }
    let text = match (opening.is_empty(), listed.is_empty()) {
        (false, false) => format!("{opening} ({listed})"),
        (true, true) if symbols.outlined().next().is_some() => counted(symbols.outlined().count(), "definition"),
        _ => opening + &listed,
    };
    Ok(Summary { text, users: names.first().map_or(0, |(_, users)| *users) })
}

/// What a README or a module's root file says of its folder.
pub fn introduction(block: &Block) -> String {
    match Symbols::decode(&block.symbols) {
        Some(symbols) => opening(&symbols, block),
        None if is_readme(&block.header.id) => first_statement(block).unwrap_or_else(|| title(block)),
        None => title(block),
    }
}

pub fn is_readme(id: &str) -> bool {
    stem(id).eq_ignore_ascii_case("readme")
}

pub fn stem(id: &str) -> &str {
    id.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default()
}

/// The file's top-level names, each with the number of other files that use it. The large and much used come first.
fn main_names<'a>(indexes: &Indexes, symbols: &'a Symbols) -> Result<Vec<(&'a str, u64)>> {
    let is_notable = |defined: &Defined| {
        let is_in_tests =
            defined.with_parents().any(|around| around.kind() == BindingKind::Test || around.name() == "tests");
        defined.is_top_level()
            && defined.kind() != BindingKind::Module
            && !is_in_tests
            && !defined.name().starts_with("__")
    };
    let mut sizes = BTreeMap::new();
    // A type's methods may be in blocks beside it.
    for defined in symbols.outlined().filter(|defined| is_notable(defined) || defined.kind() == BindingKind::Extension)
    {
        *sizes.entry(defined.name()).or_insert(0) += defined.extent().len();
    }
    sizes.retain(|name, _| symbols.definitions_named(name).any(|defined| is_notable(&defined)));
    let keys: Vec<_> = sizes.keys().map(|name| Key::symbol(&SymbolKey::Borrows(name).to_string())).collect();
    let mut names: Vec<_> = sizes.into_iter().zip(indexes.count_holders(&keys)?).collect();
    // In most languages a capital marks a type, or in Go what is public.
    let prominence = |name: &str| {
        if name.starts_with(char::is_uppercase) {
            4
        } else if name.starts_with('_') {
            1
        } else {
            2
        }
    };
    names.sort_by_key(|&((name, size), users)| {
        std::cmp::Reverse((users + 1) * (size as u64).isqrt() * prominence(name))
    });
    Ok(names.into_iter().map(|((name, _), users)| (name, users)).collect())
}

fn opening(symbols: &Symbols, block: &Block) -> String {
    let remark = symbols.opening_remark(&block.text, stem(&block.header.id)).unwrap_or_default();
    shorten(&first_sentence(&remark), MAX_SUMMARY_CHARS)
}

/// A document's title, or else its first line. A README's is followed by what it says first.
fn title(block: &Block) -> String {
    let header = &block.header;
    let has_title = !header.id.ends_with(&header.title) || header.path.is_empty();
    let is_prose = matches!(header.role, Role::Text | Role::Example) && !block.text.starts_with(['{', '[', '<']);
    let first_line = block.text.lines().map(str::trim).find(|line| is_prose && line.contains(char::is_alphabetic));
    let title = shorten(if has_title { &header.title } else { first_line.unwrap_or_default() }, MAX_SUMMARY_CHARS / 2);
    match first_statement(block).filter(|_| is_readme(&header.id) && has_title) {
        Some(statement) => format!("{title}: {statement}"),
        None => title,
    }
}

/// The first sentence of the first paragraph that is neither a heading nor a badge.
fn first_statement(block: &Block) -> Option<String> {
    let is_statement = |paragraph: &&str| {
        paragraph.starts_with(|c: char| c.is_alphabetic() || c == '*' || c == '`') && !paragraph.ends_with(['-', '='])
    };
    let paragraph = block.text.split("\n\n").map(str::trim).find(is_statement)?;
    let lines = paragraph.lines().skip_while(|line| line.trim() == block.header.title || line.starts_with(['-', '=']));
    Some(shorten(&first_sentence(&Vec::from_iter(lines).join(" ")), MAX_SUMMARY_CHARS))
}
