//! Each memory's pin and anchors. For the pin and for the anchors separately, the line with the latest `at` wins.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

use super::{change::Amendment, origins::Origins};
use crate::{memory::anchors::Anchor, support::text::composed};

#[derive(Clone)]
pub(super) struct Latest<T> {
    pub moment: i64,
    pub value: T,
    pub origins: Origins,
}

#[derive(Clone, Default)]
pub(super) struct Mark {
    pub pin: Option<Latest<bool>>,
    pub about: Option<Latest<Vec<Anchor>>>,
}

#[derive(Clone, Default)]
pub struct Marks {
    pub(super) by_id: HashMap<String, Mark>,
    pinned: HashSet<String>,
    /// The ids of the memories that are about each document.
    by_document: HashMap<String, HashSet<String>>,
    /// The ids of the memories that have ever had an anchor with each cue.
    by_cue: HashMap<String, HashSet<String>>,
}

/// Keeps the later of two values. On equal times the greater value wins, so that every clone breaks the tie alike.
fn keep_latest<T: Ord>(known: &mut Option<Latest<T>>, new: Latest<T>) {
    let Some(old) = known else { return *known = Some(new) };
    match (new.moment, &new.value).cmp(&(old.moment, &old.value)) {
        Ordering::Greater => *old = new,
        Ordering::Equal => old.origins |= new.origins,
        Ordering::Less => {}
    }
}

impl Marks {
    pub(super) fn amend(&mut self, Amendment { id, pin, about }: Amendment, moment: i64, origins: Origins) {
        let mark = self.by_id.entry(id.clone()).or_default();
        if let Some(value) = about {
            for old in mark.about.iter().flat_map(|about| &about.value) {
                self.by_document.entry(composed(&old.id).into_owned()).or_default().remove(&id);
            }
            keep_latest(&mut mark.about, Latest { moment, value, origins });
            for anchor in mark.about.iter().flat_map(|about| &about.value) {
                self.by_document.entry(composed(&anchor.id).into_owned()).or_default().insert(id.clone());
                if !anchor.cue.is_empty() {
                    self.by_cue.entry(anchor.cue.clone()).or_default().insert(id.clone());
                }
            }
        }
        if let Some(value) = pin {
            keep_latest(&mut mark.pin, Latest { moment, value, origins });
        }
        if mark.pin.as_ref().is_some_and(|pin| pin.value) {
            self.pinned.insert(id);
        } else {
            self.pinned.remove(&id);
        }
    }

    pub fn is_pinned(&self, id: &str) -> bool {
        self.pinned.contains(id)
    }

    pub fn anchors(&self, id: &str) -> &[Anchor] {
        self.by_id.get(id).and_then(|mark| mark.about.as_ref()).map_or(&[], |about| &about.value)
    }

    /// Returns when the memory's pin or anchors were last set. A new amendment must be later than this to take effect.
    pub fn latest(&self, id: &str) -> Option<i64> {
        let Mark { pin, about } = self.by_id.get(id)?;
        pin.as_ref().map(|pin| pin.moment).max(about.as_ref().map(|about| about.moment))
    }

    /// The ids of the pinned memories, in no order, and whether or not they are live.
    pub fn pinned(&self) -> impl Iterator<Item = &str> {
        self.pinned.iter().map(String::as_str)
    }

    /// The ids of the memories about a document, in no order, and whether or not they are live.
    pub fn about(&self, document_id: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.by_document.get(&*composed(document_id)).into_iter().flatten().map(String::as_str)
    }

    /// The only document that memories are about and whose id ends in `path`, as `src/limits.py` does in `limits.py`.
    pub fn document_ending_in(&self, path: &str) -> Option<&str> {
        let ends_so = |id: &str| id.strip_suffix(path).is_some_and(|folders| folders.ends_with('/'));
        let mut found = self.by_document.iter().filter(|(id, memories)| !memories.is_empty() && ends_so(id));
        found.next().filter(|_| found.next().is_none()).map(|(id, _)| id.as_str())
    }

    pub fn has_cues(&self) -> bool {
        !self.by_cue.is_empty()
    }

    /// The ids of the memories that may rest on a run with this word, in no order, and whether or not they are live.
    pub fn cued_by(&self, word: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.by_cue.get(word).into_iter().flatten().map(String::as_str)
    }

    /// The ids of the memories whose anchors have been set, in no order, and whether or not they are live.
    pub fn anchored(&self) -> impl Iterator<Item = &str> {
        self.by_id.iter().filter(|(_, mark)| mark.about.is_some()).map(|(id, _)| id.as_str())
    }
}
