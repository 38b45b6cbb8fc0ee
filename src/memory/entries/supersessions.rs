//! Which entries have been superseded, and by what.

use std::{cmp::Reverse, collections::BTreeMap};

use foldhash::{HashMap, HashSet};

use super::origins::Origins;

#[derive(Clone)]
pub struct Supersession {
    /// `None` if the line does not name the successor.
    pub by: Option<String>,
    pub moment: i64,
    pub origins: Origins,
}

#[derive(Clone, Default)]
pub struct Supersessions {
    /// Keyed by the id that is superseded.
    of_id: BTreeMap<String, Vec<Supersession>>,
    /// The id that stays live in each cycle of supersessions. Merging two clones' corrections can make such a cycle.
    survivors: HashSet<String>,
    has_news: bool,
}

impl Supersessions {
    pub(super) fn add(&mut self, old: String, new: Supersession) {
        let known = self.of_id.entry(old).or_default();
        match known.iter_mut().find(|known| known.by == new.by) {
            Some(known) => {
                self.has_news |= new.moment > known.moment;
                known.moment = known.moment.max(new.moment);
                known.origins |= new.origins;
            }
            None => {
                known.push(new);
                self.has_news = true;
            }
        }
    }

    /// Whether `id` is superseded. It stays so even if its successor is forgotten.
    pub fn is_superseded(&self, id: &str) -> bool {
        self.of_id.contains_key(id) && !self.survivors.contains(id)
    }

    pub fn of(&self, old: &str) -> &[Supersession] {
        self.of_id.get(old).map_or(&[], Vec::as_slice)
    }

    /// Returns every supersession, with the id that it supersedes.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Supersession)> {
        self.of_id.iter().flat_map(|(old, all)| all.iter().map(move |supersession| (old.as_str(), supersession)))
    }

    /// Recomputes the survivors if the supersessions have changed. Returns the old and the new survivors' ids.
    pub(super) fn settle(&mut self) -> Vec<String> {
        if !std::mem::take(&mut self.has_news) {
            return Vec::new();
        }
        let survivors = self.find_survivors();
        let earlier = std::mem::replace(&mut self.survivors, survivors);
        earlier.into_iter().chain(self.survivors.iter().cloned()).collect()
    }

    /// In a cycle that nothing outside it supersedes, the entry that most recently superseded anything survives.
    fn find_survivors<'a>(&'a self) -> HashSet<String> {
        let mut predecessors = HashMap::<Option<&str>, Vec<&str>>::default();
        for (old, supersession) in self.iter() {
            predecessors.entry(supersession.by.as_deref()).or_default().push(old);
        }
        let mut successors: Vec<_> = self.iter().map(|(_, new)| (new.moment, new.by.as_deref())).collect();
        successors.sort_unstable_by_key(|&successor| Reverse(successor));

        // Keeps each id that cannot be reached from an earlier one of `ids` by following "supersedes" edges.
        let unreached = |ids: Vec<Option<&'a str>>| -> Vec<_> {
            let mut reached = HashSet::default();
            let is_unreached = |&start: &Option<&'a str>| {
                let is_new = reached.insert(start);
                let mut pending = Vec::from_iter(is_new.then_some(start));
                while let Some(new) = pending.pop() {
                    let older = predecessors.get(&new).into_iter().flatten().map(|&old| Some(old));
                    pending.extend(older.filter(|&old| reached.insert(old)));
                }
                is_new
            };
            ids.into_iter().filter(is_unreached).collect()
        };
        // The first pass keeps the latest id of each cycle. The second drops those that another candidate reaches.
        let mut candidates = unreached(successors.into_iter().map(|(_, id)| id).collect());
        candidates.reverse();
        unreached(candidates)
            .into_iter()
            .flatten()
            .filter(|id| self.of_id.contains_key(*id))
            .map(str::to_owned)
            .collect()
    }
}
