//! Documents, passages and links: the types shared by every module that handles text.

mod base64;
mod links;
pub mod markdown;
mod outline;
mod passages;
mod role;
mod statements;

use std::{borrow::Cow, path::PathBuf};

use serde_json::{Map, Value};

pub use self::{
    links::{Address, AddressBook, Link, LinkTargets, wikilinks},
    outline::{Definition, DefinitionKind, Outline, Section, SymbolTable, Table, WrittenLink},
    passages::{MAX_CHARS, Span},
    role::{Role, is_code, is_minified},
    statements::StatementSplitter,
};
use crate::{
    contracts::Kind,
    support::{
        date,
        json::{self, scalar_text},
    },
};

/// The ids of the folders that the document `id` lies in, from the top down.
pub fn folders_of(id: &str) -> impl Iterator<Item = &str> {
    id.match_indices('/').map(|(slash, _)| &id[..slash])
}

/// The metadata keys that boop interprets. They are matched case-insensitively.
pub const OWN_KEYS: [&str; 12] = [
    "category",
    "source",
    "date",
    "outcome",
    "difficulty",
    "parent",
    "tags",
    "keywords",
    "aliases",
    "description",
    "summary",
    "cluster",
];

/// A commit's id is this prefix, and this many digits of its hash.
pub const COMMIT_PREFIX: &str = "commit:";
pub const COMMIT_DIGITS: usize = 12;

/// Anything that can be searched: a file, a record, a commit, a memory or a graph node.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub id: String,
    pub kind: Kind,
    pub title: String,
    pub text: String,
    /// There is always at least one passage, though it may be empty.
    pub passages: Vec<Span>,
    /// All the keys that have no field in this struct, including `category` and `source`.
    pub metadata: Map<String, Value>,
    /// The document's file, if the document is a whole file.
    pub file: Option<PathBuf>,
    /// The byte offset in `id` where the file's path relative to its source starts.
    pub path_start: usize,
    pub role: Role,
    pub definitions: Vec<Definition>,
    pub symbols: SymbolTable,
    pub links: Vec<Link>,
    /// The `#tags` written in the text.
    pub inline_tags: Vec<String>,
    /// The ids of the previous and next records, in a thread or file that is split into records.
    pub neighbors: [Option<String>; 2],
    /// For a memory, the cluster that it belongs to, which limits the agents that it applies to.
    pub scope: Option<String>,
    /// Whether the front matter failed to parse, so that the metadata is unknown rather than empty.
    pub has_broken_front_matter: bool,
    /// Whether `text` is a converter's output rather than the file's own content.
    pub is_converted: bool,
    /// Whether any secret in the document has been masked.
    pub is_masked: bool,
}

impl Document {
    /// Creates a document that is not a file. Its text may be Markdown or plain text.
    pub fn new(id: String, title: String, text: String, metadata: Map<String, Value>) -> Self {
        let outline = markdown::outline_if_marked_up(&text);
        Self { id, title, text, metadata, ..Self::default() }.outlined(outline, MAX_CHARS)
    }

    /// Fills in the document's passages, links, definitions and inline tags from `outline`.
    pub fn outlined(self, outline: Outline, preferred_chars: usize) -> Self {
        let links =
            outline.links.iter().filter_map(|written| Link::new(written, self.path_in_source(), self.file.as_deref()));
        Self {
            passages: passages::cut(&self.text, &outline, preferred_chars),
            links: links.collect(),
            definitions: outline.definitions,
            symbols: outline.symbols,
            inline_tags: if self.file.is_some() { outline.tags } else { Vec::new() },
            ..self
        }
    }

    pub fn path_in_source(&self) -> &str {
        &self.id[self.path_start..]
    }

    /// Returns a metadata value as text. A list is joined with commas, and a missing key gives an empty string.
    pub fn field(&self, key: &str) -> String {
        self.values(key).reduce(|joined, value| joined + ", " + value).unwrap_or_default().into_owned()
    }

    /// A metadata value, or each member of a list, as text.
    pub fn values(&self, key: &str) -> impl Iterator<Item = Cow<'_, str>> {
        json::get_ignoring_case(&self.metadata, key).into_iter().flat_map(json::members).filter_map(scalar_text)
    }

    /// Returns a file's tags, from both its metadata and its text. The tag `a/b` also implies `a`.
    pub fn tags(&self) -> Vec<String> {
        let written = self.values("tags").chain(self.inline_tags.iter().map(Cow::from)).filter(|_| self.file.is_some());
        let mut tags = Vec::new();
        for list in written {
            for tag in list.split(',').map(str::trim) {
                tags.extend(folders_of(tag).take(8).chain([tag]).map(String::from));
            }
        }
        tags
    }

    /// Returns the `date` metadata, else a date in the file name, else an empty string.
    pub fn date(&self) -> String {
        let in_name = || date::in_name(&self.file.as_ref()?.file_name()?.to_string_lossy());
        Some(self.field("date")).filter(|date| !date.is_empty()).or_else(in_name).unwrap_or_default()
    }

    /// Every address of this document, apart from its id.
    pub fn addresses(&self) -> Vec<Address> {
        let mut names: Vec<_> = self.values("aliases").take(20).chain([self.title.as_str().into()]).collect();
        let mut addresses = Vec::new();
        if let Some(path) = &self.file {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            addresses.extend([
                Address::file(path),
                Address::file_name(&path.file_name().unwrap_or_default().to_string_lossy()),
            ]);
            if ["readme", "index", "_index"].iter().any(|known| stem.eq_ignore_ascii_case(known)) {
                addresses.extend(path.parent().map(Address::file));
            }
            names.extend(markdown::is_markdown(path).then_some(stem));
        }
        addresses.extend(names.iter().filter(|name| !name.trim().is_empty()).map(|name| Address::name(name)));
        addresses
    }
}
