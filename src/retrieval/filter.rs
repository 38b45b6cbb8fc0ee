//! Which documents a request may see.

use std::{ops::RangeInclusive, sync::Arc};

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;

use super::{block::SortKey, key::Key};
use crate::{
    contracts::RetrievalRequest,
    support::{
        json::{self, scalar_text},
        text::quoted,
    },
};

/// Conditions on a document's keys. An engine may replace `K` with a type that it can test faster.
#[derive(Clone, Debug)]
pub struct Filter<K = Key> {
    /// A document needs at least one key of each group.
    pub groups: Vec<Vec<K>>,
    /// A document must have none of these keys.
    pub without: Vec<K>,
    /// A document's date must lie in this range, in milliseconds since 1970.
    pub period: Option<RangeInclusive<i64>>,
    /// A document's id must be one of the map's values. The map is keyed by [`SortKey::hash_of_id`].
    pub ids: Option<Arc<HashMap<u64, String>>>,
    /// Match only the first block of each document, which is enough for following links.
    pub first_blocks_only: bool,
}

impl<K> Default for Filter<K> {
    fn default() -> Self {
        Self { groups: Vec::new(), without: Vec::new(), period: None, ids: None, first_blocks_only: false }
    }
}

impl<K> Filter<K> {
    /// Whether a document passes the filter, given which keys it `has` and its sort key.
    pub fn admits(&self, mut has: impl FnMut(&K) -> bool, sort_key: impl Fn() -> Option<SortKey>) -> bool {
        self.groups.iter().all(|group| group.iter().any(&mut has))
            && !self.without.iter().any(has)
            && self.period.as_ref().is_none_or(|period| {
                sort_key().and_then(SortKey::moment).is_some_and(|moment| period.contains(&moment))
            })
            && self
                .ids
                .as_ref()
                .is_none_or(|ids| sort_key().is_some_and(|sort_key| ids.contains_key(&sort_key.id_hash())))
    }

    /// Converts the keys to an engine's own type. `find` returns `None` for a key that no document has.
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
    /// Builds a filter from all conditions of `request` except `path`, which needs an index to resolve.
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

    /// Returns a copy of the filter that also leaves out whatever has `key`.
    pub fn except(&self, key: Key) -> Self {
        let mut filter = self.clone();
        filter.without.push(key);
        filter
    }

    /// Returns a copy of the filter that also needs one of `keys`.
    pub fn with_any_of(&self, keys: impl IntoIterator<Item = Key>) -> Self {
        let mut filter = self.clone();
        filter.groups.push(keys.into_iter().collect());
        filter
    }

    /// Returns a copy of the filter that matches only the first block of each document.
    pub fn of_first_blocks(&self) -> Self {
        Self { first_blocks_only: true, ..self.clone() }
    }
}
