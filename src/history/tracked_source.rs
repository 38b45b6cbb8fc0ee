//! A source of the corpus that lies in a checkout, and its commits as documents.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde_json::{Map, Value, json};

use crate::{
    config::Source,
    contracts::Kind,
    corpus::secrets::{self, Context},
    document::{COMMIT_DIGITS, COMMIT_PREFIX, Document, MAX_CHARS},
    git::{Checkout, Commit, GitConfig, Repository},
    support::{files, text::first_chars},
};

/// A message that is longer than this is mostly pasted output.
const MAX_MESSAGE_CHARS: usize = 8000;

#[derive(Clone)]
pub struct TrackedSource {
    pub source: Source,
    checkout: Checkout,
    /// The source's path below the checkout's root, as git writes it.
    pub(super) path: String,
}

impl TrackedSource {
    pub fn of(source: &Source) -> Option<Self> {
        let real = files::resolve(&source.location.path);
        let checkout = Checkout::around(&real).filter(|_| source.has_history)?;
        let names: Option<Vec<_>> = real.strip_prefix(&checkout.root).ok()?.iter().map(|name| name.to_str()).collect();
        Some(Self { source: source.clone(), path: names?.join("/"), checkout })
    }

    /// The files of git's that change when `HEAD` moves. The second is missing if git keeps no log of that.
    pub fn head_files(&self) -> Vec<PathBuf> {
        self.checkout.dirs.iter().flat_map(|dirs| ["HEAD", "logs/HEAD"].map(|name| dirs.worktree.join(name))).collect()
    }

    /// The file that lists the commits at which a shallow clone ends.
    pub fn shallow_file(&self) -> Option<PathBuf> {
        self.checkout.dirs.as_ref().ok().map(|dirs| dirs.common.join("shallow"))
    }

    pub(super) fn open(&self) -> Result<Repository> {
        Repository::open(
            self.checkout.dirs.as_ref().map_err(|cause| anyhow!("{cause}"))?,
            &GitConfig::of(&self.checkout),
        )
    }

    /// The id of the file that git calls `path`.
    pub(super) fn id_of(&self, path: &str) -> String {
        self.source.id_of(Path::new(path[self.path.len()..].trim_start_matches('/')))
    }
}

/// `files` are the ids of those that the commit changed. They are no words of the document, as some may be secret.
pub(super) fn document(commit: &Commit, files: Vec<String>, masks_secrets: bool) -> Document {
    let mut text = commit.message.trim().replace("\r\n", "\n");
    let is_masked = masks_secrets && secrets::mask(&mut text, Context::Note, &mut []);
    text.truncate(first_chars(&text, MAX_MESSAGE_CHARS).len());
    let date = jiff::Timestamp::from_second(commit.author_time).map(|time| time.to_string()).unwrap_or_default();
    let metadata =
        [("author", json!(first_chars(&commit.author, 200))), ("date", date.into()), ("files", files.into())];
    let metadata: Map<_, Value> = metadata.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    let id = format!("{COMMIT_PREFIX}{}", commit.id.to_hex_with_len(COMMIT_DIGITS));
    let title = first_chars(text.lines().next().unwrap_or_default(), 200).to_owned();
    // A message is plain text, where `#` starts an issue's number rather than a heading.
    let document = Document { id, kind: Kind::Commit, title, text, metadata, is_masked, ..Document::default() };
    document.outlined(Default::default(), MAX_CHARS)
}
