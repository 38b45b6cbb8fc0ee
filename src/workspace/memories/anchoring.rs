//! Finds what a memory that is about to be written rests on.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::{
    document::wikilinks,
    files,
    memory::{Anchor, Wording},
    retrieval::{Block, Searcher, best_stretches, is_prose, unknown_id},
    text::quoted,
    workspace::view::{Searched, View},
};

const MAX_DOCUMENTS: usize = 20;

impl View<'_> {
    /// The anchors for a memory with this `text`: in `about` or else in the documents of its `stored` ones, and in those that it links to.
    pub fn anchors_for(
        &self,
        text: &str,
        about: Option<&[String]>,
        stored: &[Anchor],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Anchor>> {
        let named = about.unwrap_or_default();
        ensure!(named.len() <= MAX_DOCUMENTS, "`about` is over the limit of {MAX_DOCUMENTS} documents");
        let mut anchors = Vec::<Anchor>::new();
        for name in named {
            let blocks = self.with_searcher_of(Searched::Documents, |searcher| {
                match self.document_named(searcher, name.trim())? {
                    Some(blocks) => Ok(blocks),
                    None => bail!(unknown_id(&searcher.indexes, name.trim(), &searcher.gaps)?),
                }
            });
            self.add_anchors(&blocks.context("`about`")?, text, &mut anchors, warnings);
        }
        let document = |id: &str| self.with_searcher_of(Searched::Documents, |searcher| searcher.indexes.blocks_of(id));
        for old in stored.iter().filter(|_| about.is_none()) {
            match document(&old.id) {
                Ok(Some(blocks)) if !self.is_in_doubt(old, Some(&blocks[0])) => {
                    self.add_anchors(&blocks, text, &mut anchors, warnings)
                }
                Ok(None) if !self.is_in_doubt(old, None) => {
                    warnings.push(format!("{} is gone, so the memory is no longer about it.", quoted(&old.id)))
                }
                _ => anchors.push(old.clone()),
            }
        }
        let is_node = |name: &str| self.with_graph(|graph| Ok(graph.find(name).is_some())).unwrap_or(false);
        for (_, name) in wikilinks(text).filter(|(_, name)| !is_node(name)).take(MAX_DOCUMENTS) {
            match document(name) {
                Ok(Some(blocks)) => self.add_anchors(&blocks, text, &mut anchors, warnings),
                Ok(None) => {}
                Err(error) => warnings.push(format!("{} could not be looked up: {error}", quoted(name))),
            }
        }
        Ok(anchors)
    }

    /// `name` is an id, or a path from the working folder or from a source's own.
    fn document_named(&self, searcher: &Searcher, name: &str) -> Result<Option<Vec<Block>>> {
        let mut ids = vec![name.to_owned()];
        for source in &self.workspace.settings.corpus {
            let root = files::resolve(&source.location.path);
            for path in [std::path::absolute(name).unwrap_or_default(), root.join(name)] {
                let forms = [files::tidy(&path), files::resolve(&path)];
                let id_of = |below: &Path| {
                    below.iter().fold(source.name.clone(), |id, part| format!("{id}/{}", part.display()))
                };
                ids.extend(forms.iter().filter_map(|path| path.strip_prefix(&root).ok()).map(id_of));
            }
        }
        ids.dedup();
        ids.iter().find_map(|id| searcher.indexes.blocks_of(id).transpose()).transpose()
    }

    fn add_anchors(&self, blocks: &[Block], memory: &str, anchors: &mut Vec<Anchor>, warnings: &mut Vec<String>) {
        let header = &blocks[0].header;
        if anchors.iter().any(|anchor| anchor.id == header.id) {
            return;
        }
        let text: String = blocks.iter().map(|block| block.text.as_str()).collect();
        // The words of the document's own id say nothing of where in it to look.
        let mut stretches = best_stretches(&self.workspace.analyzer, blocks, &text, &memory.replace(&header.id, " "));
        if stretches.is_empty() {
            warnings.push(format!(
                "{} has no word of this memory, so only its removal will be noticed.",
                quoted(&header.id)
            ));
            stretches.push(0..0);
        }
        let wording = Wording::of(&text, !is_prose(&blocks[0]));
        anchors
            .extend(stretches.into_iter().map(|stretch| wording.anchor(&header.id, stretch, header.path.is_empty())));
    }
}
