//! The `corpus` source: a node for each document, and a link for each of their links.

use std::path::Path;

use anyhow::{Result, bail};
use foldhash::HashSet;
use parking_lot::Mutex;
use serde_json::json;

use super::{
    parts::{GraphParts, object},
    plan::Plan,
};
use crate::{
    config::{self, Source},
    corpus::{self, Corpus, Origin, Sink},
    document::{AddressBook, Document},
    graph::Link,
    support::{cache::Progress, files, json, text::quoted},
};

struct Gathered(Mutex<Vec<Document>>);

impl Sink for Gathered {
    fn add(&self, _: Origin, document: Document) -> Result<()> {
        self.0.lock().push(document);
        Ok(())
    }
}

pub fn read(path: &Path, layer: Option<&str>, plan: &Plan, warnings: &mut Vec<String>) -> Result<GraphParts> {
    let corpus = Corpus::new(
        vec![Source::at(path.into())],
        &[files::resolve(&plan.output.snapshot), files::resolve(&plan.file)],
        config::cache_folder().ok().as_deref(),
    );
    let gathered = Gathered(Mutex::default());
    let report = corpus::read_all(&corpus, &gathered, &Progress::default())?;
    if let Some(problem) = report.problems().next() {
        bail!("{problem}");
    }
    warnings.extend(report.warnings);
    let mut documents = gathered.0.into_inner();
    // Files arrive as threads finish them, so sort them by id. Records have no file, and keep their order.
    documents.sort_by_cached_key(|document| document.file.as_ref().map(|_| document.id.clone()));
    if let Some(unsure) = documents.iter().find(|document| document.has_broken_front_matter && !plan.walls.is_empty()) {
        bail!(
            "the front matter of {} cannot be read, so it may be walled. Mend it; `boop status` shows the place",
            quoted(&unsure.id)
        );
    }
    let node = |document: &Document| {
        let mut data = document.metadata.clone();
        let cluster = json::remove_ignoring_case(&mut data, "cluster");
        data.insert("text".into(), document.text[document.passages[0].range.start..].into());
        let label = if document.title.is_empty() { &document.id } else { &document.title };
        object(json!({
            "id": document.id, "type": "document", "layer": layer.unwrap_or("knowledge"), "label": label,
            "weight": 0.3, "cluster": cluster, "data": data,
        }))
    };
    let link = |(source, target)| object(json!({"source": source, "target": target, "type": Link::AUTHORED}));
    Ok(GraphParts {
        nodes: documents.iter().map(node).collect(),
        links: pairs(&documents).into_iter().map(link).collect(),
        ..GraphParts::default()
    })
}

/// Returns the source and target ids of the links between documents, without duplicates.
fn pairs(documents: &[Document]) -> Vec<(String, String)> {
    let mut book = AddressBook::default();
    for document in documents {
        book.add(&document.id, document.addresses());
    }
    let mut pairs = Vec::new();
    for document in documents {
        let mut seen = HashSet::from_iter([&*document.id]);
        let targets = document.links.iter().filter_map(|link| book.target_of(&link.targets));
        pairs.extend(
            targets.filter(|target| seen.insert(target)).map(|target| (document.id.clone(), target.to_owned())),
        );
    }
    pairs
}
