//! Finds out whether what a memory rests on still stands, in its own document or in one that it has moved to.

use std::{cell::OnceCell, path::Path, rc::Rc};

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::{
    anchor::{Anchor, RULES},
    earlier::EarlierWording,
    texts,
    unparsed::Unparsed,
    wording::Wording,
};
use crate::{
    contracts::Change,
    memory::surroundings::{Served, Surroundings},
    support::text::count_newlines,
};

const MAX_SHOWN_BYTES: usize = 400;

/// Where a memory's anchors lead now.
#[derive(Default)]
pub struct Standing {
    /// The ids of the documents that it rests on.
    pub about: Vec<String>,
    /// Those of them that have changed, and what is known of how.
    pub changed: Vec<String>,
    pub changes: Vec<Change>,
}

/// Reads each document once, however many memories rest on it.
pub struct Checker<'a> {
    around: &'a dyn Surroundings,
    /// With a file at hand, the index is not opened, and a run that moved is looked for only in that file.
    at_hand: Option<String>,
    /// `None` for a file that cannot be read.
    files: HashMap<String, Option<Unparsed>>,
    documents: HashMap<String, Rc<Current>>,
}

enum Current {
    /// `earlier` has the plain and the masked text by the earlier rules: as prose, and as code.
    Text {
        wording: Box<Wording>,
        earlier: Box<[OnceCell<[EarlierWording; 2]>; 2]>,
    },
    Gone,
    InDoubt,
}

impl<'a> Checker<'a> {
    pub fn new(around: &'a dyn Surroundings) -> Self {
        Self { around, at_hand: None, files: HashMap::default(), documents: HashMap::default() }
    }

    /// A checker that opens no index, for the memories about the file `id`.
    pub fn for_file(around: &'a dyn Surroundings, id: &str) -> Self {
        Self { at_hand: Some(id.to_owned()), ..Self::new(around) }
    }

    /// `text` is the memory's, whose words help to find where a statement has moved to.
    pub fn standing(&mut self, anchors: &[Anchor], text: &str) -> Standing {
        let mut editions = IndexMap::<&str, IndexMap<u32, Vec<&Anchor>>>::new();
        for anchor in anchors {
            editions.entry(&anchor.id).or_default().entry(anchor.edition).or_default().push(anchor);
        }
        let mut standing = Standing::default();
        for (id, mut editions) in editions {
            editions.sort_unstable_by(|a, _, b, _| b.cmp(a));
            if editions.values().any(|edition| edition.iter().all(|anchor| self.holds(anchor))) {
                standing.about.push(id.to_owned());
                continue;
            }
            let mut homes_of =
                |edition: &Vec<&Anchor>| Vec::from_iter(edition.iter().map(|anchor| self.home_of(anchor, text)));
            let homes: Vec<_> = editions.values().map(&mut homes_of).collect();
            let shown = homes.iter().position(|homes| homes.iter().all(Option::is_some)).unwrap_or(0);
            for (anchor, home) in editions[shown].iter().zip(&homes[shown]) {
                let id = home.clone().or_else(|| self.edited_home(anchor)).unwrap_or_else(|| id.to_owned());
                let change = home.is_none().then(|| self.change_of(anchor, &id));
                // Without the index, what is gone cannot be told from what has moved.
                if self.at_hand.is_some() && change.iter().flatten().any(|change| change.gone) {
                    continue;
                }
                if let Some(change) = change {
                    standing.changed.push(id.clone());
                    standing.changes.extend(change.filter(|change| !standing.changes.contains(change)));
                }
                standing.about.push(id);
            }
        }
        for ids in [&mut standing.about, &mut standing.changed] {
            *ids = Vec::from_iter(IndexSet::<_>::from_iter(ids.drain(..)));
        }
        standing
    }

    /// Whether what `anchor` watches has left its document, and is in the file `id`. That is quickly denied.
    pub fn has_moved_to(&mut self, anchor: &Anchor, id: &str) -> bool {
        anchor.id != id
            && !self.is_untouched(anchor)
            && !self.has_stayed(anchor, id)
            && (self.has_arrived(anchor, id) || anchor.unique && self.defines(anchor, id))
            && !self.holds(anchor)
    }

    /// The other documents that have the run of `anchor`. `text` is some text that such a document would match.
    pub fn holders(&mut self, anchor: &Anchor, text: &str) -> impl Iterator<Item = String> {
        self.candidates(anchor, text).into_iter().filter(move |id| self.has_arrived(anchor, id))
    }

    /// The other files that have a definition with the name and owners of the anchor's, whatever its words.
    pub fn definers(&mut self, anchor: &Anchor) -> impl Iterator<Item = String> {
        self.candidates(anchor, "").into_iter().filter(move |id| self.defines(anchor, id))
    }

    fn candidates(&self, anchor: &Anchor, text: &str) -> Vec<String> {
        let is_movable = anchor.rules == RULES && anchor.words > 0 && !anchor.record;
        let mut ids = match &self.at_hand {
            _ if !is_movable => Vec::new(),
            Some(id) => vec![id.clone()],
            None => self
                .around
                .likely_homes(&anchor.id, &anchor.cue, !anchor.definition.is_empty(), text)
                .unwrap_or_default(),
        };
        ids.retain(|id| *id != anchor.id);
        ids
    }

    fn home_of(&mut self, anchor: &Anchor, text: &str) -> Option<String> {
        if self.holds(anchor) {
            return Some(anchor.id.clone());
        }
        // A definition that is still in its file has been edited there, whatever copies were made of it before.
        if self.defines(anchor, &anchor.id) { None } else { self.holders(anchor, text).next() }
    }

