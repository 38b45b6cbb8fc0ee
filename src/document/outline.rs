//! The structure of a text, whatever kind of file it came from.

use std::ops::Range;

/// All that the cutter knows of a text, besides the text itself.
#[derive(Debug, Default)]
pub struct Outline {
    /// What comes before this offset, such as front matter, is in no passage.
    pub body_start: usize,
    pub headings: Vec<Heading>,
    pub code_blocks: Vec<Range<usize>>,
    pub links: Vec<WrittenLink>,
}

#[derive(Debug)]
pub struct Heading {
    pub span: Range<usize>,
    pub text: String,
}

/// A link as its author wrote it.
#[derive(Debug)]
pub struct WrittenLink {
    pub span: Range<usize>,
    pub target: String,
    pub is_wiki: bool,
}
