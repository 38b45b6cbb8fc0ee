//! A map of a folder: what matters most in it, with a line on each, as far as a budget goes.

use std::{cmp::Reverse, collections::BinaryHeap};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::summary::{self, MAX_NAMES, MAX_SUMMARY_CHARS};
use crate::{
    contracts::BYTES_PER_TOKEN,
    document::Role,
    retrieval::{Indexes, Searcher},
    support::{
        text::{counted, is_among, shorten},
        tokens::cost,
    },
};

/// A larger folder is mapped from its first files alone.
const MAX_FILES: usize = 200_000;
/// How many files of one folder are read in order to choose among them.
const MAX_WEIGHED: usize = 3000;
/// What is directly in the folder that was asked about comes before almost anything deeper.
const TOP_LEVEL_BONUS: f32 = 10.0;
/// A file matters by its folder's share of the whole, to this power. So a project's core outranks its side projects.
const SHARE_POWER: f32 = 0.4;
/// The stems of the files that say what their folder is for.
const INTRODUCTIONS: [&str; 7] = ["readme", "mod", "lib", "__init__", "doc", "package-info", "index"];
/// The files that say how a project is built, and what it depends on.
const MANIFESTS: &str = "Cargo.toml go.mod package.json pyproject.toml pom.xml build.gradle build.gradle.kts \
    composer.json Gemfile mix.exs pubspec.yaml CMakeLists.txt Makefile";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FolderMap {
    pub id: String,
    pub map: Vec<(String, String)>,
    /// Some of the folder's files are not listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// The `from_line` that gives the rows which matter next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_line: Option<usize>,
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
    content: Content<'a>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Content<'a> {
    File {
        summary: String,
    },
    /// A file in a folder that has too many to read them all beforehand.
    UnreadFile,
    Folder(Folder<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Folder<'a> {
    id: &'a str,
    /// The ids of all files below the folder, in order.
    files: &'a [String],
}

/// Maps the folder with the id or path `name`, or everything for `.`. `None` if there is no such folder.
/// Rows are numbered from 1 by how much they matter, and those before `first_row` are passed over.
pub fn map(searcher: &Searcher, name: &str, first_row: usize, max_tokens: usize) -> Result<Option<FolderMap>> {
    let Some(id) = searcher.folder(name)? else { return Ok(None) };
    let indexes = &searcher.indexes;
    let files = indexes.ids_from(&if id.is_empty() { String::new() } else { format!("{id}/") }, MAX_FILES)?;
    let budget = max_tokens * BYTES_PER_TOKEN;
    let mut map = FolderMap {
        id: if id.is_empty() { ".".to_owned() } else { shorten(&id, budget / 8) },
        truncated: true,
        next_line: Some(2 * MAX_FILES),
        stale: searcher.stale,
        gaps: searcher.gaps.iter().map(|gap| shorten(gap, budget / 8 / searcher.gaps.len())).collect(),
        ..FolderMap::default()
    };
    let mut room = budget.saturating_sub(cost(&map));
    let top = Folder::around(&files);
    let mut candidates = BinaryHeap::from(top.children(indexes, TOP_LEVEL_BONUS)?);
    let whole_weight = top.weight();
    map.next_line = None;
    for number in 1.. {
        let Some(Candidate { id: Reverse(id), content, .. }) = candidates.pop() else { break };
        if number >= first_row {
            let row = (id.to_owned(), content.summary(indexes, id)?);
            let Some(left) = room.checked_sub(cost(&row) + 1) else {
                // A row that fits no page is passed over, so that reading on always gets further.
                map.next_line = Some(number.max(first_row + 1));
                break;
            };
            room = left;
            map.map.push(row);
        }
        if let Content::Folder(folder) = content {
            candidates.extend(folder.children(indexes, (folder.weight() / whole_weight).powf(SHARE_POWER))?);
        }
    }
    map.truncated = map.next_line.is_some() || files.len() == MAX_FILES;
    map.map.sort_by(|(a, _), (b, _)| a.split('/').cmp(b.split('/')));
    Ok(Some(map))
}

impl Content<'_> {
    fn summary(&self, indexes: &Indexes, id: &str) -> Result<String> {
        match self {
            Self::File { summary } => Ok(summary.clone()),
            Self::UnreadFile => match indexes.first_block_of(id)? {
                Some(block) => Ok(summary::of_file(indexes, &block)?.text),
                None => Ok(String::new()),
            },
            Self::Folder(folder) => folder.summary(indexes),
        }
    }
}

impl<'a> Folder<'a> {
    /// The deepest folder that has all of `files`. So a folder that holds only one other folder is passed through.
    fn around(files: &'a [String]) -> Self {
        let (first, last) = (files.first().map_or("", String::as_str), files.last().map_or("", String::as_str));
        let shared = first.bytes().zip(last.bytes()).take_while(|(a, b)| a == b).count();
        Self { id: &first[..first.as_bytes()[..shared].iter().rposition(|&byte| byte == b'/').unwrap_or(0)], files }
    }

    /// The first name of `id` below this folder, and whether that is a subfolder's.
    fn child_name(self, id: &str) -> (&str, bool) {
        let below = id[self.id.len()..].trim_start_matches('/');
        below.split_once('/').map_or((below, false), |(name, _)| (name, true))
    }

    /// The files in runs: each of the folder's own alone, and all those of each subfolder together.
    fn groups(self) -> impl Iterator<Item = &'a [String]> {
        self.files.chunk_by(move |a, b| self.child_name(a) == self.child_name(b))
    }

    fn children(self, indexes: &Indexes, factor: f32) -> Result<Vec<Candidate<'a>>> {
        let mut candidates = Vec::new();
        let mut add = |id, importance: f32, content| {
            candidates.push(Candidate { priority: (importance * factor).to_bits(), id: Reverse(id), content });
        };
        let (subfolders, own_files): (Vec<_>, Vec<_>) = self.groups().partition(|group| self.child_name(&group[0]).1);
        for subfolder in subfolders.into_iter().map(Self::around) {
            add(subfolder.id, subfolder.weight().sqrt(), Content::Folder(subfolder));
        }
        let mut own_files = own_files.into_iter().flatten();
        for id in own_files.by_ref().take(MAX_WEIGHED) {
            let Some(block) = indexes.first_block_of(id)? else { continue };
            let summary = summary::of_file(indexes, &block)?;
            let size_and_use = (block.passage_count as f32).ln_1p() + (summary.users as f32).ln_1p();
            add(id, weight(id, block.header.role) * size_and_use / 2.0, Content::File { summary: summary.text });
        }
        own_files.for_each(|id| add(id, 0.0, Content::UnreadFile));
        Ok(candidates)
    }

    fn weight(self) -> f32 {
        let weights: Vec<_> = self.files.iter().map(|id| weight(id, Role::of_file(id, ""))).collect();
        // A thousand tests do not add up to source code.
        weights.iter().sum::<f32>() * weights.iter().copied().fold(0.0, f32::max)
    }

    /// How many files the folder has, and what its README says, or else the names of its weightiest parts.
    fn summary(self, indexes: &Indexes) -> Result<String> {
        let count = counted(self.files.len(), "file");
        let own_file = |stem: &&str| {
            self.files.iter().find(|id| !self.child_name(id).1 && summary::stem(id).eq_ignore_ascii_case(stem))
        };
        for id in INTRODUCTIONS.iter().filter_map(own_file) {
            let introduction = indexes.first_block_of(id)?.map(|block| summary::introduction(&block));
            if let Some(introduction) = introduction.filter(|text| !text.is_empty()) {
                return Ok(format!("{count}: {introduction}"));
            }
        }
        let mut parts: Vec<_> = self.groups().collect();
        parts.sort_by_cached_key(|files| Reverse(Self::around(files).weight().to_bits()));
        let names = parts.iter().map(|files| self.child_name(&files[0]).0).filter(|name| !name.starts_with("__"));
        let more = if parts.len() > MAX_NAMES { ", …" } else { "" };
        let names = Vec::from_iter(names.take(MAX_NAMES)).join(", ");
        Ok(shorten(format!("{count}: {names}{more}").trim_end_matches([':', ' ']), MAX_SUMMARY_CHARS))
    }
}

/// How much a newcomer needs to know of a file, judging by what it is for.
fn weight(id: &str, role: Role) -> f32 {
    match role {
        _ if id.starts_with('.') || id.contains("/.") => 0.005,
        Role::Code => 1.0,
        Role::Text if summary::is_readme(id) => 1.0,
        Role::Text if is_among(id.rsplit('/').next().unwrap_or_default(), MANIFESTS) => 0.4,
        Role::Text if [".md", ".mdx", ".rst", ".txt", ".adoc"].iter().any(|ending| id.ends_with(ending)) => 0.2,
        Role::Text | Role::Example | Role::Test | Role::Changelog => 0.05,
        Role::Fixture | Role::Licence | Role::LockFile | Role::Bulk => 0.005,
    }
}
