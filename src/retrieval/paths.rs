//! Finds the documents that an id, a path or a glob stands for.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::{Result, anyhow, bail};
use foldhash::HashMap;
use globset::{GlobBuilder, GlobSet};

use super::{
    block::{Block, SortKey},
    filter::Filter,
    indexes::Indexes,
    key::Key,
};
use crate::{
    corpus::Corpus,
    document::folders_of,
    support::text::{quoted, suggestion},
};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
/// How many ids are searched for suggestions when a path is not found.
const MAX_SUGGESTED_FROM: usize = 10_000;

/// All the blocks of the document with this id or path, in order. An exact id wins.
pub fn document_at(indexes: &Indexes, corpus: &Corpus, name: &str) -> Result<Option<Vec<Block>>> {
    corpus.readings_of(name).flatten().find_map(|id| indexes.blocks_of(&id).transpose()).transpose()
}

/// Narrows `filter` to the documents that `path` covers. Fails if there are none, unless a source `has_gaps`.
pub fn narrow(filter: &mut Filter, indexes: &Indexes, corpus: &Corpus, path: &str, has_gaps: bool) -> Result<()> {
    for ids in corpus.readings_of(path) {
        let keys: Vec<_> = ids.iter().flat_map(|id| [Key::id(id), Key::folder(id)]).collect();
        if indexes.has_any(&keys)? {
            filter.groups.push(keys);
            return Ok(());
        }
    }
    if path.contains(WILDCARDS) {
        // As in `.gitignore`, a pattern without a slash is for names at any depth.
        let glob = if path.contains(['/', '\\']) { path.to_owned() } else { format!("**/{path}") };
        for patterns in corpus.readings_of(&glob.replace('\\', "/")) {
            let ids = matching_ids(indexes, &patterns)?;
            if !ids.is_empty() {
                filter.ids = Some(Arc::new(ids));
                return Ok(());
            }
        }
    }
    if !has_gaps {
        bail!("`path`: no document is at or below {}.{}", quoted(path), near_paths(indexes, corpus, path)?);
    }
    filter.groups.push(Vec::new());
    Ok(())
}

/// The id of the folder with this id or path. That of `.`, which stands for everything, is empty.
pub fn folder_at(indexes: &Indexes, corpus: &Corpus, name: &str) -> Result<Option<String>> {
    if name.trim() == "." {
        return Ok(Some(String::new()));
    }
    for id in corpus.readings_of(name).flatten().filter(|_| !name.trim().is_empty()) {
        if indexes.has_any(&[Key::folder(&id)])? {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Returns the ids that match any of `patterns`, or lie in a folder that does, keyed by [`SortKey::hash_of_id`].
fn matching_ids(indexes: &Indexes, patterns: &[String]) -> Result<HashMap<u64, String>> {
    let mut matching = HashMap::default();
    for pattern in patterns {
        let glob = GlobBuilder::new(pattern).literal_separator(true).build().and_then(|glob| GlobSet::new([glob]));
        let glob = glob.map_err(|error| {
            anyhow!("`path`: {} is no folder or file, and no glob either: {}", quoted(pattern), error.kind())
        })?;
        let literal_start = pattern.split(WILDCARDS).next().unwrap_or_default();
        let ids = indexes.ids_from(literal_start, usize::MAX)?.into_iter();
        let ids = ids.filter(|id| with_folders(id).any(|path| glob.is_match(path)));
        matching.extend(ids.map(|id| (SortKey::hash_of_id(&id), id)));
    }
    Ok(matching)
}

/// The folders of `id` from the top down, and then `id` itself.
fn with_folders(id: &str) -> impl Iterator<Item = &str> {
    folders_of(id).chain([id])
}

/// Returns a sentence that suggests paths similar to `wrong`, or else lists some top-level folders.
fn near_paths(indexes: &Indexes, corpus: &Corpus, wrong: &str) -> Result<String> {
    let ids = indexes.ids_from("", MAX_SUGGESTED_FROM)?;
    let paths: BTreeSet<_> = ids.iter().flat_map(|id| with_folders(id)).collect();
    let below_sources = paths.iter().filter_map(|path| corpus.source_of(path)?.path_in(path));
    let near = suggestion(wrong, paths.iter().copied().chain(below_sources).filter(|path| !path.is_empty()));
    let top_folders: BTreeSet<_> = ids.iter().filter_map(|id| Some(id.split_once('/')?.0)).collect();
    if !near.is_empty() || top_folders.is_empty() {
        return Ok(near);
    }
    Ok(format!(
        " The folders at the top include {}",
        Vec::from_iter(top_folders.into_iter().take(10).map(quoted)).join(", ")
    ))
}
