//! The unit that engines index and return.
//!
//! Most documents are one block. A long one is several, so that BM25's length normalisation does not bury a good
//! page of a large file, and so that showing the page does not load the rest.

use std::ops::Range;

use anyhow::{Context, Result};
use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{analyzer::TokenHash, key::Key, packed::Packed};
use crate::{
    contracts::{ContextDocument, Kind},
    corpus::secrets::MASK,
    document::{DefinitionKind, LinkTargets, Role},
    support::text::composed,
};

/// The fields of a document that each of its blocks carries.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct DocumentHeader {
    pub id: String,
    pub kind: u8,
    pub title: String,
    pub category: String,
    pub source: String,
    pub date: String,
    /// `date` in milliseconds since 1970, if it can be parsed.
    pub moment: Option<i64>,
    pub role: Role,
    pub is_converted: bool,
    pub is_masked: bool,
    /// The number of components in the file's path, relative to its source.
    pub depth: u8,
    /// The file's path on disk. Empty if the document is not a file.
    pub path: String,
}

impl DocumentHeader {
    pub fn is_prose_file(&self) -> bool {
        self.role == Role::Text && !self.path.is_empty()
    }

    pub fn kind(&self) -> Kind {
        [Kind::Memory, Kind::Report, Kind::Node, Kind::Commit]
            .into_iter()
            .find(|&kind| kind as u8 == self.kind)
            .unwrap_or(Kind::Document)
    }
}

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Block {
    pub header: DocumentHeader,
    /// The byte offset of `text` in the document. The texts of all blocks, in order, make up the whole document.
    pub offset: u32,
    pub first_passage: u32,
    /// How many passages the whole document has.
    pub passage_count: u32,
    pub text: Packed<String>,
    pub passages: Vec<PassageSpan>,
    /// The hashed terms of the head (title, path, tags, date), then those of each passage.
    /// They give the ranker term frequencies and positions without analysing any text.
    pub tokens: Vec<TokenHash>,
    /// How many of `tokens` belong to the head, before the first passage's.
    pub head_len: u32,
    /// How many of the first `tokens` are the title's, not counting a qualifier in brackets.
    pub name_len: u32,
    /// The range of `tokens` that holds the file's name.
    pub file_name: Range<u32>,
    pub definitions: Vec<StoredDefinition>,
    pub links: Packed<Vec<StoredLink>>,
    pub thread: Option<Thread>,
    /// The keys, besides the id, by which links can refer to the document. Set in the first block only.
    pub addresses: Vec<Key>,
    /// The document's metadata as a JSON object. Set in the first block only.
    pub metadata: String,
    /// A source file's encoded [`Symbols`](crate::code::Symbols). Set in the first block only.
    pub symbols: Packed<Vec<u8>>,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct StoredLink {
    /// The index of the block's passage that contains the link.
    pub passage: u32,
    pub targets: LinkTargets<Key>,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct StoredDefinition {
    /// The index of the block's passage that contains the defined name.
    pub passage: u32,
    /// The byte offset of the name in the document.
    pub offset: u32,
    pub name: String,
    pub owner: String,
    pub kind: DefinitionKind,
}

/// The parent and adjacent siblings of a document that is one part of a larger whole, such as a message in a thread.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Thread {
    pub parent: String,
    pub neighbors: [Option<String>; 2],
}

impl Thread {
    pub fn neighbors(&self) -> impl Iterator<Item = &str> {
        self.neighbors.iter().flatten().map(String::as_str)
    }
}

/// One passage of a block.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct PassageSpan {
    pub start: u32,
    pub end: u32,
    pub lines: [u32; 2],
    pub heading: String,
    /// How many headings `heading` is below.
    pub depth: u8,
    pub columns: String,
    pub page: Option<u32>,
    /// `starts_section`, `leads_on` and `is_sequel` are copied from [`Span`](crate::document::Span).
    pub starts_section: bool,
    pub leads_on: bool,
    pub is_sequel: bool,
    /// How many of the passage's bytes are links to other documents, imports or a licence header.
    pub link_bytes: u32,
    /// The range of the block's `tokens` that holds the passage's heading. Empty if the heading is the title.
    pub heading_tokens: Range<u32>,
    /// Where the passage's terms end in the block's `tokens`.
    pub tokens_end: u32,
}

