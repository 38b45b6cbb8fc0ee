//! Splits documents into blocks, with the terms and keys that a search engine indexes.

use std::ops::Range;

use super::{
    analyzer::{Analyzer, Terms},
    block::{Block, DocumentHeader, PassageSpan, StoredDefinition, StoredLink, Thread},
    key::Key,
    mentions,
};
use crate::{
    code::SymbolKey,
    contracts::Kind,
    document::{Definition, Document, LinkTargets, Span},
    support::{
        date::written_moment,
        text::{count_newlines, first_chars, shorten},
    },
};

const BLOCK_BYTES: usize = 12_000;
/// A block may exceed `BLOCK_BYTES` by this much, to keep a passage together with its continuation.
const SEQUEL_BYTES: usize = 6000;
/// How many of a block's links are kept.
const MAX_LINKS: usize = 1000;
/// Metadata that describes a document in words, and so is searched with it.
const DESCRIPTIVE: [&str; 5] = ["tags", "keywords", "aliases", "description", "summary"];

/// A document as an engine indexes it.
pub struct IndexedDocument {
    /// The keys that filters test. They apply to all of the document's blocks.
    pub keys: Vec<Key>,
    pub blocks: Vec<IndexedBlock>,
}

pub struct IndexedBlock {
    pub block: Block,
    /// The block's terms, separated by spaces.
    pub terms: String,
    /// The keys by which the block can be looked up.
    pub keys: Vec<Key>,
}

#[derive(Clone)]
pub struct BlockBuilder {
    pub analyzer: Analyzer,
    /// Index only this many characters of each text.
    pub index_chars: Option<usize>,
}

/// The terms that describe a whole document.
struct Head {
    terms: Terms,
    /// How many of the first terms are the title's, not counting a qualifier in brackets.
    name_len: u32,
    /// The range of terms that holds the file's name.
    file_name: Range<u32>,
}

impl BlockBuilder {
    pub fn build(&mut self, document: &Document) -> IndexedDocument {
        IndexedDocument { keys: Key::all_of(document), blocks: self.blocks(document) }
    }

    pub fn blocks(&mut self, document: &Document) -> Vec<IndexedBlock> {
        let spans = &document.passages;
        let header = header(document);
        let Head { terms: head, name_len, file_name } = self.head(document, &header.date);
        let parent = document.field("parent");
        let template = Block {
            header,
            file_name,
            passage_count: spans.len() as u32,
            head_len: head.tokens.len() as u32,
            name_len,
            thread: (!parent.is_empty() && document.kind == Kind::Document)
                .then(|| Thread { parent, neighbors: document.neighbors.clone() }),
            ..Block::default()
        };
        let ranges = group_into_blocks(spans);
        let indexed_end =
            self.index_chars.map_or(document.text.len(), |count| first_chars(&document.text, count).len());
        let mut line = 1;
        // Nearly every document is one block, and `repeat_n` does not clone for its last item.
        let starts = std::iter::repeat_n((template, head), ranges.len());
        let fill = |(passages, (block, head))| self.fill(block, head, document, passages, indexed_end, &mut line);
        ranges.into_iter().zip(starts).map(fill).collect()
    }

