//! Finds the passages that a new memory is about, and makes anchors for them.

use anyhow::{Context, Result, bail, ensure};

use super::{
    anchor::{Anchor, RULES},
    checking::Checker,
    texts::{as_on_disk, wording_of},
    wording::cue_of,
};
use crate::{
    document::wikilinks,
    memory::surroundings::{Served, Surroundings},
    retrieval::{Block, best_stretches},
    support::text::{first_chars, quoted},
};

const MAX_DOCUMENTS: usize = 20;
/// How many texts of one document a memory holds against. The oldest is dropped first.
const MAX_EDITIONS: u32 = 8;

/// The anchors that a memory, or the one that it corrects, has so far.
#[derive(Clone, Copy, Default)]
pub struct Basis<'a> {
    pub anchors: &'a [Anchor],
    /// The text is the same, so it still holds wherever it did.
    pub is_confirmed: bool,
}

/// Returns the anchors for a memory's `text`, and warnings. They point into the documents that `about` names (or,
/// without `about`, those of the `basis`, wherever they have moved), and into the documents that the text links to.
pub fn anchors_for(
    around: &dyn Surroundings,
    text: &str,
    about: Option<&[String]>,
    basis: Basis,
) -> Result<(Vec<Anchor>, Vec<String>)> {
    let named = about.unwrap_or_default();
    ensure!(named.len() <= MAX_DOCUMENTS, "`about` is over the limit of {MAX_DOCUMENTS} documents");
    let checker = Checker::new(around);
    let mut anchoring = Anchoring { around, checker, memory: text, anchors: Vec::new(), warnings: Vec::new() };
    for name in named.iter().map(|name| name.trim()) {
        match as_on_disk(around, name, false).context("`about`")? {
            Served { blocks: Some(blocks), is_in_doubt } => anchoring.add(&blocks, is_in_doubt),
            _ if anchoring.add_path(name) => {}
            _ => bail!("`about`: {}", around.unknown_document(name)?),
        }
    }
    let homes = anchoring.checker.standing(basis.anchors, text).about;
    for id in homes.iter().filter(|_| about.is_none()) {
        let old = || basis.anchors.iter().filter(|old| old.id == *id);
        match as_on_disk(around, id, old().any(|old| old.record)) {
            Ok(Served { blocks: Some(blocks), is_in_doubt: false }) => anchoring.add(&blocks, false),
            _ if old().any(|old| old.path) && anchoring.add_path(id) => {}
            Ok(Served { blocks: None, is_in_doubt: false }) => {
                anchoring.warnings.push(format!("{} is gone, so the memory is no longer about it.", quoted(id)));
            }
            _ => anchoring.anchors.extend(old().cloned()),
        }
    }
    let is_node = |name: &str| {
        around.entries().is_ok_and(|entries| entries.overlay.find(name).is_some())
            || around.indexed_snapshot().is_some_and(|(snapshot, _)| snapshot.find(name).is_some())
    };
    for (_, name) in wikilinks(text).filter(|(_, name)| !is_node(name)).take(MAX_DOCUMENTS) {
        match as_on_disk(around, name, false) {
            Ok(Served { blocks: Some(blocks), is_in_doubt }) => anchoring.add(&blocks, is_in_doubt),
            Ok(_) => {}
            Err(error) => anchoring.warnings.push(format!("{} could not be looked up: {error}", quoted(name))),
        }
    }
    let Anchoring { anchors, warnings, mut checker, .. } = anchoring;
    if !basis.is_confirmed {
        return Ok((anchors, warnings));
    }
    // An anchor by the earlier rules would go on holding where the new one sees a change.
    let mut is_replaced = |old: &Anchor| old.rules < RULES && !anchors.contains(old) && checker.holds(old);
    let mut old = basis.anchors.to_vec();
    old.retain(|old| !is_replaced(old));
    follow_moves(&mut old, &homes, &anchors);
    Ok((with_editions(&anchors, &old), warnings))
}