impl PassageSpan {
    /// Whether the passage is mostly links or imports, which name topics without saying anything about them.
    pub fn is_link_list(&self) -> bool {
        self.link_bytes * 5 > (self.end - self.start) * 3
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Orders blocks with equal scores: newest first, then by a hash of the id.
/// It depends only on the block, so every index breaks ties the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey {
    /// Milliseconds from the block's date to `i64::MAX`, or `u64::MAX` if the block has no date.
    pub age: u64,
    pub hash: u64,
}

impl SortKey {
    /// An upper bound on the number of blocks in one document.
    pub const MAX_BLOCKS: usize = 1 << 16;

    pub fn new(header: &DocumentHeader, block_number: usize) -> Self {
        Self {
            age: i64::MAX.abs_diff(header.moment.unwrap_or(i64::MIN)),
            hash: Self::hash_of_id(&header.id) | block_number.min(Self::MAX_BLOCKS - 1) as u64,
        }
    }

    /// The part of `hash` that all the blocks of the document `id` share.
    pub fn hash_of_id(id: &str) -> u64 {
        xxh3_64(composed(id).as_bytes()) << 16
    }

    pub fn id_hash(self) -> u64 {
        self.hash >> 16 << 16
    }

    pub fn moment(self) -> Option<i64> {
        Some(i64::MAX.wrapping_sub_unsigned(self.age)).filter(|&moment| moment != i64::MIN)
    }

    /// The block's position in its document, from 0.
    pub fn block_number(self) -> u32 {
        u32::from(self.hash as u16)
    }
}

impl Block {
    /// Returns the passage at `index` as a result without a score.
    pub fn show(&self, index: usize) -> ContextDocument {
        let header = &self.header;
        let span = &self.passages[index];
        ContextDocument {
            id: header.id.clone(),
            kind: header.kind(),
            title: header.title.clone(),
            text: self.text[span.range()].to_owned(),
            heading: span.heading.clone(),
            columns: span.columns.clone(),
            lines: (!header.path.is_empty()).then_some(span.lines),
            page: span.page,
            converted: header.is_converted,
            masked: header.is_masked && self.text[span.range()].contains(MASK),
            category: header.category.clone(),
            source: header.source.clone(),
            date: header.date.clone(),
            ..ContextDocument::default()
        }
    }

    /// The text of a document, from all of its blocks in order.
    pub fn whole_text(blocks: &[Self]) -> String {
        blocks.iter().map(|block| block.text.as_str()).collect()
    }

    /// The number of the line that the block's text starts in.
    pub fn first_line(&self) -> u32 {
        if self.offset == 0 { 1 } else { self.passages[0].lines[0] }
    }

    pub fn tokens_of(&self, passage: usize) -> &[TokenHash] {
        let start = passage.checked_sub(1).map_or(self.head_len, |before| self.passages[before].tokens_end);
        &self.tokens[start as usize..self.passages[passage].tokens_end as usize]
    }

    /// The index in this block of the passage with this `number` in the document.
    pub fn index_of(&self, number: u32) -> Option<usize> {
        Some(number.checked_sub(self.first_passage)? as usize).filter(|&index| index < self.passages.len())
    }

    /// Whether the document has other blocks.
    pub fn is_partial(&self) -> bool {
        self.passages.len() < self.passage_count as usize
    }

    /// Returns the text between the passage at `index` and the next passage, or the end of the block.
    pub fn gap(&self, index: usize) -> &str {
        &self.text[self.passages[index].end as usize
            ..self.passages.get(index + 1).map_or(self.text.len(), |next| next.start as usize)]
    }

    pub fn metadata(&self) -> serde_json::Map<String, serde_json::Value> {
        serde_json::from_str(&self.metadata).unwrap_or_default()
    }

    /// Serialises the block and appends a checksum, so that a corrupt block is never served.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.text.len() + self.tokens.len() * 4 + self.metadata.len() + 320);
        self.serialize(&mut bytes).expect("a block is far below 4 GiB");
        bytes.extend(checksum(&bytes));
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let checked = bytes.split_last_chunk().filter(|(body, written)| checksum(body) == **written);
        let (body, _) = checked.context("a stored document fails its checksum")?;
        Ok(borsh::from_slice(body)?)
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}
