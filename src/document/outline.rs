//! The structure of a text, whatever kind of file it came from.

use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

/// The structure that guides how a text is split into passages. Each list is in text order.
#[derive(Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Outline {
    /// What comes before this offset, such as front matter, is in no passage.
    pub body_start: usize,
    pub sections: Vec<Section>,
    /// Functions, lists, tables and code blocks, which are best read whole. None lies within another.
    pub units: Vec<Range<usize>>,
    pub tables: Vec<Table>,
    /// Where statements and list items start, each with how deeply it is nested.
    pub breaks: Vec<(usize, u16)>,
    pub definitions: Vec<Definition>,
    pub links: Vec<WrittenLink>,
    /// Imports and licence headers, which name things without saying anything about them.
    pub boilerplate: Vec<Range<usize>>,
    /// Each `#tag`, without the `#`.
    pub tags: Vec<String>,
    pub symbols: SymbolTable,
}

/// What a source file says about its names, in a form that only `code` reads. Empty for any other text.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct SymbolTable {
    pub encoded: Vec<u8>,
    /// The keys by which other files' references find this file.
    pub keys: Vec<String>,
}

/// A part of the text that always starts a new passage. It ends where the next section starts.
#[derive(Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Section {
    pub start: usize,
    /// The length in bytes of the heading at the section's start.
    pub heading_len: usize,
    /// The heading's text or, in code, the qualified name of the definition.
    pub heading: String,
    /// The enclosing headings, outermost first, one per line.
    pub ancestors: String,
    /// The page number, counting from 1, if the text has pages.
    pub page: Option<u32>,
}

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Table {
    pub span: Range<usize>,
    pub header: Range<usize>,
}

impl Table {
    /// Creates a table and finds its header. A title or empty rows may come first, so the header is the first of the
    /// opening lines with at least half as many filled cells as the fullest.
    pub fn new(text: &str, span: Range<usize>, separators: &[char]) -> Self {
        let mut end = span.start;
        let mut lines = Vec::new();
        for line in text[span.clone()].split_inclusive('\n').take(8) {
            end += line.len();
            let filled = line.split(separators).filter(|cell| cell.contains(char::is_alphanumeric)).count();
            // Excel may name the separator on a line of its own.
            lines.push((end - line.len()..end, if line.starts_with("sep=") { 0 } else { filled }));
        }
        let fullest = lines.iter().map(|(_, filled)| *filled).max().unwrap_or(0);
        let header = lines.into_iter().find(|(_, filled)| *filled >= fullest.min(2) && 2 * filled >= fullest);
        Self { header: header.map_or(span.start..span.start, |(line, _)| line), span }
    }
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Definition {
    /// The byte offset of the name in the text.
    pub offset: usize,
    pub name: String,
    /// The type or module that contains the definition. Empty if there is none.
    pub owner: String,
    pub kind: DefinitionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum DefinitionKind {
    Type,
    Function,
    Constant,
    /// A prototype, or a module that any file may reopen. It counts only where nothing defines the name.
    Declaration,
}

/// A link as its author wrote it.
#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct WrittenLink {
    pub span: Range<usize>,
    pub target: String,
    pub is_wiki: bool,
}
