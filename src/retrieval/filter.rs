//! Which documents a request may see.

use std::{ops::RangeInclusive, sync::Arc};

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;

use super::{block::SortKey, key::Key};
use crate::{
    contracts::{Kind, RetrievalRequest},
    support::{
        json::{self, scalar_text},
        text::quoted,
    },
};

/// Conditions on keys. An engine may put whatever finds a key quickest in its place.
#[derive(Clone, Debug)]
pub struct Filter<K = Key> {
    /// A document needs at least one key of each group.
    pub groups: Vec<Vec<K>>,
    /// It may have none of these.
    pub without: Vec<K>,
    /// Its date must lie within this, in milliseconds.
    pub period: Option<RangeInclusive<i64>>,
    /// Its id must be one of these, each of which is under its [`SortKey::hash_of_id`].
    pub ids: Option<Arc<HashMap<u64, String>>>,
    /// One block of each document is enough, as when following links.
    pub first_blocks_only: bool,
}

impl<K> Default for Filter<K> {
    fn default() -> Self {
        Self { groups: Vec::new(), without: Vec::new(), period: None, ids: None, first_blocks_only: false }
    }
}

impl<K> Filter<K> {
    /// Whether a document passes, given which keys it `has` and its place in an index.
    pub fn admits(&self, mut has: impl FnMut(&K) -> bool, place: impl Fn() -> Option<SortKey>) -> bool {
        self.groups.iter().all(|group| group.iter().any(&mut has))
            && !self.without.iter().any(has)
            && self
                .period
                .as_ref()
                .is_none_or(|period| place().and_then(SortKey::moment).is_some_and(|moment| period.contains(&moment)))
            && self.ids.as_ref().is_none_or(|ids| place().is_some_and(|place| ids.contains_key(&place.id_hash())))
    }

    /// The same filter in an engine's own terms. `find` gives `None` for a key that no document has.
    pub fn prepare<P>(&self, mut find: impl FnMut(&K) -> Result<Option<P>>) -> Result<Filter<P>> {
        let mut prepare = |keys: &Vec<K>| keys.iter().filter_map(|key| find(key).transpose()).collect();
        Ok(Filter {
            groups: self.groups.iter().map(&mut prepare).collect::<Result<_>>()?,
            without: prepare(&self.without)?,
            period: self.period.clone(),
            ids: self.ids.clone(),
            first_blocks_only: self.first_blocks_only,
        })
    }

    pub fn admits_everything(&self) -> bool {
        self.groups.is_empty()
            && self.without.is_empty()
            && self.period.is_none()
            && self.ids.is_none()
            && !self.first_blocks_only
    }

    pub fn admits_nothing(&self) -> bool {
        self.groups.iter().any(Vec::is_empty)
    }
}

impl Filter {
    /// Every condition of `request` but its `path`, which only an index can make sense of.
    pub fn of(request: &RetrievalRequest) -> Result<Self> {
        let mut filter = Self::scoped(request.scope.as_deref());
        filter.groups.extend(request.category.iter().map(|category| vec![Key::category(category)]));
        filter.groups.extend(request.kind.map(|kind| vec![Key::kind(kind)]));
        for (name, wanted) in request.metadata.iter().filter(|(_, wanted)| !wanted.is_null()) {
            let key = |value: &str| match name.as_str() {
                "id" => Key::id(value),
                "category" => Key::category(value),
                _ => Key::metadata(name, value),
            };
            let Some(keys) = json::members(wanted).iter().map(|member| Some(key(&scalar_text(member)?))).collect()
            else {
                bail!("`where` takes a string, number or boolean for {}, or a list of them", quoted(name));
            };
            filter.groups.push(keys);
        }
        ensure!(
            filter.groups.len() <= 100 && filter.groups.iter().all(|group| group.len() <= 1000),
            "`where` is limited to 100 keys of 1,000 values each"
        );
        filter.without.extend(request.only_solved.then(Key::unsolved));
        filter.period.clone_from(&request.period);
        Ok(filter)
    }

    /// Leaves out the memories that have a cluster, unless it is one of `clusters`.
    pub fn scoped(clusters: Option<&[String]>) -> Self {
        let group = |clusters: &[String]| {
            clusters.iter().map(|cluster| Key::scope(Some(cluster))).chain([Key::scope(None)]).collect()
        };
        Self { groups: Vec::from_iter(clusters.map(group)), ..Self::default() }
    }

    /// The same documents, if they are of one of `kinds`.
    pub fn of_kinds(mut self, kinds: &[Kind]) -> Self {
        self.groups.push(kinds.iter().copied().map(Key::kind).collect());
        self
    }

    /// The same documents, one block each.
    pub fn of_first_blocks(&self) -> Self {
        Self { first_blocks_only: true, ..self.clone() }
    }
}
