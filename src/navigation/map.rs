//! A map of a folder: what matters most in it, with a line on each, as far as a budget goes.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    code::{BindingKind, SymbolKey, Symbols},
    contracts::BYTES_PER_TOKEN,
    document::Role,
    retrieval::{Block, Indexes, Key, Searcher},
    support::text::{counted, first_sentence, json_len, shorten},
};

/// A larger folder is mapped from its first files alone.
const MAX_FILES: usize = 200_000;
/// How many files of one folder are read in order to choose among them.
const MAX_WEIGHED: usize = 1000;
const MAX_SUMMARY_CHARS: usize = 90;
const MAX_NAMES: usize = 4;
/// Each level of folders makes what is in it matter this much less.
const DEPTH_DISCOUNT: f32 = 0.5;
/// What is directly in the folder that was asked about comes before almost anything deeper.
const TOP_LEVEL_BONUS: f32 = 10.0;
/// The files that say what their folder is for, by their stems.
const INTRODUCTIONS: [&str; 7] = ["readme", "mod", "lib", "__init__", "doc", "package-info", "index"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FolderMap {
    pub id: String,
    pub map: Vec<(String, String)>,
    /// Some of the folder's files are not listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

/// A file or folder that may get a row.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    /// The bits of a positive float, which sort as the float does.
    priority: u32,
    id: Reverse<&'a str>,
    depth: i32,
    content: Content<'a>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Content<'a> {
    File {
        summary: String,
    },
    /// The ids of all files below the folder.
    Folder(&'a [String]),
}

/// Maps the folder with the id or path `name`, or everything for `.`. `None` if there is no such folder.
pub fn map(searcher: &Searcher, name: &str, max_tokens: usize) -> Result<Option<FolderMap>> {
    let Some(folder) = searcher.folder(name)? else { return Ok(None) };
    let indexes = &searcher.indexes;
    let ids = indexes.ids_from(&if folder.is_empty() { String::new() } else { format!("{folder}/") }, MAX_FILES)?;
    let budget = max_tokens * BYTES_PER_TOKEN;
    let mut map = FolderMap {
        id: if folder.is_empty() { ".".to_owned() } else { shorten(&folder, budget / 8) },
        truncated: true,
        stale: searcher.stale,
        gaps: searcher.gaps.iter().map(|gap| shorten(gap, budget / 8 / searcher.gaps.len())).collect(),
        ..FolderMap::default()
    };
    let mut room = budget.saturating_sub(json_len(&map));
    let mut candidates = BinaryHeap::from(children(indexes, common_folder(&ids), &ids, 0)?);
    let mut listed_files = 0;
    while let Some(Candidate { id: Reverse(id), depth, content, .. }) = candidates.pop() {
        let summary = match &content {
            Content::File { summary } => summary.clone(),
            Content::Folder(ids) => folder_summary(indexes, id, ids)?,
        };
        let row = (id.to_owned(), summary);
        let Some(left) = room.checked_sub(json_len(&row) + 1) else { break };
        room = left;
        map.map.push(row);
        match content {
            Content::File { .. } => listed_files += 1,
            Content::Folder(ids) => candidates.extend(children(indexes, id, ids, depth + 1)?),
        }
    }
    map.truncated = listed_files < ids.len() || ids.len() == MAX_FILES;
    map.map.sort_by(|(a, _), (b, _)| a.split('/').cmp(b.split('/')));
    Ok(Some(map))
}

/// The files and folders directly in `folder`. A folder that holds only one other folder is passed through.
fn children<'a>(indexes: &Indexes, folder: &str, ids: &'a [String], depth: i32) -> Result<Vec<Candidate<'a>>> {
    let discount = if depth == 0 { TOP_LEVEL_BONUS } else { DEPTH_DISCOUNT.powi(depth) };
    let mut candidates = Vec::new();
    for (position, group) in groups(folder, ids).enumerate() {
        let (id, importance, content) = match group {
            [id] if subfolder(folder, id).is_none() => {
                let Some(block) = (position < MAX_WEIGHED).then(|| indexes.first_block_of(id)).transpose()?.flatten()
                else {
                    continue;
                };
                let (summary, users) = describe(indexes, &block)?;
                // Most of what a short file holds is in its line on the map.
                let size = (block.passage_count as f32).ln_1p();
                (
                    id.as_str(),
                    weight(id, block.header.role) * (size + (users as f32).ln_1p()) / 3.0,
                    Content::File { summary },
                )
            }
            _ => (common_folder(group), weight_of_all(group).sqrt(), Content::Folder(group)),
        };
        candidates.push(Candidate { priority: (importance * discount).to_bits(), id: Reverse(id), depth, content });
    }
    Ok(candidates)
}

/// `ids`, which are sorted and all below `folder`, in runs: each file of its own, and all files of each subfolder.
fn groups<'a>(folder: &str, ids: &'a [String]) -> impl Iterator<Item = &'a [String]> {
    ids.chunk_by(move |a, b| subfolder(folder, a).is_some() && subfolder(folder, a) == subfolder(folder, b))
}

/// The name of the subfolder of `folder` that `id` is in.
fn subfolder<'a>(folder: &str, id: &'a str) -> Option<&'a str> {
    Some(id[folder.len()..].trim_start_matches('/').split_once('/')?.0)
}

