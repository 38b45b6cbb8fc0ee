//! What stands beside a document's text: its comments, headers and footers, and in OpenDocument its charts.

use indexmap::IndexSet;

use super::markdown::paragraph;
use crate::support::text::first_chars;

/// By how many of its first characters the paragraph that a comment is on is found.
const OPENING_CHARS: usize = 40;
/// After so many paragraphs that were not found, the remaining comments go to the end.
const MAX_MISSES: usize = 50;

#[derive(Default)]
pub struct Asides {
    /// Each distinct header and footer.
    pub margins: IndexSet<String>,
    /// In the document's order, each with the text of the paragraph that it is on, if that is known.
    pub comments: Vec<(Option<String>, String)>,
    /// Each is Markdown.
    pub charts: Vec<String>,
}

impl Asides {
    /// The whole text: headers and footers, and then the document's `blocks`, each followed by the comments on it.
    pub fn around(self, blocks: Vec<String>) -> String {
        let mut after = vec![Vec::new(); blocks.len() + 1];
        let (mut latest, mut misses) = (0, 0);
        for (subject, comment) in self.comments {
            let opening =
                subject.as_deref().map(|text| first_chars(text, OPENING_CHARS)).filter(|text| !text.is_empty());
            let found = opening.filter(|_| misses < MAX_MISSES).and_then(|opening| {
                let number = (latest..blocks.len()).find(|&number| blocks[number].contains(opening));
                misses += usize::from(number.is_none());
                number
            });
            latest = found.unwrap_or(latest);
            after[found.unwrap_or(blocks.len())].push(paragraph(&comment));
        }
        // A page number alone says nothing.
        let is_telling =
            |text: &&String| text.contains(char::is_alphabetic) || text.matches(char::is_numeric).count() > 4;
        let margins = self.margins.iter().filter(is_telling).map(|text| paragraph(text));
        let blocks = blocks.into_iter().map(Some).chain([None]).zip(after);
        let all = margins.chain(blocks.flat_map(|(block, comments)| block.into_iter().chain(comments)));
        Vec::from_iter(all.chain(self.charts).filter(|block| !block.is_empty())).join("\n\n") + "\n"
    }
}