    /// Fills `block` with the document's `passages`, and appends their terms to `terms`, which holds the head's.
    /// `line` is the block's first line number, and is advanced to the next block's.
    fn fill(
        &mut self,
        mut block: Block,
        mut terms: Terms,
        document: &Document,
        passages: Range<usize>,
        indexed_end: usize,
        line: &mut u32,
    ) -> IndexedBlock {
        let text = &document.text;
        let spans = &document.passages[passages.clone()];
        let is_first = passages.start == 0;
        let offset = if is_first { 0 } else { spans[0].range.start };
        let end = document.passages.get(passages.end).map_or(text.len(), |next| next.range.start);
        let mut keys = vec![Key::id(&document.id)];
        terms.text.reserve(end - offset);
        terms.tokens.reserve((end - offset) / 5);

        let mut counted = offset;
        for (index, span) in spans.iter().enumerate() {
            let mut heading_tokens = 0..0;
            if span.range.start < indexed_end {
                // Each passage is indexed with its headings, however far above it they are. The title is in the head.
                let ancestors = span.ancestors.lines().filter(|_| document.file.is_some());
                for heading in ancestors.chain([&*span.heading]).filter(|heading| *heading != document.title) {
                    heading_tokens.start = terms.tokens.len() as u32;
                    self.analyzer.append(heading, &mut terms);
                    heading_tokens.end = terms.tokens.len() as u32;
                }
                if !text[span.range.clone()].contains(&span.columns) {
                    self.analyzer.append(&span.columns, &mut terms);
                }
                self.analyzer.append(&text[span.range.start..span.range.end.min(indexed_end)], &mut terms);
            }
            *line += count_newlines(&text[std::mem::replace(&mut counted, span.range.start)..span.range.start]);
            // A passage that is only a heading answers nothing, so its terms count for the next passage.
            let is_bare = span.heading_len == span.range.len() && index + 1 < spans.len();
            block.passages.push(PassageSpan {
                start: (span.range.start - offset) as u32,
                end: (span.range.end - offset) as u32,
                lines: if span.range.is_empty() {
                    [1, 1]
                } else {
                    [*line, *line + count_newlines(&text[span.range.clone()])]
                },
                heading: span.heading.clone(),
                depth: span.ancestors.lines().count().min(u8::MAX.into()) as u8,
                columns: span.columns.clone(),
                page: span.page,
                starts_section: span.starts_section,
                leads_on: span.leads_on,
                is_sequel: span.is_sequel,
                link_bytes: span.boilerplate_bytes as u32,
                heading_tokens,
                tokens_end: if is_bare {
                    block.passages.last().map_or(block.head_len, |span| span.tokens_end)
                } else {
                    terms.tokens.len() as u32
                },
            });
        }
        *line += count_newlines(&text[counted..end]);

        let mut links = Vec::new();
        for link in document
            .links
            .iter()
            .filter(|link| link.span.as_ref().map_or(is_first, |span| (offset..end).contains(&span.start)))
            .take(MAX_LINKS)
        {
            let written = link.span.clone().unwrap_or_default();
            let passage = spans.partition_point(|span| span.range.start <= written.start).saturating_sub(1);
            block.passages[passage].link_bytes += written.len() as u32;
            let targets: Vec<_> = link.targets.0.iter().map(Key::address).collect();
            keys.extend(targets.iter().map(Key::backlink));
            links.push(StoredLink { passage: passage as u32, targets: LinkTargets(targets) });
        }
        let definitions =
            &document.definitions[document.definitions.partition_point(|definition| definition.offset < offset)..];
        for Definition { offset, name, owner, kind } in
            definitions.iter().take_while(|definition| definition.offset < end.min(indexed_end))
        {
            let passage = spans.partition_point(|span| span.range.start <= *offset).saturating_sub(1) as u32;
            block.definitions.push(StoredDefinition {
                passage,
                offset: *offset as u32,
                name: name.clone(),
                owner: owner.clone(),
                kind: *kind,
            });
            keys.push(Key::definition("", name));
            keys.extend((!owner.is_empty()).then(|| Key::definition(owner, name)));
        }
        if end > indexed_end || hides_words(text, offset..end, spans) {
            keys.push(Key::partly_indexed());
        }
        if is_first && !document.symbols.encoded.is_empty() {
            block.symbols = document.symbols.encoded.clone().into();
            keys.extend(document.symbols.keys.iter().map(|key| Key::symbol(key)));
            keys.extend(SymbolKey::of_path(&document.id).map(|key| Key::symbol(&key.to_string())));
        }
        if !is_first {
            keys.push(Key::continuation());
        } else if document.kind == Kind::Document {
            // Nodes are reached by the graph's own links instead.
            let title = mentions::as_name(&document.title).map(|name| Key::title(&name));
            block.addresses = document.addresses().iter().map(Key::address).chain(title).collect();
            keys.extend_from_slice(&block.addresses);
        }
        if is_first && !document.metadata.is_empty() {
            block.metadata = serde_json::to_string(&document.metadata).unwrap_or_default();
        }
        let block = Block {
            offset: offset as u32,
            first_passage: passages.start as u32,
            text: text[offset..end].to_owned().into(),
            links: links.into(),
            tokens: terms.tokens,
            ..block
        };
        IndexedBlock { block, terms: terms.text, keys }
    }