    /// The file that a definition has moved to, if it has also been edited and can still be told by its name.
    fn edited_home(&mut self, anchor: &Anchor) -> Option<String> {
        if !anchor.unique || self.defines(anchor, &anchor.id) {
            return None;
        }
        let mut definers =
            self.definers(anchor).filter(|id| Path::new(id).extension() == Path::new(&anchor.id).extension());
        definers.next().filter(|_| definers.next().is_none())
    }

    fn defines(&mut self, anchor: &Anchor, id: &str) -> bool {
        !anchor.definition.is_empty()
            && matches!(&*self.current(id, false), Current::Text { wording, .. } if wording.defines(anchor))
    }

    fn has_arrived(&mut self, anchor: &Anchor, id: &str) -> bool {
        // A copy may have been moved to another folder since.
        let is_copy = |copy: &String| {
            copy == id
                || copy.rsplit('/').next() == id.rsplit('/').next()
                    && self.around.corpus().has_path(copy) == Some(false)
        };
        !anchor.copies.iter().any(is_copy)
            && matches!(&*self.current(id, false), Current::Text { wording, .. } if wording.holds(anchor))
    }

    /// Whether the anchor's own document has its run. What cannot be known is no change.
    pub(super) fn holds(&mut self, anchor: &Anchor) -> bool {
        if anchor.path {
            return self.around.corpus().has_path(&anchor.id).unwrap_or(true);
        }
        if anchor.rules > RULES || self.is_untouched(anchor) {
            return true;
        }
        match &*self.current(&anchor.id, anchor.record) {
            Current::Text { wording, .. } if anchor.rules == RULES => wording.holds(anchor),
            Current::Text { wording, earlier } => {
                // Those releases masked no secrets at first.
                let plain = || self.around.corpus().text_file_at(&anchor.id).and_then(|file| file.text().ok());
                let both = || {
                    [plain().as_deref().unwrap_or_default(), &wording.text]
                        .map(|text| EarlierWording::of(text, anchor.code))
                };
                earlier[usize::from(anchor.code)].get_or_init(both).iter().any(|wording| wording.holds(anchor))
            }
            Current::Gone => false,
            Current::InDoubt => true,
        }
    }

    /// Whether the anchor holds for sure or, with a file at hand, as near as can be told without a parse.
    fn is_untouched(&mut self, anchor: &Anchor) -> bool {
        if anchor.whole.is_empty() || anchor.record {
            return false;
        }
        let is_at_hand = self.at_hand.is_some();
        self.unparsed(&anchor.id)
            .is_some_and(|file| file.is_as_anchored(anchor) || is_at_hand && file.has_lines_of(anchor))
    }

    /// Whether a definition's head is still in its file, and not in the file `id`, which then need not be parsed.
    fn has_stayed(&mut self, anchor: &Anchor, id: &str) -> bool {
        let is_at_hand = self.at_hand.is_some();
        let mut has_head = |id: &str| self.unparsed(id).is_some_and(|file| file.has_head_of(anchor));
        is_at_hand && has_head(&anchor.id) && !has_head(id)
    }

    fn unparsed(&mut self, id: &str) -> Option<&Unparsed> {
        let read = || Some(Unparsed::new(self.around.corpus().text_file_at(id)?.text().ok()?));
        self.files.entry(id.to_owned()).or_insert_with(read).as_ref()
    }

    /// What stands for the anchor's run in the document `id`. `None` for an anchor by rules that know no place.
    fn change_of(&mut self, anchor: &Anchor, id: &str) -> Option<Change> {
        let gone = Change { id: id.to_owned(), gone: true, ..Change::default() };
        let current = (!anchor.path).then(|| self.current(id, anchor.record));
        let Some(Current::Text { wording, .. }) = current.as_deref() else { return Some(gone) };
        if anchor.rules != RULES {
            return None;
        }
        let Some(bytes) = wording.successor_of(anchor) else { return Some(gone) };
        let whole = &wording.text[bytes.clone()];
        let fitting = &whole[..whole.floor_char_boundary(MAX_SHOWN_BYTES)];
        let text =
            fitting.rsplit_once('\n').filter(|_| fitting.len() < whole.len()).map_or(fitting, |(lines, _)| lines);
        let first = 1 + count_newlines(&wording.text[..bytes.start]);
        Some(Change { lines: Some([first, first + count_newlines(text)]), text: text.to_owned(), gone: false, ..gone })
    }

    fn current(&mut self, id: &str, is_record: bool) -> Rc<Current> {
        if let Some(known) = self.documents.get(id) {
            return known.clone();
        }
        let served = if self.at_hand.is_none() {
            texts::as_on_disk(self.around, id, is_record).ok()
        } else {
            self.unindexed(id, is_record)
        };
        let current = match served.filter(|served| !served.is_in_doubt).map(|served| served.blocks) {
            Some(Some(blocks)) => {
                Current::Text { wording: texts::wording_of(&blocks).into(), earlier: Default::default() }
            }
            Some(None) => Current::Gone,
            None => Current::InDoubt,
        };
        self.documents.entry(id.to_owned()).or_insert(current.into()).clone()
    }

    fn unindexed(&self, id: &str, is_record: bool) -> Option<Served> {
        let corpus = self.around.corpus();
        match corpus.has_path(id).filter(|_| !is_record)? {
            true => texts::read(self.around, &corpus.text_file_at(id)?),
            false => Some(Served { blocks: None, is_in_doubt: false }),
        }
    }
}
