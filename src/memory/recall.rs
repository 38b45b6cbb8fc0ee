//! Lists the live memories and reports of the journal and the snapshot.

use std::{
    cmp::Reverse,
    ops::{Deref, RangeInclusive},
    sync::Arc,
};

use anyhow::Result;
use foldhash::HashSet;

use super::{annotator::Annotator, entries::Entries, surroundings::Surroundings};
use crate::{
    contracts::{ContextDocument, Kind, RetrievalRequest},
    graph::{Compiled, Facts, Node},
    retrieval::{Block, Filter, IndexReader, Indexes, Key, Searcher, check_query, tantivy::TantivyReader},
};

/// How many entries may be listed besides those that have a word of the query.
const MAX_BY_MEANING: usize = 100;

#[derive(Default)]
pub struct Recall {
    pub query: Option<String>,
    pub kind: Option<Kind>,
    pub author: Option<String>,
    pub status: Option<String>,
    pub period: Option<RangeInclusive<i64>>,
    pub changed: Option<bool>,
    /// The id or path of a document.
    pub about: Option<String>,
    /// Leave out memories that have a cluster, unless it is one of these.
    pub scope: Option<Vec<String>>,
    /// How many entries to pass over, and how many to give then.
    pub offset: usize,
    pub limit: usize,
}

pub struct Recalled {
    /// The entries, each with its whole text.
    pub entries: Vec<ContextDocument>,
    pub total: usize,
    pub gaps: Vec<String>,
}

/// The ids and scores of the first entries that were found, and how many were found in all.
type Found = (Vec<(String, f32)>, usize);

impl Recall {
    fn end(&self) -> usize {
        self.offset.saturating_add(self.limit)
    }

    fn admits<Text: Deref<Target = str>>(&self, facts: &Facts<Text>) -> bool {
        let has =
            |wanted: &Option<String>, found: &Option<Text>| wanted.is_none() || wanted.as_deref() == found.as_deref();
        let in_scope = |(clusters, own): (&Vec<String>, &str)| clusters.iter().any(|cluster| cluster == own);
        self.kind.map_or(facts.kind != Kind::Node, |kind| kind == facts.kind)
            && has(&self.author, &facts.author)
            && has(&self.status, &facts.status)
            && self.period.as_ref().is_none_or(|period| facts.moment.is_some_and(|moment| period.contains(&moment)))
            && self.scope.as_ref().zip(facts.scope.as_deref()).is_none_or(in_scope)
    }

    /// Expresses the recall's conditions as a filter on the snapshot's index.
    fn filter(&self, entries: &Entries) -> Result<Filter> {
        let fields = [("agent", &self.author), ("status", &self.status)];
        let request = RetrievalRequest {
            kind: self.kind,
            metadata: fields.into_iter().map(|(name, value)| (name.to_owned(), value.clone().into())).collect(),
            period: self.period.clone(),
            scope: self.scope.clone(),
            ..RetrievalRequest::default()
        };
        let mut filter = Filter::of(&request)?.with_any_of([Kind::Memory, Kind::Report].map(Key::kind));
        filter.without.extend(entries.superseded_elsewhere.iter().map(|id| Key::id(id)));
        Ok(filter)
    }

    pub fn run(&self, around: &dyn Surroundings) -> Result<Recalled> {
        let entries = around.entries()?;
        // A snapshot's memories are about nothing, so none of them has changed.
        let snapshot = around.indexed_snapshot().filter(|_| self.changed != Some(true) && self.about.is_none());
        let (snapshot, snapshot_index) = snapshot.unzip();
        let mut annotator = Annotator::new(around);
        let about = self.about.as_ref().map(|name| numbers_about(around, &mut annotator, name));
        let admitted = admitted(self, about.as_ref(), entries, &mut annotator);
        let ((found, total), other_gaps) = match &self.query {
            Some(query) => self.most_relevant(around, query, admitted, snapshot_index.flatten())?,
            None => (newest(self, entries, &admitted, snapshot), Vec::new()),
        };
        let wanted = found.into_iter().skip(self.offset);
        let mut notes: Vec<_> = wanted.filter_map(|(id, score)| whole_note(&id, score, entries, snapshot)).collect();
        for note in &mut notes {
            annotator.annotate(note);
            note.in_snapshot = entries.overlay.find(&note.id).is_none();
        }
        Ok(Recalled { entries: notes, total, gaps: [around.gaps(), other_gaps].concat() })
    }

    /// Ranks the admitted entries by `text`. Also returns the gaps of search by meaning, if it has any.
    fn most_relevant(
        &self,
        around: &dyn Surroundings,
        text: &str,
        admitted: Vec<bool>,
        in_snapshot: Option<Arc<TantivyReader>>,
    ) -> Result<(Found, Vec<String>)> {
        check_query(text)?;
        let entries = around.entries()?;
        let in_journal = Arc::new(around.store().index.reader(entries.clone()).admitting(admitted));
        let mut readers: Vec<Arc<dyn IndexReader>> = in_snapshot.into_iter().map(|reader| reader as _).collect();
        readers.push(in_journal);
        let indexes = Indexes { analyzer: around.analyzer(), readers, hidden: None, meaning: None, arrivals: None };
        let query = indexes.query(text)?;
        let filter = self.filter(entries)?;
        let by_words = indexes.count(&query, &filter)?;
        let mut searcher =
            Searcher { indexes, history: Default::default(), corpus: around.corpus(), stale: false, gaps: Vec::new() };
        around.add_meaning(&mut searcher, text)?;
        let by_meaning = if searcher.indexes.meaning.is_some() { MAX_BY_MEANING } else { 0 };
        // What matches by meaning, or conflicts with a match, can be counted only by finding it.
        let mut found =
            searcher.ranked_ids(&query, &filter, self.end().clamp(by_meaning, 2 * by_words + by_meaning))?;
        let total = by_words.max(found.len());
        found.truncate(self.end());
        Ok(((found, total), searcher.gaps))
    }
}

