//! Adds to a memory or report what only the journal and today's documents can say of it.

use foldhash::HashMap;

use crate::{
    contracts::{ContextDocument, Kind},
    corpus::SourceKind,
    graph::{Facts, Node},
    memory::{Anchor, Wording},
    retrieval::Block,
    workspace::view::{Searched, View},
};

/// It reads each document once, however many memories are about it.
pub struct Annotator<'a> {
    view: &'a View<'a>,
    /// By id, and whether it is read as code.
    documents: HashMap<(String, bool), Found>,
}

enum Found {
    Words(Wording),
    Gone,
    InDoubt,
}

impl<'a> Annotator<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        Self { view, documents: HashMap::default() }
    }

    /// Leaves any other kind of result as it is.
    pub fn annotate(&mut self, note: &mut ContextDocument) {
        if !matches!(note.kind, Kind::Memory | Kind::Report) {
            return;
        }
        let Ok(entries) = self.view.entries() else { return };
        let in_snapshot = || {
            let snapshot = self.view.snapshot().ok()?;
            Some(Facts::of(&Node::parse(snapshot.node(snapshot.find(&note.id)?))?))
        };
        let in_journal = entries.overlay.find(&note.id).map(|number| entries.facts()[number as usize].clone());
        if let Some(facts) = in_journal.or_else(in_snapshot) {
            note.author = facts.author.unwrap_or_default().into();
            note.status = facts.status.unwrap_or_default().into();
        }
        let anchors = entries.marks.anchors(&note.id);
        note.pinned = entries.marks.is_pinned(&note.id);
        note.about = anchors.iter().map(|anchor| anchor.id.clone()).collect();
        note.about.dedup();
        note.changed =
            anchors.iter().filter(|anchor| self.has_changed(anchor)).map(|anchor| anchor.id.clone()).collect();
        note.changed.dedup();
    }

    pub(super) fn has_changed(&mut self, anchor: &Anchor) -> bool {
        let key = (anchor.id.clone(), anchor.code);
        if !self.documents.contains_key(&key) {
            self.documents.insert(key.clone(), self.find(anchor));
        }
        match &self.documents[&key] {
            Found::Words(wording) => !wording.holds(anchor),
            Found::Gone => true,
            Found::InDoubt => false,
        }
    }

    fn find(&self, anchor: &Anchor) -> Found {
        match self.view.with_searcher_of(Searched::Documents, |searcher| searcher.indexes.blocks_of(&anchor.id)) {
            Ok(Some(blocks)) if !self.view.is_in_doubt(anchor, Some(&blocks[0])) => Found::Words(Wording::of(
                &blocks.iter().map(|block| block.text.as_str()).collect::<String>(),
                anchor.code,
            )),
            Ok(None) if !self.view.is_in_doubt(anchor, None) => Found::Gone,
            _ => Found::InDoubt,
        }
    }
}

impl View<'_> {
    /// Whether the index cannot tell what the anchor's document says now. `served` is its first block, if it has one.
    pub(super) fn is_in_doubt(&self, anchor: &Anchor, served: Option<&Block>) -> bool {
        // Another process on this journal may have sources that this one lacks.
        let has_source = self.workspace.cluster.is_some()
            || self.workspace.settings.corpus.iter().any(|source| match anchor.record {
                true => SourceKind::of(&source.location.path) == SourceKind::Records,
                false => anchor.id.split('/').next() == Some(&source.name),
            });
        let is_verbatim = served.is_some_and(|block| !block.header.is_converted);
        served.is_none() && !has_source
            || self.shortfalls().iter().any(|state| state.casts_doubt_on(&anchor.id, anchor.record, is_verbatim))
    }
}