/// The deepest folder that has all of `ids`, which are sorted.
fn common_folder(ids: &[String]) -> &str {
    let (Some(first), Some(last)) = (ids.first(), ids.last()) else { return "" };
    let shared = first.bytes().zip(last.bytes()).take_while(|(a, b)| a == b).count();
    &first[..first.as_bytes()[..shared].iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
}

/// How much a newcomer needs to know of a file, judging by what it is for.
fn weight(id: &str, role: Role) -> f32 {
    let name = id.rsplit('/').next().unwrap_or(id);
    match role {
        _ if id.starts_with('.') || id.contains("/.") => 0.02,
        Role::Text if name.to_lowercase().starts_with("readme") => 1.0,
        Role::Code => 1.0,
        Role::Text if [".md", ".mdx", ".rst", ".txt", ".adoc"].iter().any(|ending| name.ends_with(ending)) => 0.2,
        Role::Text | Role::Example | Role::Test | Role::Changelog => 0.05,
        Role::Fixture | Role::Licence | Role::LockFile | Role::Bulk => 0.005,
    }
}

fn weight_of_all(ids: &[String]) -> f32 {
    let weights: Vec<_> = ids.iter().map(|id| weight(id, Role::of_file(id, ""))).collect();
    // A thousand tests do not add up to source code.
    weights.iter().sum::<f32>() * weights.iter().copied().fold(0.0, f32::max)
}

/// A line on what a file holds, and how many files use its best-known definition.
fn describe(indexes: &Indexes, block: &Block) -> Result<(String, u64)> {
    let Some(symbols) = Symbols::decode(&block.symbols) else { return Ok((title(block), 0)) };
    let is_notable = |kind| !matches!(kind, BindingKind::Module | BindingKind::Test);
    let mut top_level = BTreeMap::new();
    for defined in symbols.outlined().filter(|defined| defined.is_top_level() && is_notable(defined.kind())) {
        *top_level.entry(defined.name()).or_insert(0) += defined.extent().len();
    }
    top_level.retain(|name, _| !name.starts_with("__"));
    let keys: Vec<_> = top_level.keys().map(|name| Key::symbol(&SymbolKey::Borrows(name).to_string())).collect();
    let mut names: Vec<_> = indexes.count_holders(&keys)?.into_iter().zip(top_level).collect();
    names.sort_by_key(|&(users, (_, size))| Reverse((users, size)));
    let opening = opening(&symbols, block);
    let is_test = block.header.role == Role::Test;
    let shown = if is_test {
        0
    } else if opening.is_empty() {
        MAX_NAMES
    } else {
        MAX_NAMES / 2
    };
    let listed = Vec::from_iter(names.iter().take(shown).map(|(_, (name, _))| *name)).join(", ");
    let more = if shown > 0 && names.len() > shown { format!(" +{}", names.len() - shown) } else { String::new() };
    let summary = match format!("{opening} {listed}{more}").trim() {
        "" => counted(symbols.outlined().count(), "definition"),
        summary => summary.to_owned(),
    };
    Ok((summary, names.first().map_or(0, |(users, _)| *users)))
}

/// The title of a document, or else its first line.
fn title(block: &Block) -> String {
    let header = &block.header;
    let has_title = !header.id.ends_with(&header.title) || header.path.is_empty();
    let is_prose = matches!(header.role, Role::Text | Role::Example) && !block.text.starts_with(['{', '[', '<']);
    let first_line = block.text.lines().map(str::trim).find(|line| is_prose && line.contains(char::is_alphabetic));
    shorten(if has_title { &header.title } else { first_line.unwrap_or_default() }, MAX_SUMMARY_CHARS / 3 * 2)
}

/// The first sentence of the comment that a source file opens with.
fn opening(symbols: &Symbols, block: &Block) -> String {
    let stem = block.header.id.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
    let remark = symbols.opening_remark(&block.text, stem).unwrap_or_default();
    shorten(&first_sentence(&remark), MAX_SUMMARY_CHARS)
}

fn folder_summary(indexes: &Indexes, folder: &str, ids: &[String]) -> Result<String> {
    let count = counted(ids.len(), "file");
    let stem_of = |id: &str| id[folder.len() + 1..].split('.').next().unwrap_or_default().to_lowercase();
    let own_files = || ids.iter().filter(|id| subfolder(folder, id).is_none());
    for id in INTRODUCTIONS.iter().filter_map(|stem| own_files().find(|id| stem_of(id) == *stem)) {
        let Some(block) = indexes.first_block_of(id)? else { continue };
        let about = Symbols::decode(&block.symbols).map_or_else(|| title(&block), |symbols| opening(&symbols, &block));
        if !about.is_empty() {
            return Ok(format!("{count}: {about}"));
        }
    }
    let mut parts: Vec<_> =
        groups(folder, ids).map(|group| (Reverse(weight_of_all(group).to_bits()), &group[0])).collect();
    parts.sort_unstable();
    let names = parts
        .iter()
        .filter_map(|(_, id)| id[folder.len() + 1..].split('/').next())
        .filter(|name| !name.starts_with('_'));
    let more = if parts.len() > MAX_NAMES { ", …" } else { "" };
    Ok(shorten(&format!("{count}: {}{more}", Vec::from_iter(names.take(MAX_NAMES)).join(", ")), MAX_SUMMARY_CHARS))
}