/// The first `limit` of the `wanted` memories about the document `id`, which has this `text`: flagged, then newest.
pub fn notes_about(
    around: &dyn Surroundings,
    mut annotator: Annotator,
    id: &str,
    text: &str,
    wanted: impl Fn(&str) -> bool,
    limit: usize,
) -> Vec<ContextDocument> {
    let Ok(entries) = around.entries() else { return Vec::new() };
    let numbers = annotator.memories_about(id, text, wanted);
    let mut ids: Vec<_> = numbers.into_iter().filter_map(|number| Some(&*entries.overlay.node(number)?.id)).collect();
    ids.sort_by_cached_key(|id| annotator.standing(entries, id).changed.is_empty());
    let mut notes: Vec<_> = ids.into_iter().filter_map(|id| whole_note(id, 0.0, entries, None)).take(limit).collect();
    notes.iter_mut().for_each(|note| annotator.annotate(note));
    notes
}

/// The memories about the document or folder that `name` likeliest means, of those that any memory is about.
fn numbers_about(around: &dyn Surroundings, annotator: &mut Annotator, name: &str) -> HashSet<u32> {
    let about = |id: String| {
        let blocks = around
            .document(&id, false)
            .ok()
            .and_then(|served| served.blocks)
            .filter(|blocks| blocks[0].header.id == id);
        HashSet::from_iter(annotator.memories_about(&id, &Block::whole_text(&blocks.unwrap_or_default()), |_| true))
    };
    around.corpus().ids_meant_by(name).into_iter().map(about).find(|about| !about.is_empty()).unwrap_or_default()
}

/// For each of the journal's entries, whether it is live and passes the filters. `about` has those that its `about` admits.
fn admitted(recall: &Recall, about: Option<&HashSet<u32>>, entries: &Entries, annotator: &mut Annotator) -> Vec<bool> {
    let mut admitted: Vec<_> =
        (0..).zip(entries.facts()).map(|(number, facts)| entries.is_live(number) && recall.admits(facts)).collect();
    if let Some(about) = about {
        for (number, is_admitted) in (0..).zip(&mut admitted) {
            *is_admitted &= about.contains(&number);
        }
    }
    let Some(wants_changed) = recall.changed else { return admitted };
    let mut is_changed = vec![false; admitted.len()];
    for id in entries.marks.anchored() {
        if let Some(number) = entries.find_live(id).filter(|&number| admitted[number as usize]) {
            is_changed[number as usize] = !annotator.standing(entries, id).changed.is_empty();
        }
    }
    for (is_admitted, is_changed) in admitted.iter_mut().zip(is_changed) {
        *is_admitted &= is_changed == wants_changed;
    }
    admitted
}

/// Lists the pinned entries and then the newest. Of two with one date, the later in its file comes first.
fn newest(recall: &Recall, entries: &Entries, admitted: &[bool], snapshot: Option<&Compiled>) -> Found {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Listed {
        is_pinned: bool,
        moment: Option<i64>,
        is_in_journal: bool,
        number: u32,
    }
    let mut is_pinned = vec![false; admitted.len()];
    for number in entries.marks.pinned().filter_map(|id| entries.find_live(id)) {
        is_pinned[number as usize] = true;
    }
    let in_journal = (0..).zip(entries.facts()).filter(|(number, _)| admitted[*number as usize]);
    let mut listed: Vec<_> = in_journal
        .map(|(number, facts)| {
            Reverse(Listed { is_pinned: is_pinned[number as usize], moment: facts.moment, is_in_journal: true, number })
        })
        .collect();
    if let Some(snapshot) = snapshot {
        let is_live = |id: &str| !entries.superseded_elsewhere.contains(id) && entries.overlay.find(id).is_none();
        let notes = snapshot.notes().filter(|(node, facts)| recall.admits(facts) && is_live(snapshot.id(*node)));
        listed.extend(notes.map(|(number, facts)| {
            Reverse(Listed { is_pinned: false, moment: facts.moment, is_in_journal: false, number })
        }));
    }
    let total = listed.len();
    if total > recall.end() {
        listed.select_nth_unstable(recall.end());
        listed.truncate(recall.end());
    }
    listed.sort_unstable();
    let id_of = |Reverse(note): Reverse<Listed>| {
        let id = if note.is_in_journal { &entries.overlay.node(note.number)?.id } else { snapshot?.id(note.number) };
        Some((id.to_owned(), 0.0))
    };
    (listed.into_iter().filter_map(id_of).collect(), total)
}

fn whole_note(id: &str, score: f32, entries: &Entries, snapshot: Option<&Compiled>) -> Option<ContextDocument> {
    let in_journal = entries.overlay.find(id).and_then(|number| entries.overlay.node(number)).map(|node| &*node.json);
    let json = in_journal.or_else(|| snapshot.and_then(|snapshot| Some(snapshot.node(snapshot.find(id)?))))?;
    let node = Node::parse(json)?;
    Some(ContextDocument {
        id: id.to_owned(),
        kind: node.kind(),
        title: node.label().into_owned(),
        text: node.text().into_owned(),
        score,
        category: node.data.text("kind").unwrap_or_default().into_owned(),
        date: node.date().unwrap_or_default().into_owned(),
        ..ContextDocument::default()
    })
}