/// Gives the `old` anchors of a document that the memory has left the id of the one that it has moved to. Their editions
/// are then kept, for the branches on which nothing has moved. `homes` are the ids that the old anchors lead to now.
fn follow_moves(old: &mut [Anchor], homes: &[String], new: &[Anchor]) {
    let has = |anchors: &[Anchor], id: &str| anchors.iter().any(|anchor| anchor.id == id);
    for arrived in new.iter().filter(|new| homes.contains(&new.id)) {
        let is_origin = |old: &&Anchor| {
            let is_namesake = !old.definition.is_empty() && old.definition == arrived.definition;
            old.words > 0 && !homes.contains(&old.id) && (is_namesake || old.hash == arrived.hash)
        };
        let Some(origin) = old.iter().find(is_origin).filter(|_| !has(old, &arrived.id)) else { continue };
        let origin = origin.id.clone();
        for anchor in old.iter_mut().filter(|anchor| anchor.id == origin) {
            anchor.id.clone_from(&arrived.id);
        }
    }
}

/// Makes the `new` anchors of each document an edition beside its `old` ones, unless it has that edition already.
fn with_editions(new: &[Anchor], old: &[Anchor]) -> Vec<Anchor> {
    let mut all = Vec::new();
    for new in new.chunk_by(|a, b| a.id == b.id) {
        // An edition that watched no words would hold for ever.
        let known: Vec<_> = old.iter().filter(|old| old.id == new[0].id && old.words > 0).collect();
        let is_same =
            |edition: &[&Anchor]| edition.len() == new.len() && edition.iter().zip(new).all(|(a, b)| a.has_same_run(b));
        if known.chunk_by(|a, b| a.edition == b.edition).any(is_same) || known.iter().copied().eq(new) {
            all.extend(known.into_iter().cloned());
            continue;
        }
        let edition = known.iter().map(|old| old.edition.saturating_add(1)).max().unwrap_or(0);
        all.extend(known.into_iter().filter(|old| edition - old.edition < MAX_EDITIONS).cloned());
        all.extend(new.iter().map(|anchor| Anchor { edition, ..anchor.clone() }));
    }
    all
}

struct Anchoring<'a> {
    around: &'a dyn Surroundings,
    checker: Checker<'a>,
    memory: &'a str,
    anchors: Vec<Anchor>,
    warnings: Vec<String>,
}

impl Anchoring<'_> {
    fn has(&self, id: &str) -> bool {
        self.anchors.iter().any(|anchor| anchor.id == id)
    }

    /// Adds the folder, or the file that is no document, which `name` means. Returns whether there is one.
    fn add_path(&mut self, name: &str) -> bool {
        let corpus = self.around.corpus();
        let mut ids = corpus.ids_meant_by(name).into_iter().filter(|id| !id.is_empty() && !id.ends_with('/'));
        let Some(id) = ids.find(|id| corpus.has_path(id) == Some(true)) else { return false };
        if !self.has(&id) {
            self.anchors.push(Anchor { path: true, ..Anchor::of_existence(&id, false) });
        }
        true
    }

    fn add(&mut self, blocks: &[Block], is_in_doubt: bool) {
        let header = &blocks[0].header;
        if self.has(&header.id) {
            return;
        }
        let wording = wording_of(blocks);
        let is_record = header.path.is_empty();
        // Remove the document's id from the memory's text, since its words do not help to find the right passage.
        let memory = self.memory.replace(&header.id, " ");
        let stretches =
            best_stretches(self.around.analyzer(), blocks, &wording.text, wording.symbols.as_ref(), &memory);
        let obstacle = if is_in_doubt && !is_record {
            Some("has changed, and has not been read again yet")
        } else {
            stretches.is_empty().then_some("has no word of this memory")
        };
        if let Some(obstacle) = obstacle {
            self.warnings.push(format!("{} {obstacle}, so only its removal will be noticed.", quoted(&header.id)));
            return self.anchors.push(Anchor::of_existence(&header.id, is_record));
        }
        for stretch in stretches {
            let mut anchor = wording.anchor(&header.id, stretch.clone(), is_record);
            if anchor.definition.is_empty() {
                anchor.cue = cue_of(&wording.text[stretch.clone()], &memory).to_owned();
            }
            let both = format!("{} {}", first_chars(&wording.text[stretch], 300), self.memory);
            let copies = self.checker.holders(&anchor, &both).collect();
            let unique = !anchor.definition.is_empty() && self.checker.definers(&anchor).next().is_none();
            self.anchors.push(Anchor { copies, unique, ..anchor });
        }
    }
}
