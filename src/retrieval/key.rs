//! Exact-match keys. Every filter and every look-up is expressed in them, so an engine needs no other feature.

use anyhow::{Result, bail};
use serde_json::Value;

use crate::{
    contracts::{Kind, RetrievalRequest},
    corpus::{Address, Document, scalar_text},
    text::quoted,
};

/// A letter that says what sort of key this is, then its value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub struct Key(String);

impl Key {
    /// Engines limit the length of a term, so a longer value is replaced by its hash.
    const LONGEST: usize = 300;
    /// Bounds what one record with a vast list can cost.
    const MAX_PER_DOCUMENT: usize = 10_000;

    fn new(sort: char, value: &str) -> Self {
        if value.len() > Self::LONGEST {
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
            Address::Name(name) => Self::new('n', name),
        }
    }

    /// For the spelling of a title that is a name.
    pub fn title(spelling: &str) -> Self {
        Self::new('t', spelling)
    }

    /// The key of blocks that link to this one.
    pub fn backlink(&self) -> Self {
        Self::new('l', &self.0)
    }

    /// The id that this is the [`Self::backlink`] of, if it is one.
    pub fn linked_id(&self) -> Option<&str> {
        Self::id_in(self.0.strip_prefix('l')?)
    }

    /// The key of all blocks of a document but its first.
    pub fn continuation() -> Self {
        Self::new('+', "")
    }

    fn scope(cluster: &str) -> Self {
        Self::new('b', cluster)
    }

    fn folder(id: &str) -> Self {
        Self::new('p', id)
    }

    fn kind(kind: Kind) -> Self {
        Self::new('k', &(kind as u8).to_string())
    }

    fn category(category: &str) -> Self {
        Self::new('c', &category.trim().to_lowercase())
    }

    fn metadata(name: &str, value: &str) -> Self {
        Self::new('m', &[name, "=", value].concat())
    }

    fn unsolved() -> Self {
        Self::new('s', "")
    }

    /// The keys that filters can ask of `document`.
    pub fn all_of(document: &Document) -> Vec<Self> {
        let mut keys = Vec::with_capacity(12);
        keys.extend([
            Self::id(&document.id),
            Self::kind(document.kind),
            Self::scope(document.scope.as_deref().unwrap_or_default()),
        ]);
        keys.extend(document.id.match_indices('/').take(64).map(|(at, _)| Self::folder(&document.id[..at])));
        keys.extend(document.values("category").map(|category| Self::category(&category)));
        let outcome = document.field("outcome");
        if !outcome.trim().is_empty() && !outcome.trim().eq_ignore_ascii_case("solved") {
            keys.push(Self::unsolved());
        }
        for name in document.metadata.keys().filter(|name| *name != "category") {
            keys.extend(document.values(name).map(|value| Self::metadata(name, &value)));
        }
        keys.truncate(Self::MAX_PER_DOCUMENT);
        keys
    }
}

/// Which documents a request may see.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// A document needs at least one key of each group.
    pub groups: Vec<Vec<Key>>,
    /// It may have none of these.
    pub without: Vec<Key>,
}

impl Filter {
    pub fn of(request: &RetrievalRequest) -> Result<Self> {
        let mut groups = Vec::new();
        groups.extend(request.category.iter().map(|category| vec![Key::category(category)]));
        groups.extend(request.kind.map(|kind| vec![Key::kind(kind)]));
        groups.extend(
            request
                .scope
                .iter()
                .map(|clusters| clusters.iter().map(String::as_str).chain([""]).map(Key::scope).collect()),
        );
        if let Some(path) = &request.path {
            let path = path.trim_start_matches("./").trim_end_matches('/');
            groups.push(vec![Key::id(path), Key::folder(path)]);
        }
        for (name, wanted) in request.metadata.iter().filter(|(_, wanted)| !wanted.is_null()) {
            let members = if let Value::Array(members) = wanted { members } else { std::slice::from_ref(wanted) };
            let key = |value: &str| match name.as_str() {
                "id" => Key::id(value),
                "category" => Key::category(value),
                _ => Key::metadata(name, value),
            };
            let Some(keys) = members.iter().map(|member| Some(key(&scalar_text(member)?))).collect() else {
                bail!("`where` takes a string, number or boolean for {}, or a list of them", quoted(name));
            };
            groups.push(keys);
        }
        if groups.len() > 100 || groups.iter().any(|group| group.len() > 1000) {
            bail!("`where` is limited to 100 keys of 1,000 values each");
        }
        Ok(Self { groups, without: Vec::from_iter(request.only_solved.then(Key::unsolved)) })
    }

    /// The same documents, one block each.
    pub fn of_first_blocks(&self) -> Self {
        Self { groups: self.groups.clone(), without: [&self.without[..], &[Key::continuation()]].concat() }
    }

    /// Whether this is for following links, rather than for reading a document whole.
    pub fn wants_first_blocks(&self) -> bool {
        self.without.contains(&Key::continuation())
    }
}
