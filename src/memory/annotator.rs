//! Adds to a memory or report in a result its author, status and pin, and which of its documents have changed.

use std::{cell::OnceCell, io};

use foldhash::HashMap;

use super::{
    anchor::{Anchor, Wording},
    anchoring::text_of,
    surroundings::{Served, Surroundings},
};
use crate::{
    contracts::{ContextDocument, Kind},
    corpus::TextFile,
    graph::{Facts, Node},
};

/// Annotates results. Reads each document once, however many memories are about it.
pub struct Annotator<'a> {
    around: &'a dyn Surroundings,
    /// The documents read so far, keyed by id and by whether they were read as code.
    documents: HashMap<(String, bool), Current<'a>>,
}

/// What a document says now.
enum Current<'a> {
    Indexed(Wording),
    /// Few anchors cover a secret, so `masked` is computed only when an anchor is not found in the `plain` text.
    OnDisk {
        file: Box<TextFile<'a>>,
        text: String,
        plain: Wording,
        masked: OnceCell<Wording>,
    },
    Gone,
    InDoubt,
}

impl<'a> Annotator<'a> {
    pub fn new(around: &'a dyn Surroundings) -> Self {
        Self { around, documents: HashMap::default() }
    }

    /// Annotates a memory or report. Leaves any other kind of result unchanged.
    pub fn annotate(&mut self, note: &mut ContextDocument) {
        if !matches!(note.kind, Kind::Memory | Kind::Report) {
            return;
        }
        let Ok(entries) = self.around.entries() else { return };
        let in_snapshot = || {
            let (snapshot, _) = self.around.indexed_snapshot()?;
            Some(Facts::of(&Node::parse(snapshot.node(snapshot.find(&note.id)?))?))
        };
        let in_journal = entries.overlay.find(&note.id).map(|number| entries.facts()[number as usize].clone());
        if let Some(facts) = in_journal.or_else(in_snapshot) {
            note.author = facts.author.unwrap_or_default().into();
            note.status = facts.status.unwrap_or_default().into();
        }
        let anchors = entries.marks.anchors(&note.id);
        note.personal = entries.is_personal(&note.id);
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
            Current::Indexed(wording) => !wording.holds(anchor),
            Current::OnDisk { file, text, plain, masked } => {
                let masked = || masked.get_or_init(|| Wording::of(&file.masked(text.clone()), anchor.code));
                !plain.holds(anchor) && !masked().holds(anchor)
            }
            Current::Gone => true,
            Current::InDoubt => false,
        }
    }

    fn find(&self, anchor: &Anchor) -> Current<'a> {
        let Ok(Served { blocks, is_in_doubt }) = self.around.document(&anchor.id, anchor.record) else {
            return Current::InDoubt;
        };
        let verbatim = blocks.as_ref().map(|blocks| &blocks[0].header).filter(|header| !header.is_converted);
        if let Some(file) = verbatim.and_then(|header| self.around.corpus().text_file(&header.id, &header.path)) {
            return match file.text() {
                Ok(text) => Current::OnDisk {
                    plain: Wording::of(&text, anchor.code),
                    masked: OnceCell::new(),
                    file: Box::new(file),
                    text,
                },
                Err(error) if error.kind() == io::ErrorKind::NotFound && !is_in_doubt => Current::Gone,
                Err(_) => Current::InDoubt,
            };
        }
        match blocks {
            _ if is_in_doubt => Current::InDoubt,
            Some(blocks) => Current::Indexed(Wording::of(&text_of(&blocks), anchor.code)),
            None => Current::Gone,
        }
    }
}
