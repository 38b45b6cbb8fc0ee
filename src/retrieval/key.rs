//! Exact-match keys. Every filter and every look-up is expressed in them, so an engine needs no other feature.

use std::{borrow::Cow, collections::BTreeSet};

use crate::{
    contracts::Kind,
    document::{Address, Document, OWN_KEYS, Role, folders_of},
    support::{json, text::composed},
};

/// A letter that says what sort of key this is, then its value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub struct Key(String);

impl Key {
    /// The byte that ends each key in a list of keys. A value that contains it is replaced by its hash.
    pub const TERMINATOR: u8 = 0;
    /// A longer value is replaced by its hash, since engines limit the length of a term.
    const MAX_BYTES: usize = 300;
    /// Limits a document's keys, so that a record with a huge list cannot bloat the index.
    const MAX_PER_DOCUMENT: usize = 10_000;

    fn new(sort: char, value: &str) -> Self {
        let value = &*composed(value);
        if value.len() > Self::MAX_BYTES || value.bytes().any(|byte| byte == Self::TERMINATOR) {
            return Self(format!("#{sort}{:032x}", xxhash_rust::xxh3::xxh3_128(value.as_bytes())));
        }
        let mut key = String::with_capacity(value.len() + 1);
        key.push(sort);
        key.push_str(value);
        Self(key)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn id(id: &str) -> Self {
        Self::new('i', id)
    }

    /// The id that the text of a key stands for, if it is an id key.
    pub fn id_in(key: &str) -> Option<&str> {
        key.strip_prefix('i')
    }

    pub fn address(address: &Address) -> Self {
        match address {
            Address::Id(id) => Self::id(id),
            Address::File(path) => Self::new('f', path),
            Address::FileName(name) => Self::new('F', name),
            Address::Name(name) => Self::new('n', name),
            Address::Label(label) => Self::new('L', label),
        }
    }

    /// The key of documents whose title is a name with this normalised `spelling`.
    pub fn title(spelling: &str) -> Self {
        Self::new('t', spelling)
    }

    /// The key of blocks that define `name`, ignoring case and underscores; as a member of `owner`, if that is given.
    pub fn definition(owner: &str, name: &str) -> Self {
        Self::new('d', &symbol_letters(owner).chain(['.']).chain(symbol_letters(name)).collect::<String>())
    }

    pub fn is_same_symbol(one: &str, other: &str) -> bool {
        symbol_letters(one).eq(symbol_letters(other))
    }

    /// The key of a source file's first block, for one of the keys of its symbols.
    pub fn symbol(key: &str) -> Self {
        Self::new('y', key)
    }

    /// The key of blocks that have words which their terms lack.
    pub fn partly_indexed() -> Self {
        Self::new('u', "")
    }

    pub fn file_name(name: &str) -> Self {
        Self::address(&Address::file_name(name))
    }

    /// The key of generated, minified and vendored files and data dumps.
    pub fn bulk() -> Self {
        Self::new('B', "")
    }

    /// The key of source files that are neither tests nor examples.
    pub fn source_code() -> Self {
        Self::new('S', "")
    }

    /// The key of blocks that link to the address `self`.
    pub fn backlink(&self) -> Self {
        Self::new('l', &self.0)
    }

    /// Returns the target's id, if this key is the [`Self::backlink`] of an id key.
    pub fn linked_id(&self) -> Option<&str> {
        Self::id_in(self.0.strip_prefix('l')?)
    }

    /// The key of all blocks of a document but its first.
    pub fn continuation() -> Self {
        Self::new('+', "")
    }

    /// The key of memories in `cluster`. With `None`, the key of everything that all agents may see.
    pub fn scope(cluster: Option<&str>) -> Self {
        Self::new('b', cluster.unwrap_or_default())
    }

    pub fn folder(id: &str) -> Self {
        Self::new('p', id)
    }

    pub fn kind(kind: Kind) -> Self {
        Self::new('k', char::from(b'0' + kind as u8).encode_utf8(&mut [0; 4]))
    }

    pub(super) fn category(category: &str) -> Self {
        Self::new('c', &category.trim().to_lowercase())
    }

    pub(super) fn metadata(name: &str, value: &str) -> Self {
        let name = OWN_KEYS.into_iter().find(|own| own.eq_ignore_ascii_case(name)).unwrap_or(name);
        let value = &*if name == "tags" {
            value.trim().trim_start_matches('#').to_lowercase().into()
        } else {
            Cow::from(value)
        };
        Self::new('m', &[name, "=", value].concat())
    }

    pub(super) fn unsolved() -> Self {
        Self::new('s', "")
    }

    fn folders_of(id: &str) -> impl Iterator<Item = Self> {
        folders_of(id).take(64).map(Self::folder)
    }

    /// Returns the keys of `document` that filters can test.
    pub fn all_of(document: &Document) -> Vec<Self> {
        let mut keys = Vec::with_capacity(12);
        keys.extend([Self::id(&document.id), Self::kind(document.kind), Self::scope(document.scope.as_deref())]);
        keys.extend(Self::folders_of(&document.id));
        // A commit counts as lying in each file that it changed, and so in their folders.
        let changed: Vec<_> = document.values("files").filter(|_| document.kind == Kind::Commit).collect();
        let places: BTreeSet<_> =
            changed.iter().flat_map(|id| Self::folders_of(id).chain([Self::folder(id), Self::folder("")])).collect();
        keys.extend(places);
        keys.extend((document.role == Role::Code).then(Self::source_code));
        keys.extend((document.file.is_some() && document.path_start == 0).then(|| Self::folder("")));
        keys.extend((document.role == Role::Bulk).then(Self::bulk));
        keys.extend(document.values("category").map(|category| Self::category(&category)));
        let outcome = document.field("outcome");
        if !outcome.trim().is_empty() && !outcome.trim().eq_ignore_ascii_case("solved") {
            keys.push(Self::unsolved());
        }
        for (name, value) in
            document.metadata.iter().filter(|(name, _)| *name != "category" && (changed.is_empty() || *name != "files"))
        {
            let values = json::members(value).iter().filter_map(json::scalar_text);
            keys.extend(values.map(|value| Self::metadata(name, &value)));
        }
        keys.extend(document.tags().iter().map(|tag| Self::metadata("tags", tag)));
        keys.truncate(Self::MAX_PER_DOCUMENT);
        keys
    }
}

fn symbol_letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}