    fn head(&mut self, document: &Document, date: &str) -> Head {
        let mut terms = Terms { text: String::with_capacity(256), tokens: Vec::with_capacity(48) };
        let mut add = |text: &str| {
            self.analyzer.append(first_chars(text, 1000), &mut terms);
            terms.tokens.len() as u32
        };
        let title = document.title.trim();
        let name = mentions::name_in(title);
        let name_len = add(name);
        add(&title[name.len()..]);
        // The title is indexed twice as a boost, unless it is just the start of a memory's or node's text.
        if document.kind == Kind::Document || !document.text.starts_with(title) {
            add(title);
        }
        let mut file_name = 0..0;
        if document.file.is_some() {
            let (folders, name) = folders_and_name(document.path_in_source());
            file_name = add(folders)..add(name);
        }
        for key in DESCRIPTIVE {
            for value in document.values(key).take(50).filter(|value| *value != document.text) {
                add(&value);
            }
        }
        // People ask about "May 2023", and files say 2023-05-08.
        if let Some(date) = date.get(..10).and_then(|day| day.parse::<jiff::civil::Date>().ok()) {
            add(&date.strftime("%-d %B %Y").to_string());
        }
        Head { terms, name_len, file_name }
    }
}

/// Whether a word in `block` may lack its terms: it is in front matter or base64, or a passage ends in the middle of it.
fn hides_words(text: &str, block: Range<usize>, spans: &[Span]) -> bool {
    let starts = [block.start].into_iter().chain(spans.iter().map(|span| span.range.end));
    let ends = spans.iter().map(|span| span.range.start).chain([block.end]);
    starts.zip(ends).any(|(start, end)| match text[start..end].trim() {
        "" if start == end => {
            text[..start].ends_with(char::is_alphanumeric) && text[end..].starts_with(char::is_alphanumeric)
        }
        between => !between.is_empty(),
    })
}

/// Returns the range of passage indexes for each block.
fn group_into_blocks(spans: &[Span]) -> Vec<Range<usize>> {
    let mut blocks = Vec::<Range<usize>>::new();
    for (number, span) in spans.iter().enumerate() {
        let max_bytes = if span.is_sequel { BLOCK_BYTES + SEQUEL_BYTES } else { BLOCK_BYTES };
        match blocks.last_mut() {
            Some(last) if span.range.end - spans[last.start].range.start <= max_bytes => last.end += 1,
            _ => blocks.push(number..number + 1),
        }
    }
    blocks
}

/// Splits `path` into its folders and its file stem. A file such as `mod.rs` takes the name of its folder.
fn folders_and_name(path: &str) -> (&str, &str) {
    let split = |path: &'_ str| path.rfind('/').map_or(0, |at| at + 1);
    let (folders, name) = path.split_at(split(path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    if ["mod", "index", "_index", "__init__"].contains(&stem) && !folders.is_empty() {
        return folders.split_at(split(folders.trim_end_matches('/')));
    }
    (folders, stem)
}

fn header(document: &Document) -> DocumentHeader {
    let field = |key| shorten(&document.field(key), 500);
    let date = shorten(&document.date(), 500);
    DocumentHeader {
        id: document.id.clone(),
        kind: document.kind as u8,
        title: shorten(&document.title, 500),
        category: field("category"),
        source: field("source"),
        moment: written_moment(&date),
        date,
        role: document.role,
        is_converted: document.is_converted,
        is_masked: document.is_masked,
        depth: document.path_in_source().split('/').count().min(255) as u8,
        path: document.file.as_ref().map(|path| path.display().to_string()).unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn stored_blocks_hold_the_whole_text_and_cite_its_lines(pieces in prop::collection::vec(("(\n|\n\n|\n# | )", "[a貘 ]{0,9}", 0..400usize), 0..30)) {
            let text: String = pieces.iter().map(|(mark, word, times)| format!("{mark}{}", word.repeat(*times))).collect();
            let document = Document { file: Some("f".into()), ..Document::new("d".into(), String::new(), text.clone(), Default::default()) };
            let entries = BlockBuilder { analyzer: Analyzer::new(Default::default()), index_chars: None }.blocks(&document);
            let lines = text.split('\n').collect::<Vec<_>>();
            let mut whole = String::new();
            for entry in entries {
                let block = Block::from_bytes(&entry.block.to_bytes()).unwrap();
                whole.push_str(&block.text);
                for shown in (0..block.passages.len()).map(|index| block.show(index)) {
                    let [first, last] = shown.lines.unwrap();
                    prop_assert!(lines[first as usize - 1..last as usize].join("\n").contains(&shown.text));
                    prop_assert_eq!(last - first, count_newlines(&shown.text));
                }
            }
            prop_assert_eq!(whole, text);
        }
    }
}
