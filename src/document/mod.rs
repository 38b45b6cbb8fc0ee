//! Documents, their passages and their links: what every module that handles text shares.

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
    outline::{Definition, DefinitionKind, Outline, Section, Table, WrittenLink},
    passages::{MAX_CHARS, Span},
    role::{Role, is_minified},
    statements::StatementSplitter,
};
use crate::{
    contracts::Kind,
    support::{
        date,
        json::{self, scalar_text},
    },
};

/// The metadata that means something to boop. These keys ignore case.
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

/// Anything that can be searched: a file, a record, a memory or a graph node.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub id: String,
    pub kind: Kind,
    pub title: String,
    pub text: String,
    /// Never empty, though the only passage may be.
    pub passages: Vec<Span>,
    /// Every other key, `category` and `source` included.
    pub metadata: Map<String, Value>,
    /// The file that this is the whole of.
    pub file: Option<PathBuf>,
    /// Where in `id` that file's path below its source starts.
    pub path_start: usize,
    pub role: Role,
    pub definitions: Vec<Definition>,
    pub links: Vec<Link>,
    /// The `#tags` in its text.
    pub inline_tags: Vec<String>,
    /// The ids of the parts before and after it, in a thread or file that is split into records.
    pub neighbors: [Option<String>; 2],
    /// The cluster of a memory, which concerns only some agents.
    pub scope: Option<String>,
    /// Its metadata is unknown, rather than empty.
    pub has_broken_front_matter: bool,
    /// Its text is not what its file holds, but what a converter made of that.
    pub is_converted: bool,
    /// Secrets have been taken out of its text.
    pub is_masked: bool,
}

impl Document {
    /// A document that is no file, and whose text may or may not be Markdown.
    pub fn new(id: String, title: String, text: String, metadata: Map<String, Value>) -> Self {
        let outline = markdown::outline_if_marked_up(&text);
        Self { id, title, text, metadata, ..Self::default() }.outlined(outline, MAX_CHARS)
    }

    /// The same document, with the passages and links that `outline` gives its text.
    pub fn outlined(self, outline: Outline, preferred_chars: usize) -> Self {
        let links =
            outline.links.iter().filter_map(|written| Link::new(written, self.path_in_source(), self.file.as_deref()));
        Self {
            passages: passages::cut(&self.text, &outline, preferred_chars),
            links: links.collect(),
            definitions: outline.definitions,
            inline_tags: if self.file.is_some() { outline.tags } else { Vec::new() },
            ..self
        }
    }

    pub fn path_in_source(&self) -> &str {
        &self.id[self.path_start..]
    }

    /// A metadata value as text; a list's members are joined, and what is absent is empty.
    pub fn field(&self, key: &str) -> String {
        self.values(key).reduce(|joined, value| joined + ", " + value).unwrap_or_default().into_owned()
    }

    /// A metadata value, or each member of a list, as text.
    pub fn values(&self, key: &str) -> impl Iterator<Item = Cow<'_, str>> {
        json::get_ignoring_case(&self.metadata, key).into_iter().flat_map(json::members).filter_map(scalar_text)
    }

    /// A file's tags, however they are listed. `a/b` is also tagged `a`.
    pub fn tags(&self) -> Vec<String> {
        let written = self.values("tags").chain(self.inline_tags.iter().map(Cow::from)).filter(|_| self.file.is_some());
        let mut tags = Vec::new();
        for list in written {
            for tag in list.split(',').map(str::trim) {
                tags.extend(tag.match_indices('/').take(8).map(|(at, _)| &tag[..at]).chain([tag]).map(String::from));
            }
        }
        tags
    }

    /// Its `date`, else one in its file's name; empty if it has neither.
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
