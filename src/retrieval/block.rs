//! The unit that engines index and return.
//!
//! Most documents are one block. A long one is several, so that a good page in a vast file is not
//! drowned by the file's length, and showing it does not load the rest.

use std::{
    io::{self, Read, Write},
    ops::Range,
};

use anyhow::{Context, Result};
use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::xxh3_64;
use zerocopy::IntoBytes;

use super::{analyzer::TokenHash, key::Key, packed::Packed};
use crate::{
    contracts::{ContextDocument, Kind},
    corpus::secrets::MASK,
    document::{DefinitionKind, LinkTargets, Role},
    support::text::composed,
};

/// What every result says about its document.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct DocumentHeader {
    pub id: String,
    pub kind: u8,
    pub title: String,
    pub category: String,
    pub source: String,
    pub date: String,
    /// The date in milliseconds, if it is one.
    pub moment: Option<i64>,
    pub role: Role,
    pub is_converted: bool,
    pub is_masked: bool,
    /// How many parts a file's path below its source has.
    pub depth: u8,
    /// The file on disk; empty for anything else.
    pub path: String,
}

impl DocumentHeader {
    pub fn is_prose_file(&self) -> bool {
        self.role == Role::Text && !self.path.is_empty()
    }

    pub fn kind(&self) -> Kind {
        [Kind::Memory, Kind::Report, Kind::Node]
            .into_iter()
            .find(|&kind| kind as u8 == self.kind)
            .unwrap_or(Kind::Document)
    }
}

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Block {
    pub header: DocumentHeader,
    /// Where `text` starts in the document. The blocks' texts, in order, are the whole of it.
    pub offset: u32,
    pub first_passage: u32,
    /// How many passages the whole document has.
    pub passage_count: u32,
    pub text: Packed<String>,
    pub passages: Vec<PassageSpan>,
    /// The terms of the title and the like, then those of each passage. They let the ranker see
    /// frequency and position without analysing any text.
    #[borsh(serialize_with = "write_tokens", deserialize_with = "read_tokens")]
    pub tokens: Vec<TokenHash>,
    /// How many of `tokens` come before the first passage's.
    pub head_len: u32,
    /// How many of those are the title's, without any qualifier in brackets.
    pub name_len: u32,
    /// Which of them are the words of the file's name.
    pub file_name: Range<u32>,
    pub definitions: Vec<StoredDefinition>,
    pub links: Packed<Vec<StoredLink>>,
    pub thread: Option<Thread>,
    /// What links may call the document, apart from its id; in the first block only.
    pub addresses: Vec<Key>,
    /// A JSON object, in the first block only.
    pub metadata: String,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct StoredLink {
    /// Which of the block's passages has the link.
    pub passage: u32,
    pub targets: LinkTargets<Key>,
}

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct StoredDefinition {
    /// Which of the block's passages has its name.
    pub passage: u32,
    /// Where its name is in the document.
    pub offset: u32,
    pub name: String,
    pub owner: String,
    pub kind: DefinitionKind,
}

/// Where a document stands among the parts of a larger whole.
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
    pub columns: String,
    pub page: Option<u32>,
    /// These three are as in [`Span`](crate::document::Span).
    pub starts_section: bool,
    pub leads_on: bool,
    pub is_sequel: bool,
    /// How much of it is links to other documents, imports or a licence header.
    pub link_bytes: u32,
    /// Which of the block's `tokens` are its heading, unless that is the title.
    pub heading_tokens: Range<u32>,
    /// Where its terms end in the block's `tokens`.
    pub tokens_end: u32,
}

impl PassageSpan {
    /// An index, a "see also" or a list of imports, which names topics without saying anything about them.
    pub fn is_link_list(&self) -> bool {
        self.link_bytes * 5 > (self.end - self.start) * 3
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a block stands among equals: the newest first, and then by a hash. It depends on nothing but the block,
/// and so breaks ties alike in any index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey {
    /// How long before the last possible moment it is dated; the most there is if it has no date.
    pub age: u64,
    pub hash: u64,
}

impl SortKey {
    /// More than a document of the largest size has.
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

    /// Its number among its document's blocks, from 0.
    pub fn block_number(self) -> u32 {
        u32::from(self.hash as u16)
    }
}

impl Block {
    /// The block's passage number `index`, as a result without a score.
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

    pub fn tokens_of(&self, passage: usize) -> &[TokenHash] {
        let start = passage.checked_sub(1).map_or(self.head_len, |before| self.passages[before].tokens_end);
        &self.tokens[start as usize..self.passages[passage].tokens_end as usize]
    }

    /// Whether the document has other blocks.
    pub fn is_partial(&self) -> bool {
        self.passages.len() < self.passage_count as usize
    }

    /// What lies after passage number `index`.
    pub fn gap(&self, index: usize) -> &str {
        &self.text[self.passages[index].end as usize
            ..self.passages.get(index + 1).map_or(self.text.len(), |next| next.start as usize)]
    }

    pub fn metadata(&self) -> serde_json::Map<String, serde_json::Value> {
        serde_json::from_str(&self.metadata).unwrap_or_default()
    }

    /// The stored form, which ends with a checksum, so that damage is never served.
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

/// All at once, where borsh would go one by one.
fn write_tokens(tokens: &[TokenHash], writer: &mut impl Write) -> io::Result<()> {
    (tokens.len() as u32).serialize(writer)?;
    writer.write_all(tokens.as_bytes())
}

fn read_tokens(reader: &mut impl Read) -> io::Result<Vec<TokenHash>> {
    let mut tokens = vec![TokenHash::default(); u32::deserialize_reader(reader)? as usize];
    reader.read_exact(tokens.as_mut_bytes())?;
    Ok(tokens)
}
