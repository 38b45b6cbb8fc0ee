//! Which memories are pinned, and what each is about. For each of the two, the line with the latest `at` wins.

use foldhash::{HashMap, HashSet};

use super::anchor::Anchor;
use crate::text::composed;

/// Each value comes after its moment, so that the greater of two is the later, and a tie goes the same way anywhere.
#[derive(Clone, Default)]
pub struct Mark {
    pub pin: Option<(i64, bool)>,
    pub about: Option<(i64, Vec<Anchor>)>,
}

#[derive(Clone, Default)]
pub struct Marks {
    by_id: HashMap<String, Mark>,
    pinned: HashSet<String>,
    /// The ids of the memories that are about each document.
    by_document: HashMap<String, HashSet<String>>,
}

impl Marks {
    pub(super) fn merge(&mut self, id: String, new: Mark) {
        let mark = self.by_id.entry(id.clone()).or_default();
        if new.about > mark.about {
            for old in mark.about.iter().flat_map(|(_, anchors)| anchors) {
                self.by_document.entry(composed(&old.id).into_owned()).or_default().remove(&id);
            }
            for anchor in new.about.iter().flat_map(|(_, anchors)| anchors) {
                self.by_document.entry(composed(&anchor.id).into_owned()).or_default().insert(id.clone());
            }
            mark.about = new.about;
        }
        mark.pin = mark.pin.max(new.pin);
        if mark.pin.is_some_and(|(_, is_pinned)| is_pinned) {
            self.pinned.insert(id);
        } else {
            self.pinned.remove(&id);
        }
    }

    pub fn is_pinned(&self, id: &str) -> bool {
        self.pinned.contains(id)
    }

    pub fn anchors(&self, id: &str) -> &[Anchor] {
        self.by_id.get(id).and_then(|mark| mark.about.as_ref()).map_or(&[], |(_, anchors)| anchors)
    }

    /// The moment that a new line must be later than to count.
    pub(super) fn latest(&self, id: &str) -> Option<i64> {
        let mark = self.by_id.get(id)?;
        mark.pin.map(|(moment, _)| moment).max(mark.about.as_ref().map(|(moment, _)| *moment))
    }

    /// These three give ids in no order, whether or not their entries are live.
    pub fn pinned(&self) -> impl Iterator<Item = &str> {
        self.pinned.iter().map(String::as_str)
    }

    pub fn about(&self, document_id: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.by_document.get(&*composed(document_id)).into_iter().flatten().map(String::as_str)
    }

    pub fn anchored(&self) -> impl Iterator<Item = &str> {
        self.by_id.iter().filter(|(_, mark)| mark.about.is_some()).map(|(id, _)| id.as_str())
    }
}
